"""Each measure takes the workshop and yields its figures. Ingest comes first, because it leaves the stores."""

from collections.abc import Callable, Iterator

from bench.figures import Figure
from bench.measures import (
    answers,
    bulk,
    erasing,
    keys,
    launch,
    markdown,
    meaning,
    one_slot,
    outside,
    peer,
    postgres,
    shapes,
    transcripts,
    watching,
)
from bench.workshop import Workshop

MEASURES: dict[str, Callable[[Workshop], Iterator[Figure]]] = {
    "ingest": bulk.ingest,
    "launch": launch.measure,
    "demo": launch.demo,
    "keys": keys.measure,
    "answers": answers.measure,
    "peer": peer.measure,
    "meaning": meaning.measure,
    "growth": bulk.growth,
    "mem0": outside.measure,
    "postgres": postgres.measure,
    "markdown": markdown.measure,
    "transcripts": transcripts.measure,
    "one-slot": one_slot.measure,
    "erasing": erasing.measure,
    "shapes": shapes.measure,
    "watch": watching.measure,
}
