"""The values of a JSON file with their line numbers, whether it is JSON lines, an array or indented objects."""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import IO, Any

from memscope_store.base.errors import InputError

MOST_LINE_CHARACTERS = 128 * 2**20
_STEP_CHARACTERS = 2**20
_DECODER = json.JSONDecoder()
_BETWEEN = re.compile(r"[\s,\ufeff]*")
_TOO_DEEP = "the JSON is nested too deeply"


def json_values(file: IO[str]) -> Iterator[tuple[int, Any]]:
    """A value that cannot be read comes as an InputError. JSON lines and arrays are streamed."""
    number = 1
    while (start := file.readline(_STEP_CHARACTERS)).isspace():
        number += start.endswith("\n")
    if not start:
        return
    if start.lstrip().startswith("["):
        yield from _document(start, number, file)
        return
    first = number, start if start.endswith("\n") or len(start) < _STEP_CHARACTERS else _next_line(file, start)
    lines = ((n, line) for n, line in enumerate(iter(lambda: _next_line(file), ""), number + 1) if not line.isspace())
    if (opening := first[1].strip()) == "{":
        yield from _document(first[1] + file.read(), first[0])
        return
    read = [first]
    if opening.startswith("{") and isinstance(_line(first[1]), InputError):
        # Either a damaged line, or a document that starts like one.
        read += islice(lines, 1)
        if opening.endswith("[") or not isinstance(_line(read[-1][1]), dict):
            read += lines
            if _opens_with_a_value(text := _with_blank_lines(read)):
                yield from _document(text, 1)
                return
    for number, line in chain(read, lines):
        yield number, _line(line)


def _with_blank_lines(lines: list[tuple[int, str]]) -> str:
    numbers = [0, *(number for number, _ in lines)]
    return "".join("\n" * (number - last - 1) + line for last, (number, line) in zip(numbers, lines, strict=False))


def _opens_with_a_value(text: str) -> bool:
    try:
        _DECODER.raw_decode(text.lstrip())
    except (ValueError, RecursionError):
        return False
    return True


def _next_line(file: IO[str], begun: str = "") -> str:
    line = rest = begun + file.readline(MOST_LINE_CHARACTERS - len(begun))
    while len(rest) == MOST_LINE_CHARACTERS and not rest.endswith("\n"):
        rest = file.readline(MOST_LINE_CHARACTERS)
    return line


def _line(line: str) -> Any:
    if len(line) == MOST_LINE_CHARACTERS:
        return InputError(f"the line is longer than {MOST_LINE_CHARACTERS // 2**20} MB")
    try:
        # Files joined with cat keep their byte order marks.
        return _DECODER.decode(line.lstrip("\ufeff"))
    except json.JSONDecodeError as error:
        return InputError(f"not valid JSON ({error.msg.removesuffix(' at')} at column {error.colno})")
    except RecursionError:
        return InputError(_TOO_DEEP)
    except ValueError:
        return InputError("not valid JSON (a number is too long)")


def _document(text: str, line: int, rest: IO[str] | None = None) -> Iterator[tuple[int, Any]]:
    """`rest` is read only as far as the next value needs, since an export can be one array of a gigabyte."""
    position = counted = columns_dropped = 0
    in_array = False
    while (position := _BETWEEN.match(text, position).end()) < len(text) or rest:  # type: ignore[union-attr]
        line += text.count("\n", counted, position)
        counted = position
        if text.startswith("]" if in_array else "[", position):
            in_array = not in_array
            position += 1
            continue
        value, end = _decoded(text, position)
        if rest and (isinstance(value, ValueError) or end == len(text)):
            if (held := len(text) - position) >= MOST_LINE_CHARACTERS:
                limit = MOST_LINE_CHARACTERS // 2**20
                yield line, InputError(f"an item is damaged or longer than {limit} MB; nothing after it can be read")
                return
            newline = text.rfind("\n", 0, position)
            columns_dropped = position - newline - 1 + (columns_dropped if newline < 0 else 0)
            more = rest.read(max(held, _STEP_CHARACTERS))
            text, position, counted, rest = text[position:] + more, 0, 0, rest if more else None
        elif isinstance(value, Exception):
            cause = _TOO_DEEP if isinstance(value, RecursionError) else "not valid JSON"
            if isinstance(value, json.JSONDecodeError):
                line += text.count("\n", counted, value.pos)
                column = value.colno + (columns_dropped if value.lineno == 1 else 0)
                cause += f" ({value.msg.removesuffix(' at')} at column {column})"
            yield line, InputError(f"{cause}; nothing after it can be read")
            return
        else:
            position = end
            yield line, value
    if in_array:
        yield line, InputError("the JSON array is not closed; the file may be cut short")


def _decoded(text: str, position: int) -> tuple[Any, int]:
    """The value and its end, or the error in its place."""
    try:
        return _DECODER.raw_decode(text, position)
    except (ValueError, RecursionError) as error:
        return error, position
