"""Each measure takes the workshop and yields its figures. Ingest comes first, because it leaves the stores."""

from collections.abc import Callable, Iterator

from bench.figures import Figure
from bench.measures import answers, bulk, keys, launch, markdown, meaning, outside, peer, postgres, shapes
from bench.workshop import Workshop

MEASURES: dict[str, Callable[[Workshop], Iterator[Figure]]] = {
    "ingest": bulk.ingest,
    "launch": launch.measure,
    "keys": keys.measure,
    "answers": answers.measure,
    "peer": peer.measure,
    "meaning": meaning.measure,
    "growth": bulk.growth,
    "mem0": outside.measure,
    "postgres": postgres.measure,
    "markdown": markdown.measure,
    "shapes": shapes.measure,
}
