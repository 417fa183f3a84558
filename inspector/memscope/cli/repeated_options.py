"""Refuse a second value for an option that selects. The parser would keep the last, and say nothing."""

from copy import copy
from typing import Any

from typer.core import TyperCommand, TyperOption

from memscope.cli.help import hide_flag_types
from memscope_store.base.errors import InputError

# Two of these read as "both". A setting, such as -k, may be overridden by a later one, as scripts often do.
_SELECTORS = frozenset(("--slot", "--value", "--session", "--scope", "--decision", "--rule", "--role"))


class StrictCommand(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if not ctx.resilient_parsing and (option := self._repeated(ctx, args)):
            raise InputError(
                f"{option} was given more than once, and takes one value. Nothing was done: run the command for each"
            )
        return super().parse_args(ctx, args)

    def format_help(self, ctx: Any, formatter: Any) -> None:
        hide_flag_types(self.get_params(ctx))
        super().format_help(ctx, formatter)

    def _repeated(self, ctx: Any, args: list[str]) -> str | None:
        """Parses with a twin of the command whose options collect every value."""
        twin, single = copy(self), {}
        twin.params = [copy(param) for param in self.params]
        for param in twin.params:
            if isinstance(param, TyperOption) and param.opts[0] in _SELECTORS and not param.multiple:
                param.multiple, single[param.name] = True, param.opts[0]
        given, _, _ = twin.make_parser(ctx).parse_args(list(args))
        return next((single[name] for name, values in given.items() if name in single and len(set(values)) > 1), None)
