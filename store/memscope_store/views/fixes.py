"""What to do about a fact, in the terms of the program that owns it. memscope only says it, and never does it.

Each line of a fix is one call, or a comment that starts with "#". Stored text occurs only inside a quoted literal.
The one exception is a fix to a Markdown file that is a patch, which is that and nothing else.
`audit.fixing` decides which of these a finding gets.
"""

from collections.abc import Iterable

from memscope_store.base.quoting import python_string, shell_word
from memscope_store.formats.readers import traits_of
from memscope_store.model.answers import Fact
from memscope_store.model.turns import CONSOLIDATED, NOTE, show_value
from memscope_store.views import origins
from memscope_store.views.facts import CURRENT

# Stands for the path of a memscope store, where the caller does not give it.
ANY_STORE = "STORE"
ROTATE = "# Rotate the credential."
MASKED = "****"


def removal(fact: Fact, *, store: str = ANY_STORE) -> str | None:
    """For a fact that a person has picked. None if it is gone already, or cannot be named."""
    # Imported here, since it brings capture's grammar with it.
    from memscope_store.views.clauses import says_one_thing

    call = deletion(fact, numbered(fact, None), store)
    if fact.origin and (proviso := traits_of(fact.origin.format).takes_more):
        return only_if(proviso, [call])
    if is_prose(fact) and not says_one_thing(str(fact.value)):
        return only_if("# Only if all that it says should go. Otherwise, edit it:", [call])
    return call


def correction(file: str, line: int) -> str:
    return f"# Correct or delete line {line:d} in {python_string(file)}."


def is_patch(fix: str) -> bool:
    return fix.startswith("diff --git ")


def is_prose(fact: Fact) -> bool:
    """A slot of our own holds a bare value."""
    return not is_spoken(fact) and (fact.origin is not None or fact.kind == NOTE)


def is_spoken(fact: Fact) -> bool:
    return fact.origin is not None and fact.origin.address == origins.SPOKEN


def numbered(fact: Fact, last: int | None) -> str | None:
    if not (fact.origin and fact.origin.file):
        return None
    if fact.origin.address == origins.EARLIER:
        return f"the text {python_string(show_value(fact.value))}, which was then in {python_string(fact.origin.file)}"
    line = fact.origin.line
    lines = "it" if not line else f"lines {line:d} to {last:d}" if last and last > line else f"line {line:d}"
    return f"{lines} in {python_string(fact.origin.file)}"


def deletion(fact: Fact, place: str | None, store: str, *, for_good: bool = False) -> str | None:
    if fact.status != CURRENT or fact.kind == "passage":
        return None
    if not fact.origin:
        return repair("forget", fact, store)
    if is_spoken(fact):
        return f"# A transcript has no memory to change. Tell the agent that this is wrong: {statement(fact)}"
    if place:
        return f"# Delete {place}."
    owner = traits_of(fact.origin.format)
    call = owner.delete(fact.origin)
    return call + owner.for_good if call and for_good else call


def repair(action: str, fact: Fact, store: str) -> str | None:
    words = ["memscope", action, store, "--scope", fact.scope, "--slot", fact.slot]
    # A reading's estimate is not a value that was stated, and its slot holds no other.
    if fact.kind not in CONSOLIDATED:
        words += ["--value", show_value(fact.value)]
    # An argument ends at a NUL, and what is left could name another fact.
    return None if any("\0" in word for word in words) else " ".join(map(shell_word, words))


def only_if(proviso: str, calls: Iterable[str | None]) -> str | None:
    """Pasting these does nothing until a person picks among them."""
    steps = joined(calls)
    return steps and f"{proviso}\n{commented(steps)}"


def commented(steps: str) -> str:
    return "\n".join(f"# {step.removeprefix('# ')}" for step in steps.split("\n"))


def joined(steps: Iterable[str | None]) -> str | None:
    return "\n".join(filter(None, steps)) or None


def statement(fact: Fact) -> str:
    value = show_value(fact.value)
    return python_string(value if fact.kind == NOTE else f"{fact.slot}: {value}")
