"""The MCP door on memory that is only read."""

import json
import shutil
from pathlib import Path

from mcp import Client, StdioServerParameters

from branches import KEY, RULES, Repo
from helpers import ROOT
from memscope_store.doors.mcp import reading_server
from memscope_store.intake.opening import Opened


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.structured_content


async def test_an_agent_checks_its_own_instructions_as_they_change(cli, tmp_path, monkeypatch):
    repo = Repo.with_an_old_finding(tmp_path / "shop")
    monkeypatch.chdir(repo.path)
    entry = json.loads(cli("mcp", ".", "--config").out)["mcpServers"]["memscope"]
    before, words_alone = repo.snapshot(), {"MEMSCOPE_MEANING": "0"}
    async with Client(StdioServerParameters(**entry, cwd=tmp_path, env=words_alone), mode="legacy") as client:
        tools = (await client.list_tools()).tools
        assert [tool.name for tool in tools] == ["why", "brief", "audit"]
        assert all(tool.annotations.read_only_hint for tool in tools)
        [fact] = (await call(client, "why", query="The API is in src/api.py"))["explanations"][0]["facts"]
        assert (fact["file"], fact["line"]) == ("AGENTS.md", 3)
        told, printed = await call(client, "brief", agent="codex"), cli.json("brief", ".", "--agent", "codex")
        assert "src/api.py" in told["text"] and told == {name: printed[name] for name in told}
        assert [finding["check"] for finding in (await call(client, "audit"))["findings"]] == ["dead-reference"]
        assert repo.snapshot() == before

        repo.write({"AGENTS.md": RULES.replace("`bin/seed.sh`", "care"), "src/CLAUDE.md": f"- The key is {KEY}.\n"})
        [finding] = (await call(client, "audit"))["findings"]
        assert finding["facts"][0]["file"] == "src/CLAUDE.md" and KEY not in str(finding)
        repo.write({"AGENTS.md": None, "src/CLAUDE.md": None})
        assert (await client.call_tool("audit", {})).is_error
        repo.write({"AGENTS.md": "- Be brief.\n"})
        assert "Be brief." in (await call(client, "brief"))["text"]


async def test_another_programs_store_is_served_one_scope_at_a_time(cli, tmp_path):
    history = shutil.copytree(ROOT / "fixtures/inputs/mem0_drift", tmp_path / "mem0") / "history.db"
    assert "no scope" in cli("mcp", history, "--scope", "nobody", "--config", status=2).err
    expected = cli.json("audit", history, "--scope", "odalys", status=1)["findings"]
    with Opened(history) as opened:
        async with Client(reading_server(opened, "odalys")) as client:
            found = (await call(client, "audit"))["findings"]
            assert [each["fix"] for each in found] == [each["fix"] for each in expected]
            assert (await client.call_tool("why", {"query": True})).is_error


def test_no_store_is_created_in_the_place_of_instructions(cli, tmp_path):
    assert "does not exist" in cli("mcp", tmp_path / "CLAUDE.md", status=2).err
    assert not list(tmp_path.iterdir())


async def test_why_and_brief_know_the_users_own_instructions(tmp_path):
    (repo := Repo.with_an_old_finding(tmp_path / "shop")).write({"CLAUDE.md": "@AGENTS.md\n"})
    Repo(Path.home()).write({".claude/CLAUDE.md": "- Name each branch after a marmot.\n"})
    with Opened(repo.path) as opened:
        async with Client(reading_server(opened, "shop")) as client:
            assert "marmot" in (await call(client, "brief", agent="claude-code"))["text"]
            [best, *_] = (await call(client, "why", query="Name each branch after a marmot"))["explanations"]
            assert "marmot" in best["facts"][0]["value"]
