import re
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memscope_store.formats.markdown import blocks, parse_cache, sections
from memscope_store.formats.markdown.blocks import LARGEST, parse

PAGE = """\
Café
====

## Data *base*

- Orders are in **MySQL**,
  since März.
  1. 日本語 🙂
- [x] Migrate

> Quoted rule.

| Job | Command |
|---|---|
| Test |  `make test` |

```sh
# not a heading

make deploy
}
```
"""


def texts(page):
    return [block.text for block in parse(page.encode()).blocks]


def test_each_shape_is_one_memory_under_its_headings():
    blocks = parse(PAGE.encode()).blocks
    assert [(block.shape, block.text, block.line, block.last_line) for block in blocks] == [
        ("item", "Orders are in **MySQL**, since März.", 6, 7),
        ("item", "日本語 🙂", 8, 8),
        ("item", "[x] Migrate", 9, 9),
        ("paragraph", "Quoted rule.", 11, 11),
        ("row", "Test | `make test`", 15, 15),
        ("code", "# not a heading", 18, 18),
        ("code", "make deploy", 20, 20),
    ]
    assert {block.headings for block in blocks} == {("Café", "Data base")}


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("mark", "encoding"), [("", "utf-8"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-le"), ("\ufeff", "utf-16-be")]
)
def test_spans_are_bytes_of_the_file_as_saved(ending, mark, encoding):
    data = (mark + f"---\nname: é\n---\n{PAGE}".replace("\n", ending)).encode(encoding)
    parsed = parse(data)
    assert [data[block.start : block.end].decode(encoding) for block in parsed.blocks] == [
        f"Orders are in **MySQL**,{ending}  since März.",
        *("日本語 🙂", "[x] Migrate", "Quoted rule.", "| Test |  `make test` |", "# not a heading", "make deploy"),
    ]
    assert (parsed.front_matter, parsed.blocks[0].line) == ({"name": "é"}, 9)
    assert bool(parsed.problems) == (encoding != "utf-8")


def test_a_heading_ends_those_at_its_level_and_below():
    blocks = parse(b"# A\n### B\none\n## C\ntwo\n# D\nthree").blocks
    assert [block.headings for block in blocks] == [("A", "B"), ("A", "C"), ("D",)]


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("- Use **uv** for\n  `installs`", "3. Use _uv_   for installs", True),
        ("**Never *ever* push**", "Never ever push", True),
        ("**`my_file`**: keep", r"my\_file: keep", True),
        ("a|b\n-|-\nx|y", "| a | b |\n|:--|--:|\n| **x**  |  y |", True),
        ("- [x] Ship", "* [X] Ship", True),
        ("- [ ] Ship", "- [x] Ship", False),
        ("Edit `__init__.py`", "Edit `init.py`", False),
        ("Lint src/**/*.py", "Lint src/*.py", False),
        ("Set a_b_c", "Set abc", False),
        ("Use ~~npm~~", "Use npm", False),
    ],
)
def test_a_gist_ignores_form_and_nothing_else(one, other, same):
    assert (parse(one.encode()).blocks[0].gist == parse(other.encode()).blocks[0].gist) is same


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("one\n<!-- a\n\n- b\n--> two\n", ["one", "two"]),
        ("<!-- a --> <!-- b --> kept", ["kept"]),
        ("```\n<!-- shown -->\n```", ["<!-- shown -->"]),
        ("<rules>\n- one\n- two\n</rules>", ["one", "two"]),
        ("a\n\n<claude-mem-context>\n# Recent\n\n- churn\n</claude-mem-context>\nb", ["a", "b"]),
        ("<!-- BEGIN GENERATED -->\n- churn\n<!-- END GENERATED -->\nb", ["b"]),
        ("<!-- BEGIN GENERATED -->\n- no end", ["no end"]),
        ("<!-- TEAM:START -->\n- rule\n<!-- TEAM:END -->", ["rule"]),
        ("-\xa0one\n-\xa0two\0", ["one", "two\ufffd"]),
        ("[note]: keep", ["[note]: keep"]),
        ("---\nJust prose.\n\n---\nmore", ["Just prose.", "more"]),
    ],
)
def test_what_is_dropped_and_what_is_kept(page, expected):
    assert texts(page) == expected


def test_a_generated_block_lends_no_heading_to_what_follows():
    (block,) = parse(b"# Ours\n<claude-mem-context>\n# Recent\n</claude-mem-context>\n- rule").blocks
    assert block.headings == ("Ours",)


@pytest.mark.parametrize("ending", [b"\n", b"\r\n", b"\r"])
def test_cursors_unquoted_globs_are_read(ending):
    parsed = parse(
        b"---\ndescription:\nglobs: *.{ts,tsx}, src/**\nalwaysApply: false\n---\nRule".replace(b"\n", ending)
    )
    assert parsed.front_matter == {"description": "", "globs": ["*.{ts,tsx}", "src/**"], "alwaysApply": "false"}
    assert not parsed.problems


@pytest.mark.parametrize(
    ("data", "problem"),
    [
        (b"---\na: 1\nb: c: d\n---\n- kept", "not valid YAML at line 3"),
        (b"---\na: " + b"[" * 600 + b"\n---\n- kept", "not valid YAML"),
        (b"---\na: 1\n\n- kept", "no closing ---"),
        (b"- one\n- caf\xe9\n- kept", "not UTF-8 (first at line 2)"),
        (b"- kept\n\n<!-- open\n- lost", "line 3 is never closed"),
        (b">" * 500 + b" lost\n\nkept", "nested too deeply"),
    ],
    ids=range(6),
)
def test_a_fault_is_named_and_the_rest_is_read(data, problem):
    parsed = parse(data)
    assert len(parsed.problems) == 1 and problem in parsed.problems[0]
    assert data[parsed.blocks[-1].start : parsed.blocks[-1].end] == b"kept"


def test_a_huge_or_binary_file_is_named():
    assert "over 4 MiB" in parse(b"a" * (LARGEST + 1)).problems[0]
    assert "not text" in parse(b"\x89PNG\r\n\0\0\0").problems[0]


def test_imports_and_links_have_lines_and_are_inert_in_code():
    parsed = parse(
        b"See me@x.example, `@no.md` and\n@docs/a.md.\n\n```\n@no.md [n](no.md)\n```\n"
        b"- [`A`](my%20a.md#top) ![i](no.png)\n  [[Topic|label]] [here](#anchor)\n"
    )
    assert [(found.target, found.line) for found in parsed.imports] == [("docs/a.md", 2)]
    assert list(parsed.links) == [("my a.md", 7, "link"), ("Topic", 8, "wiki")]


def test_only_what_changed_is_parsed_again():
    page = "".join(f"- Rule number {number}\n" for number in range(300))
    parse(page.encode())
    before = parse_cache.parsed.cache_info().misses
    parse(page.replace("number 150", "number one-fifty").encode())
    assert parse_cache.parsed.cache_info().misses == before + 1


STARTS = ["", "", "", "  ", "    ", "\t", "> ", "- ", "* ", "1. ", "# ", "\xa0", "\u3000"]
ENDS = [
    "",
    "",
    "é b",
    "x  ",
    "```",
    "~~~",
    "---",
    "===",
    "a | b",
    "--|--",
    "<!--",
    "--> z",
    "<b>",
    "[x]",
    "\x0c",
    "@a.md",
    "\n\n## h",
    "\n\n### i",
    "<!-- toc start -->",
    "<!-- toc end -->",
]
LINES = st.tuples(*map(st.sampled_from, (STARTS, STARTS, ENDS, ["\n", "\n", "\r\n"]))).map("".join)


@settings(max_examples=500)
@given(st.lists(LINES, max_size=14).map("".join))
def test_cutting_a_file_up_changes_nothing(page):
    def read(data):
        blocks._section.cache_clear()
        found = parse.__wrapped__(data)
        return found, (found.blocks, found.generated, found.imports, found.links, found.unshown, found.problems)

    with patch.object(sections, "_SHORTEST", 0):
        parsed, in_pieces = read(data := page.encode())
    with patch.object(parse_cache, "_CUT", re.compile("(?!)")):
        assert read(data)[1] == in_pieces
    for block in parsed.blocks:
        written = data[block.start : block.end].decode()
        assert re.findall(r"\w+", written)[:1] == re.findall(r"\w+", block.text)[:1]
        assert data.count(b"\n", 0, block.start) + 1 == block.line


@given(st.binary(max_size=200))
def test_any_bytes_give_text_that_can_be_stored(data):
    for block in parse(data).blocks:
        assert block.text.encode() and 0 <= block.start < block.end <= len(data)
