"""What a turn takes from the one that it replies to: a proposal to agree to, or a question to answer."""

import re
from typing import NamedTuple

from memscope_store.capture.english.grammar import POINTING_BACK
from memscope_store.capture.english.lists import forms
from memscope_store.capture.english.nouns import GENERIC, VAGUE
from memscope_store.capture.english.verbs import CHANGE, CHOOSE, ING, LIGHT, PLACE, REPLACE, STOP
from memscope_store.capture.frames import NOTHING, Terms, slot_frame, words_frame
from memscope_store.capture.mood import is_rule
from memscope_store.capture.own_words import Span
from memscope_store.capture.pairs import Pair
from memscope_store.capture.sentences import own_sentences
from memscope_store.capture.statements import LONGEST_PARSED, NOW, Sentence, Statement, read_turn
from memscope_store.capture.tokens import token_at, tokenize

_YES = (
    r"yes|yeah|yep|yup|ye|ya|sure|ok(?:ay)?|k|kk|fine|alright|agreed|deal|approved|lgtm|perfect|great|right|good"
    r"|do (?:it|that)|go (?:ahead|on|for it|with (?:it|that))|let['’]?s (?:do|go with|try) (?:it|that)|please do"
    r"|sounds (?:good|great|right|sensible|fine|like a plan)|makes sense|good (?:idea|call)|works for me|why not"
    r"|ship it|(?:that|it) works|i agree|make it so|book it|👍|\+1"
)
_PADDING = r"um+|uh+|oh|hm+|well|so|then|please|pls|thanks|thank you|ta|fair enough"
_PADDING += r"|ugh|ah+|oo+h|ha(?:ha)?|lol|wow|(?:my )?god|omg|gosh|cool|nice|honestly|actually|absolutely|definitely"
_AGREEMENT = re.compile(rf"(?:(?:{_PADDING})\W+)*(?:(?:{_YES})(?!\w)[\s,.!]*)+", re.IGNORECASE)
_RESERVATION = re.compile(
    r"\b(?:but|no|not|never|nope|nah|later|maybe|wait|hold|instead|rather|first|think about|don['’]?t)\b|\?", re.I
)
# The words that lead up to what is proposed.
_PROPOSAL = re.compile(
    r"\b(?:I(?:['’]d| would)? (?:suggest|recommend|propose)(?: that)?(?: we| you)?"
    r"|(?P<offer>(?:shall|should) (?:I|we)|(?:do you )?want (?:me )?to|would you like (?:me )?to|I (?:could|can))"
    r"|how about(?: we)?|what about|why not|let['’]s"
    r"|I['’]d(?= (?:use|go|switch|move|pick|set|make))|(?:we|you) (?:could|should|can)"
    r"|my (?:suggestion|recommendation) is(?: to)?) (?=\w)",
    re.IGNORECASE,
)
_ASKS_FOR = re.compile(
    r"\b(?:(?:what|who|which|when|where)(?:['’]s| is| are) (?:the|your|our) "
    r"(?P<attribute>(?:[\w'’-]++ ?){1,5}?)(?: called)?"
    r"|(?:what|which) (?P<chosen>(?:[\w-]+ ){0,2}[\w-]+) (?:do|are|should|would|shall) (?:you|we|I) "
    r"(?:use|using|on|prefer|want|like|run|running))\?",
    re.IGNORECASE,
)
# Proposed with one of these, a thing is one job and not a way of doing things.
_ERRANDS = forms("run open close send start end finish get take go call retry come update")
_ALTERNATIVES = re.compile(r"\b(?:or|either|another option|the other)\b", re.IGNORECASE)
_LAST_SENTENCES = 3
# So many of a reply's first sentences may be the answer.
ANSWERING_SENTENCES = 2
_MOST_ANTECEDENTS = 12
_DECIDING = (CHOOSE, CHANGE, REPLACE, STOP, LIGHT, PLACE)


class Earlier(NamedTuple):
    """The turn before, in the same conversation."""

    source: int
    role: str
    text: str
    # What the user had said before that.
    prompt: str = ""


class Proposal(NamedTuple):
    # Where it is in the assistant's turn, and its words after "shall I" or the like.
    span: Span
    matter: str
    # Those words as the user would have said them, and that sentence read.
    decision: str
    sentence: Sentence


class Question(NamedTuple):
    source: int
    span: Span
    terms: Terms
    text: str

    @property
    def detail(self) -> dict[str, object]:
        return {"replies_to": [self.source, *self.span], "asked": " ".join(sorted(self.terms))}


def agreement(text: str, sentences: list[Sentence]) -> Span | None:
    """The words with which the turn says yes, unless it goes on to hedge."""
    if not sentences or not (found := _AGREEMENT.match(text, sentences[0].start)):
        return None
    end = next((sentence.end for sentence in sentences if sentence.end >= found.end()), sentences[-1].end)
    # "Right, the timeout is 5s" only opens with a yes.
    alone = len(text[found.end() : end].split()) < 5 or len(found[0].split()) > 1 or found[0].rstrip()[-1] in ".!"
    if not alone or _RESERVATION.search(text, found.end(), end):
        return None
    return found.start(), found.start() + len(found[0].rstrip(" ,"))


def proposal(text: str) -> Proposal | None:
    """What the assistant's turn ends by proposing. With a choice between two, a yes picks neither."""
    last = own_sentences(text)[-_LAST_SENTENCES:]
    if any(_ALTERNATIVES.search(text, *span) for span in last):
        return None
    for span in last:
        if lead := _PROPOSAL.search(text, *span):
            matter = text[lead.end() : span[1]].rstrip("?.! ")
            decision = _as_decision(matter)
            sentence = next(iter(read_turn(decision)), None)
            if sentence and _settles_something(sentence, advised=not lead["offer"]):
                return Proposal(span, matter, decision, sentence)
    return None


def _as_decision(matter: str) -> str:
    """Reads "Celery for jobs" as "We use Celery for jobs", and "moving to uv" as "We are moving to uv"."""
    verb = token_at(tokenize(matter, 0, LONGEST_PARSED, opens=False), 0).verb
    return f"We {'use' if not verb else 'are' if verb.form == ING else 'will'} {matter}"


def _settles_something(sentence: Sentence, *, advised: bool) -> bool:
    """Nothing is settled by "Shall I run the tests?". What is offered as advice may have any verb."""
    valued = any(said.has_real_offer for said in sentence.statements[:2])
    # The reasons that follow a proposal are no part of it.
    del sentence.statements[1:]
    said = next(iter(sentence.statements), None)
    if not said or said.mood or said.passing:
        return False
    if said.clause.verb.base in _ERRANDS and not is_rule(said.clause):
        return False
    said.change, said.neighbours = max(said.change, NOW), []
    return valued and (advised or said.clause.verb.kind in _DECIDING)


def topic_of(earlier: Earlier) -> Terms:
    """The telling words of the last exchange."""
    spans = [(text, span) for text in (earlier.prompt, earlier.text) for span in own_sentences(text)[-_LAST_SENTENCES:]]
    return NOTHING.union(*(_telling(text, span) for text, span in spans))


def _telling(text: str, span: Span) -> Terms:
    return words_frame(tokenize(text, span[0], min(span[1], span[0] + LONGEST_PARSED))).telling


def read_as_reply(sentences: list[Sentence], earlier: Earlier) -> Question | None:
    """Lends the opening sentences the words of what they reply to, and a bare answer the subject of its question."""
    text, topic = earlier.text, topic_of(earlier)
    for sentence in sentences[: ANSWERING_SENTENCES + 1]:
        for said in sentence.statements:
            said.replies_to = topic
    last = own_sentences(text)[-2:]
    span = next((span for span in reversed(last) if text[span[1] - 1] == "?"), None)
    if not span or not sentences:
        return None
    question = text[span[0] : span[1]]
    for answer in sentences[0].asserted[:1]:
        _lend_subject(answer, question)
    terms = NOTHING.union(*(_telling(text, each) for each in last if each <= span))
    return Question(earlier.source, span, terms, question)


def _lend_subject(answer: Statement, question: str) -> None:
    if answer.is_only_a_value and not answer.passing and (slot := _asked_subject(question)):
        answer.pair = Pair(slot, answer.offers[0])
        answer.frame = slot_frame(slot, answer.offers[0], answer.clause.tokens, single=True)


def antecedents(before: list[Sentence], sentence: Sentence) -> dict[str, object]:
    """For "I want them kept for 14 days", the words that may say what "they" are. They are searched, never shown."""
    first = next(iter(sentence.statements), None)
    if not first or first.pair or (first.frame.core and POINTING_BACK.isdisjoint(first.clause.words)):
        return {}
    terms = NOTHING.union(*(said.frame.telling for other in before for said in other.statements))
    terms = terms if len(terms) > 1 else terms | first.replies_to
    return {"asked": " ".join(sorted(terms))} if 0 < len(terms) <= _MOST_ANTECEDENTS else {}


def _asked_subject(question: str) -> str | None:
    """It is "database" in "Which database do you use?", and "dentist" in "Who is your dentist?"."""
    if not (found := _ASKS_FOR.search(question)):
        return None
    subject = found["attribute"] or found["chosen"]
    terms = {token.term for token in tokenize(subject, 0, len(subject), opens=False) if token.is_content}
    return subject if terms - VAGUE - GENERIC else None
