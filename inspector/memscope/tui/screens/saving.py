"""Keep an answer: as a report for a colleague, or as a check that the fix holds."""

import asyncio
import os
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from textual.app import App

from memscope.render import safe
from memscope.render.report_file import SUFFIXES, check_destination
from memscope.tui.loader import Loader
from memscope.tui.screens.dialogs import Prompt, YesOrNo
from memscope.tui.session import Cursor
from memscope_store.base.errors import InputError
from memscope_store.checks import add_check, check_for
from memscope_store.model.answers import Explanation


class Saver:
    """Run each method in a worker. It says what was done, or gives None if the user backed out."""

    def __init__(self, app: App[Any], loader: Loader, cursor: Cursor) -> None:
        self._app, self._loader, self._cursor = app, loader, cursor

    async def report(self, reply: str, found: Explanation) -> str | None:
        from memscope.render.report import write_report

        if not (path := await self._file("Save a report, as .md or .html", "incident.html", SUFFIXES)):
            return None
        with _naming(path):
            await asyncio.to_thread(check_destination, path, self._loader.opened.location)
            question = YesOrNo("Replace the file?", f"{safe.line(str(path))} already exists.", "replace it")
            if os.path.lexists(path) and not await self._app.push_screen_wait(question):
                return None
            await self._loader.ask(self._cursor, lambda lens: write_report(lens, reply, found, path))
        return f"The report is in {path.absolute()}"

    async def check(self, found: Explanation) -> str | None:
        if not (expected := check_for(found)):
            raise InputError("no check would tell wrong from right for this answer.")
        if not (path := await self._file("Add a check that this stays fixed", "checks.toml", (".toml",))):
            return None
        added = await asyncio.to_thread(add_check, path, **expected)
        opened = self._loader.opened
        vectors = ["--vectors", str(opened.vectors)] if opened.vectors else []
        command = shlex.join(["memscope", "check", str(opened.location), str(path), *vectors])
        return f"The check {'is' if added else 'was already'} in {path}. Run it with:\n  {command}"

    async def _file(self, title: str, draft: str, endings: tuple[str, ...]) -> Path | None:
        prompt = Prompt(title, "A file name", draft, replace_draft=True)
        if not (typed := await self._app.push_screen_wait(prompt)):
            return None
        with _naming(path := Path(typed)):
            path = Path(os.path.expanduser(path))
            if path.suffix.lower() not in endings:
                raise InputError(f"the name must end in {' or '.join(endings)}.")
        return path


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from error
