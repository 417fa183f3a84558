"""One clause on its way to a statement. Each step takes from it the chunks that it has explained."""

from memscope_store.capture import lexicon as lex
from memscope_store.capture import sorts
from memscope_store.capture.chunks import Chunk, chunked
from memscope_store.capture.clauses import Clause
from memscope_store.capture.statements import NO_CHANGE, NOW, Phrase
from memscope_store.capture.tokens import Token

TARGETS = ("to", "into", "onto", "favouring")
CIRCUMSTANCES = ("since", "during", "aside", "than", "without", "besides")
THEIRS = ("his", "her", "their", "its")
# These tell of a change in "we sold it", but of a habit in "we sell candles".
_ALSO_HABITS = lex.lemmas("sell leave grow push convert scale trade transfer drop remove delete ignore rotate cut")
_FIRE = lex.lemma("fire")
_MAKING_OVER = lex.lemmas("paint repaint dye rename name colour color")


class Draft:
    """One clause on its way to a statement."""

    def __init__(self, clause: Clause, text: str) -> None:
        self.clause, self.text = clause, text
        self.verb = clause.verb or Token(":", "be", clause.start, clause.start)
        self.sort = "light" if self.verb.word in ("'s", "=") else lex.VERBS.get(self.verb.lemma, "open")
        habitual = not self.verb.is_past and not self.verb.word.endswith("ing") and not self.verb.joined
        if (
            self.verb.lemma in _ALSO_HABITS
            and habitual
            and not clause.helpers
            and clause.subject
            and "proposal" not in clause.cues
        ):
            self.sort = "open"
        if self.verb.lemma == _FIRE and any(token.word in ("at", "when", "on") for token in clause.rest[:1]):
            self.sort = "one"
        self.subjects = chunked(clause.subject, "subject")
        self.chunks = chunked(_with_result(clause.rest) if self.verb.lemma in _MAKING_OVER else clause.rest)
        self.fronted = [chunk for chunk in chunked(clause.fronted) if _sets_the_scene(chunk)]
        self.change = NOW if clause.cues & {"now", "news", "fix"} else NO_CHANGE
        self.old: list[Chunk] = []
        self.relation = ""
        self.inverted = False
        first = clause.subject[0].word if clause.subject else ""
        self.own = first in ("", "i", "we", "you")
        self.passive = bool(clause.helper_words & (lex.BE | {"'s", "got"})) and not self.verb.word.endswith("ing")

    def take(self, *roles: str) -> list[Chunk]:
        if taken := [chunk for chunk in self.chunks if chunk.role in roles]:
            self.chunks = [chunk for chunk in self.chunks if chunk.role not in roles]
        return taken

    def has(self, *roles: str) -> bool:
        return any(chunk.role in roles and chunk.content for chunk in self.chunks)

    @property
    def named_subject(self) -> bool:
        return len(self.subjects) == 1 and self.subjects[0].is_name and not self.subjects[0].definite


def _with_result(rest: list[Token]) -> list[Token]:
    """ "Dyed my hair red" and "renamed the puppy Juniper" leave out a "to"."""
    if rest and rest[0].word in lex.DEFINITE and not any(token.word in lex.PREPOSITIONS for token in rest):
        for n, token in enumerate(rest[2:], 2):
            if token.sort == sorts.NAME or sorts.STATES.get(token.lemma) in ("colour", "shade"):
                return [*rest[:n], token.read_as("to"), *rest[n:]]
    return rest


def _sets_the_scene(chunk: Chunk) -> bool:
    head = chunk.content[-1].lemma if chunk.content else None
    return (
        chunk.role in ("for", "in", "on", "at")
        and head is not None
        and head not in lex.MESSAGE_NOUNS
        and head not in sorts.UNITS
    )


def phrases(chunks: list[Chunk]) -> list[Phrase]:
    return [Phrase(chunk.role, chunk.terms) for chunk in chunks if chunk.content]
