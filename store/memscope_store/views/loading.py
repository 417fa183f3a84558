"""What an agent is given of Markdown memory, at the cursor."""

from memscope_store.base.tokens import tokens_in
from memscope_store.views.lens import HOLDS, Lens


def tokens_given(lens: Lens) -> int:
    """About how many tokens the main agent in use is given at the project's root."""
    held = lens.rows(f"SELECT v.value FROM versions v WHERE {HOLDS} AND {lens.in_scope('v')}")
    return tokens_in("\n".join(str(value) for (value,) in held))
