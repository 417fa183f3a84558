"""Give topic claims their vectors. The model is slow and may be missing, so this comes before the write begins."""

from memscope_store.base.embedding import embed
from memscope_store.model.turns import TOPIC, Claim, Turn


def with_vectors(turn: Turn) -> Turn:
    if not turn.claims or not any(map(_lacks_vector, turn.claims)):
        return turn
    return turn._replace(claims=tuple(_embedded(claim, turn.body) for claim in turn.claims))


def _lacks_vector(claim: Claim) -> bool:
    return claim.kind == TOPIC and not (claim.detail or claim.retract)


def _embedded(claim: Claim, body: bytes) -> Claim:
    if not _lacks_vector(claim):
        return claim
    (vector,) = embed([body[claim.start : claim.end].decode(errors="ignore")])
    return claim._replace(detail={"vector": [round(each, 7) for each in vector]})
