"""Typer's help, less `--json <bool>`, which reads as if the flag took a value."""

from typing import Any

from typer.core import TyperGroup, TyperOption


def hide_flag_types(params: list[Any]) -> None:
    for param in params:
        if isinstance(param, TyperOption) and param.is_flag:
            param.metavar = ""


class Commands(TyperGroup):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        hide_flag_types(self.get_params(ctx))
        super().format_help(ctx, formatter)
