"""An OpenAI-compatible server on loopback that answers from a script."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

MODEL = "scripted"
# In a script: never answer.
SILENCE = object()


class Raw(NamedTuple):
    status: int
    body: str = "{}"


def completion(answer):
    content = answer if isinstance(answer, str) else json.dumps(answer)
    return Raw(200, json.dumps({"choices": [{"message": {"content": content}}], "usage": {"total_tokens": 10}}))


class ScriptedModel(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.flags = ("--extractor", self.url, "--model", MODEL)
        # Each is an answer, a Raw, SILENCE, or a function from the data that was sent to one of those.
        self.script = []
        self.key, self.refuses = None, None
        self.greeting = lambda body: completion({"ready": True})
        self.headers, self.asked = [], []
        self.ended = threading.Event()

    def reply(self, path, headers, body):
        self.headers.append(str(headers))
        if path != "/v1/chat/completions":
            return Raw(200, "<html>Welcome</html>") if path.startswith("/site") else Raw(404, "no such page")
        if self.key and headers["Authorization"] != f"Bearer {self.key}":
            return Raw(401, json.dumps({"error": {"message": f"Bad key: {headers['Authorization']}"}}))
        if body["model"] != MODEL:
            return Raw(404, json.dumps({"error": {"message": f"no such model for {headers['Authorization']}"}}))
        if self.refuses in body:
            return Raw(400)
        if body["response_format"]["json_schema"]["name"] == "ready":
            return self.greeting(body)
        self.asked.append(body)
        step = self.script.pop(0) if self.script else {"claims": []}
        step = step(json.loads(body["messages"][-1]["content"])) if callable(step) else step
        return step if step is SILENCE or isinstance(step, Raw) else completion(step)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if (reply := self.server.reply(self.path, self.headers, body)) is SILENCE:
            self.server.ended.wait()
            return
        with suppress(ConnectionError):
            self.send_response(reply.status)
            self.send_header("Retry-After-Ms", "1")
            self.send_header("Location", "/v1/chat/completions")
            self.end_headers()
            self.wfile.write(reply.body.encode())

    def log_message(self, *_):
        pass


@contextmanager
def scripted_model():
    with ScriptedModel() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.ended.set()
            server.shutdown()
