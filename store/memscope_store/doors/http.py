"""Run the HTTP door, in the foreground or beside other work."""

import ipaddress
import os
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import uvicorn

from memscope_store.base.errors import InputError, excerpt
from memscope_store.doors.access import Grant, bound_scope, checked_token, new_token
from memscope_store.doors.routes import application
from memscope_store.store import Store
from memscope_store.turns.parsing import MOST_TURN_BYTES

LOOPBACK = "127.0.0.1"
_SECONDS_TO_FINISH = 5


class Door(NamedTuple):
    url: str
    token: str

    @property
    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.token}"}


@contextmanager
def serving(
    store: Store, *, token: str | None = None, scope: str | None = None, max_body: int = MOST_TURN_BYTES
) -> Iterator[Door]:
    """Serve an open store from a thread, on a free loopback port. `scope` binds the token."""
    grant = Grant(new_token() if token is None else checked_token(token), None if scope is None else bound_scope(scope))
    running = server(store, grant, max_body)
    with listen(LOOPBACK, 0) as listener:
        thread = threading.Thread(target=running.run, args=([listener],), name="memscope door", daemon=True)
        # The socket already listens, so a request that comes before the thread is ready only waits.
        door = Door(url_of(listener), grant.token)
        thread.start()
        try:
            yield door
        finally:
            running.should_exit = True
            thread.join()


def server(store: Store, grant: Grant, most_bytes: int) -> uvicorn.Server:
    config = uvicorn.Config(
        application(store, grant, most_bytes),
        lifespan="off",
        ws="none",
        log_config=None,
        access_log=False,
        server_header=False,
        timeout_graceful_shutdown=_SECONDS_TO_FINISH,
    )
    config.load()
    return uvicorn.Server(config)


def listen(host: str, port: int) -> socket.socket:
    if not host.strip():
        raise InputError("host is empty", "host")
    try:
        family, kind, protocol, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
    except (OSError, UnicodeError):
        raise InputError(f"host {excerpt(host)} is not an address or a known name", "host") from None
    # Without the protocol asyncio leaves Nagle's algorithm on, and each answer takes 40 ms longer.
    listener = socket.socket(family, kind, protocol)
    try:
        if os.name == "posix":
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(address)
        listener.listen(socket.SOMAXCONN)
    except OSError as error:
        listener.close()
        raise InputError(f"cannot listen on {host}, port {port}: {error.strerror}", "port") from None
    return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def is_loopback(listener: socket.socket) -> bool:
    return ipaddress.ip_address(listener.getsockname()[0]).is_loopback
