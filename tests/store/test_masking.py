"""What is starred and what is not, by kind, and what holds for any text."""

import random
import re
import subprocess
import sys

import pytest

from memscope_store.base.masking import find_secrets, mask, scanning
from secret_cases import PLAIN, SECRETS

MARKED = re.compile("⟦(.*?)⟧", re.DOTALL)


@pytest.mark.parametrize("kind", SECRETS)
def test_a_credential_is_starred_over_its_whole_extent_and_no_further(kind):
    masked = [mask(MARKED.sub(r"\1", text)) for text in SECRETS[kind]]
    assert masked == [MARKED.sub(lambda found: "*" * len(found[1].encode()), text) for text in SECRETS[kind]]


@pytest.mark.parametrize("kind", PLAIN)
def test_what_only_looks_like_one_is_left_alone(kind):
    assert [mask(text) for text in PLAIN[kind]] == PLAIN[kind]


def test_masking_keeps_the_length_and_has_nothing_left_to_do():
    chance = random.Random(7)
    texts = [MARKED.sub(r"\1", text) for kind in (*SECRETS.values(), *PLAIN.values()) for text in kind]
    for _ in range(500):
        pieces = [text[chance.randrange(4) : chance.randrange(100)] for text in chance.sample(texts, 3)]
        masked = mask(text := chance.choice(["", " ", "\n"]).join(pieces))
        assert len(masked.encode()) == len(text.encode())
        assert find_secrets(masked) == []


def test_offsets_hold_after_letters_that_change_length_and_bytes_that_are_no_text():
    assert mask("İİİ \udcff password: Vexmor9x") == "İİİ \udcff password: ********"


def test_a_word_recurs_only_as_a_word():
    assert mask("password=word4\nIt is word4s") == "password=*****\nIt is *****s"
    assert mask("password=otter\nUse otter, not a spotter") == "password=*****\nUse *****, not a spotter"


def test_a_value_is_starred_to_its_end_however_long():
    assert mask(f"API_KEY={'q8Zr41' * 2000} next") == f"API_KEY={'*' * 12000} next"


def test_names_inside_a_found_value_are_not_read_again(monkeypatch):
    looks, look = [], scanning.names.name_at
    monkeypatch.setattr(scanning.names, "name_at", lambda text, at: looks.append(at) or look(text, at))
    assert len(find_secrets("password=Vex9" * 1000)) == 1
    assert len(looks) == 1


def test_importing_the_store_builds_no_scanner():
    code = "import sys, memscope_store.store; sys.exit('memscope_store.base.masking.scanning' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
