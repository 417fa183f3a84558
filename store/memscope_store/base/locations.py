"""Where a memory is kept: at a path, or on a server. The text of either can be shown and stored."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol, Self
from urllib.parse import unquote

from memscope_store.base.errors import InputError

_SCHEME = re.compile(r"([A-Za-z][A-Za-z0-9+]+)://")
# SQLAlchemy adds a driver to the scheme, and such URLs are what applications keep in their settings.
_POSTGRES = re.compile(r"postgres(?:ql)?(?:\+\w+)?", re.IGNORECASE)
_HOST = r"(?:\[[^\]@/]*\]|[^:@/?,\[]*)(?::\d*)?"
# Stricter than libpq, which would take the end of a password with a bare @ or / in it for a host, and then name it.
_PARTS = re.compile(
    r"(?:(?P<user>[^:@/?]*)(?P<password>:(?![^@]*\?\w+=)[^@/]*)?@)?"
    rf"(?P<hosts>{_HOST}(?:,{_HOST})*)(?:/(?P<database>[^@?]*))?(?:\?(?P<query>\w+=[^&]*(?:&\w+=[^&]*)*)?)?"
)
_SECRET_OPTION = re.compile(r"\w*(?:password|secret|scram)\w*=", re.IGNORECASE)
_PASSWORD_IN_TEXT = re.compile(r"(\w:/+[^\s:/@]*:).*(?=@)|(password=)[^\s&]+")
_TABLE_OPTION = "table="
MALFORMED = "the URL is not of the form postgresql://USER:PASSWORD@HOST:PORT/DATABASE?OPTION=VALUE"
_ESCAPES = "In a password, write @ as %40, / as %2F, ? as %3F and % as %25"


class Location(Protocol):
    """A `Path` or a `Server`. Its text never holds a password."""

    @property
    def name(self) -> str:
        """Short, for a title."""

    def resolve(self) -> Self:
        """The same location, named so that the current folder does not matter."""


@dataclass(frozen=True)
class Server:
    """A Postgres database. Only `login` has the password, and it is for the driver alone."""

    shown: str
    name: str
    table: str | None
    login: str = field(repr=False, compare=False)

    def __str__(self) -> str:
        return self.shown

    def resolve(self) -> Self:
        return self


def is_url(text: str) -> bool:
    return _SCHEME.match(text) is not None


def location_of(text: str) -> Path | Server:
    if not (scheme := _SCHEME.match(text)):
        return Path(text)
    if not _POSTGRES.fullmatch(scheme[1]):
        raise InputError(f"a {scheme[0]} URL cannot be read; name a file, a folder or a postgresql:// URL")
    if not (parts := _PARTS.fullmatch(text, scheme.end())):
        raise malformed()
    user, password, hosts, database, query = (part or "" for part in parts.groups())
    options = query.split("&") if query else []

    def url(login: str, kept: list[str]) -> str:
        return f"postgresql://{login}{'@' * bool(login)}{hosts}/{database}{'?' * bool(kept)}{'&'.join(kept)}"

    tables = [option for option in options if option.startswith(_TABLE_OPTION)]
    return Server(
        shown=url(user, [option for option in options if not _SECRET_OPTION.match(option)]),
        name=unquote(database or hosts) or "postgres",
        table=unquote(tables[-1].removeprefix(_TABLE_OPTION)) if tables else None,
        login=url(user + password, [option for option in options if option not in tables]),
    )


def malformed() -> InputError:
    """Quotes nothing, since there is no telling which part of such a URL is its password."""
    return InputError(f"{MALFORMED}. {_ESCAPES}")


def file_of(location: Location | None) -> Path | None:
    return location if isinstance(location, Path) else None


def is_same_file(location: Location, file: Path) -> bool:
    return isinstance(location, Path) and location.exists() and file.exists() and file.samefile(location)


def without_passwords(message: str) -> str:
    """For a message that may quote an argument which was never parsed as a URL."""
    return message if MALFORMED in message else _PASSWORD_IN_TEXT.sub(r"\1\2…", message)
