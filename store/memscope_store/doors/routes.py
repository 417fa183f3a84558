"""The HTTP door's routes: each is the Store method of its name, with the arguments as a JSON body."""

import json
from dataclasses import replace
from typing import Any

from fastapi import APIRouter, FastAPI, Response, Security
from fastapi.security import HTTPBearer

from memscope_store.doors.access import Grant, within_scope
from memscope_store.doors.bodies import (
    BriefBody,
    ExportBody,
    FactsBody,
    ForgetBody,
    MirrorBody,
    ObserveBody,
    RecallBody,
    WhyBody,
)
from memscope_store.doors.refusals import DESCRIBED, Guard, refuse_as_json
from memscope_store.model.answers import Brief, Change, Event, Explanation, Fact, Forgotten, Recalled, plain
from memscope_store.store import Store
from memscope_store.turns.parsing import scope_name

_SCHEMA = "/openapi.json"


def application(store: Store, grant: Grant, most_bytes: int) -> FastAPI:
    # No browsable pages: they would load a third party's script into the page where the token is typed.
    app = FastAPI(
        title="memscope",
        summary="A long-term memory for AI agents that keeps its receipts.",
        version="1",
        openapi_url=_SCHEMA,
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
    )
    # The dependency only puts the scheme in the schema. It would run after the body is parsed, so Guard does the check.
    app.include_router(_routes(store, grant), dependencies=[Security(HTTPBearer())], responses=DESCRIBED)
    app.add_middleware(Guard, grant=grant, most_bytes=most_bytes, public=_SCHEMA)
    refuse_as_json(app)
    return app


def _routes(store: Store, grant: Grant) -> APIRouter:
    routes = APIRouter()

    def arguments(body: ObserveBody | RecallBody | BriefBody | MirrorBody | WhyBody | ExportBody) -> dict[str, Any]:
        return {**dict(body), "scope": grant.scope_for(scope_name(body.scope))}

    @routes.post("/observe", response_model=list[Event])
    def observe(body: ObserveBody) -> Response:
        """Store a turn and return its decisions, or none if the store already has it. Once answered, it is on disk."""
        return _answer(store.observe(**arguments(body)))

    @routes.post("/recall", response_model=list[Recalled])
    def recall(body: RecallBody) -> Response:
        """The current facts of one scope, and with `passages` the user's own sentences, that best answer a query."""
        return _answer(store.recall(**arguments(body)))

    @routes.post("/brief", response_model=Brief)
    def brief(body: BriefBody | None = None) -> Response:
        """What a new session is told. Put `text` in its system prompt."""
        return _answer(store.brief(**arguments(body or BriefBody.model_construct())))

    @routes.post("/mirror", response_model=list[Change])
    def mirror(body: MirrorBody | None = None) -> Response:
        """Net changes over a span of the log, latest first."""
        return _answer(store.mirror(**arguments(body or MirrorBody.model_construct())))

    @routes.post("/why", response_model=list[Explanation])
    def why(body: WhyBody) -> Response:
        """Explain a slot key, a value or a sentence that the agent said. Best match first."""
        found = store.why(**arguments(body))
        return _answer(found if grant.scope is None else within_scope(found))

    @routes.post("/facts", response_model=list[Fact])
    def facts(body: FactsBody | None = None) -> Response:
        """The current facts."""
        return _answer(store.facts(**arguments(body or FactsBody.model_construct())))

    @routes.post("/export", response_model=list[dict[str, Any]])
    def export(body: ExportBody | None = None) -> Response:
        """All that is held of a scope, as an array that `memscope ingest` takes."""
        return _answer(store.export(**arguments(body or ExportBody.model_construct())))

    @routes.post("/forget", response_model=Forgotten)
    def forget(body: ForgetBody) -> Response:
        """Prune a slot, a session or everything of a scope. With `erase`, the answer says what remains."""
        scope = grant.scope_for(scope_name(body.scope))
        done = store.forget(**{**dict(body), "scope": body.scope if grant.scope is None else scope})
        own = [each for each in done.remains if each.in_scope or grant.scope is None]
        return _answer(replace(done, remains=own))

    return routes


def _answer(value: object) -> Response:
    # An answer may repeat a scope's name that came in as invalid Unicode.
    body = json.dumps(plain(value), ensure_ascii=False).encode(errors="replace")
    return Response(body, media_type="application/json")
