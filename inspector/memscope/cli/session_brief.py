"""`brief --session`: what one session was in fact given."""

from collections.abc import Iterator
from pathlib import Path

from memscope.cli.options import instant, looking
from memscope.render import marks, safe
from memscope_store.base.errors import InputError
from memscope_store.base.locations import Location
from memscope_store.formats.markdown.projects import find_project
from memscope_store.views.sessions.loadings import Loadings
from memscope_store.views.sessions.recorded_brief import RecordedBrief, brief_on_project, brief_on_transcripts

_TODAY = {
    "same": "has the same lines today",
    "changed": "has changed (- given then, + in the file today)",
    "gone": "is gone",
    "new": "was not given, and would be today",
    "unknown": "cannot be compared with a file here",
}


def session_brief(store: Location, session: str, as_of: str | None, scope: str | None) -> RecordedBrief:
    if not isinstance(store, Path):
        raise InputError("--session takes a project's folder or a transcript, and no URL")
    if not store.exists():
        raise InputError(f"{store} does not exist")
    if not (project := find_project(store)):
        return brief_on_transcripts(store, session, instant(as_of))
    with looking(store, as_of, scope) as lens:
        return brief_on_project(lens, Loadings(project.root), session)


def differences(told: RecordedBrief) -> Iterator[str]:
    yield f"Session {safe.line(told.session)}, {marks.when(told.at)}:"
    for each in told.differences:
        yield f"  {safe.line(each.file)} {_TODAY[each.today]}."
        yield from (f"    - {safe.line(line)}" for line in each.only_then)
        yield from (f"    + {safe.line(line)}" for line in each.only_today)
