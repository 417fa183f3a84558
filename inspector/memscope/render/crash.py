"""What to print when memscope itself is at fault."""

import traceback

EXIT_STATUS = 70
_OURS = frozenset(("memscope", "memscope_store", "rotbench"))


def crash_report(error: BaseException) -> str:
    """Places only. An error's message and a frame's variables may hold someone's memory."""
    places = "".join(traceback.format_tb(error.__traceback__))
    return (
        f"memscope hit a fault of its own ({type(error).__name__}). Nothing that was stored is lost.\n"
        f"A damaged store can cause this: `memscope verify` tells. If it is sound, please report these lines.\n{places}"
    )


def fault_line(error: BaseException) -> str:
    """For a fault that the inspector outlives. The whole report is printed when it closes."""
    places = [(frame.f_globals.get("__name__", ""), line) for frame, line in traceback.walk_tb(error.__traceback__)]
    module, line = next((place for place in reversed(places) if place[0].partition(".")[0] in _OURS), places[-1])
    return f"memscope hit a fault of its own ({type(error).__name__} in {module}, line {line})."
