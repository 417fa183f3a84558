"""Who may come in, and to which scope."""

import os
import secrets
from dataclasses import dataclass, field
from pathlib import Path

from memscope_store.base.errors import InputError, excerpt
from memscope_store.model.answers import Explanation
from memscope_store.turns.parsing import scope_name

TOKEN_VARIABLE = "MEMSCOPE_TOKEN"
_MOST_TOKEN_CHARACTERS = 4096


class OutOfScopeError(InputError):
    """The caller named a scope that its token does not cover."""


@dataclass(frozen=True)
class Grant:
    """A bearer token, and the one scope that it opens if it is bound."""

    token: str = field(repr=False)
    scope: str | None = None

    def admits(self, authorization: bytes) -> bool:
        scheme, _, given = authorization.partition(b" ")
        return secrets.compare_digest(given.strip(), self.token.encode()) and scheme.lower() == b"bearer"

    def scope_for(self, asked: str | None) -> str | None:
        if self.scope is None:
            return asked
        if asked is not None and asked.strip() != self.scope:
            raise OutOfScopeError(f"this token is bound to the scope {self.scope!r}, not {excerpt(asked)}", "scope")
        return self.scope


def new_token() -> str:
    return secrets.token_urlsafe(32)


def given_token(file: Path | None) -> str | None:
    """The owner's own token: from the file, or else from the environment."""
    if file:
        with file.open(encoding="utf-8-sig", errors="replace") as stream:
            return checked_token(stream.read(2 * _MOST_TOKEN_CHARACTERS), str(file))
    return checked_token(os.environ[TOKEN_VARIABLE], TOKEN_VARIABLE) if TOKEN_VARIABLE in os.environ else None


def checked_token(text: str, origin: str = "token") -> str:
    if not (token := text.strip()):
        raise InputError(f"{origin} is empty, and the door never opens without a token", "token")
    if len(token) > _MOST_TOKEN_CHARACTERS or not all("!" <= character <= "~" for character in token):
        raise InputError(f"{origin} must be one word of at most {_MOST_TOKEN_CHARACTERS} ASCII characters", "token")
    return token


def bound_scope(name: str) -> str:
    """The name as a turn would have it, so that a door reads the scope that it writes."""
    if not name.strip():
        raise InputError("scope is empty", "scope")
    return scope_name(name) or name


def within_scope(explanations: list[Explanation]) -> list[Explanation]:
    """Without the hint that another scope knows of it, which a caller held to one scope may not learn."""
    return [explanation for explanation in explanations if explanation.verdict != "other-scope"]
