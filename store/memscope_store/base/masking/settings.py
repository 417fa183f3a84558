"""A name, a sign and a value: variables, ini, TOML, YAML, JSON, queries, connection strings, options and code."""

import re

from memscope_store.base.masking.judging import Place, is_secret, looks_chosen, phrase_at, secret_at
from memscope_store.base.masking.names import LOOSE_NAMES, Kind, Name
from memscope_store.base.masking.stand_ins import is_stand_in
from memscope_store.base.masking.values import Span, Value, line_start, value_at
from memscope_store.base.patterns import lazy

_SIGN = lazy(
    r"""
    # What closes the name, then a remark or a type.
    (?:\\{0,15}["'`]|&quot;)?\]?[*_]{0,2}(?:\ ?\([\w\ .-]{1,30}\))?(?:(?::\ ?&?[\w\[\]|.]{2,30}|\ string)(?=\ =\ ))?
    (?P<before>[ \t]{0,40})
    (?P<sign> := | => | \?= | ===?(?=\ ?["']) | =(?!=) | :-(?=\S{1,200}\}) | :(?![:?]|//) | ： | %3[Dd] | \\u003[dD] )
    (?:[*_]{1,2}(?=\s)|</\w{1,8}>)?(?P<after>[ \t]{0,40})(?:(?:!!str|&\w{1,30}|Bearer|Basic|[Tt]oken)\ )?
    """,
    re.VERBOSE,
)
# What wraps a literal in code, or falls back on one.
_WRAPPER = lazy(
    r"""
    (?: [\[(]\s{0,20} | \{\s{0,20}\\{0,15}"value\\{0,15}":\ ?
      | (?:new\ )?(?:Secret\w{0,8}|String|Some|\[\]byte|ConvertTo-SecureString)(?:::\w{1,8})?[(\ ]
      | [\w.]{1,40}\ (?:\|\||\?\?|or)\ | [\w.]{0,20}(?:getenv|environ\.get|fetch)\(["']\w{1,60}["'],\ ?
    )(?=\\{0,15}["'])
    """,
    re.VERBOSE,
)
_BLOCK = lazy(r"[|>][-+]?[ \t\r]{0,8}\n([ \t]{1,60})(?=\S)")
_NEXT_LINE = lazy(
    r"\\?[ \r]{0,8}\n(?:[ \r]{0,8}\n)?(?:```\w{0,12} {0,4}\n)?[ \t]{0,60}(?:[-*] |\d\d?\. |value: )?"
    r"(?![\w-]{1,60}[:=](?:\s|[\w$\"']))"
)
_ALONE = lazy(r"""\\*["'`]?[,;.]?[ \t\r]*(?:$|\n|\\*")""")
_MORE_CODES = lazy(r"""["'`]?(?:,? and |[,;]? {0,4}\n {0,8}(?:[-*] |\d\d?\. )?|, ?| {1,4})""")
_PLURALS = ("codes", "keys", "tokens", "passwords")
_MOST_CODES = 24
_ARGUMENT_END = lazy(r"[,)}\]]|;(?![\w ]{1,30}=)| (?:if|or|and|as|for|in|[|?+=&:]{1,2}) ")
# As in `PGPASSWORD=swordfish psql shop`.
_COMMAND = lazy(r" (?:psql|pg_\w+|mysql\w*|python\d?|node|npm|make|docker|sudo|\S+ -)")
_QUOTED_SETTING = lazy(r"""(["'])[A-Z_]{1,60}=(\w{1,30}(?: [\w!]{1,30}){1,8})\1""")
_OPTION_VALUE = lazy(r"""\\{0,15}["'], ?(?=\\{0,15}["'])| {1,8}(?:\\\n {0,20}|<<< )?(?![-<|>&])""")
_OPTION_HELP = lazy(r"[A-Z_]+\b|[a-z]+ +(?:[a-z]+ [a-z]|[A-Z][a-z]+ )")


def assigned(text: str, name: Name) -> list[Span]:
    if not (sign := _SIGN().match(text, name.end)):
        return _option(text, name) if text.startswith("-", name.start) else []
    at = sign.end()
    if name.word.startswith("sig") and text[name.start - 1 : name.start] not in ("?", "&", ";"):
        return []
    if text.endswith(":", 0, name.start) and sign["sign"] == ":" and not sign["after"]:
        # One part of a longer name, as in arn:aws:secretsmanager:eu-west-1:1:secret:db.
        return []
    if block := _BLOCK().match(text, at):
        return _block(text, block, name)
    if wrapper := _WRAPPER().match(text, at):
        at = wrapper.end()
    elif below := _NEXT_LINE().match(text, at):
        is_left_empty = sign["sign"] == "=" and not sign["before"]
        return [] if is_left_empty else on_its_own_line(text, below.end(), name)
    if not (value := value_at(text, at)) or (sign["after"] and not sign["before"] and _is_left_empty(sign, value)):
        return []
    place = _place(text, name, sign, value)
    kind = _kind(text, name, value) if place is Place.GIVEN else name.kind
    may_go_on = place is Place.GIVEN and kind is Kind.PASSWORD and not value.quoted and value.text.isalpha()
    is_in_command = text.startswith("-", name.start) or _COMMAND().match(text, value.end)
    if may_go_on and not is_in_command and (phrase := _to_the_quote(text, name, at) or phrase_at(text, at)):
        return phrase
    return with_further_codes(text, secret_at(text, at, kind, place), name)


def _to_the_quote(text: str, name: Name, at: int) -> list[Span]:
    found = _QUOTED_SETTING().match(text, max(0, name.start - 1))
    return [found.span(2)] if found and found.start(2) == at and not is_stand_in(found[2]) else []


def on_its_own_line(text: str, at: int, name: Name) -> list[Span]:
    is_label = name.word.endswith("phrase") or (name.word not in LOOSE_NAMES and _opens_line(text, name))
    place = Place.STATED if is_label and name.kind is Kind.PASSWORD else Place.NEAR
    found = with_further_codes(text, secret_at(text, at, name.kind, place), name)
    if not found and name.kind is Kind.TOKEN:
        found = secret_at(text, at, Kind.PASSWORD, Place.NEAR)
    return found if found and _ALONE().match(text, found[-1][1]) else []


def with_further_codes(text: str, found: list[Span], name: Name) -> list[Span]:
    """Recovery codes come as a list."""
    while found and name.word in _PLURALS and len(found) < _MOST_CODES:
        gap = _MORE_CODES().match(text, found[-1][1])
        if not gap or not (further := secret_at(text, gap.end(), name.kind, Place.STATED)):
            break
        if text[further[0][0] : further[0][1]].isalpha():
            break
        found = found + further
    return found


def _opens_line(text: str, name: Name) -> bool:
    return not text[line_start(text, name.start) : name.start].strip(' \t"')


def _is_left_empty(sign: re.Match[str], value: Value) -> bool:
    """As in `PASSWORD= USER=ana`."""
    return sign["sign"] == "=" and "=" in value.text.rstrip("=")


def _place(text: str, name: Name, sign: re.Match[str], value: Value) -> Place:
    identifier = text[name.start : name.end]
    if value.quoted:
        # A constant that holds a field's name, or one arm of `ready ? password : "none"`.
        return (
            Place.NEAR if _repeats(identifier, value.text) or (sign["before"] and sign["sign"] == ":") else Place.GIVEN
        )
    if sign["sign"] == ":" and not sign["after"]:
        return Place.NEAR
    is_tight = sign["sign"] == "=" and not (sign["before"] or sign["after"])
    if is_tight and (identifier.isupper() or text[name.start - 1 : name.start] in ("?", "&", ";")):
        return Place.GIVEN
    is_indented = sign["sign"] == "=" and text[line_start(text, name.start) : name.start].isspace()
    is_unpacked = sign["sign"] == "=" and sign["before"] and text.endswith(", ", 0, name.start)
    is_attribute = "." in identifier and (identifier.startswith(("self.", "this.")) or "._" in identifier)
    is_code = is_indented or is_unpacked or is_attribute or _ARGUMENT_END().match(text, value.end)
    if is_code and (value.text.isidentifier() or value.text[0] in "([{"):
        return Place.NEAR
    is_setting = is_tight or (identifier.islower() and _opens_line(text, name) and not value.text.isdigit())
    if identifier.lower() in LOOSE_NAMES and not is_setting:
        return Place.STATED if looks_chosen(value.text) else Place.NEAR
    return Place.GIVEN if is_tight and not _repeats(identifier, value.text) else Place.STATED


def _kind(text: str, name: Name, value: Value) -> Kind:
    """A variable such as STRIPE_KEY holds a token, though a field that is only called "key" need not."""
    identifier = text[name.start : name.end]
    is_variable = identifier.isupper() and identifier.endswith("_KEY")
    is_mixed = value.text.isalnum() and not value.text.isalpha()
    return Kind.TOKEN if name.kind is Kind.HINT and is_variable and is_mixed else name.kind


def _repeats(identifier: str, value: str) -> bool:
    words = set(re.split(r"[\W_]+", value.lower()))
    return len(words) > 1 and identifier.lower().rpartition("_")[2] in words


def _option(text: str, name: Name) -> list[Span]:
    if not (gap := _OPTION_VALUE().match(text, name.end)) or name.qualifier in ("no", "ask"):
        return []
    is_help = _OPTION_HELP().match(text, gap.end())
    return secret_at(text, gap.end(), name.kind, Place.NEAR if is_help else Place.GIVEN)


def _block(text: str, opening: re.Match[str], name: Name) -> list[Span]:
    """YAML's: each line that is indented as far as the first."""
    spans: list[Span] = []
    at = opening.start(1)
    while text.startswith(opening[1], at):
        end = found if (found := text.find("\n", at)) >= 0 else len(text)
        line = text[at:end].rstrip()
        start = at + len(line) - len(line.lstrip())
        if not spans and not is_secret(Value(start, end, line.strip()[:200], True), name.kind, Place.GIVEN):
            break
        spans.append((start, at + len(line)))
        at = end + 1
    return [(spans[0][0], spans[-1][1])] if spans else []
