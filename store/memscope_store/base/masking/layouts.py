"""A value that its position gives away: in an element, a pair, a table, a URL, a header or a password file."""

import re

from memscope_store.base.masking.judging import Place, is_secret, looks_generated, secret_at
from memscope_store.base.masking.names import Kind, Name
from memscope_store.base.masking.stand_ins import is_stand_in
from memscope_store.base.masking.values import JUDGED, Finder, Span, Value, line_start
from memscope_store.base.patterns import lazy

_QUOTE = r"""\\{0,15}["']"""
_BESIDE = lazy(
    rf"""
    # <password>X</password>, and <key>Password</key><string>X</string>
    (?:{_QUOTE}|\ [\w:]{{1,20}}="[^"\n]{{0,100}}")?>\s{{0,40}}
    (?: <!\[CDATA\[(?P<raw>[^\n]{{1,400}}?)\]\]> | (?P<element>[^<\s][^<\n]{{0,4000}}?)\s{{0,40}}+</ )
  | </(?:key|name|t[dh])>\s{{0,40}}<(?:string|value|td)>(?P<sibling>[^<\n]{{1,4000}}+)</
    # name: PASSWORD, value: X, and a Terraform variable's default
  | (?:{_QUOTE})?,?\s{{0,60}}+(?:(?:type|id)="\w{{1,30}}"\ )?
    (?:{_QUOTE})?(?:Parameter)?[Vv]alue(?:{_QUOTE})?\ ?[:=]\ ?(?P<pair>)
  | {_QUOTE}\ {{0,4}}\{{\s{{1,60}}+(?:\w{{1,20}}\ {{1,20}}=\ [^\n]{{1,100}}+\s{{1,60}}+){{0,3}}?
    default\ {{1,20}}=\ (?P<default>)
    # define("PASSWORD", "X"), and setPassword("X")
  | (?:{_QUOTE},\ ?|\()(?={_QUOTE}[^\n"']{{4,200}}{_QUOTE}\ ?\))(?P<argument>)
    # | Password | X |
  | (?:\*\*|`)?\ {{0,60}}+\|\ {{0,60}}+(?:`|\*\*)?(?P<cell>[^|\n`]{{1,300}}?)(?:`|\*\*)?\ {{0,60}}+\|
    """,
    re.VERBOSE,
)
_INSERT = lazy(r"(?i)insert into [\w.`\"]{1,80} ?\(([\w, `\"]{1,400})\)\s{1,20}values ?\(")
_SQL_VALUE = lazy(r" ?(?:'([^'\n]{0,400})'|[\w.$:?]{1,40}(?:\(\))?) ?[,)]")
_HEADER_REST = lazy(r"""[*`"]{0,2} {0,40}(?:(?:\||([,\t;]))[^\n]{0,400})?\r?\n([ |:+-]{5,400}\r?\n)?""")
_CSV_HEADER = lazy(r""""?\w[\w -]{0,30}+"?(?:[,;\t]"?\w[\w -]{0,30}+"?)+""")
_ROW = lazy(r"[^\n]{1,1000}\n?")
_MOST_ROWS = 200
_NETRC = lazy(r"\b(?:machine \S+|default)\s+login \S+\s+$")
_REDIS_SETTINGS = ("requirepass", "masterauth")

_IN_URL = lazy(
    r"""\\?/\\?/(?P<user>[^\s:/@"'<>]{0,100}+)(?::(?P<password>(?!\d{1,5}[/"',)])[^\s"<>]{1,200}?))?@
    # A password may hold "@" too, so this one must be the last, or stand before a host.
    (?= [\w-]{1,63}[.:][\w.:-]{1,200}+(?![^\s/"',]{0,100}@) | (?![^\s"',]{0,100}@) )""",
    re.VERBOSE,
)
_IN_ORACLE_URL = lazy(r"(?i:oracle):(?:thin|oci):\w{1,60}/([^\s@]{1,100})@")
_IN_GO_ADDRESS = lazy(r"\w:(\S{1,100})$")
_PGPASS = lazy(r"(?<=[\w*]):(?:\d{4}|\*):[\w*-]{1,63}:[A-Za-z_*][\w*.@-]{0,62}:(?=\S{1,200}(?:\s|$))")
_AUTHORIZATION = lazy(
    rf"""(?i:authorization)(?:{_QUOTE})?\]?\ ?(?:[:=]|,?(?=\ ?["']\w{{3,8}}\ ))\ ?(?:{_QUOTE})?"""
    r"""(?!Digest|AWS4)(?:(?P<scheme>[A-Za-z-]{3,16})[ =])?"""
)
_BASE64 = lazy(r"(?![A-Z]?[a-z]+\b)[A-Za-z0-9+/]{8,4096}+={0,2}(?![\w(-])")
_COOKIES = lazy(rf"""(?i:cookie)s?(?:(?:{_QUOTE})?\ ?[:=]\ ?|\ (?:is\ )?)(?:{_QUOTE})?(?=[\w.-]{{1,60}}=)""")
_COOKIE = lazy(r"""([\w.-]{1,60})(?:=([^\s;"'\\]{0,4096}))?(?:; ?)?""")
_SESSION_COOKIE = lazy(r"(?i)sess|sid\b|auth|token|jwt|remember|login|csrf|xsrf")
_MOST_COOKIES = 40
_OF_A_LOCK = r"(?:\w{1,12} ){1,2}(?:safe|door|gate|alarm|lock|lockbox|garage|keypad)(?: is|:) "


def laid_out(text: str, name: Name) -> list[Span]:
    if (column := _column(text, name)) is not None:
        return column
    if not (found := _BESIDE().match(text, name.end)):
        return [] if name.kind is Kind.HINT else _directive(text, name)
    form = found.lastgroup or ""
    if form in ("pair", "default"):
        return secret_at(text, found.end(), name.kind, Place.GIVEN)
    if form == "argument":
        is_set = text[name.start : name.end].isupper() or name.qualifier in ("set", "with")
        return secret_at(text, found.end(), name.kind, Place.STATED if is_set else Place.NEAR)
    if form == "element" and text[name.start - 1 : name.start] == "/":
        return []
    if form == "cell":
        # With further columns, a plain word is more likely a type or a description.
        is_last = text[found.end() : found.end() + 1] in ("", "\r", "\n")
        return _judged(found, form, name.kind, Place.STATED if is_last else Place.NEAR)
    return _judged(found, form, name.kind, Place.GIVEN)


def _judged(found: re.Match[str], group: str | int, kind: Kind, place: Place) -> list[Span]:
    value = Value(*found.span(group), found[group][:JUDGED], quoted=True)
    return [found.span(group)] if is_secret(value, kind, place) else []


def _column(text: str, name: Name) -> list[Span] | None:
    """The cells below a heading, in a Markdown table or in comma-separated rows. None if it is no heading."""
    if name.kind is Kind.HINT or not (rest := _HEADER_REST().match(text, name.end)):
        return None
    start = line_start(text, name.start)
    header = text[start : rest.start(2) if rest[2] else rest.end()].rstrip("\r\n")
    separator = "|" if rest[2] else rest[1] or ","
    if not (rest[2] or _CSV_HEADER().fullmatch(header)):
        return None
    cells = header.split(separator)
    column, spans, at = text.count(separator, start, name.start), [], rest.end()
    for _ in range(_MOST_ROWS):
        if not (row := _ROW().match(text, at)) or len(cells_below := row[0].split(separator)) != len(cells):
            break
        cell = cells_below[column].strip(' `"\r\n')
        if cell == cells[column].strip(' `"'):
            break
        begin = text.find(cell, at + sum(len(each) + 1 for each in cells_below[:column]))
        if is_secret(Value(begin, begin + len(cell), cell[:JUDGED], quoted=True), name.kind, Place.STATED):
            spans.append((begin, begin + len(cell)))
        at = row.end()
    return spans


def _directive(text: str, name: Name) -> list[Span]:
    """A name and a value with only space between, as in .netrc and redis.conf."""
    if not text.startswith((" ", "\t"), name.end):
        return []
    if text[name.start : name.end] in _REDIS_SETTINGS:
        return secret_at(text, name.end + 1, Kind.PASSWORD, Place.STATED)
    if name.word == "password" and _NETRC().search(text[max(0, name.start - 200) : name.start]):
        return secret_at(text, name.end + 1, Kind.PASSWORD, Place.GIVEN)
    is_variable = "_" in text[name.start : name.end] and text[name.start : name.end].isupper()
    if is_variable and text.endswith(("ENV ", "setx ", "setenv ", "set -x ", "set -gx "), 0, name.start):
        return secret_at(text, name.end + 1, name.kind, Place.GIVEN)
    return []


def _in_insert(text: str, at: int) -> list[Span]:
    if not (statement := _INSERT().match(text, at)):
        return []
    spans, at = [], statement.end()
    for column in statement[1].lower().split(","):
        if not (value := _SQL_VALUE().match(text, at)):
            break
        if value[1] and column.strip(' `"').endswith(("password", "secret", "token", "api_key")):
            spans += _judged(value, 1, Kind.PASSWORD, Place.GIVEN)
        at = value.end()
    return spans


def _after(keyword: str, rest: str, kind: Kind, place: Place) -> tuple[str, Finder]:
    pattern = lazy(rest)

    def find(text: str, at: int) -> list[Span]:
        found = pattern().match(text, at + len(keyword))
        return secret_at(text, found.end(), kind, place) if found else []

    return keyword, find


def _in_url(text: str, at: int) -> list[Span]:
    if not (found := _IN_URL().match(text, at + 1)):
        return []
    user, password = found["user"], found["password"]
    if password in (None, "x-oauth-basic"):
        return _judged(found, "user", Kind.HINT, Place.STATED)
    # The same word twice is a local database's default, as in postgres:postgres@localhost.
    is_default = password == user and password.isalpha()
    return [] if is_default or is_stand_in(password) else [found.span("password")]


def _in_oracle_url(text: str, at: int) -> list[Span]:
    return _judged(found, 1, Kind.PASSWORD, Place.GIVEN) if (found := _IN_ORACLE_URL().match(text, at)) else []


def _in_go_address(text: str, at: int) -> list[Span]:
    found = _IN_GO_ADDRESS().search(text, max(0, at - 100), at)
    return _judged(found, 1, Kind.PASSWORD, Place.GIVEN) if found else []


def _in_pgpass(text: str, at: int) -> list[Span]:
    return secret_at(text, found.end(), Kind.PASSWORD, Place.GIVEN) if (found := _PGPASS().match(text, at)) else []


def _authorization(text: str, at: int) -> list[Span]:
    if not (found := _AUTHORIZATION().match(text, at)):
        return []
    if found["scheme"] == "Basic" and (encoded := _BASE64().match(text, found.end())):
        return [] if is_stand_in(encoded[0]) else [encoded.span()]
    return secret_at(text, found.end(), Kind.TOKEN, Place.GIVEN if found["scheme"] == "Bearer" else Place.STATED)


def _cookies(text: str, at: int) -> list[Span]:
    if not (header := _COOKIES().match(text, at)):
        return []
    spans, at = [], header.end()
    for _ in range(_MOST_COOKIES):
        if not (cookie := _COOKIE().match(text, at)):
            break
        if cookie[2] and _SESSION_COOKIE().search(cookie[1]):
            spans += _judged(cookie, 2, Kind.TOKEN, Place.GIVEN)
        elif cookie[2] and looks_generated(cookie[2][:JUDGED]):
            spans += _judged(cookie, 2, Kind.HINT, Place.STATED)
        at = cookie.end()
    return spans


FINDERS: tuple[tuple[str, Finder], ...] = (
    ("://", _in_url),
    (":\\/\\/", _in_url),
    ("oracle:", _in_oracle_url),
    ("@tcp(", _in_go_address),
    *((port, _in_pgpass) for port in (":543", ":6432:", ":*:")),
    ("authorization", _authorization),
    ("insert into ", _in_insert),
    _after("bearer ", " {0,8}", Kind.TOKEN, Place.STATED),
    # Whatever the program, an option that follows a user's name.
    _after(" -u ", r"[\w.@-]{1,60} -[pPwW] ?(?![\d-])", Kind.PASSWORD, Place.NEAR),
    _after("_pat", r"\"? ?[:=] ?", Kind.HINT, Place.GIVEN),
    _after("session", r"=| cookie(?: is|:) ", Kind.HINT, Place.NEAR),
    *(_after(f"{mark}code=", "", Kind.HINT, Place.GIVEN) for mark in "?&"),
    *(
        _after(f"{account} / ", r"(?![A-Za-z_]{1,60}[)(.,])", Kind.PASSWORD, Place.NEAR)
        for account in ("admin", "root")
    ),
    *(_after(f"{account}:", "", Kind.PASSWORD, Place.FAR) for account in ("admin", "root")),
    _after("security answer", r"(?: is|:) ", Kind.PASSWORD, Place.STATED),
    *(_after(f"code {word} ", _OF_A_LOCK, Kind.CODE, Place.STATED) for word in ("for", "to")),
    ("cookie", _cookies),
)
