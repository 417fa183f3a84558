"""Turn the text of a word list into a set or a table."""

from memscope_store.base.words import stem


def forms(text: str) -> frozenset[str]:
    return frozenset(text.split())


def stems(text: str) -> frozenset[str]:
    return frozenset(map(stem, text.split()))


def classes(text: str) -> dict[str, str]:
    """From lines of "class: word word", the class of each word. A line that starts with a space continues."""
    lines = (line.split(":", 1) for line in text.strip().replace("\n ", " ").splitlines())
    return {word: name for name, words in lines for word in words.split()}
