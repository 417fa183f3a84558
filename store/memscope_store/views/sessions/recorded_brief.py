"""What one session was in fact given, and how today's files differ from that."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from memscope_store.base import times
from memscope_store.base.errors import InputError, excerpt
from memscope_store.base.masking import mask
from memscope_store.base.tokens import tokens_in
from memscope_store.formats.markdown.layouts import is_markdown
from memscope_store.formats.markdown.version_masking import hide
from memscope_store.formats.sessions.finding import Session, sessions_in
from memscope_store.formats.sessions.model import Loaded
from memscope_store.model.answers import Brief, BriefFile, Fact
from memscope_store.views.facts import fact_by_id
from memscope_store.views.lens import Lens
from memscope_store.views.loading import Loading
from memscope_store.views.sessions.loadings import Loadings, lines_in, lines_of
from memscope_store.views.sessions.wordings import wordings

_MOST_LISTED = 10


@dataclass(frozen=True, slots=True)
class Difference:
    file: str
    # "same", "changed", "gone", "new", or "unknown" for a file that cannot be compared.
    today: str
    # Lines that the session was given and today's file lacks, and the reverse.
    only_then: tuple[str, ...] = ()
    only_today: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class RecordedBrief(Brief):
    session: str
    at: datetime
    differences: tuple[Difference, ...]


class _Part(NamedTuple):
    name: str
    text: str
    loaded: Loaded


def brief_on_project(lens: Lens, loadings: Loadings, wanted: str) -> RecordedBrief:
    session = _chosen(loadings.sessions, wanted, "this project")
    given = {line for each in session.transcript.loaded for line in lines_of(each.text).values()}
    # A line that came back after a removal is two facts.
    latest = {
        (each.file, each.text): each.fact
        for each in wordings(lens)
        if each.text in given and any(one.session is session for one in loadings.of_line(each.file, each.text))
    }
    told = _brief(session, lens.until, tuple(filter(None, (fact_by_id(lens, fact) for fact in latest.values()))))
    return replace(told, differences=(*told.differences, *_new_files(lens, session)))


def _new_files(lens: Lens, session: Session) -> Iterator[Difference]:
    """Those of the project that the same agent would be given today, in the same folder."""
    past, loaded = Loading.of(lens).past, session.transcript.loaded
    start = session.inside(session.transcript.began.cwd)
    if not past or start is None or all(each.is_on_demand for each in loaded):
        return
    project, given = past.project, {os.path.realpath(file) for each in loaded for file in session.files_of(each)}
    for agent in (agent for agent in project.setup.agents if agent.id == session.transcript.agent):
        plan = project.reach.plan(agent)
        due = (each.file for each in plan.entries if not each.globs and plan.is_given(each, f"{start}/".lstrip("/")))
        for name in dict.fromkeys(due):
            is_new = name not in project.personal and os.path.realpath(project.root / name) not in given
            if is_new and (lines := lines_of(project.files[name])):
                yield Difference(mask(name), "new", (), tuple(lines.values()))


def brief_on_transcripts(path: Path, wanted: str, as_of: int | None) -> RecordedBrief:
    return _brief(_chosen(list(sessions_in(path)), wanted, str(path)), as_of or times.FOREVER, ())


def _chosen(sessions: Sequence[Session], wanted: str, where: str) -> Session:
    """By its id, or by how that begins."""
    sessions = [each for each in sessions if not each.transcript.began.is_subagent] or sessions
    named = [each for each in sessions if each.id == wanted]
    named = named or [each for each in sessions if wanted and each.id.startswith(wanted)]
    if len({each.id for each in named}) > 1:
        raise InputError(f"--session {excerpt(wanted)} begins several ids: {_listed(named)}")
    if found := next((each for each in named if each.transcript.loaded), None):
        return found
    known = [each for each in sessions if each.transcript.loaded]
    others = f"These recorded theirs: {_listed(known)}" if known else "No session here recorded its instructions"
    if named:
        raise InputError(
            f"session {named[0].id} recorded no instructions: it had none, or its agent was too old. {others}"
        )
    if not sessions:
        raise InputError(f"--session: no session of Claude Code or Codex was found for {where}")
    raise InputError(
        f"there is no session {excerpt(wanted)} in {where}. {others if known else f'{others}: {_listed(sessions)}'}"
    )


def _listed(sessions: Sequence[Session]) -> str:
    latest = sorted(sessions, key=lambda each: each.transcript.began.at or 0, reverse=True)
    names = [f"{each.id} ({times.local_day(at)})" if (at := each.transcript.began.at) else each.id for each in latest]
    more = f" and {len(names) - _MOST_LISTED:,} earlier" if len(names) > _MOST_LISTED else ""
    return mask(", ".join(names[:_MOST_LISTED])) + more


def _brief(session: Session, until: int, facts: tuple[Fact, ...]) -> RecordedBrief:
    parts = [
        _Part(
            mask(_name(session, each)), hide(each.text.encode(errors="replace")).stored.decode(errors="replace"), each
        )
        for each in session.transcript.loaded
        if each.at <= until
    ]
    if not parts:
        raise InputError(f"session {session.id} had been given nothing by that time")
    text = "\n\n".join(part.text.strip() for part in parts)
    return RecordedBrief(
        text,
        (),
        facts,
        0,
        basis="recorded",
        tokens=sum(tokens_in(part.text) for part in parts),
        agent=session.transcript.agent,
        files=tuple(_files(parts)),
        session=session.id,
        at=times.to_datetime(parts[0].loaded.at),
        differences=tuple(_difference(session, part) for part in {part.name: part for part in parts}.values()),
    )


def _files(parts: Sequence[_Part]) -> Iterator[BriefFile]:
    seen = set()
    for name, text, loaded in parts:
        when = "again, with other text" if name in seen else "on demand" if loaded.is_on_demand else ""
        seen.add(name)
        reason = f"Loaded {when}." if when else "The session's record has it."
        yield BriefFile(name, "given", reason, tokens_in(text))


def _name(session: Session, loaded: Loaded) -> str:
    if not loaded.is_joined:
        return session.inside(loaded.path) or loaded.path
    if not loaded.path:
        return "the user's own AGENTS.md"
    folder = session.inside(loaded.path)
    return "AGENTS.md" if folder == "" else f"AGENTS.md files down to {folder or loaded.path}"


def _difference(session: Session, part: _Part) -> Difference:
    """A transcript can name any file, so one outside the project is shown only if it is Markdown."""
    files, is_ours = session.files_of(part.loaded), session.inside(part.loaded.path) is not None
    if not any(map(os.path.lexists, files)):
        folder = part.loaded.path if part.loaded.is_joined else os.path.dirname(part.loaded.path)
        return Difference(part.name, "gone" if is_ours or os.path.isdir(folder) else "unknown")
    read = [lines_in(file) if is_ours or is_markdown(file.name) else None for file in files]
    if None in read:
        return Difference(part.name, "unknown")
    then, today = lines_of(part.loaded.text), {key: line for lines in read for key, line in (lines or {}).items()}
    only_then, only_today = (
        tuple(one[key] for key in one if key not in other) for one, other in ((then, today), (today, then))
    )
    return Difference(part.name, "changed" if only_then or only_today else "same", only_then, only_today)
