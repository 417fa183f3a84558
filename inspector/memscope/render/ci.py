"""Findings and the Mirror for a CI system. Each format has its own way to keep stored text as text."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import quote

from memscope.render import safe
from memscope_store.base.masking import mask

if TYPE_CHECKING:
    from memscope_store.branch.mirror import Mirror
    from memscope_store.branch.sharing import Place
    from memscope_store.views.audit.report import Finding

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_IN_DATA = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_DATA | str.maketrans({":": "%3A", ",": "%2C"})
# In SARIF's plain text, brackets make a link and braces a placeholder.
_IN_SARIF = str.maketrans({"\\": "\\\\", "[": "\\[", "]": "\\]", "{": "{{", "}": "}}"})
_MOST_RELATED = 20
# GitHub drops a summary of over 1 MiB whole.
_SUMMARY_BYTES, _LONGEST_LINE = 900_000, 2000


class Located(NamedTuple):
    finding: "Finding"
    # The first is where it is shown.
    places: Sequence["Place"]
    fails: bool

    @property
    def level(self) -> str:
        return "error" if self.fails else "warning"

    @property
    def message(self) -> str:
        fix = f"\nFix: {safe.block(self.finding.fix).rstrip()}" if self.finding.fix else ""
        return safe.line(self.finding.reason) + fix


def annotations(found: Sequence[Located]) -> Iterator[str]:
    """GitHub's workflow commands, a line each."""
    for each in found:
        properties: dict[str, object] = {}
        if each.places:
            properties = {"file": safe.block(mask(each.places[0].file)), "line": each.places[0].line}
        properties["title"] = f"memscope {each.finding.check}"
        listed = ",".join(f"{key}={str(value).translate(_IN_PROPERTY)}" for key, value in properties.items() if value)
        # The runner's older syntax counts anywhere in a line.
        yield f"::{each.level} {listed}::{each.message.translate(_IN_DATA)}".replace("##[", "## [")


def sarif(found: Sequence[Located]) -> dict[str, Any]:
    driver = {"name": "memscope", "rules": list(map(_rule, dict.fromkeys(each.finding.check for each in found)))}
    run = {"tool": {"driver": driver}, "results": list(map(_result, found))}
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _rule(check: str) -> dict[str, Any]:
    return {
        "id": check,
        "shortDescription": {"text": f"Agent memory: {check}"},
        "fullDescription": {"text": f"A line of an agent's memory or instructions fails memscope's {check} check."},
        "help": {"text": "The message has the evidence and the fix. To see it on your machine, run: memscope audit ."},
    }


def _result(each: Located) -> dict[str, Any]:
    locations = [_location(place) for place in dict.fromkeys(each.places)]
    related = [{"id": number, **location} for number, location in enumerate(locations[1 : _MOST_RELATED + 1], 1)]
    return {
        "ruleId": each.finding.check,
        "level": each.level,
        "message": {"text": each.message.translate(_IN_SARIF)},
        "locations": locations[:1],
        "relatedLocations": related,
        "partialFingerprints": {"primaryLocationLineHash": each.finding.id},
    }


def _location(place: "Place") -> dict[str, Any]:
    # Code scanning takes no result without a line.
    region = {"startLine": place.line or 1, "startColumn": 1, "endLine": place.line or 1}
    uri = quote(mask(place.file), errors="surrogateescape")
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}


def cost(mirror: "Mirror") -> str:
    change = mirror.tokens_now - mirror.tokens_before
    since = f"{abs(change):,} {'more' if change > 0 else 'fewer'} than" if change else "the same as"
    return f"The agent is given about {mirror.tokens_now:,} tokens, {since} at the base."


def otherwise_changed(file: str) -> str:
    return f"{safe.line(file)} changed in no memory: only in its name, order, layout, headings or comments."


def summary(mirror: "Mirror") -> str:
    """Markdown. All stored text is in one code block, which no line of it can close."""
    rows, room, left_out = [], _SUMMARY_BYTES, 0
    for row in _diff(mirror):
        if (room := room - len(row.encode()) - 1) > 0:
            rows.append(row)
        else:
            left_out += 1
    text = "\n".join(rows)
    fence = "`" * (max(map(len, re.findall("``+", text)), default=2) + 1)
    parts = ["### What this branch changes in the agent's instructions", cost(mirror)]
    parts.append(f"{fence}diff\n{text}\n{fence}" if rows else "No line changed.")
    if left_out:
        parts.append(f"{left_out:,} more rows do not fit here.")
    return "\n\n".join(parts)


def _diff(mirror: "Mirror") -> Iterator[str]:
    for edit in mirror.edits:
        yield f"@@ {safe.line(edit.file)}:{edit.line_number} @@"
        for sign, words in (("-", edit.was), ("+", edit.now)):
            if words is not None:
                yield f"{sign} {safe.line(words, _LONGEST_LINE)}"
    yield from (f"# {otherwise_changed(file)}" for file in mirror.otherwise_changed)
