"""Find a clause's first verb, with no dictionary of parts of speech."""

from memscope_store.capture import lexicon as lex
from memscope_store.capture.tokens import Token

ANY_VERB = frozenset(lex.VERBS) | lex.REPORTING | lex.WISHING | lex.REQUESTS | {"takeover"}
SUBJECT_PRONOUNS = lex.FIRST_PERSON | lex.THIRD_PERSON | {"you"}
_NOT_BEFORE_VERB = lex.DETERMINERS - {"this", "that", "all", "both"} | lex.PREPOSITIONS | {"'s"}


def verb_position(words: list[Token], *, ended: bool) -> int | None:
    if not words or (words[0].word == "following" and len(words) < 5):
        return None
    if words[0].word in SUBJECT_PRONOUNS:
        return 1 if len(words) > 1 and words[1].word not in lex.PREPOSITIONS else None
    first, second = words[0], words[1] if len(words) > 1 else None
    if first.word in ("there",) and second and second.word == "'s":
        return 1
    if first.word in ("never", "do") or (first.word == "not" and second and second.word.endswith("ing")):
        return 0
    helper = next((n for n, t in enumerate(words) if not t.is_content and _is_helper(words, n)), None)
    opens = (
        (first.lemma in ANY_VERB or first.is_past)
        and not first.sort
        and (first.joined or not first.word.endswith("s") or ended)
    )
    if (
        opens
        and (second is None or not second.is_content or second.sort)
        and helper != 1
        and (second and second.word) != "'s"
    ):
        gerund = first.word.endswith("ing") or (second is not None and second.word in ("of", "for"))
        if not (helper and gerund):
            return 0
    finite = [n for n in range(1, min(len(words), 9)) if _is_finite(words, n)]
    elliptical = opens and first.is_past
    if (
        finite
        and not elliptical
        and (helper is None or (finite[0] < helper - 1 and _leads_on(words, finite[0], helper)))
    ):
        return finite[0]
    if helper is not None and not (elliptical and helper > 3):
        return helper
    if opens:
        return 0
    guesses = (n for n in range(1, min(len(words) - 1, 6)) if _looks_like_verb(words, n))
    return next(guesses, None)


def _is_helper(words: list[Token], n: int) -> bool:
    token = words[n]
    if token.word == "'s":
        # "the cluster's at 20" against "the cluster's size is 20".
        after = words[n + 1 :]
        later_verb = any(t.word in lex.AUXILIARIES or _is_finite(words, m) for m, t in enumerate(after[1:], n + 2))
        if any(_is_finite(words, m) for m in range(1, n - 1)):
            return False
        return bool(after) and (not after[0].is_content or not later_verb or words[n - 1].word in lex.VAGUE_SUBJECTS)
    return (token.word in lex.AUXILIARIES or token.word == "=") and not token.sort and not token.joined


def _is_finite(words: list[Token], n: int) -> bool:
    token, before = words[n], words[n - 1]
    perfect = token.is_past and n + 1 < len(words) and words[n + 1].word in lex.DETERMINERS | {"us", "me"}
    if (
        (token.lemma not in ANY_VERB and not perfect)
        or token.sort
        or before.word in _NOT_BEFORE_VERB
        or token.word.endswith("ing")
    ):
        return False
    if before.word in SUBJECT_PRONOUNS:
        return words[0].word in lex.PREPOSITIONS
    after = words[n + 1] if n + 1 < len(words) else None
    if token.word in ("cut", "set", "put"):
        return after is not None and after.lemma not in lex.VERBS
    if token.is_past or token.joined:
        return True
    plural = before.word.endswith("s") or before.word in ("people", "children", "both", "all", "staff", "team")
    if token.word.endswith("s") and not token.word.endswith("ss"):
        # In "unit tests run on CI" the verb is still to come.
        noun_first = (
            after is not None and after.lemma in lex.VERBS and not after.sort and not after.word.endswith(("s", "ing"))
        )
        return not noun_first
    return plural


def _leads_on(words: list[Token], verb: int, helper: int) -> bool:
    """Whether the auxiliary belongs to a clause inside this one: "Tom says it is...", not "The tool used for CI is"."""
    inner = {"that", "who", "where", *SUBJECT_PRONOUNS}
    return words[verb].lemma in lex.REPORTING | lex.WISHING | {"want"} or any(
        t.word in inner for t in words[verb:helper]
    )


def _looks_like_verb(words: list[Token], n: int) -> bool:
    token, after = words[n], words[n + 1]
    if token.sort or not token.is_content or not words[n - 1].is_content or (n == 1 and words[0].sort == "number"):
        return False
    inflected = token.word.endswith(("s", "ed")) or words[n - 1].word.endswith("s")
    return inflected and (after.word in lex.PREPOSITIONS | lex.DETERMINERS or after.sort is not None)
