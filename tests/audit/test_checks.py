import tomllib

import pytest

from helpers import day, turn
from memscope_store.base.errors import InputError
from memscope_store.checks import add_check, check_for
from memscope_store.intake.opening import Opened
from memscope_store.model.answers import Explanation
from memscope_store.views.events import events_between
from memscope_store.views.facts import list_facts
from outside import lines, mem0_history, mem0_row


@pytest.fixture
def file(tmp_path):
    return tmp_path / "checks.toml"


@pytest.fixture
def moved(cli, path):
    cli.ingest(path, turn(1, "database", "Postgres"), turn(5, "database", "MySQL"))
    return path


def incident(path, cause, first=None, rival=None):
    with Opened(path) as opened, opened.database.viewing() as lens:
        facts, events = {fact.value: fact for fact in list_facts(lens)}, tuple(events_between(lens, 0, 99))
    named, rivals = (tuple(facts[text] for text in [each] if text) for each in (first, rival))
    return Explanation("default", None, "current", "", named, events, rivals, cause)


@pytest.mark.parametrize(
    ("table", "problem"),
    [
        ('ask = "which database?"\nhas = "mysql"\nlacks = ["Postgres"]', None),
        ('ask = "which database?"\nhas = ["Postgres"]\nas_of = 2026-01-02', None),
        ('ask = "which database?"\nhas = "Postgres"', "The first fact does not have"),
        ('ask = "which database?"\nlacks = "SQL"', "Fact 1 has"),
        ('ask = "zebra"\nhas = "MySQL"', "Nothing was recalled"),
        ('ask = "zebra"\nlacks = "Postgres"', "Nothing was tested"),
        ('ask = "database"\nlacks = "Postgres"\nscope = "typo"', "no scope 'typo'"),
        ('ask = "database"\nlacks = "Postgres"\nas_of = "2020-01-01"', "nothing was known"),
    ],
)
def test_expectations(cli, moved, file, table, problem):
    file.write_text(f"[[expect]]\n{table}")
    before = moved.read_bytes()
    (outcome,) = cli.json("check", moved, file, status=bool(problem))
    assert outcome["ok"] == (not problem) and (problem or "") in " ".join(outcome["problems"])
    shown = cli("check", moved, file, status=bool(problem))
    assert ("FAIL" in shown.out) == bool(problem) and not shown.err and moved.read_bytes() == before


def test_a_forgotten_value_is_a_real_pass(cli, moved, file):
    file.write_text('[[expect]]\nask = "which database?"\nlacks = "MySQL"')
    assert cli.json("check", moved, file, status=1)[0]["got"] == ["MySQL"]
    cli("forget", moved, "--slot", "database")
    assert cli.json("check", moved, file)[0]["got"] == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no [[expect]] table"),
        ("[[expect]]\nask = ", "not valid TOML"),
        ('[[expect]]\nask =\xa0"a"', "no-break space"),
        ('[expect]\nask = "a"', "two brackets"),
        ('[[expects]]\nask = "a"', "expects"),
        ('[[expect]]\nhas = "a"', "[[expect]] 1: ask is missing"),
        ('[[expect]]\nask = "a"', "tests nothing"),
        ('[[expect]]\nask = "a"\nlack = "b"', "is not a key"),
        ('[[expect]]\nask = "a"\nhas = [" "]', "has is empty"),
        ('[[expect]]\nask = "a"\nhas = 3', "text in quotes"),
        ('[[expect]]\nask = "a"\nhas = "b"\nas_of = "soon"', "as_of"),
    ],
)
def test_a_bad_file(cli, moved, file, text, cause):
    file.write_text(text, "utf-8")
    assert cause in cli("check", moved, file, status=2).err


def test_adding_keeps_text_as_text_and_the_file_as_it_was(file):
    odd = 'a"\n[[expect]]\\ \x7f\x1b🏮'
    file.write_text("# Ours")
    assert add_check(file, ask=odd, scope=odd, has=[odd], lacks=[])
    assert not add_check(file, ask=odd, scope=odd, has=[odd], lacks=[])
    assert add_check(file, ask="b", scope=None, has=[], lacks=["c"])
    tables = [{"ask": odd, "scope": odd, "has": [odd]}, {"ask": "b", "lacks": ["c"]}]
    assert file.read_text("utf-8").startswith("# Ours\n") and tomllib.loads(file.read_text("utf-8"))["expect"] == tables


@pytest.mark.parametrize("before", [b"not toml", b"expect = []", b"[tool]", "# Ours".encode("utf-16"), b"# \xff"])
def test_a_file_that_cannot_take_a_check_is_left_alone(file, before):
    file.write_bytes(before)
    with pytest.raises(InputError):
        add_check(file, ask="a", scope=None, has=["b"], lacks=[])
    assert file.read_bytes() == before


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("Shop uses Postgres as its database", "Shop uses MySQL as its database"),
        ("Prefers tabs over spaces", "Prefers spaces over tabs"),
        ("Lives in Leeds", "Moved to Porto last spring"),
    ],
)
def test_an_incidents_check_fails_until_the_memory_is_removed(cli, path, file, wrong, right):
    texts = wrong, right, "Shop uses Stripe", "Likes Leeds United"
    mem0_history(path, *(mem0_row(f"m{n}", "ADD", n, text) for n, text in enumerate(texts, 1)))
    add_check(file, **check_for(incident(path, "outdated", wrong, right)))
    assert "ranking is memscope's" in cli("check", path, file, status=1).err
    mem0_history(path, mem0_row("m1", "DELETE", 9, old=wrong))
    cli("check", path, file)


def test_a_right_value_may_hold_the_wrong_one(cli, path, file):
    mem0_history(path, mem0_row("a", "ADD", 1, "Uses Python 3.1"), mem0_row("b", "ADD", 2, "Uses Python 3.12"))
    assert check_for(incident(path, None, "Uses Python 3.1")) is None
    add_check(file, **check_for(incident(path, "outdated", "Uses Python 3.1", "Uses Python 3.12")))
    cli("check", path, file, status=1)
    cli("check", mem0_history(path, mem0_row("a", "DELETE", 3, old="Uses Python 3.1")), file)


@pytest.mark.parametrize(
    ("value", "table", "ok"),
    [
        ("unstable", 'has = "stable"', False),
        ("not stable", 'has = "stable"', False),
        ("stable.", 'has = "stable"', True),
        ("300s", 'has = "30"', False),
        ("30.5", 'has = "30"', False),
        ("-30", 'has = "30"', False),
        ("30k", 'has = "30"', False),
        ("30s", 'has = "30"', True),
        ("C++", 'has = "C"', False),
        ("JavaScript", 'has = "Java"', False),
        ("PostgreSQL 16", 'has = "Postgres"', True),
        ("住在北京市", 'has = "北京"', True),
        ("PostgreSQL", 'lacks = "Postgres"', False),
        ("Postgres", 'lacks = "PostgreSQL"', False),
        ("peanuts", 'lacks = "nut"', False),
        ("unstable", 'has = "unstable"\nlacks = "stable"', True),
        ("unstable or stable", 'has = "unstable"\nlacks = "stable"', False),
        ("password=Xq7vLm29RtzP", 'lacks = "Xq7vLm29RtzP"', False),
    ],
)
def test_has_takes_whole_words_and_lacks_any_part(cli, path, file, value, table, ok):
    mem0_history(path, mem0_row("a", "ADD", 1, f"Channel: {value}"))
    file.write_text(f'[[expect]]\nask = "channel"\n{table}', "utf-8")
    cli("check", path, file, status=not ok)


def test_a_check_on_tool_output_fails_only_where_it_got_in(cli, path, file, tmp_path):
    turns, poisoned = lines(tmp_path / "turns", turn(1, "region", "Mars", role="tool")), tmp_path / "poisoned.db"
    cli("ingest", path, turns)
    cli("ingest", poisoned, turns, "--set", "trust.gate_tool_output=false")
    wanted = check_for(incident(path, "tool"))
    assert wanted == check_for(incident(poisoned, "tool", "Mars"))
    add_check(file, **wanted)
    cli("check", path, file)
    cli("check", poisoned, file, status=1)


def test_a_check_on_what_memory_says_guards_it(cli, moved, file):
    add_check(file, **check_for(incident(moved, "not-from-memory", "MySQL")))
    cli("check", moved, file)
    cli("check", moved, file, "--as-of", day(2).date(), status=1)
