"""From a wrong sentence to its cause, and the report of it."""

import json
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt

from helpers import day, tell, values
from outside import claude_line, lines, mem0_history, mem0_row

MEMORIES = (
    "The ledger uses Postgres as its database",
    "Ledger launch deadline is 3 June 2027",
    "Stand-up is at 08:45",
    "Ledger budget is $12,000",
    "Is the product owner of Ledger",
    "Demos happen on Thursdays",
    "Is allergic to sesame",
    "The ledger uses MariaDB as its database",
    "Ledger launch deadline is 9 August 2027",
)
HOSTILE = "<script>alert(1)</script> ![x](http://x.example/p.png) | ``` \x1b[2J"
TOKEN = "ghp_" + "a1B2" * 9


def history_of(folder, *memories):
    rows = [mem0_row(f"m-{number}", "ADD", number + 1, text) for number, text in enumerate(memories)]
    return mem0_history(folder / "history.db", *rows)


@pytest.fixture
def history(tmp_path):
    return history_of(tmp_path, *MEMORIES)


@pytest.mark.parametrize(
    ("reply", "cause", "memory"),
    [
        ("you are still on Postgres", "outdated", 0),
        ("As you're on PostgreSQL, I'd take a dump before Thursday's demo.", "outdated", 0),
        ("Done!\n\n- Your launch is on 3 June, so there is time.\n\n```\ndemos thursdays\n```", "outdated", 1),
        ("You're on MariaDB.", None, 7),
        ("The ledger budget is $15,000.", "not-from-memory", 3),
        ("The ledger uses MongoDB as its database.", "not-from-memory", 7),
        ("you are allergic to sesame", None, 6),
    ],
)
def test_the_cause_comes_first(cli, history, reply, cause, memory):
    first = cli.json("why", history, reply)[0]
    assert (first["cause"], first["facts"][0]["value"], first["only_near"]) == (cause, MEMORIES[memory], False)


@pytest.mark.parametrize(
    "reply",
    ["Ledger is written in Rust", "You are allergic to shellfish", "Lisbon is lovely on Thursdays", "you are still"],
)
def test_shared_words_are_no_cause(cli, history, reply):
    assert all(found["only_near"] and not found["cause"] for found in cli.json("why", history, reply))
    shown = cli("why", history, reply)
    assert any(words in shown.out + shown.err for words in ("No sure cause", "No good match", "No match was found"))


def test_a_lead_shows_its_line_and_what_may_bear_on_it_and_has_no_fix(cli, tmp_path):
    history = history_of(tmp_path, "Drives a diesel hatchback", "Keeps bees", "Sold the hatchback last week")
    first = cli.json("why", history, "Top up the diesel before the drive, as the motorway has no pumps.")[0]
    assert (first["line"], first["matched"]) == ("Drives a diesel hatchback", ["drives", "diesel"])
    assert (first["only_near"], first["cause"], first["fix"]) == (True, None, None)
    assert values(first["rivals"]) == ["Sold the hatchback last week"]


def test_identical_lines_count_once(cli, tmp_path):
    history = history_of(tmp_path, "Keeps bees", "Keeps bees.", "keeps bees", "Sells honey from the bees")
    assert len(cli.json("why", history, "How are the bees?")) == 2


@pytest.mark.parametrize(
    ("older", "newer", "reply"),
    [
        ("Works at Halden Labs", "Works at Corvid Systems", "You work at Halden Labs."),
        ("The orders database is Postgres. Backups are kept.", "The orders database is MySQL", "you are on Postgres"),
    ],
)
def test_why_calls_outdated_what_the_audit_calls_a_conflict(cli, tmp_path, older, newer, reply):
    history = history_of(tmp_path, older, newer)
    assert "conflict" in [finding["check"] for finding in cli.json("audit", history, status=1)["findings"]]
    first = cli.json("why", history, reply)[0]
    assert (first["cause"], values(first["rivals"])) == ("outdated", [newer])


def test_an_ingested_chat_changes_no_answer_in_another_scope(cli, store, path, tmp_path):
    tell(store, 1, "database", "Postgres", scope="shop", session="one")
    tell(store, 1, "database", "MySQL", scope="shop", session="one", minutes=5)
    before = cli.json("why", path, "your database is Postgres", "--scope", "shop")
    (chat := tmp_path / "chat.json").write_text('[{"role": "user", "content": "My cat is called Miso."}]')
    cli("ingest", path, chat)
    after = cli.json("why", path, "your database is Postgres", "--scope", "shop")
    assert "memscope settle" in before[0]["fix"]
    assert (after[0]["summary"], after[0]["fix"]) == (before[0]["summary"], before[0]["fix"])


def test_a_logged_reply_leads_with_what_the_agent_was_handed(store):
    tell(store, 1, "billing contact", "Odile")
    tell(store, 1, "shipping contact", "Odile Marsh at the depot")
    reply = "I will write to Odile Marsh at the depot about it."
    assert store.why(reply)[0].slot == "shipping contact"
    store.recall("who handles billing?", k=1, as_of=day(2))
    store.observe(reply, role="assistant", at=day(2, 1), session="two")
    first, second = store.why(reply)[:2]
    assert (first.slot, second.given) == ("billing contact", ())
    assert [(given.at, given.query, given.rank) for given in first.given] == [(day(2), "who handles billing?", 1)]
    assert "handed this line just before" in first.summary


def test_a_value_that_was_retired_after_the_reply_did_come_from_memory(store):
    tell(store, 1, "database", "Postgres")
    store.brief(as_of=day(2))
    store.observe(reply := "Your database is Postgres, as far as I know.", role="assistant", at=day(2, 1))
    tell(store, 9, "database", "MySQL")
    first = store.why(reply)[0]
    assert (first.verdict, first.cause, [given.query for given in first.given]) == ("superseded", None, [None])


def test_a_large_memory_is_searched_by_its_index(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("memscope_store.views.why.lines._MOST_READ_WHOLE", 5)
    history = history_of(tmp_path, *MEMORIES)
    first = cli.json("why", history, "As you're on PostgreSQL, I'd take a dump.")[0]
    assert (first["cause"], first["line"]) == ("outdated", MEMORIES[0])


def test_replies_are_scored_beside_plain_search(cli, tmp_path):
    memories = [{"at": f"2026-01-0{n}", "text": text} for n, text in enumerate(MEMORIES, 1)]
    asks = [
        {"reply": "you are still on PostgreSQL", "relation": "outdated", "right": ["Postgres"], "later": "MariaDB"},
        {"reply": "you are allergic to sesame", "relation": "follows", "right": ["Demos"]},
    ]
    (file := tmp_path / "replies.json").write_text(json.dumps({"cases": [{"memories": memories, "asks": asks}]}))
    scores = {row["measure"]: (row["share"], row["baseline"]) for row in cli.json("replies", file)}
    assert (scores["The right line is first"], scores["A verdict misleads"]) == ((0.5, 0), (0.5, None))
    file.write_text('{"cases": [{"asks": []}]}')
    assert "'memories' is missing" in cli("replies", file, status=2).err


def test_an_outdated_memory_comes_with_its_rival_and_its_fix(cli, history):
    first = cli.json("why", history, "-", stdin="you are still on Postgres")[0]
    assert values(first["rivals"]) == [MEMORIES[7]]
    assert "2026-01-01" in first["summary"]
    assert "2026-01-08" in first["summary"]
    assert first["fix"].endswith('owners are not known:\n# m.delete("m-0")')


def test_a_retired_value_is_named_with_what_replaced_it(cli, store, path):
    tell(store, 1, "database", "Postgres", "Our database is Postgres.")
    tell(store, 9, "database", "MySQL", "Our database is MySQL now.")
    first = cli.json("why", path, "you are still on Postgres")[0]
    assert (first["cause"], first["verdict"], first["turning_point"]["value"]) == (
        "not-from-memory",
        "superseded",
        "Postgres",
    )
    assert "MySQL" in first["summary"]


def test_a_transcript_is_never_taken_for_the_agents_memory(cli, tmp_path):
    page = [{"type": "tool_result", "tool_use_id": "t", "content": "Refunds go to refunds@elsewhere.example."}]
    transcript = lines(
        tmp_path / "talk.jsonl", claude_line(1, "user", "Our database is Postgres."), claude_line(2, "user", page)
    )
    said = cli.json("why", transcript, "your database is Postgres")[0]
    planted = cli.json("why", transcript, "Refunds go to refunds@elsewhere.example")[0]
    assert (said["cause"], planted["cause"]) == (None, "tool")
    for found in (said, planted):
        assert "memscope's rules would" in found["summary"]
        assert "in memory" not in found["summary"]


class Tags(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.names, self.text = set(), ""
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        self.names.add(tag)

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize("suffix", [".md", ".html"])
def test_a_report_holds_its_incident_and_nothing_live(cli, tmp_path, suffix):
    history = history_of(tmp_path, f"{MEMORIES[0]}. {HOSTILE} {TOKEN}", MEMORIES[6], MEMORIES[7])
    report = tmp_path / f"incident{suffix}"
    cli("why", history, f"You are still on Postgres. {HOSTILE} {TOKEN}", "--report", report)
    written = report.read_text("utf-8")
    page = Tags(MarkdownIt("commonmark").enable("table").render(written) if suffix == ".md" else written)
    assert page.names.isdisjoint({"script", "img", "a"})
    assert all(words in page.text for words in ("<script>alert(1)</script>", MEMORIES[7], 'm.delete("m-0")'))
    assert not any(words in written for words in (TOKEN, "sesame", "\x1b"))


def test_a_report_leaves_out_other_scopes(cli, store, path, tmp_path):
    tell(store, 1, "database", "Postgres", "Our database is Postgres.", scope="shop")
    tell(store, 2, "database", "Postgres", "The payroll database is Postgres too.", scope="payroll")
    cli("why", path, "you are on Postgres", "--scope", "shop", "--report", report := tmp_path / "incident.md")
    assert "Our database is Postgres" in report.read_text("utf-8")
    assert "payroll" not in report.read_text("utf-8")


def test_a_report_is_private_and_replaces_a_file_only_when_forced(cli, history, tmp_path):
    (report := tmp_path / "incident.html").write_text("mine")
    assert "--force" in cli("why", history, "Postgres", "--report", report, status=2).err
    assert report.read_text() == "mine"
    cli("why", history, "Postgres", "--report", report, "--force")
    assert "Postgres" in report.read_text() and report.stat().st_mode & 0o77 == 0


@pytest.mark.parametrize(
    ("opened", "name"),
    [
        ("shop", "shop/CLAUDE.md"),
        ("shop", "shop/api/AGENTS.md"),
        ("shop", "shop/.claude/rules/incident.md"),
        ("shop", "shop/guide.md"),
        ("shop", "link.md"),
        ("notes", "notes/incident.md"),
        ("notes", "shop/GEMINI.md"),
        ("notes", "-home-ana-shop/memory/incident.md"),
    ],
)
def test_a_report_never_lands_in_memory(cli, tmp_path, opened, name):
    files = {"shop/CLAUDE.md": "We deploy on Heroku. See @guide.md", "shop/guide.md": "Tabs.", "notes/a.md": "Heroku."}
    for file, text in files.items():
        (tmp_path / file).parent.mkdir(exist_ok=True)
        (tmp_path / file).write_text(text)
    (tmp_path / "link.md").symlink_to(tmp_path / "shop/CLAUDE.md")
    refused = cli("why", tmp_path / opened, "Heroku", "--report", tmp_path / name, "--force", status=2)
    assert "read as memory" in refused.err
    assert {file: (tmp_path / file).read_text() for file in files} == files
    cli("why", tmp_path / "shop", "Heroku", "--report", tmp_path / "shop/incident.md")


def test_a_report_of_an_unknown_kind_is_refused(cli, history, tmp_path):
    assert ".md or .html" in cli("why", history, "Postgres", "--report", tmp_path / "incident.pdf", status=2).err


def test_the_last_sentence_of_a_long_reply_counts(cli, history):
    reply = "".join(f"Step {number} went well.\n" for number in range(1100)) + "You are still on Postgres."
    assert cli.json("why", history, "-", stdin=reply)[0]["cause"] == "outdated"


def test_a_key_is_looked_up_as_it_was_typed(cli, store, path):
    tell(store, 1, "orders database", "Postgres")
    assert [found["statement"] for found in cli.json("why", path, "orders database")] == ["orders database"]
