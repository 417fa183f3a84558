"""Reading a turn takes work in proportion to its length, whatever is in it."""

import itertools
import sys

import pytest

from memscope_store import Store
from memscope_store.capture.own_words import own_lines
from memscope_store.capture.replies import Earlier, read_as_reply
from memscope_store.capture.statements import read_turn

MEGABYTE = 1_000_000


def calls(function, *arguments):
    count = itertools.count()
    sys.setprofile(lambda *_: next(count))
    try:
        function(*arguments)
    finally:
        sys.setprofile(None)
    return next(count)


@pytest.mark.parametrize("piece", ["The cache is Wren, and ", "We moved it to Tern. ", "a ", "((", "x: y\n", "```\n"])
def test_the_work_of_reading_grows_no_faster_than_the_text(piece):
    assert calls(read_turn, piece * 800) <= 4.4 * calls(read_turn, piece * 200)


def test_the_work_of_taking_a_turn_grows_no_faster_than_its_sentences():
    def work(sentences):
        with Store.open(":memory:") as store:
            return calls(store.observe, " ".join(f"The cache of app{n} is now Tern{n}." for n in range(sentences)))

    work(1)  # The first turn pays for imports.
    assert work(1000) <= 4.4 * work(250)


class Metered(str):
    """Counts the characters that are copied out of it."""

    copied = 0

    def __getitem__(self, key):
        piece = super().__getitem__(key)
        self.copied += len(piece)
        return piece


def test_each_line_of_pasted_output_looks_only_a_little_way_ahead():
    def copied(lines):
        text = Metered("ERROR the disk is full\n" + "and more\n" * lines)
        assert list(own_lines(text)) == []
        return text.copied

    assert copied(4000) <= 4.4 * copied(1000)


# A regular expression's steps cannot be counted. At this size, one that is not linear runs for hours.


@pytest.mark.parametrize("mark", ['"', "“"])
def test_a_quotation_that_never_closes_is_the_authors_own(mark):
    text = mark + "a " * (MEGABYTE // 2)
    assert list(own_lines(text)) == [(0, len(text))]


def test_a_question_about_one_endless_word_lends_no_subject():
    (answer,) = read_turn("Tern")
    assert read_as_reply([answer], Earlier(1, "assistant", f"What is the {'o' * MEGABYTE}!?"))
    assert answer.statements[0].pair is None
