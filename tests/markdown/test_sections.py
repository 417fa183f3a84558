"""Working a section at a time gives what working on the whole file gives, for the cost of what changed."""

from random import Random

import pytest

from memscope_store.base.masking import mask
from memscope_store.formats.markdown import pairing, sections, version_masking
from memscope_store.formats.markdown.blocks import parse
from memscope_store.formats.markdown.model import Step
from memscope_store.formats.markdown.pairing import Tracker
from memscope_store.formats.markdown.version_masking import hide

SECRET = "q8Zr41LmT0xWv7Kd"
HEADING = "\n\n## Next\n\n"
FILLER = "".join(f"- Plain rule number {number} says little.\n" for number in range(60))
BEGIN, END = (f"-----{word} PRIVATE KEY-----\n" for word in ("BEGIN", "END"))
KEY_LINES = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7\n" * 20
ACROSS_A_CUT = {
    "label above": f"## Password\n\n{SECRET}\n",
    "value in a heading": f"What is the password?\n\n## value: {SECRET}\nIt is {SECRET}, as the password is {SECRET}\n",
    "repeated later": f"The password is {SECRET}.{HEADING}{FILLER}{HEADING}{FILLER}- Type {SECRET} twice.\n",
    "repeated earlier": f"- Type {SECRET} twice.{HEADING}{FILLER}{HEADING}{FILLER}The password is {SECRET}.\n",
    "triple quotes": f'password = """Zx81kq{HEADING}{FILLER}{SECRET}"""\n',
    "private key": f"{BEGIN}{KEY_LINES}{HEADING}{KEY_LINES * 9}{SECRET}\n{END}",
    "private part": f"<private>{HEADING}{FILLER}{HEADING}{FILLER}{SECRET}\n</private>\n",
    "table": "| User | Password |\n|---|---|\n" + "| ana | Zx81kq!r |\n" * 150 + f"| bo | {SECRET} |\n",
    "escaped line break": f'Say "hi".{HEADING}{FILLER}{HEADING}{FILLER}password:\\n{SECRET}\n',
}


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("case", ACROSS_A_CUT)
def test_no_cut_lets_a_secret_through(case, ending):
    for lead in range(1300, 1600, 37):
        page = f"{FILLER[:lead]}\n\n{ACROSS_A_CUT[case]}{HEADING}{FILLER}{HEADING}".replace("\n", ending)
        assert len(sections.cuts(page)) > 2
        stored, whole = hide(page.encode()).stored.decode(), mask(page)
        assert SECRET not in stored
        assert all(ours == theirs or ours in "\r\n" for ours, theirs in zip(stored, whole, strict=True))


def test_a_label_that_comes_later_hides_a_value_that_stood_there_before():
    page = f"{FILLER}{HEADING}- Type {SECRET} twice.\n{FILLER}{HEADING}{FILLER}"
    assert SECRET.encode() in hide(page.encode()).stored
    assert SECRET.encode() not in hide(f"{page}\nThe password is {SECRET}.\n".encode()).stored


def test_an_edit_costs_no_more_in_a_longer_file(monkeypatch):
    scanned, compared = [], []
    scan, compare = version_masking.secret_spans, pairing._unchanged
    monkeypatch.setattr(version_masking, "secret_spans", lambda text: scanned.append(len(text)) or scan(text))
    monkeypatch.setattr(pairing, "_unchanged", lambda old, new: compared.append(len(new)) or compare(old, new))
    page = "".join(f"\n## Part {number}\n\n{FILLER}" for number in range(50)) + f"\nThe password is {SECRET}.\n"
    tracker = Tracker()
    for version in (page, page.replace("Part 20\n\n- Plain", "Part 20\n\n- A plain")):
        scanned.clear()
        changes = tracker.advance(Step(0, {"a.md": hide(version.encode()).parsed}))
    assert [change.after.block.text for change in changes] == ["A plain rule number 0 says little."]
    assert sum(scanned) < len(page) / 10
    assert compared[1] < compared[0] / 10


@pytest.mark.parametrize("seed", range(5))
def test_sections_change_no_pairing(seed, monkeypatch):
    def told(shortest):
        monkeypatch.setattr(sections, "_SHORTEST", shortest)
        parse.cache_clear()
        tracker = Tracker()
        return [(tracker.advance(step), tracker.live) for step in steps]

    random, steps = Random(seed), []
    files = {name: [] for name in ("a.md", "b.md")}
    for number in range(60):
        lines, other = (files[name] for name in random.sample(sorted(files), 2))
        at = random.randrange(len(lines) + 1)
        lines.insert(at, f"\n## Part {number}\n" if number % 3 == 0 else f"- Rule {number} of w{number} and more")
        if (at := random.randrange(len(lines))) and lines[at].startswith("-"):
            match random.randrange(4):
                case 0:
                    lines[at] += f" x{number}"
                case 1:
                    other.append(lines.pop(at))
                case 2:
                    del lines[at]
        steps.append(Step(0, {name: "\n".join(lines).encode() for name, lines in files.items()}))
    assert told(0) == told(10**6)
