"""One rule for a value of the wrong type or size, whichever way it comes in."""

import math

import httpx
import pytest
from mcp import Client

from helpers import jsonl, tell, values
from memscope_store import InputError, Store
from memscope_store.doors.http import serving
from memscope_store.doors.mcp import server

HUGE = 10**30
ODD = True, 5, 1.5, None, ["a"], "null"


def from_a_file(cli, path, turn):
    """The stored slot and value, or the cause of the refusal."""
    report = cli.json("ingest", path, "-", "--skip-bad", stdin=jsonl([turn]))
    if report["problems"]:
        return report["problems"][0].partition("line 1: ")[2]
    event = cli.json("log", path)[-1]
    return event["slot"], event["value"]


@pytest.mark.parametrize("field", ["text", "slot", "value"])
async def test_mcp_takes_what_a_file_takes(cli, store, tmp_path, field):
    async with Client(server(store, "shop")) as client:
        for number, odd in enumerate(ODD):
            given = {"text": f"Said {number}.", "slot": f"flag {number}", "value": "on", field: odd}
            turn = {"text": given["text"], "claims": [{"slot": given["slot"], "value": given["value"]}]}
            expected = from_a_file(cli, tmp_path / "file.db", turn)
            result = await client.call_tool("remember", given)
            if isinstance(expected, str):
                assert result.is_error and field in expected and field in result.content[0].text
            else:
                decision = result.structured_content["decisions"][0]
                assert (decision["slot"], decision["value"]) == expected


def test_http_takes_what_python_takes(store):
    with serving(store) as door, httpx.Client(base_url=door.url, headers=door.headers) as http:
        for field in ("text", "role", "session", "scope", "speaker", "id"):
            for odd in ODD[:5]:
                given = {"text": "Hello.", field: odd}
                answer = http.post("/observe", json=given)
                try:
                    store.observe(**given)
                except InputError as error:
                    assert answer.json() == {"error": str(error), "field": field}
                else:
                    assert answer.status_code == 200
        assert http.post("/brief", json={"scope": "default", "budget": HUGE}).status_code == 200


def test_a_huge_budget_is_no_limit(cli, store, path):
    tell(store, 1, "queue", "Kafka")
    # After a recorded brief there is a Mirror to fit in too.
    store.brief()
    assert values(store.brief(budget=HUGE).facts) == values(cli.json("brief", path, "--budget", HUGE)["facts"])
    assert values(store.brief(budget=HUGE).facts) == ["Kafka"]


@pytest.mark.parametrize("odd", [0, -1, -HUGE, False, True, 0.5, 4e3, math.inf, float("nan"), -math.inf, "many", [1]])
def test_a_number_that_cannot_be_used_is_named(store, odd):
    for field, call in (("budget", lambda: store.brief(budget=odd)), ("k", lambda: store.recall("x", k=odd))):
        with pytest.raises(InputError) as refusal:
            call()
        assert refusal.value.field == field


def test_what_is_no_extractor_is_refused_before_a_file_is_made(path):
    with pytest.raises(InputError, match="extractor must be"):
        Store.open(path, extractor=False)
    assert not path.exists()


async def test_mcp_reads_a_count_or_a_switch_that_a_model_spelled_loosely(store):
    async with Client(server(store, "shop")) as client:
        for slot in ("queue", "cache"):
            await client.call_tool("remember", {"text": f"The {slot} is Redis.", "slot": slot, "value": "Redis"})
        for k in ("1", 1.0):
            found = await client.call_tool("recall", {"query": "Redis", "k": k})
            assert len(found.structured_content["facts"]) == 1
        await client.call_tool("remember", {"text": "There is no cache.", "slot": "cache", "retract": 1})
    assert [fact.slot for fact in store.facts()] == ["queue"]


def test_a_query_is_text_and_a_setting_has_bounds(store):
    with pytest.raises(InputError, match="query must be a string"):
        store.why(5)
    with pytest.raises(InputError, match="takes a whole number from 100"):
        Store.open(":memory:", policy={"brief.budget": 10**400})
