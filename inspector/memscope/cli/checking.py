"""Load Typer's value checks only for a value that needs them.

Typer puts each parsed value through pydantic, which takes a third as long to load as Textual does. Text, and an option
that was left out, have nothing to check. Parsing, help and errors all stay Typer's.
"""

from contextlib import suppress
from typing import Any

from typer.core import TyperGroup


class _CheckIfNeeded:
    def __init__(self, param: Any) -> None:
        described = param.type_descriptor
        self._check = param.get_runtime_param
        # Our parsers raise errors of our own, which pydantic would only pass on.
        self._parse = described.parameter_info.parser or (str if described.validation_annotation is str else None)

    def __call__(self) -> "_CheckIfNeeded":
        return self

    def coerce(self, value: object, *given: Any, **named: Any) -> object:
        if value is None:
            return None
        return self._parse(value) if self._parse else self._check().coerce(value, *given, **named)


def check_on_demand(params: list[Any]) -> None:
    """Does nothing under a Typer that checks values in another way."""
    for param in params:
        if param.nargs == 1 and not param.multiple:
            with suppress(AttributeError):
                param.get_runtime_param = _CheckIfNeeded(param)


def hide_type_names(params: list[Any]) -> None:
    """In the help, `--json <bool>` would read as if the flag took a value, and `<Source>` names a class of ours."""
    for param in params:
        if param.param_type_name == "argument" or param.is_flag:
            param.display_type_rich = lambda ctx: None


class LightGroup(TyperGroup):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        hide_type_names(self.get_params(ctx))
        super().format_help(ctx, formatter)

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        check_on_demand(self.get_params(ctx))
        return super().parse_args(ctx, args)
