"""docs/agents.md is run, and held against the code."""

import inspect
import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import fields, is_dataclass
from pathlib import Path
from uuid import uuid4

import pytest
from mcp import Client, StdioServerParameters

import memscope_store
from helpers import ROOT, values
from memscope_store import AsyncStore, Fact, Store
from memscope_store.doors.http import serving

PAGE = (ROOT / "docs" / "agents.md").read_text()


def examples(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")


def test_the_agent_loop_is_eleven_lines_and_remembers():
    loop, names, prompts = examples("python")[0], {}, []
    assert len([line for line in loop.splitlines() if line]) == 11
    exec(loop, names)

    def parrot(prompt, message):
        prompts.append(prompt)
        return prompt

    for session, message in enumerate(["The deadline is March.", "The deadline is May.", "When is the deadline?"]):
        assert list(names["converse"](parrot, [message], f"s{session}")) == prompts[-1:]
    assert "now May, was March" in prompts[-1] and "deadline: May (today)" in prompts[-1]
    with Store.open("memory.db") as store:
        assert [(fact.value, fact.receipt.role) for fact in store.facts()] == [("May", "user")]


def test_the_langgraph_agent_remembers_each_user(store):
    from langchain_core.messages import AIMessage
    from langchain_core.runnables import RunnableLambda

    exec(examples("python")[1], names := {})
    agent = names["build_agent"](RunnableLambda(lambda messages: AIMessage(messages[0].text)), store)

    def ask(user, text):
        config = {"configurable": {"user_id": user, "thread_id": uuid4()}}
        return agent.invoke({"messages": [("user", text)]}, config)["messages"][-1].text

    ask(ana := uuid4(), "I live in Harrowgate.")
    ask(ana, "I live in Lindenmoor.")
    assert "now Lindenmoor, was Harrowgate" in ask(ana, "Where do I live?")
    assert "Lindenmoor" not in ask(uuid4(), "Where do I live?")
    assert [(fact.value, fact.receipt.role) for fact in store.facts()] == [("Lindenmoor", "user")]


async def test_the_openai_agent_remembers_each_user(path):
    from agents import set_tracing_disabled
    from agents.testing import ScriptedModel, assistant_message, function_call

    set_tracing_disabled(True)
    exec(examples("python")[2], names := {"__name__": __name__})
    asking = [[function_call("recall", {"query": "where do I live"}, call_id="1")], [assistant_message("There.")]]
    names["agent"].model = model = ScriptedModel([[assistant_message("Noted.")], *asking, *asking])
    async with AsyncStore.open(path) as memory:

        async def ask(user, text):
            assert await names["reply_to"](text, names["Visit"](memory, user, uuid4())) in ("Noted.", "There.")
            return model.last_call

        await ask(ana := uuid4(), "I live in Harrowgate.")
        shown = await ask(ana, "Where do I live?")
        assert "Harrowgate" in shown.system_instructions and "Harrowgate (today)" in shown.input[-1]["output"]
        assert "Harrowgate" not in repr(await ask(uuid4(), "Where do I live?"))
        [answer, *_] = await memory.why("Harrowgate", scope=ana)
        assert "where do I live" in [given.query for given in answer.given]


@pytest.mark.parametrize("example", examples("python")[3:], ids=lambda example: example.splitlines()[0])
def test_a_python_example_holds(example):
    assert "assert " in example
    exec(example, {})


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not installed")
def test_the_shell_example_writes_and_recalls(store):
    start, requests = examples("sh")
    script = f'{start.splitlines()[0]}\nprintf %s "$MEMSCOPE_TOKEN"'
    token = subprocess.run(["sh", "-c", script], capture_output=True, text=True, check=True).stdout
    # On a free port: the documented one may be somebody's.
    with serving(store, token=token, scope="shop") as door:
        script = re.sub(r"http://127.0.0.1:\d+", door.url, requests).replace("curl -s", "curl -s -w '\\n'")
        shown = subprocess.run(["sh", "-c", script], env=os.environ | {"MEMSCOPE_TOKEN": token}, capture_output=True)
    assert [values(json.loads(line)) for line in shown.stdout.splitlines()] == [["MySQL"], ["MySQL"]]


async def test_the_mcp_configuration_starts_a_server_with_the_documented_tools():
    [entry] = json.loads(examples("json")[0])["mcpServers"].values()
    async with Client(StdioServerParameters(**entry)) as client:
        for tool in (await client.list_tools()).tools:
            assert f"`{tool.name}({', '.join(tool.input_schema.get('properties', ()))})`" in PAGE
        await client.call_tool("remember", {"text": "We moved the orders database to MySQL."})
    with Store.open("~/memory.db", readonly=True) as store:
        assert values(store.facts(scope="shop")) == ["MySQL"]


def test_the_whole_public_surface_is_named():
    for name in memscope_store.__all__:
        assert f"`{name}`" in PAGE
        if is_dataclass(answer := getattr(memscope_store, name)):
            row = next(line for line in PAGE.splitlines() if line.startswith(f"| `{name}` |"))
            inherited = {field.name for field in fields(Fact)} if answer.__base__ is Fact else set()
            assert set(re.findall(r"`(\w+)`", row)[1:]) == {field.name for field in fields(answer)} - inherited
    for name, call in [*inspect.getmembers(Store, callable), ("serving", serving)]:
        if not name.startswith("_"):
            arguments = [argument for argument in inspect.signature(call).parameters if argument != "self"]
            assert f"{name}({', '.join(arguments)})`" in PAGE
