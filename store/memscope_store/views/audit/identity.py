"""Name a finding by what it is about. Row numbers and ages change from run to run, so neither plays a part."""

from collections.abc import Sequence
from hashlib import blake2b

from memscope_store.model.answers import Fact
from memscope_store.model.turns import fold
from memscope_store.views.markdown import MARKDOWN

# Opens what tells apart a finding in git's index, and then its id. No baseline accepts one.
STAGED = "staged"


def member(program: object, own_id: object, slot: object, value: object) -> str:
    """Tells one fact from the others of its scope."""
    # A Markdown line's slot is named for where it stands, and it may move.
    if program == MARKDOWN:
        slot = ""
    return ascii((own_id or fold(str(slot)), fold(str(value))))


def member_of(fact: Fact) -> str:
    return member(fact.origin and fact.origin.format, fact.origin and fact.origin.id, fact.slot, fact.value)


def finding_id(check: str, scope: str, facts: Sequence[Fact], about: tuple[object, ...], edition: object = None) -> str:
    """`edition` tells apart credentials that are masked alike."""
    # One more copy is the same duplicate, but one more rival is a new conflict.
    telling = [min(facts, key=lambda fact: fact.id)] if check == "duplicate" and facts else facts
    subject = about or sorted(map(member_of, telling))
    named = (check, scope, subject) if edition is None else (check, scope, subject, edition)
    digest = blake2b(ascii(named).encode(), digest_size=8).hexdigest()
    return f"{STAGED}-{digest}" if len(about) == 3 and about[0] == STAGED else digest
