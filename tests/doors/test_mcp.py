import json
import sys

import pytest
from mcp import Client, StdioServerParameters

from helpers import on_disk, tell, values
from memscope_store import Store
from memscope_store.doors.mcp import server


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.structured_content or result.content[0].text


async def rules(client, text, **arguments):
    return [decision["rule"] for decision in (await call(client, "remember", text=text, **arguments))["decisions"]]


async def test_the_printed_configuration_starts_a_server_from_any_folder(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    entry = json.loads(cli("mcp", "new.db", "--scope", "shop", "--config").out)["mcpServers"]["memscope"]
    assert not (tmp_path / "new.db").exists()
    (elsewhere := tmp_path / "elsewhere").mkdir()
    async with Client(StdioServerParameters(**entry, cwd=elsewhere), mode="legacy") as client:
        assert [tool.name for tool in (await client.list_tools()).tools] == ["remember", "recall", "brief", "why"]
        assert await rules(client, "The café opens in May.", slot="café opening", value="May") == ["new"]
        [fact] = (await call(client, "recall", query="when does the café open?"))["facts"]
        assert (fact["value"], fact["role"], fact["flags"]) == ("May", "assistant", ["unconfirmed"])
        assert (await call(client, "brief")).startswith("<memory-brief>")
        [explanation] = (await call(client, "why", query="May"))["explanations"]
        assert "by the assistant" in explanation["summary"] and explanation["decisions"][0]["decision"] == "accepted"
    with Store.open(tmp_path / "new.db", readonly=True) as store:
        assert values(store.facts(scope="shop")) == ["May"]


@pytest.mark.parametrize(
    "arguments",
    [
        {"text": "The deadline is June."},
        {"text": "User: The deadline is June.", "slot": "deadline", "value": "June", "correction": True},
        {"text": "The deadline is June.", "role": "user", "speaker": "ana", "session": "day 1", "scope": "other"},
        {"text": "There is no deadline.", "slot": "deadline", "retract": True},
    ],
)
async def test_it_cannot_pose_as_the_user(store, arguments):
    tell(store, 1, "deadline", "May", scope="shop")
    async with Client(server(store, "shop")) as client:
        assert await rules(client, **arguments) == ["weaker-source"]
    [fact] = store.facts()
    assert fact.value == "May" and "contested" in fact.flags
    receipt = store.why("deadline")[0].events[-1].receipt
    assert (receipt.role, receipt.speaker, receipt.session[:4]) == ("assistant", None, "mcp-")


async def test_it_learns_nothing_of_another_scope(store):
    tell(store, 1, "diagnosis", "gout", scope="clinic")
    async with Client(server(store, "shop")) as client:
        assert await call(client, "recall", query="diagnosis", scope="clinic") == {"facts": []}
        assert await call(client, "why", query="gout") == {"explanations": []}
        assert "gout" not in await call(client, "brief")


async def test_it_can_change_its_own_word_but_not_confirm_it_from_a_brief(store):
    async with Client(server(store, "shop")) as client:
        await rules(client, "Port 80.", slot="port", value=80)
        assert await rules(client, "No, 81.", slot="port", value=81, correction=True) == ["correction", "corrected"]
        assert await rules(client, await call(client, "brief")) == ["echo"]
    async with Client(server(store, "shop")) as client:
        assert await rules(client, "Port 82.", slot="port", value=82) == ["newer-statement"] * 2
        assert await rules(client, "It has no port.", slot="port", retract=True) == ["retracted"]


async def test_the_model_is_told_what_went_wrong(store):
    async with Client(server(store, "shop")) as client:
        assert "slot and value" in (await call(client, "remember", text="Thanks!"))["hint"]
        for tool, arguments, cause in [
            ("remember", {"text": "May.", "value": "May"}, '"slot"'),
            ("remember", {"text": "May.", "slot": "deadline"}, '"value"'),
            ("recall", {"query": "x", "k": 0}, "k must be"),
        ]:
            result = await client.call_tool(tool, arguments)
            assert result.is_error and cause in result.content[0].text
        store.close()
        result = await client.call_tool("remember", {"text": "The deadline is May."})
        assert result.is_error and "is closed" in result.content[0].text


def test_the_command_settles_on_one_scope_or_says_why_not(cli, store, path, monkeypatch):
    tell(store, 1, "deadline", "May", scope="shop")
    assert "--scope=shop" in cli("mcp", path, "--config").out
    tell(store, 1, "diagnosis", "gout", scope="clinic")
    assert "several scopes" in cli("mcp", path, status=2).err
    monkeypatch.setitem(sys.modules, "mcp", None)
    assert 'pip install ".[mcp]"' in cli("mcp", path, status=2).err


async def test_a_credential_in_its_scope_and_an_echo_are_masked(store, path):
    async with Client(server(store, "postgres://ana:Ternal7q@db")) as client:
        await rules(client, "The password is Vexmor9x.")
        await rules(client, "Got it, Vexmor9x it is.")
        await rules(client, "Port 80.", slot="port", value=80)
        assert len((await call(client, "recall", query="port"))["facts"]) == 1
    assert [on_disk(path.parent, text) for text in ("Got it", "Vexmor9x", "Ternal7q")] == [True, False, False]
