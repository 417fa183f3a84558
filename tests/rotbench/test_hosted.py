"""The hosted arms run their real SDKs against loopback servers, and never against a vendor."""

import json
import os
import signal
import subprocess
import sys
import threading

import pytest

from hosted_servers import KEY, THEIRS, Refusal, SupermemoryServer, ZepServer
from rotbench.adapters import hosted
from rotbench.adapters.supermemory import Supermemory
from rotbench.adapters.zep import Zep
from rotbench.arms import find_arm
from rotbench.mentions import asserted
from rotbench.world import START, build_world

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:supermemory")
ARMS = {"zep": (Zep, ZepServer), "supermemory": (Supermemory, SupermemoryServer)}


def only(arm):
    return pytest.mark.parametrize("vendor", [arm], indirect=True)


@pytest.fixture(params=ARMS)
def vendor(request, monkeypatch):
    adapter, kind = ARMS[request.param]
    server, clock = kind(), [0.0]
    server.arm, server.adapter = request.param, adapter
    monkeypatch.setattr(os, "environ", os.environ.copy())
    monkeypatch.setattr(adapter, "url", server.url)
    monkeypatch.setenv(adapter.key_variable, KEY)
    monkeypatch.delenv(adapter.url_variable, raising=False)
    monkeypatch.setattr(hosted, "monotonic", lambda: clock[0])
    monkeypatch.setattr(hosted, "sleep", lambda seconds: clock.__setitem__(0, clock[0] + 20 * seconds))
    yield server
    server.shutdown()
    server.server_close()
    assert not server.mistakes


@pytest.fixture
def bench(cli, vendor):
    return lambda *more, arm=vendor.arm, status=0: cli("rotbench", "--arm", arm, "--days", 1, *more, status=status)


def refusing(status, message="no"):
    def refuse():
        raise Refusal(status, message)

    return refuse


def once(action):
    waiting = [action]
    return lambda: waiting and waiting.pop()()


def press_ctrl_c():
    signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)


def said(*texts, role="user"):
    turn = {"at": "2026-01-02T09:00:00Z", "session": "s1", "scope": "shop", "role": role, "speaker": "ana"}
    return [{**turn, "text": text} for text in texts]


def test_a_world_is_sent_scored_and_removed(vendor, bench):
    held = {}
    vendor.before["remove"] = once(lambda: held.update(vendor.held))
    result = bench("--json", "--claims")
    [score] = json.loads(result.out)
    assert score["recall"] > 0.5 and (score["brief_current"] is None) == (vendor.arm == "zep")
    assert vendor.held == THEIRS and vendor.url in result.err and KEY not in result.err
    ours = {name: memories for name, memories in held.items() if name not in THEIRS}
    assert all(f"named {name[:22]}…" in result.err for name in ours)
    turns = [turn for turn in build_world(42, 1, "normal").turns(False) if turn["role"] != "tool"]
    assert sum(map(len, ours.values())) == len(turns)
    for turn in turns:
        [memories] = [memories for name, memories in ours.items() if name.endswith(turn["scope"])]
        assert any(memory.endswith(turn["text"]) for memory in memories)


def test_a_session_is_there_once_heard_with_its_time_and_no_tool_output(vendor, tmp_path):
    memory, texts = find_arm(vendor.arm).open(tmp_path / "run"), [f"Note {number}" for number in range(20)]
    assert memory.recall("Note?", scope="shop", at=START, k=2, record=True) == memory.stored("shop") == []
    memory.observe(said("A page", role="tool"))
    assert not vendor.calls
    memory.observe(said(*texts) + said("A page", role="tool"))
    assert all(text in kept for text, kept in zip(texts, memory.stored("shop"), strict=True))
    first, second = memory.recall("Note 7?", scope="shop", at=START, k=2, record=False)
    assert "Note 7" in first and "Note" in second and "2026-01-02T09:00:00Z" in str(vendor.sent("add"))
    memory.close()


def test_two_runs_and_two_seeds_never_meet(vendor, tmp_path):
    arm = find_arm(vendor.arm)
    memories = [each.open(tmp_path / str(n)) for n, each in enumerate([arm, arm, find_arm(vendor.arm)])]
    for memory in memories:
        memory.observe(said("Hello"))
    for left in (2, 1, 0):
        memories.pop().close()
        assert len(vendor.held) == len(THEIRS) + left


@only("zep")
def test_a_fact_that_zep_ended_is_not_scored_as_asserted(vendor, tmp_path):
    memory = find_arm("zep").open(tmp_path / "run")
    memory.observe(said("The queue is Aldovi", "The queue is Brimo"))
    vendor.ended = ["The queue is Aldovi"]
    answers = memory.recall("queue", scope="shop", at=START, k=5, record=False)
    assert [asserted(answer, ["Aldovi", "Brimo"]) for answer in answers] == [[], ["Brimo"]]
    memory.close()


@pytest.mark.parametrize(("key", "cause"), [(" ", "put your key in $"), ("two words", "holds a space")])
def test_an_unusable_key_is_refused_before_anything_runs(vendor, bench, monkeypatch, tmp_path, key, cause):
    monkeypatch.setenv(vendor.adapter.key_variable, key)
    error = bench("--keep", tmp_path / "kept", status=2).err
    assert cause in error and vendor.adapter.key_variable in error
    assert not vendor.headers and not (tmp_path / "kept").exists()


def test_a_missing_sdk_is_named(vendor, bench, monkeypatch):
    monkeypatch.setitem(sys.modules, vendor.adapter.sdk, None)
    assert f"{vendor.adapter.sdk} is not installed" in bench(status=2).err and not vendor.headers


def test_a_wrong_key_is_not_shown_and_leaves_nothing_to_remove(vendor, bench, monkeypatch):
    monkeypatch.setenv(vendor.adapter.key_variable, "mistyped")
    error = bench(status=2).err
    assert f"401 (check ${vendor.adapter.key_variable})" in error and len(vendor.headers) == 1
    assert "mistyped" not in error and "Remove" not in error


def test_only_the_command_line_moves_the_address(vendor, bench, monkeypatch):
    monkeypatch.setenv(vendor.adapter.url_variable, f"{vendor.url}/elsewhere")
    assert "never followed" in bench(status=2).err and not vendor.headers
    monkeypatch.setenv("SUPERMEMORY_CUSTOM_HEADERS", "X-Other: meant for another program")
    monkeypatch.setenv("HTTP_PROXY", vendor.url)
    bench(arm=f"{vendor.arm}={vendor.url}")
    names = {name.lower() for headers in vendor.headers for name in headers}
    assert "authorization" in names and not names & {"x-other", "x-fern-platform", "x-fern-runtime"}


@pytest.mark.parametrize("url", ["", "nowhere", "{}?key=hush"])
def test_a_bad_address_is_refused_and_not_shown(vendor, bench, url):
    error = bench(arm=f"{vendor.arm}={url.format(vendor.url)}", status=2).err
    assert "base URL" in error and "hush" not in error and not vendor.headers


def test_a_redirect_is_not_followed(vendor, bench):
    vendor.before["find"] = refusing(307)
    assert "answered 307" in bench(status=2).err and len(vendor.headers) == 1


@pytest.mark.parametrize(("ending", "cause"), [("never", "not taken in within 600 seconds"), ("failed", "as failed")])
def test_ingestion_that_does_not_settle_is_an_error_and_no_score(vendor, bench, ending, cause):
    vendor.ending = ending
    result = bench(status=2)
    assert cause in result.err and "s001" in result.err and not result.out and vendor.held == THEIRS


@only("zep")
def test_partial_ingestion_is_an_error(vendor, bench):
    vendor.ending = "partial"
    assert "as partial" in bench(status=2).err


@pytest.mark.parametrize("route", ["add", "search"])
def test_a_refusal_is_named_and_all_is_removed(vendor, bench, route):
    vendor.before[route] = refusing(402, "out of credit")
    error = bench(status=2).err
    assert "answered 402" in error and "out of credit" in error and "Remove" not in error and vendor.held == THEIRS


@pytest.mark.parametrize("moment", ["making", "status", "remove"])
def test_ctrl_c_removes_all(vendor, bench, moment):
    making = "create" if vendor.arm == "zep" else "add"
    vendor.after[making if moment == "making" else moment] = once(press_ctrl_c)
    assert "Remove" not in bench(status=130).err and vendor.held == THEIRS


@only("supermemory")
def test_termination_removes_all(vendor):
    command = [sys.executable, "-c", "from memscope.cli import main; main()", "rotbench", "--days", "1"]
    vendor.after["add"] = once(lambda: child.terminate())
    child = subprocess.Popen([*command, "--arm", f"supermemory={vendor.url}"], env=os.environ)
    assert child.wait(60) == -signal.SIGTERM and vendor.sent("add") and vendor.held == THEIRS


def test_what_cannot_be_removed_is_named_and_the_rest_goes(vendor, bench):
    vendor.before["remove"] = once(refusing(403))
    result = bench("--json")
    [left] = vendor.held.keys() - THEIRS.keys()
    assert f"Remove {left} yourself" in result.err and len(vendor.sent("remove")) > 1 and json.loads(result.out)


@only("supermemory")
def test_a_busy_namespace_is_asked_again(vendor, bench):
    vendor.before["remove"] = once(refusing(409))
    vendor.after["status"] = refusing(400)
    assert "Remove" not in bench(status=2).err and vendor.held == THEIRS


@only("zep")
def test_a_user_of_another_name_is_never_removed(vendor, bench):
    vendor.before["create"] = refusing(400)
    vendor.find = lambda user_id: ZepServer.find(vendor, *THEIRS)
    assert "another user" in bench(status=2).err and not vendor.sent("remove")
