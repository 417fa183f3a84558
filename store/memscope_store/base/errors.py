"""Everything the store raises on purpose. Each message names its cause and can be shown as it is."""


class MemscopeError(Exception):
    """The base of every error in this package."""


class InputError(MemscopeError, ValueError):
    """A turn, time, policy or argument was refused, and nothing of it was written."""

    def __init__(self, message: str, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field


class AmbiguousError(InputError):
    """A request could mean several things, and `field` is the argument that would tell them apart."""


class StoreError(MemscopeError):
    """A file could not be opened, read or written."""


def one_of(name: str, given: object, valid: "tuple[str, ...] | list[str]") -> InputError:
    return InputError(f"{name} {excerpt(given)} is not known; use one of: {', '.join(valid)}", name)


def excerpt(value: object) -> str:
    shown = repr(value)
    return shown if len(shown) <= 60 else shown[:59] + "…"
