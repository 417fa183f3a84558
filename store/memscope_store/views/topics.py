"""A topic slot up to the cursor: how far it has turned, and the observations nearest to where it points."""

from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

from memscope_store.log.rows import unpack
from memscope_store.operators.topics import cosine, degrees
from memscope_store.views.lens import Lens

MOST_OBSERVATIONS = 200

_OBSERVATIONS = """
SELECT e.seq, coalesce(e.at, e.known_at), e.value, e.observation, e.fact, e.evidence, o.detail
FROM (SELECT seq FROM events WHERE slot = :slot AND known_at <= :until ORDER BY known_at DESC, seq DESC LIMIT 2 * :most)
JOIN events e USING (seq) JOIN observations o ON o.id = e.observation
WHERE e.decision = 'accepted' AND e.rule = 'topic' AND e.evidence IS NOT NULL AND o.detail IS NOT NULL
ORDER BY e.seq DESC LIMIT :most
"""


class Sighting(NamedTuple):
    seq: int
    at: int
    # In degrees, between the topic after this observation and after the first one of the course.
    turned: float


class Near(NamedTuple):
    seq: int
    similarity: float
    words: str


@dataclass(frozen=True)
class TopicCourse:
    sightings: list[Sighting]
    nearest: list[Near]
    complete: bool = True


def topic_course(lens: Lens, slot: int, nearest: int = 8, most: int = MOST_OBSERVATIONS) -> TopicCourse:
    found = lens.rows(_OBSERVATIONS, slot=slot, most=most).fetchall()
    # A topic that was forgotten and begun again is another fact, perhaps of another size.
    rows = list(takewhile(lambda row: row[4] == found[0][4], found))[::-1]
    if not rows:
        return TopicCourse([], [])
    topics = [unpack(row[5])["state"]["vector"] for row in rows]
    sightings = [
        Sighting(row[0], row[1], degrees(1 - cosine(topics[0], topic))) for row, topic in zip(rows, topics, strict=True)
    ]
    near: dict[str, Near] = {}
    for similarity, seq, label, observation in sorted(
        ((cosine(topics[-1], unpack(row[6])["vector"]), row[0], row[2], row[3]) for row in rows), reverse=True
    ):
        receipt = lens.receipt(observation)
        words = receipt.quote if receipt else str(label)
        near.setdefault(words, Near(seq, similarity, words))
        if len(near) == nearest:
            break
    return TopicCourse(sightings, list(near.values()), complete=rows[0][3] == rows[0][4])
