"""Loopback stand-ins for Zep and Supermemory. Requests are held to the SDKs' signatures, and answers are their types.

Each keeps a message as one memory, but only once it has been asked twice whether the work is done.
"""

import json
import re
import threading
import typing
from collections import Counter
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit
from uuid import uuid4

import supermemory.client
import supermemory.documents.client
import supermemory.namespaces.client
import zep_cloud as zep
from pydantic import BaseModel, TypeAdapter
from pydantic.alias_generators import to_snake
from supermemory import types as sm
from zep_cloud.graph.client import GraphClient
from zep_cloud.graph.edge.client import EdgeClient
from zep_cloud.task.client import TaskClient
from zep_cloud.thread.client import ThreadClient
from zep_cloud.user.client import UserClient

KEY = "made-up-key-for-loopback"
THEIRS = {"a-real-customer": ["Lives in Oslo"]}
_NOW = "2026-01-01T00:00:00Z"
_TIMES = {"created_at": _NOW, "updated_at": _NOW}
_SMALL_PAGE = 7


class Refusal(Exception):
    """Takes a status and a message."""


def checked(value, hint):
    # The SDKs widen each list of words with Any, which would let anything through.
    if words := literals(hint):
        assert value in words, value
    value = TypeAdapter(hint).validate_python(value)
    for item in value if isinstance(value, list) else []:
        assert not item.model_extra, item
        checked(item.role, zep.RoleType)
    return value


def literals(hint):
    if typing.get_origin(hint) is typing.Union:
        return [word for part in typing.get_args(hint) for word in literals(part)]
    return typing.get_args(hint) if typing.get_origin(hint) is typing.Literal else ()


def ranked(memories, query):
    words = set(re.findall(r"\w+", query.lower()))
    return sorted(memories, key=lambda text: -len(words & set(re.findall(r"\w+", text.lower()))))


class Vendor(HTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.held = {name: list(memories) for name, memories in THEIRS.items()}
        self.calls, self.headers, self.mistakes, self.jobs, self.polls = [], [], [], {}, Counter()
        # By a route's name, what to run before it is served, and after. How ingestion ends: done, failed or never.
        self.before, self.after, self.ending = {}, {}, "done"
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()

    def sent(self, route):
        return [arguments for name, arguments in self.calls if name == route]

    def answer(self, verb, path, given, headers):
        self.headers.append(headers)
        if headers["Authorization"] != f"{self.scheme} {KEY}":
            raise Refusal(401, f"bad key {headers['Authorization']}")
        [(name, method, found)] = [
            (name, method, found)
            for name, (route, method) in self.routes.items()
            if (found := re.fullmatch(route.replace("*", "([^/]+)"), f"{verb} {path}"))
        ]
        arguments = {to_snake(key): checked(value, self.hint(method, to_snake(key))) for key, value in given.items()}
        self.calls.append((name, arguments))
        self.before.get(name, lambda: None)()
        answer = getattr(self, name)(*found.groups(), **arguments)
        self.after.get(name, lambda: None)()
        assert isinstance(answer, BaseModel) and not answer.model_extra
        return answer

    def hint(self, method, parameter):
        """The SDKs import their types lazily, so only the one annotation that is needed is resolved."""
        hint = method.__annotations__[parameter]
        names = {
            word: getattr(self.types, word) for word in re.findall(r"\w+", str(hint)) if word in self.types.__all__
        }
        return typing.get_type_hints(SimpleNamespace(__annotations__={"it": hint}), {"typing": typing, **names})["it"]

    def memories(self, name):
        if name not in self.held:
            raise Refusal(404, "not found")
        return self.held[name]

    def start(self, work):
        self.jobs[job := str(uuid4())] = work
        return job

    def poll(self, job, ending):
        self.polls[job] += 1
        if self.polls[job] == 1 or ending == "never":
            return "working"
        if ending == "done":
            self.jobs.pop(job, lambda: None)()
        return ending


class ZepServer(Vendor):
    scheme, types = "Api-Key", zep
    routes: typing.ClassVar = {
        "find": ("POST /users/lookup", UserClient.lookup),
        "create": ("POST /users", UserClient.create),
        "remove": ("DELETE /users/*", UserClient.delete),
        "thread": ("POST /threads", ThreadClient.create),
        "add": ("POST /threads/*/messages", ThreadClient.add_messages),
        "status": ("GET /tasks/*", TaskClient.get),
        "search": ("POST /graphs/*/search/edges", GraphClient.search_edges),
        "list": ("POST /graphs/*/edges/list", EdgeClient.list),
    }
    ended, ingestion = (), None

    def error(self, message):
        return zep.types.ApiError(error=zep.ErrorBody(message=message))

    def find(self, user_id):
        self.memories(user_id)
        return zep.User(uuid_=f"user.{user_id}", graph_uuid=f"graph.{user_id}", user_id=user_id)

    def create(self, user_id):
        assert user_id not in self.held
        self.held[user_id] = []
        return self.find(user_id)

    def remove(self, user):
        self.memories(name := self._named("user", user))
        return zep.UserDeleteResult(
            task=zep.Task(uuid_=self.start(lambda: self.held.pop(name, None)), status="pending")
        )

    def thread(self, user_uuid):
        return zep.Thread(uuid_=f"thread.{self._named('user', user_uuid)}", user_uuid=user_uuid)

    def add(self, thread, messages):
        memories = self.memories(self._named("thread", thread))
        job = self.start(lambda: memories.extend(message.content for message in messages))
        self.ingestion = job
        return zep.AddMessagesResult(task=zep.Task(uuid_=job, status="pending"))

    def status(self, job):
        state = self.poll(job, self.ending if job == self.ingestion else "done")
        return zep.Task(uuid_=job, status={"working": "processing", "done": "succeeded"}.get(state, state))

    def search(self, graph, query, page_size):
        found = ranked(self.memories(self._named("graph", graph)), query)
        return zep.EdgePage(items=self._edges(found[:page_size]), next_cursor="more")

    def list(self, graph, page_size, cursor="0"):
        assert page_size <= 100
        memories, end = self.memories(self._named("graph", graph)), int(cursor) + _SMALL_PAGE
        more = str(end) if end < len(memories) else None
        return zep.EdgePage(items=self._edges(memories[int(cursor) : end]), next_cursor=more)

    def _edges(self, facts):
        return [zep.Edge(fact=fact, valid_at=_NOW, invalid_at=_NOW if fact in self.ended else None) for fact in facts]

    def _named(self, kind, uuid):
        assert uuid.startswith(f"{kind}.")
        return uuid.removeprefix(f"{kind}.")


class SupermemoryServer(Vendor):
    scheme, types = "Bearer", sm
    routes: typing.ClassVar = {
        "find": ("GET /ns/*", supermemory.namespaces.client.NamespacesClient.get),
        "remove": ("DELETE /ns/*", supermemory.namespaces.client.NamespacesClient.delete),
        "add": ("POST /ns/*/document", supermemory.client.Supermemory.add),
        "status": ("GET /ns/*/document/*", supermemory.documents.client.DocumentsClient.get),
        "search": ("POST /ns/*/search", supermemory.client.Supermemory.search),
        "profile": ("POST /ns/*/profile", supermemory.client.Supermemory.profile),
        "list": ("POST /ns/*/list/memories", supermemory.client.Supermemory.list),
    }

    def error(self, message):
        return sm.ErrorResponse(error=message)

    def find(self, name):
        self.memories(name)
        return sm.NamespaceDetails(namespace=name, system=sm.NamespaceSystem(**_TIMES))

    def remove(self, name):
        count = len(self.memories(name))
        del self.held[name]
        return sm.NamespaceDeleted_Deleted(namespace=name, deleted_documents_count=1, deleted_memories_count=count)

    def add(self, name, content, id, date, dreaming):
        assert dreaming == "instant"
        memories = self.held.setdefault(name, [])
        return sm.DocumentRef(id=self.start(lambda: memories.extend(content.splitlines())), status="queued")

    def status(self, name, job):
        state = self.poll(job, self.ending)
        # A document is "done" before its memories have formed.
        status, dreaming = "failed" if state == "failed" else "done", "done" if state == "done" else "dreaming"
        system = sm.DocumentSystem(status=status, dreaming_status=dreaming, **_TIMES)
        return sm.Document(id=job, type="text", metadata={}, system=system)

    def search(self, name, query, limit, search_mode):
        rest = {"metadata": {}, "similarity": 0.5, "is_latest": True, "is_inference": False}
        system = sm.SearchResultSystem(updated_at=_NOW)
        results = [
            sm.SearchResult(id=str(rank), system=system, **{"chunk" if rank % 2 else "memory": text}, **rest)
            for rank, text in enumerate(ranked(self.memories(name), query)[:limit])
        ]
        return sm.SearchResponse(results=results, search_time=1)

    def profile(self, name):
        facts = [sm.ProfileFact(id="m", memory=text) for text in self.memories(name)]
        return sm.ProfileResponse(profile=sm.Profile(static=facts[:1], dynamic=facts[1:], buckets={}))

    def list(self, name, page, limit):
        assert limit <= 100
        flags = {"is_static": False, "is_inference": False, "is_latest": True, "is_forgotten": False}
        texts = self.memories(name)
        memories = [
            sm.Memory(id="m", memory=text, metadata={}, version=1, system=sm.MemorySystem(**_TIMES), **flags)
            for text in texts[(page - 1) * _SMALL_PAGE : page * _SMALL_PAGE]
        ]
        pages = sm.Pagination(current_page=page, total_items=len(texts), total_pages=-(-len(texts) // _SMALL_PAGE))
        return sm.ListResponse(documents=[], chunks=[], memories=memories, pagination=pages)


class _Handler(BaseHTTPRequestHandler):
    def serve(self):
        url, body = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0)))
        given = dict(parse_qsl(url.query)) | json.loads(body or "{}")
        try:
            assert not url.netloc, "asked as a proxy"
            status, answer = 200, self.server.answer(self.command, url.path, given, self.headers)
        except Refusal as refusal:
            status, answer = refusal.args[0], self.server.error(refusal.args[1])
        except Exception as mistake:
            self.server.mistakes.append(mistake)
            status, answer = 400, self.server.error(repr(mistake))
        data = answer.model_dump_json(by_alias=True, exclude_none=True).encode()
        try:
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(data)))
            if status == 307:
                self.send_header("Location", f"{self.server.url}/elsewhere")
            self.end_headers()
            self.wfile.write(data)
        except ConnectionError:
            pass  # The client was interrupted.

    do_GET = do_POST = do_DELETE = serve

    def log_message(self, *_):
        pass
