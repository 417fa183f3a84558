"""Copies of an erased value that are spelt, or kept, otherwise than the value itself."""

import json
import subprocess
import unicodedata
from urllib.parse import quote

import pytest

from helpers import day, on_disk, tell, values
from memscope_store.redaction.text_search import Sought
from memscope_store.repair import applying
from memscope_store.repair.remainders import Cause
from memscope_store.repair.requests import Request
from memscope_store.verifying import verify

NAME = 'Zoë "Quill" a/b 😀 Vexmor'


def erase(store, **named):
    """Gives what remains, by cause, which the preview must have foreseen."""
    database, request = store._database, Request("forget", erase=True, **named)
    foreseen = applying.preview(database, request).remainders
    found = applying.apply(database, request).remainders
    assert (found, verify(database)) == (foreseen, [])
    return {cause: places for cause in Cause if (places := [each.place for each in found if each.cause is cause])}


def column(store, sql):
    with store._database.connected() as connection:
        return [cell for (cell,) in connection.execute(sql)]


def turns(store):
    return column(store, "SELECT CAST(body AS TEXT) FROM sources")


def test_a_sessions_messages_leave_the_queries_of_the_agent_loop(store, path):
    for session, message in [("a", "Lovely weather in Oslo"), ("b", "zq7"), ("b", "Is Quendolin any good, then?")]:
        store.recall(message, passages=True)
        store.observe(message, session=session)
    store.recall("Lovely weather")
    assert erase(store, session="b") == {}
    assert not any(on_disk(path.parent, part) for part in ("zq7", "uendol"))
    assert on_disk(path.parent, "asked “Lovely weather”")


def test_a_query_that_nothing_ties_to_the_session_is_kept_and_reported(store):
    store.observe("hello", session="b")
    store.recall("opening hours")
    store.observe("bye", session="b")
    assert list(erase(store, session="b")) == [Cause.UNTIED]


@pytest.mark.parametrize(("said", "value"), [("(415) 555 0134", "+14155550134"), ("the ides of March", "2026-03-15")])
def test_a_value_that_was_said_in_other_words_goes_from_a_shared_turn(store, path, said, value):
    claims = [{"slot": "contact", "value": value}, {"slot": "team", "value": "Finch"}]
    store.observe(f"Try {said}, I am on Finch.", claims=claims)
    assert applying.preview(store._database, Request("forget", "contact", erase=True)).erasure.marred == ("team",)
    assert erase(store, slot="contact") == {}
    assert not on_disk(path.parent, said[1:])
    assert "Finch" in store.facts()[0].receipt.quote


def test_a_turn_goes_whole_with_the_last_of_its_facts(store):
    claims = [{"slot": "clinic", "value": "Harrowgate"}, {"slot": "team", "value": "Finch"}]
    store.observe("Off to Harrowgate with Finch, in secret.", claims=claims)
    assert erase(store, slot="clinic") == erase(store, slot="team") == {}
    assert turns(store) == ["(erased)"]


def test_the_quote_of_a_short_value_is_masked_elsewhere_only_if_it_names_its_slot(store):
    tell(store, 1, "deadline", "May", "We have until May", quote="until May")
    tell(store, 2, "deadline", "Jun", "the deadline is Jun")
    store.observe("Open until May. So the deadline is Jun", role="assistant", claims=[])
    assert erase(store, slot="deadline") == {Cause.OTHER_TURN: ["turn 3"]}
    assert turns(store)[2] == "Open until May. So " + "*" * 19


def test_a_narrower_quote_stays_and_is_reported(store):
    claims = [{"slot": "day", "value": "2026-03-15"}, {"slot": "team", "value": "Finch", "quote": "I am on Finch"}]
    store.observe("Try the ides, I am on Finch.", claims=claims)
    assert erase(store, slot="day") == {Cause.REWORDED: ["turn 1"]}
    assert turns(store) == ["*" * 14 + "I am on Finch*"]


@pytest.mark.parametrize(
    "copy",
    [
        json.dumps(NAME)[1:-1],
        json.dumps(NAME)[1:-1].replace("00eb", "00EB").replace("/", "\\/"),
        json.dumps(json.dumps(NAME))[3:-3],
        unicodedata.normalize("NFD", NAME.upper()),
        quote(NAME),
        ascii(NAME)[1:-1],
        NAME.replace(" ", "\n  "),
    ],
)
def test_a_copy_is_found_however_it_is_spelt(copy):
    body = f"é\\n {copy} ß".encode()
    ((start, end),) = set(Sought([NAME]).spans(body))
    assert body[start:end].decode() == copy


@pytest.mark.parametrize(
    ("value", "text", "found"),
    [
        ("Nathalie", r"C:\Users\nathalie", True),
        ("René", r"C:\\Users\\ren\u00e9", True),
        ("Finch", r"one\nFinch", True),
        ("Finch", r"half a pair \ud83d\nFinch", True),
        ("+14155550134", "ring 415.555.0134 now", True),
        ("020 7946 0958", "+44 20 7946 0958", True),
        ("+14155550134", "ring 615 555 0134", False),
        ("customer 12", "customer 120", False),
        ("Rene", "René", False),
        ("서우", "서울", False),
        ("1234", "1234.5", False),
    ],
)
def test_what_counts_as_a_copy(value, text, found):
    assert Sought([value]).finds(text) == found


def test_escaped_tool_output_is_masked_and_stays_json(store):
    tell(store, 1, "partner", NAME)
    store.observe(json.dumps({"who": NAME, "n": 1}), role="tool")
    assert erase(store, slot="partner") == {}
    assert json.loads(turns(store)[1]) == {"who": "*" * len(json.dumps(NAME)[1:-1]), "n": 1}


@pytest.mark.parametrize(("slot", "shown", "wrap"), [("deadline", "May", json.dumps), ("weight", "81.5", str)])
def test_an_echoed_brief_loses_its_lines_for_a_short_value_or_a_reading(store, slot, shown, wrap):
    tell(store, 1, "deadline", "Jun")
    store.brief(as_of=day(1, 1))
    tell(store, 2, "deadline", "May")
    tell(store, 2, "team", "Finch")
    for minute, value in enumerate([81.25, 81.75]):
        tell(store, 2, "weight", value, minutes=minute, role="sensor", kind="reading")
    told = store.brief(as_of=day(3), record=False).text
    assert shown in told
    store.observe(wrap(told), role="assistant")
    assert erase(store, slot=slot) == {}
    assert shown not in turns(store)[-1]
    assert "- team: Finch" in turns(store)[-1]


def test_a_recorded_brief_loses_a_short_value_that_contested_a_fact(store):
    tell(store, 1, "deadline", "June")
    tell(store, 2, "deadline", "May", role="assistant")
    assert "May" in store.brief(as_of=day(3)).text
    assert erase(store, slot="deadline", value="May") == {}
    (brief,) = column(store, "SELECT evidence FROM events WHERE rule = 'brief'")
    assert "May" not in brief and "June" in brief


def test_the_assistant_repeating_a_sessions_value_elsewhere_does_not_keep_it(store, path):
    tell(store, 1, "clinic", "Harrowgate", session="bad")
    tell(store, 2, "clinic", "Harrowgate", "Yes: Harrowgate, by the river.", role="assistant")
    assert erase(store, session="bad") == {}
    assert not on_disk(path.parent, "arrowg")
    assert turns(store)[1] == "Yes: **********, by the river."


def test_what_a_user_also_said_in_another_session_stays_and_is_reported(store):
    tell(store, 1, "clinic", "Harrowgate", "Harrowgate", session="bad")
    tell(store, 2, "clinic", "Harrowgate")
    assert erase(store, session="bad") == {Cause.STATED_ELSEWHERE: ["clinic"]}
    assert values(store.facts()) == ["Harrowgate"]


def test_a_name_that_holds_the_value_goes_unless_a_receipt_that_stays_has_it(store, path):
    store.observe("Harrowgate", session="re Harrowgate", claims=[{"slot": "clinic", "value": "Harrowgate"}])
    applying.apply(store._database, Request("forget", session="re Harrowgate"))
    store.observe("Hello", speaker="Harrowgate desk", id="harrowgate-1")
    assert erase(store, slot="clinic") == {}
    assert not on_disk(path.parent, "arrowg")
    store.observe("Dunmorrow", claims=[{"slot": "ward", "value": "Dunmorrow"}])
    store.observe("Finch", speaker="Dunmorrow desk", claims=[{"slot": "team", "value": "Finch"}])
    assert erase(store, slot="ward") == {Cause.NAME: ["speaker Dunmorrow desk"]}


def test_values_that_are_memscopes_own_words_raise_no_alarm(store):
    tell(store, 1, "team", "Finch")
    for value in ("user", "memscope", "recorded", "standing", "erased", "TEXT", "agent", "2026"):
        tell(store, 2, "word", value, kind="many")
    store.recall("team")
    store.brief()
    assert set(erase(store, slot="word")) <= {Cause.REASON, Cause.BY_CHANCE}
    assert store.facts()[0].receipt.quote == "The team is Finch."


def test_a_reply_that_repeats_the_other_words_for_a_value_is_reported(store):
    claims = [{"slot": "salary", "value": "85250"}, {"slot": "team", "value": "Finch"}]
    store.observe("My salary is £85,250, and I am on Finch.", claims=claims)
    for reply in ("Noted your salary, and Finch.", "So £85,250 it is."):
        store.observe(reply, role="assistant", claims=[])
    store.observe("And the rent?")
    store.observe("About 250.", role="assistant", claims=[])
    assert erase(store, slot="salary") == {Cause.KEY: ["turn 2"], Cause.REPLIED: ["turn 3"]}


def test_a_commit_message_that_quotes_an_erased_line_loses_it_on_other_lines_too(cli, path, tmp_path_factory):
    shop, line = tmp_path_factory.mktemp("shop"), "My clinic is Harrowgate."
    git = ["git", "-C", shop, "-c", "user.name=Ana", "-c", "user.email=ana@example.org"]
    subprocess.run([*git, "init", "-q"], check=True)
    for text, message in ((f"- {line}\n", "Start"), (f"- {line}\n- Use tabs.\n", f"Add tabs under {line}")):
        (shop / "CLAUDE.md").write_text(text)
        subprocess.run([*git, "add", "."], check=True)
        subprocess.run([*git, "commit", "-qm", message], check=True)
    cli("ingest", path, shop)
    cli("forget", path, "--slot", line, "--erase", "--yes")
    assert not on_disk(path.parent, "Harrowgate") and cli.json("verify", path)["ok"]
