"""Whether a clause asserts something about the present, and if not, why not."""

from itertools import dropwhile, pairwise, takewhile

from memscope_store.capture import lexicon as lex
from memscope_store.capture.clauses import Clause
from memscope_store.capture.tokens import Token

QUESTION, SUPPOSITION, HEARSAY, PAST, REQUEST, ASIDE = (
    "a question",
    "a supposition or a wish",
    "someone else's words",
    "about the past",
    "a request",
    "an aside",
)
_NOT_YET = ("before", "once", "whenever")
_EVENTS = ("choose", "change", "replace", "stop", "reject")
_SUPPOSING_LABELS = lex.lemmas("hypothetical example idea proposal suggestion option scenario thought question todo")
_OTHERS = lex.forms("their many most some other another several lots")
_BYGONE = lex.forms("old previous former ex prior last original")
_MUSING = lex.lemmas("want plan look think love like talk lean need expect mean weigh read play discuss dream")
_DECIDING = lex.lemmas(
    "use choose call keep stay make set host store run put deploy meet write ship release do start go be take"
)


def moods(clauses: list[Clause], asked: bool) -> list[str | None]:
    """None for each clause that asserts. A supposition, a report or a request covers what follows it."""
    found: list[str | None] = []
    # In "I dyed my hair, which colours suit it?" only the end asks.
    trailing = asked and len(clauses) > 1 and clauses[-1].joint in lex.QUESTION_WORDS and _is_deed(clauses[0])
    has_question = trailing or any(map(_asks, clauses))
    carried = QUESTION if asked and not has_question else SUPPOSITION if any(map(_is_condition, clauses)) else None
    carried = carried or (HEARSAY if _is_set_elsewhere(clauses) else None)
    lasting = carried
    for clause in clauses:
        if clause.joint in ("but", "so", ";") or "now" in clause.cues:
            carried = lasting or (carried if carried != PAST and clause.joint not in ("but", "so", ";") else None)
        mood = carried or _mood(clause)
        # Having weighed or tried something leaves the rest of the sentence free to say what came of it.
        over = clause.verb is not None and clause.verb.is_past and clause.verb.lemma in lex.WISHING - {"wish"}
        if mood != ASIDE and not over and (mood != PAST or clause.cues & {"past"}):
            carried = mood
        found.append(mood)
    for n, clause in enumerate(clauses):
        # "When I was six" dates the clause before it, and "but then put it back" undoes it.
        bygone = clause.joint == "when" and clause.verb is not None and clause.verb.is_past
        if n and (bygone or "undone" in clause.cues):
            found[n - 1] = found[n - 1] or PAST
        if "undone" in clause.cues:
            found[n] = found[n] or PAST
        # "I'm driving a rental while mine is fixed" holds for that long only.
        before = clauses[n - 1].verb if n and clause.joint in ("while", "until") else None
        if before and before.word.endswith("ing"):
            clauses[n - 1].cues.add("once")
            found[n] = found[n] or ASIDE
    return found


def _is_deed(clause: Clause) -> bool:
    return clause.verb is not None and clause.verb.is_past


def _is_set_elsewhere(clauses: list[Clause]) -> bool:
    opening = [token for clause in clauses[:1] for token in clause.tokens[:5] if not token.cue]
    if len(opening) < 3 or opening[0].word not in ("in", "on", "at", "per", "over"):
        return False
    noun = list(takewhile(lambda token: token.is_content, dropwhile(lambda token: not token.is_content, opening)))
    return any(token.lemma in lex.FICTIONS and not token.sort for token in noun[-1:]) or opening[1].word == "their"


def _asks(clause: Clause) -> bool:
    words = [token for token in clause.tokens if not token.cue and token.is_word]
    if not words or clause.joint in ("which", "when"):
        return False
    first, second = words[0].word, words[1].word if len(words) > 1 else ""
    if first in lex.QUESTION_WORDS or (not clause.subject and first in lex.MODALS and second in lex.PRONOUNS):
        return True
    inverted = first in lex.AUXILIARIES and not clause.subject and clause.joint != "and"
    return inverted and (
        second in lex.PRONOUNS | lex.VAGUE_SUBJECTS | {"there"}
        or (first not in ("have", "had") and second in lex.DEFINITE)
    )


def _is_condition(clause: Clause) -> bool:
    words = [token.word for token in clause.tokens if not token.cue]
    addressed = [token.word for token in clause.subject] == ["you"]
    return (
        (clause.joint in ("if", "unless") and not addressed)
        or "if" in words
        or words[:1] in (["assuming"], ["supposing"])
    )


def _mood(clause: Clause) -> str | None:
    verb = clause.verb
    if _asks(clause):
        return QUESTION
    label = [token.lemma for token in clause.fronted if token.is_word][:1]
    if clause.cues & {"maybe", "joke"} or clause.joint == "if" or set(label) & _SUPPOSING_LABELS:
        return SUPPOSITION
    if set(label) & lex.QUOTING:
        return REQUEST
    if verb is None:
        return None
    if clause.subject and clause.subject[0].word in ("nobody", "someone", "nothing", "something", "anything", "none"):
        return ASIDE
    if (
        clause.subject
        and (clause.subject[0].word in _OTHERS or clause.subject[-1].word == "people")
        and not any(t.word in ("my", "our") for t in clause.subject)
    ):
        return HEARSAY
    if any(token.sort == "quotation" for token in clause.tokens) and "rule" not in clause.cues:
        return HEARSAY
    if clause.joint in ("because", "since", "as", "which", "cos", "coz", "when", "after", "until", *_NOT_YET):
        return ASIDE
    if any(token.word in ("who", "whose") for token in clause.rest) and "ended" in clause.cues:
        return HEARSAY
    if clause.imperative:
        return _order(clause, verb)
    if _is_unreal(clause, verb):
        return SUPPOSITION
    if verb.lemma in lex.REPORTING or (verb.word in ("read", "reads") and any(t.word in lex.BE for t in clause.rest)):
        return HEARSAY
    return PAST if _is_past(clause, verb) else None


def _order(clause: Clause, verb: Token) -> str | None:
    sort = lex.VERBS.get(verb.lemma)
    if verb.lemma in lex.WISHING | lex.REPORTING and not clause.negated:
        return SUPPOSITION
    if (
        verb.word == "add"
        and [token.sort for token in clause.rest[:1]] == ["name"]
        and any(t.word in ("my", "our") for t in clause.rest)
    ):
        return None
    if (
        any(token.word == "versus" for token in clause.rest)
        and sort
        and verb.lemma not in lex.lemmas("write show give")
    ):
        return None
    if verb.lemma in lex.STANCES:
        return None
    if clause.negated or clause.cues & {"rule", "now", "switch", "fix", "ended"} or clause.joint == "and":
        return None
    if sort in _EVENTS and (verb.lemma not in lex.REQUESTS or verb.lemma == lex.lemma("update")):
        return None
    # An order about a whole class of things is a rule: "Write commit messages in German."
    thing = next((token for token in clause.rest if token.word in lex.PREPOSITIONS or token.word.endswith("s")), None)
    general = thing is not None and thing.is_content and clause.rest[0].is_content and not thing.sort
    if general and sort in ("one", "open") and any(token.word in lex.PREPOSITIONS for token in clause.rest):
        return None
    standing = lex.lemmas("set put make call answer reply respond indent format keep address avoid store deploy")
    one_off = verb.word in ("put", "make") and not any(
        token.sort or token.word in ("my", "our") for token in clause.rest[1:]
    )
    return None if verb.lemma in standing and len(clause.rest) > 1 and not one_off else REQUEST


def _is_unreal(clause: Clause, verb: Token) -> bool:
    helpers, after = clause.helper_words, [token.word for token in clause.rest[:3]]
    if helpers & {"would", "'d", "could", "might", "may"}:
        return verb.lemma != "prefer" and not (verb.lemma == lex.lemma("like") and "rule" in clause.cues)
    intended = {"was", "were"} & helpers and helpers & {"going", "planning", "supposed"}
    possible = "can" in helpers and verb.lemma not in lex.DISREGARDING
    if intended or (possible and lex.VERBS.get(verb.lemma) in ("change", "replace", "stop")):
        return True
    if "should" in helpers:
        return bool(clause.subject) and clause.subject[0].word in lex.FIRST_PERSON and "rule" not in clause.cues
    if verb.lemma == "push" and after[:1] == ["for"]:
        return True
    if verb.lemma in lex.WISHING or (verb.word in lex.BE and after[:1] in (["tempted"], ["curious"], ["interested"])):
        return True
    onward = {"to", "about", "of", "into", "at", "towards", "toward", "up", "whether", "us", "me", "with"}
    if verb.lemma in _MUSING and after and after[0] in onward and verb.lemma not in lex.STANCES:
        return verb.word.endswith("ing") or verb.lemma in ("want", "plan", "expect", "need")
    if "proposal" in clause.cues or (helpers & {"will", "'ll"} and clause.subject and clause.subject[0].word == "i"):
        return lex.VERBS.get(verb.lemma) not in _EVENTS and (
            verb.lemma not in _DECIDING or "proposal" not in clause.cues
        )
    return verb.lemma == "want" and bool(clause.subject) and clause.subject[0].word not in lex.FIRST_PERSON


def _is_past(clause: Clause, verb: Token) -> bool:
    if "past" in clause.cues and ("now" not in clause.cues or "not" in [token.word for token in clause.rest]):
        return True
    words = [token.word for token in clause.tokens]
    simple_past = verb.is_past and not clause.helpers
    if lex.VERBS.get(verb.lemma) in _EVENTS and verb.lemma != "us":
        dated = any(word.isdigit() and len(word) == 4 and before == "in" for before, word in pairwise(words))
        elsewhere = any(token.word in _BYGONE for token in [*clause.fronted, *clause.subject])
        return (verb.is_past and dated and "now" not in clause.cues) or elsewhere
    if verb.lemma in lex.ACQUIRING and verb.is_past and "ago" not in words:
        return False
    if clause.negated and verb.lemma in lex.RENEWING:
        return False
    if clause.helper_words & {"was", "were", "did"} or verb.word in ("was", "were"):
        return "born" not in words and not clause.cues & {"now", "fix"}
    if any(t.word in ("previous", "former", "ex") or (t.word == "old" and simple_past) for t in clause.subject):
        return True
    travelled = verb.lemma == "go" and "from" in words and "to" in words
    return simple_past and not travelled and (verb.lemma in _STATIVE or "ago" in words)


_STATIVE = lex.lemmas(
    "live work use drive have like love hate prefer own run cost weigh earn play study speak host report go"
)
