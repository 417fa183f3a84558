"""The ready extractor and the commands that take it, against a scripted server."""

import json
import re
import socket
import subprocess
import sys

import pytest
from mcp import Client, StdioServerParameters

from helpers import ROOT, day, jsonl, on_disk, values
from memscope_store import InputError, ModelExtractor
from memscope_store.model.extraction import Context, ExtractorError, ShownTurn
from outside import mem0_history, mem0_row
from scripted_model import MODEL, SILENCE, Raw, completion, scripted_model

KEY = "correct-horse-battery"
CONTEXT = Context(ShownTurn("First day at Globex!", "user"))


@pytest.fixture
def server(monkeypatch):
    monkeypatch.delenv("MEMSCOPE_MODEL_KEY", raising=False)
    with scripted_model() as running:
        yield running


def claiming(value, **fields):
    claim = {"quote": value, "slot": "employer", "value": value, "kind": "one", "lane": "standing", "replaces": None}
    return {"claims": [{**claim, "retract": False, "why": "A new job.", **fields}]}


def talk(*texts):
    return jsonl({"text": text, "at": day(n).isoformat(), "session": f"s{n}"} for n, text in enumerate(texts, 1))


def test_ingest_reads_with_the_model_and_keeps_the_key_to_itself(cli, path, server, monkeypatch):
    monkeypatch.setenv("MEMSCOPE_MODEL_KEY", KEY)
    server.key = KEY
    server.script = [
        claiming("Initech"),
        lambda data: claiming("Globex", replaces=data["facts"][0]["id"]),
        "not JSON",
        claiming("", kind="note", slot="", quote="Rain calms me down"),
    ]
    turns = talk("Initech pays me.", "First day at Globex!", "The deadline is May.", "Rain calms me down")
    result = cli("ingest", path, "-", *server.flags, stdin=turns)
    assert "1 superseded" in result.out and "30 tokens" in result.out and "1 turn fell back" in result.out
    assert result.err.count(server.url) == 1
    assert sorted(values(cli.json("facts", path))) == ["Globex", "May", "Rain calms me down"]
    assert KEY not in result.out + result.err and not on_disk(path.parent, KEY)
    instructions, data = server.asked[1]["messages"]
    assert "Globex" not in instructions["content"] and "Globex" in json.loads(data["content"])["turn"]["text"]


async def test_mcp_asks_the_model_and_why_names_it(cli, path, server):
    server.script = [claiming("Globex")]
    entry = json.loads(cli("mcp", path, *server.flags, "--config").out)["mcpServers"]["memscope"]
    async with Client(StdioServerParameters(**entry), mode="legacy") as client:
        assert not (await client.call_tool("remember", {"text": "First day at Globex!"})).is_error
    summary = cli.json("why", path, "employer")[0]["summary"]
    assert MODEL in summary and "A new job." in summary


def test_following_stdin_asks_the_model(cli, path, server):
    server.script = [claiming("Globex")]
    report = cli.json("ingest", path, "-", "--follow", *server.flags, stdin=talk("First day at Globex!"))
    assert (report["tokens"], report["fell_back"], report["accepted"]) == (10, 0, 1)


@pytest.mark.parametrize(
    ("url", "model", "key", "cause"),
    [
        ("http://{}/v1", MODEL, "wrong-" + KEY, "refused the key"),
        ("http://{}/v1", MODEL, "", "needs a key"),
        ("http://{}/v1", MODEL, KEY + "\nx", "cannot be sent"),
        ("http://{}/v1", "other", KEY, "no such model"),
        ("http://{}/v1", " ", KEY, "needs a name"),
        ("http://{}", MODEL, KEY, "HTTP 404"),
        ("http://{}/site", MODEL, KEY, "not a chat completion"),
        ("{}/v1", MODEL, KEY, "http or https"),
        ("", MODEL, KEY, "http or https"),
        (f"http://me:{KEY}@{{}}/v1", MODEL, KEY, "password"),
        (f"http://{{}}/v1?key={KEY}", MODEL, KEY, "query"),
    ],
)
def test_a_wrong_url_key_or_model_makes_no_store(cli, path, server, monkeypatch, url, model, key, cause):
    server.key = KEY
    monkeypatch.setenv("MEMSCOPE_MODEL_KEY", key)
    flags = ("--extractor", url.format(f"127.0.0.1:{server.server_port}"), "--model", model)
    error = cli("ingest", path, "-", *flags, stdin=talk("Hello"), status=2).err
    assert cause in error and KEY not in error and not path.exists()


@pytest.mark.parametrize("command", [("serve", "--port", "0"), ("mcp",)])
def test_a_door_does_not_open_on_a_wrong_model(cli, path, server, command):
    assert "HTTP 404" in cli(*command, path, "--extractor", server.url, "--model", "other", status=2).err
    assert "go together" in cli(*command, path, "--model", MODEL, status=2).err
    assert not path.exists()


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (completion(""), "did not answer a test question"),
        (completion("Sure, I am ready!"), "did not answer a test question"),
        (Raw(429, '{"error": {"type": "insufficient_quota", "code": "insufficient_quota"}}'), "quota is used up"),
        (Raw(429), "rate limit"),
    ],
)
def test_a_server_that_cannot_answer_makes_no_store(cli, path, server, reply, cause):
    server.greeting = lambda body: reply
    assert cause in cli("ingest", path, "-", *server.flags, stdin=talk("Hello"), status=2).err
    assert not path.exists()


def test_a_model_that_thinks_by_default_is_told_not_to(server):
    server.greeting = lambda body: completion({"ready": True} if body.get("reasoning_effort") == "none" else "")
    with ModelExtractor(server.url, MODEL) as model:
        model.extract(CONTEXT)
    assert server.asked[0]["reasoning_effort"] == "none"


def test_an_ingest_stops_when_the_model_keeps_failing_and_resumes_with_it(cli, path, server):
    turns = talk(*(f"First day at Globex {n}!" for n in range(9)))
    server.script = [""] * 5
    assert "5 times in a row" in cli("ingest", path, "-", *server.flags, stdin=turns, status=2).err
    resumed = cli.json("ingest", path, "-", *server.flags, stdin=turns)
    assert (resumed["turns"], resumed["fell_back"]) == (5, 0)


def test_a_server_that_is_down_is_named():
    with socket.socket() as held, pytest.raises(InputError, match=r"could not be reached|timed out"):
        held.bind(("127.0.0.1", 0))
        ModelExtractor(f"http://127.0.0.1:{held.getsockname()[1]}/v1", MODEL, "", timeout=1, retries=0)


def test_the_missing_extra_is_named(cli, path, server, monkeypatch):
    monkeypatch.setitem(sys.modules, "openai", None)
    assert ".[model]" in cli("ingest", path, "-", *server.flags, status=2).err


def test_the_sdks_own_variables_are_not_sent(server, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "ambient")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: Bearer ambient\nX-Team: ambient")
    monkeypatch.setenv("OPENAI_BASE_URL", server.url + "/elsewhere")
    ModelExtractor(server.url, MODEL).close()
    assert server.headers and "ambient" not in "".join(server.headers)


def test_a_rate_limit_is_tried_again_and_a_refused_setting_is_dropped(server):
    server.refuses, server.script = "temperature", [Raw(429), Raw(503), claiming("Globex")]
    with ModelExtractor(server.url, MODEL) as model:
        assert values(model.extract(CONTEXT).claims) == ["Globex"]


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ([Raw(429)] * 2, "rate limit"),
        ([SILENCE] * 2, "timed out"),
        ([Raw(307)], "HTTP 307"),
        ([Raw(200, '{"choices": []}')], "not a chat completion"),
        (['{"claims": [{"quo'], "not the JSON"),
        ([claiming("Globex", quote="")], "not the JSON"),
        ([claiming("\ud800")], "not the JSON"),
    ],
)
def test_a_turn_that_cannot_be_read_says_why(server, script, cause):
    server.script = list(script)
    timeout = 0.3 if SILENCE in script else 60
    with ModelExtractor(server.url, MODEL, timeout=timeout, retries=1) as model:
        with pytest.raises(ExtractorError, match=cause):
            model.extract(CONTEXT)
        assert (len(server.asked), model.failed) == (len(script), 1)


def test_mcps_configuration_names_the_model_and_not_the_key(cli, path, server, monkeypatch):
    monkeypatch.setenv("MEMSCOPE_MODEL_KEY", KEY)
    printed = cli("mcp", path, "--config", *server.flags).out
    assert f"--extractor={server.url}" in printed and f"--model={MODEL}" in printed and KEY not in printed


@pytest.fixture
def audit(cli, path, server):
    mem0_history(path, mem0_row("m1", "ADD", 1, "Uses Postgres"), mem0_row("m2", "ADD", 2, "Uses MySQL"))

    def run(answer, *options, status=0):
        server.script = [answer]
        return cli.json("audit", path, "--as-of", day(9).isoformat(), *server.flags, *options, status=status)

    return run


def test_audit_marks_a_conflict_that_the_model_found_as_inferred(audit, server):
    answer = {"conflict": True, "why": "One database."}
    (found,) = audit(answer, status=1)["findings"]
    assert [found[name] for name in ("check", "basis", "model", "why")] == [
        "conflict",
        "inferred",
        MODEL,
        answer["why"],
    ]
    assert json.loads(server.asked[0]["messages"][1]["content"])["older"]["text"] == "Uses Postgres"
    audit(answer, "--fail-on", "possible-conflict", status=1)


def test_audit_accounts_for_pairs_that_were_cleared_or_not_judged(audit):
    answer = {"conflict": False, "why": "Both are used."}
    cleared, failed = audit(answer), audit({"conflict": "maybe"})
    assert cleared["findings"] == failed["findings"] == []
    assert "judged compatible" in cleared["not_checked"][0]
    assert all(words in failed["not_checked"][0] for words in ("did not judge", "Uses MySQL", "Uses Postgres"))
    assert "Both are used." in audit(answer, "--possible")["findings"][0]["reason"]


def test_rotbench_scores_the_model_in_place_of_capture(cli, server):
    run = ("rotbench", "--arm", "metabolism", "--days", "2")
    assert cli.json(*run, *server.flags)[-1]["recall"] < cli.json(*run)[-1]["recall"]
    assert "nothing to read" in cli(*run, "--claims", *server.flags, status=2).err


def test_talk_scores_the_model_and_counts_its_failures(cli, tmp_path, server):
    (example,) = re.findall(r"```json\n(.*?)```", (ROOT / "docs" / "real-talk.md").read_text("utf-8"), re.DOTALL)
    (file := tmp_path / "talk.json").write_text(example)
    server.script = ["not JSON", {"claims": []}]
    result = cli("talk", file, *server.flags)
    assert re.search(r"first result right .* of 1", result.out)
    assert "2 calls, 20 tokens, 1 with no usable answer" in result.err


def test_no_command_loads_the_client_unasked(path):
    code = (
        "import sys; from memscope.cli import run; run(['ingest', sys.argv[1], '-']); run(['audit', sys.argv[1]]);"
        "sys.exit(any(name.startswith(('openai', 'memscope_store.client')) for name in sys.modules))"
    )
    subprocess.run([sys.executable, "-c", code, path], input=talk("Hello"), text=True, check=True)
