"""About how many tokens a text costs a model."""


def tokens_in(text: str) -> int:
    """Four ASCII characters make about a token, and so does one Chinese character, which is three bytes."""
    plain = len(text.encode("ascii", "ignore"))
    return -(-(3 * plain + 4 * (len(text.encode(errors="replace")) - plain)) // 12)
