"""How the HTTP door says no: always as JSON, with the cause and the field at fault."""

import json
from collections.abc import Mapping
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Receive, Scope, Send

from memscope_store.base.errors import InputError, StoreError, excerpt
from memscope_store.doors.access import Grant, OutOfScopeError
from memscope_store.doors.bodies import Refusal

DESCRIBED: dict[int | str, dict[str, Any]] = {
    status: {"model": Refusal, "description": description}
    for status, description in {
        400: "The body is not JSON.",
        401: "The token is missing or wrong.",
        403: "The token is bound to another scope.",
        413: "The body is over the limit.",
        422: "A field is missing, unknown or wrong.",
        503: "The store could not be read or written.",
    }.items()
}
_TYPES = {"string_type": "a string", "int_type": "a whole number", "float_type": "a number", "bool_type": "a boolean"}


def refusal(status: int, error: str, field: str | None = None, headers: Mapping[str, str] | None = None) -> Response:
    # Escaped to ASCII, because the cause may quote input that is not valid Unicode.
    return Response(json.dumps({"error": error, "field": field}), status, headers, "application/json")


class Guard:
    """Checks the token and the size before a route parses anything. A stranger's body is never read."""

    def __init__(self, app: ASGIApp, grant: Grant, most_bytes: int, public: str) -> None:
        self._app, self._grant, self._most_bytes, self._public = app, grant, most_bytes, public

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = dict(scope["headers"])
        too_large = f"the body is over the limit of {self._most_bytes:,} bytes"
        received = 0

        async def counted() -> Any:
            # A chunked body declares no length.
            nonlocal received
            message = await receive()
            if (received := received + len(message.get("body", b""))) > self._most_bytes:
                raise HTTPException(413, too_large)
            return message

        answer: ASGIApp = self._app
        if scope["path"] != self._public and not self._grant.admits(headers.get(b"authorization", b"")):
            cause = "the token is missing or wrong; send the header Authorization: Bearer TOKEN"
            answer = refusal(401, cause, "authorization", {"WWW-Authenticate": "Bearer"})
        elif int(headers.get(b"content-length", 0)) > self._most_bytes:
            answer = refusal(413, too_large, "body")
        await answer(scope, counted, send)


def refuse_as_json(app: FastAPI) -> None:
    @app.exception_handler(InputError)
    async def bad_value(_: Request, error: InputError) -> Response:
        return refusal(403 if isinstance(error, OutOfScopeError) else 422, str(error), error.field)

    @app.exception_handler(StoreError)
    async def not_stored(_: Request, error: StoreError) -> Response:
        return refusal(503, str(error))

    @app.exception_handler(RequestValidationError)
    async def bad_shape(_: Request, error: RequestValidationError) -> Response:
        return _misshapen(error)

    @app.exception_handler(HTTPException)
    async def bad_request(request: Request, error: HTTPException) -> Response:
        if error.status_code in (404, 405):
            routes = ", ".join(app.openapi()["paths"])
            cause = f"there is no {request.method} {excerpt(request.scope['path'])}; POST to one of {routes}"
            return refusal(error.status_code, cause, None, error.headers)
        cause = "the body is not JSON in UTF-8, or is nested too deeply" if error.status_code == 400 else error.detail
        return refusal(error.status_code, cause, "body")

    @app.exception_handler(Exception)
    async def fault(_: Request, error: Exception) -> Response:
        # The server drops the connection after a fault. A client that is not told so loses its next request too.
        cause = f"memscope failed with {type(error).__name__}; the server's output has the details"
        return refusal(500, cause, None, {"Connection": "close"})


def _misshapen(error: RequestValidationError) -> Response:
    # An unknown field is often a misspelling of the one that is missing.
    first = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
    kind, place = first["type"], first["loc"][1:2]
    if kind == "json_invalid":
        return refusal(400, f"the body is not JSON: {first['ctx']['error']} (character {place[0]})", "body")
    if not place:
        return refusal(400, "the body must be a JSON object, sent with Content-Type: application/json", "body")
    field = str(place[0])
    if kind == "missing":
        return refusal(422, f'"{field}" is missing', field)
    if kind == "extra_forbidden":
        return refusal(422, f"the field {excerpt(field)} is not known; /openapi.json lists those that are", field)
    wanted = [_TYPES[p["type"]] for p in error.errors() if p["loc"][1:2] == place and p["type"] in _TYPES]
    cause = f"{field} must be {' or '.join(wanted)}, not {excerpt(first['input'])}"
    return refusal(422, cause if wanted else f"{field}: {first['msg']}", field)
