"""What to print when memscope itself is at fault."""

import traceback

EXIT_STATUS = 70


def crash_report(error: BaseException) -> str:
    """Places only. An error's message and a frame's variables may hold someone's memory."""
    places = "".join(traceback.format_tb(error.__traceback__))
    return (
        f"memscope hit a fault of its own ({type(error).__name__}). Nothing that was stored is lost.\n"
        f"A damaged store can cause this: `memscope verify` tells. If it is sound, please report these lines.\n{places}"
    )
