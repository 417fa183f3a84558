import json
import signal
import subprocess
import sys
from contextlib import contextmanager

import httpx
import pytest

from helpers import MEMSCOPE, day, on_disk, sql, tell, turn, values
from memscope_store import InputError, Store
from memscope_store.doors.http import listen, serving
from memscope_store.model.answers import plain

ROUTES = {"observe": {"text": "Hello."}, "recall": {"query": "x"}, "brief": {}, "mirror": {}, "why": {"query": "x"}}
ROUTES |= {"facts": {}, "export": {}, "forget": {"everything": True}}
JSON = {"Content-Type": "application/json"}
# Building a TLS context takes longer than a whole test, and these clients speak plain HTTP to this machine.
LOCAL = {"trust_env": False, "verify": False, "timeout": 60}


@contextmanager
def client_of(store, **options):
    with serving(store, **options) as door, httpx.Client(base_url=door.url, headers=door.headers, **LOCAL) as client:
        yield client


@pytest.fixture
def client(store):
    with client_of(store) as opened:
        yield opened


@pytest.fixture(scope="module")
def untouched():
    """For requests that must be refused: afterwards the store has heard nothing."""
    with Store.open(":memory:") as store:
        with client_of(store, max_body=20_000) as opened:
            yield opened
        assert store.observe("The first turn.")[0].receipt.source == 1


def refused(response, status, field):
    assert (response.status_code, response.json()["field"]) == (status, field), response.text
    return response.json()["error"]


def test_every_route_answers_as_the_python_method_does(client):
    then = day(41).isoformat()
    calls = [
        ("observe", turn(1, "orders database", "Postgres", scope="shop")),
        ("observe", {"text": "The café's deadline is May.", "at": day(2).timestamp(), "scope": "shop", "id": 7}),
        ("brief", {"scope": "shop", "as_of": day(3).isoformat()}),
        ("observe", {**turn(40, "orders database", "MySQL", scope="shop", confidence=0.4), "speaker": "ana"}),
        ("observe", turn(40, "orders database", "Vexmor", scope="shop", role="tool")),
        ("recall", {"query": "orders database", "k": 1, "as_of": "2026-01-05", "record": False}),
        ("recall", {"query": "orders database", "as_of": then}),
        ("brief", {"as_of": then, "budget": 400}),
        ("mirror", {"since": "2026-01-01", "as_of": then}),
        ("why", {"query": "Postgres", "scope": "shop", "as_of": then}),
    ]
    with Store.open(":memory:") as twin:
        for name, arguments in calls:
            expected = plain(getattr(twin, name)(**arguments))
            assert expected and client.post(f"/{name}", json=arguments).json() == expected


def test_a_retry_is_stored_once_and_brief_and_mirror_need_no_body(client):
    body = {"text": "The deadline is May.", "id": "t1"}
    assert [len(client.post("/observe", json=body).json()) for _ in range(2)] == [1, 0]
    refused(client.post("/observe", json={**body, "text": "Another."}), 422, "id")
    assert "May" in client.post("/brief").json()["text"]
    assert client.post("/mirror").status_code == 200


@pytest.mark.parametrize("route", [*ROUTES, "docs"])
def test_nothing_opens_without_the_token(untouched, route):
    token = untouched.headers["Authorization"].split()[1]
    for header in (None, "Bearer", f"Bearer {token[:-1]}", f"Bearer {token}x", f"Basic {token}", "Bearer é".encode()):
        request = untouched.build_request("POST", f"/{route}", content="{not even JSON", headers=JSON)
        del request.headers["Authorization"]
        request.headers = httpx.Headers([*request.headers.raw, *[(b"Authorization", header)] * bool(header)])
        refused(response := untouched.send(request), 401, "authorization")
        assert response.headers["WWW-Authenticate"] == "Bearer"


def test_a_bound_token_neither_reaches_nor_learns_of_another_scope(store):
    tell(store, 1, "diagnosis", "gout", scope="clinic")
    with client_of(store, scope=" shop ") as client:
        for route, body in ROUTES.items():
            refused(client.post(f"/{route}", json={**body, "scope": "clinic"}), 403, "scope")
        assert client.post("/observe", json={"text": "The deadline is May."}).json()[0]["scope"] == "shop"
        assert values(client.post("/recall", json={"query": "deadline", "scope": "shop"}).json()) == ["May"]
        asked = {"query": "diagnosis gout"}
        for route, body in {"recall": asked, "why": asked, "brief": {}, "mirror": {"since": "2025-01-01"}}.items():
            response = client.post(f"/{route}", json=body)
            assert response.status_code == 200 and "clinic" not in response.text and "gout" not in response.text
    assert store.why("gout", scope="shop")[0].verdict == "other-scope"


def test_the_body_limit_holds_with_and_without_a_declared_length(store):
    def sized(size, chunked):
        body = json.dumps({"text": f"The deadline is day{size}."}).encode().ljust(size)
        return client.post("/observe", content=iter([body[:600], body[600:]]) if chunked else body, headers=JSON)

    with client_of(store, max_body=1000) as client:
        for chunked in (False, True):
            assert "1,000 bytes" in refused(sized(1001, chunked), 413, "body")
            refused(sized(3_000_000, chunked), 413, "body")
            assert sized(1000, chunked).status_code == 200
    assert values(store.facts(retired=True)) == ["day1000"]


@pytest.mark.parametrize(
    ("route", "body", "field", "cause"),
    [
        ("observe", {}, "text", "missing"),
        ("observe", {"txt": "Hello."}, "txt", "not known"),
        ("observe", {"text": 5}, "text", "must be a string, not 5"),
        ("observe", {"text": "\ud800"}, "text", "nicode"),
        ("observe", {"text": "x", "role": "boss"}, "role", "use one of"),
        ("observe", {"text": "x", "at": "soon"}, "at", "not a time"),
        ("observe", {"text": "x", "at": [1]}, "at", "a string or"),
        ("observe", {"text": "x", "at": "2999-01-01"}, "at", "ahead"),
        ("observe", {"text": "x", "claims": "all"}, "claims", "list"),
        ("observe", {"text": "x", "claims": [{"slot": "a", "value": "b", "quote": "y"}]}, "quote", "does not occur"),
        ("observe", {"text": "x", "claims": [{"slot": "a", "value": float("nan")}]}, "value", "finite"),
        ("recall", {"query": "x", "k": 0}, "k", "from 1 to"),
        ("recall", {"query": "x", "k": True}, "k", "whole number"),
        ("recall", {"query": "x", "record": "no"}, "record", "boolean"),
        ("brief", {"budget": 3}, "budget", "100"),
        ("mirror", {"since": "lately"}, "since", "not a date"),
        ("why", {"query": "x", "as_of": 10**400}, "as_of", "time"),
    ],
)
def test_an_error_names_the_field(untouched, route, body, field, cause):
    assert cause in refused(untouched.post(f"/{route}", content=json.dumps(body), headers=JSON), 422, field)


def test_what_is_not_a_json_object_or_a_route_is_refused_as_json(untouched):
    for content in ("{", "[]", "", b'{"text": "\xff"}', "[" * 10_000):
        assert "JSON" in refused(untouched.post("/observe", content=content, headers=JSON), 400, "body")
    assert "Content-Type" in refused(untouched.post("/observe", data={"text": "Hello."}), 400, "body")
    assert "/observe" in refused(untouched.post("/remember"), 404, None)
    assert "POST" in refused(untouched.get("/brief"), 405, None)


def test_a_write_that_cannot_be_stored_is_an_error_and_the_next_one_works(client, path):
    sql(path, "CREATE TRIGGER broken BEFORE INSERT ON events BEGIN SELECT raise(ABORT, 'no room'); END")
    assert "no room" in refused(client.post("/observe", json=turn(1, "deadline", "March")), 503, None)
    sql(path, "DROP TRIGGER broken")
    assert [event["rule"] for event in client.post("/observe", json=turn(2, "deadline", "May")).json()] == ["new"]


def test_a_name_that_is_not_unicode_is_refused_in_json(client):
    answer = client.post("/why", content=json.dumps({"query": "May", "scope": "\ud800"}), headers=JSON)
    assert "not valid Unicode" in refused(answer, 422, "scope")


def test_a_fault_of_our_own_is_json_and_costs_no_other_request(client, store, monkeypatch):
    monkeypatch.setattr(store, "why", lambda query, **_: {}[query])
    assert "private" not in refused(client.post("/why", json={"query": "private"}), 500, None)
    assert client.post("/brief").status_code == 200


def test_the_schema_is_public_and_describes_what_is_sent(client):
    schema = httpx.get(client.base_url.join("/openapi.json"), **LOCAL).json()
    shapes = schema["components"]["schemas"]
    assert list(schema["paths"]) == [f"/{route}" for route in ROUTES]
    assert all(path["post"]["security"] == [{"HTTPBearer": []}] for path in schema["paths"].values())
    assert shapes["Claim"]["required"] == ["slot"] and "tool" in shapes["ObserveBody"]["properties"]["role"]["enum"]
    assert (
        client.post("/observe", json=turn(1, "deadline", "May")).json()[0].keys()
        == shapes["Event"]["properties"].keys()
    )
    assert client.post("/recall", json={"query": "May"}).json()[0].keys() == shapes["Recalled"]["properties"].keys()


@pytest.mark.parametrize("options", [{"token": ""}, {"token": "two words"}, {"token": "clé"}, {"scope": " "}])
def test_an_unusable_token_or_scope_opens_nothing(store, options):
    with pytest.raises(InputError) as caught, serving(store, **options):
        pass
    assert caught.value.field in options


@pytest.mark.parametrize("origin", ["new", "file", "environment"])
def test_the_command_serves_on_loopback_and_shows_only_a_token_that_it_made(
    path, tmp_path_factory, monkeypatch, origin
):
    (file := tmp_path_factory.mktemp("token") / "token").write_text("from-the-file\n")
    monkeypatch.delenv("MEMSCOPE_TOKEN", raising=False)
    if origin != "new":
        monkeypatch.setenv("MEMSCOPE_TOKEN", "from-the-environment")
    command = [*MEMSCOPE, "serve", path, "--port", "0", "--scope", "shop", "--json"]
    command += ["--token-file", file] * (origin == "file")
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            door = json.loads(process.stdout.readline())
            assert door["url"].startswith("http://127.0.0.1:") and bool(door["token"]) == (origin == "new")
            headers = {"Authorization": f"Bearer {(token := door['token'] or f'from-the-{origin}')}"}
            response = httpx.post(
                f"{door['url']}/observe", json={"text": "The deadline is May."}, headers=headers, **LOCAL
            )
        finally:
            process.send_signal(signal.SIGTERM)
        assert process.communicate() == ("", "")
    assert response.status_code == 200 and not on_disk(path.parent, token)
    with Store.open(path, readonly=True) as store:
        assert values(store.facts(scope="shop")) == ["May"]


def test_the_command_names_what_stops_it_and_creates_nothing(cli, path, tmp_path, monkeypatch):
    (notes := tmp_path / "notes.txt").write_text("Not a store, nor a token.")
    with listen("127.0.0.1", 0) as taken:
        assert "in use" in cli("serve", path, "--port", taken.getsockname()[1], status=2).err
    assert "No such file" in cli("serve", path, "--port", 0, "--token-file", tmp_path / "none", status=2).err
    assert "one word" in cli("serve", path, "--port", 0, "--token-file", notes, status=2).err
    assert "not a memscope store" in cli("serve", notes, "--port", 0, status=2).err
    monkeypatch.setenv("MEMSCOPE_TOKEN", "")
    assert "MEMSCOPE_TOKEN is empty" in cli("serve", path, "--port", 0, status=2).err
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    assert 'pip install ".[serve]"' in cli("serve", path, status=2).err
    assert not path.exists()


def test_a_credential_in_a_scope_and_its_echo_are_masked(client, path):
    scope = "postgres://ana:Ternal7q@db"
    for text in ("My password is Vexmor9x.", "Got it, Vexmor9x it is.", "The queue is Pika."):
        assert client.post("/observe", json={"text": text, "scope": scope}).status_code == 200
    assert "Pika" in client.post("/recall", json={"query": "queue", "scope": scope}).text
    assert [on_disk(path.parent, text) for text in ("Got it", "Vexmor9x", "Ternal7q")] == [True, False, False]
