"""What counts as a change to a memory, and what keeps its key."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memscope_store.formats.markdown import likeness
from memscope_store.formats.markdown.model import Step
from memscope_store.formats.markdown.pairing import Tracker

RULE = "Never push to main without a review."


def step(**files):
    return Step(0, {f"{name}.md": None if text is None else text.encode() for name, text in files.items()})


def tracking(*steps):
    tracker = Tracker()
    for each in steps:
        tracker.advance(each)
    return tracker


def told(changes):
    return [tuple(side and side.block.text for side in (change.before, change.after)) for change in changes]


def changes(before, after):
    return told(tracking(step(a=before)).advance(step(a=after)))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("- one thing\n- another thing\n", "- another thing\n- one thing\n"),
        ("1. one thing\n2. another thing\n", "* one **thing**\n* another thing\n"),
        ("Never push to\nmain.\n", "Never push to main.\n"),
        ("# Old\n\nNever push.\n", "# New\n\nNever push.\n"),
        ("|a|b|\n|-|-|\n|port|80|\n", "| a    | b  |\n|------|----|\n| port | 80 |\n"),
    ],
)
def test_moving_and_reformatting_are_no_change(before, after):
    assert changes(before, after) == []


def test_a_split_file_keeps_its_keys():
    tracker = tracking(step(a=f"- {RULE}\n- Tests run nightly.\n"))
    keys = list(tracker.live)
    assert tracker.advance(step(a=None, b=f"- {RULE}\n", c="\n\n- Tests run nightly.\n")) == []
    assert [(tracker.live[key].file, tracker.live[key].block.line) for key in keys] == [("b.md", 1), ("c.md", 3)]


def test_a_weak_likeness_pairs_only_one_for_one():
    old, new = "Deploys go to Heroku", "Deploys use Fly.io machines"
    assert changes(f"- top\n- {old}\n- end\n", f"- top\n- {new}\n- end\n") == [(old, new)]
    assert (old, None) in changes(f"- top\n- {old}\n- end\n", f"- top\n- {new}\n- Lint first\n- end\n")


def test_a_line_that_keeps_its_label_is_an_edit():
    old, new = "**Hosting:** Heroku dynos", "**Hosting:** Fly.io machines"
    assert (old, new) in changes(f"- {old}\n- Use tabs\n", f"- Lint first\n- {new}\n")


def test_unrelated_lines_in_one_place_do_not_pair():
    assert changes("- Releases are weekly\n", "- Use tabs\n") == [(None, "Use tabs"), ("Releases are weekly", None)]


def test_a_pair_needs_more_likeness_away_from_its_hunk():
    old, new = "The cache is Redis today", "The cache is now Valkey"
    assert (old, new) in changes(f"- top\n- {old}\n- end\n", f"- top\n- Lint first\n- {new}\n- end\n")
    assert (old, None) in changes(f"- {old}\n- top\n- end\n", f"- top\n- end\n- {new}\n")


def test_a_line_can_be_moved_and_edited_at_once():
    new = "Never push to main without a second review."
    assert told(tracking(step(a=f"- {RULE}\n- x\n")).advance(step(a="- x\n", b=f"- y\n- {new}\n")))[1] == (RULE, new)


def test_commands_that_look_alike_do_not_pair():
    found = changes("```\nnpm run lint\nnpm ci\n```\n", "```\nnpm run build\nnpm run docs\nnpm ci\n```\n")
    assert ("npm run lint", None) in found


def test_of_two_identical_lines_the_touched_one_goes():
    tracker = tracking(step(a=f"- {RULE}\n- x\n", b=f"- {RULE}\n- y\n"))
    [change] = tracker.advance(step(a="- x\n"))
    assert (change.before.file, change.after, change.copy_of) == ("a.md", None, None)
    [change] = tracking(step(a="- same\n- x\n- same\n")).advance(step(a="- x\n- same\n"))
    assert change.before.block.line == 1


def test_a_move_made_in_two_steps_keeps_the_older_key():
    tracker = tracking(step(a=f"- {RULE}\n- x\n"))
    original = next(iter(tracker.live))
    [copy] = tracker.advance(step(b=f"- {RULE}\n"))
    [end] = tracker.advance(step(a="- x\n"))
    assert (end.key, end.copy_of, tracker.live[original].file) == (copy.key, original, "b.md")
    assert [change.key for change in tracker.advance(step(b="- Never push to main without two reviews.\n"))] == [
        original
    ]


@pytest.mark.parametrize("dropped", ["a", "b"])
def test_dropping_one_of_two_equal_files_loses_nothing(dropped):
    tracker = tracking(step(a=f"- {RULE}\n- x\n", b=f"- {RULE}\n- x\n"))
    assert {change.copy_of for change in tracker.advance(step(**{dropped: None}))} == set(tracker.live)


def test_a_big_rewrite_scores_a_bounded_number_of_rivals(monkeypatch):
    scored, bar = [], likeness._bar
    monkeypatch.setattr(likeness, "_bar", lambda *pair: scored.append(pair) or bar(*pair))
    old = [f"Service s{n} listens on the old port" for n in range(1000)]
    new = [line.replace("old", "new") for line in reversed(old)]
    found = changes(*("".join(f"- {line}\n" for line in side) for side in (old, new)))
    assert found == list(zip(reversed(old), new, strict=True))
    assert len(scored) < 40 * len(old)


_FILE = st.none() | st.lists(st.sampled_from(["a b c", "a b d", "a b c e", "x y", "z"]), max_size=5)


@given(st.lists(st.dictionaries(st.sampled_from("pqr"), _FILE), max_size=10))
def test_the_changes_account_for_all_that_is_live(history):
    tracker, again, files, replayed = Tracker(), Tracker(), {}, {}
    for edit in history:
        files |= edit
        this = step(
            **{name: "".join(f"- {line}\n" for line in lines) if lines else None for name, lines in edit.items()}
        )
        found = tracker.advance(this)
        assert found == again.advance(this)
        for change in found:
            assert replayed.pop(change.key, None) == (change.before and change.before.block.text)
            if change.after:
                replayed[change.key] = change.after.block.text
        assert replayed == {key: placed.block.text for key, placed in tracker.live.items()}
        standing = sorted((placed.file, placed.block.line, placed.block.text) for placed in tracker.live.values())
        assert standing == [
            (f"{name}.md", number, line) for name in sorted(files) for number, line in enumerate(files[name] or (), 1)
        ]
