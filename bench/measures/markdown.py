"""Markdown memory in a git repository, whose whole history is read each time that it is opened."""

from collections.abc import Iterator
from pathlib import Path
from statistics import median

from bench import repositories
from bench.figures import Figure
from bench.measures.launch import inspector
from bench.repositories import Size
from bench.running import MeasureError, run
from bench.terminal import Terminal
from bench.workshop import Workshop
from memscope_store import Store


def measure(workshop: Workshop) -> Iterator[Figure]:
    size = Size(workshop.sized(5000), workshop.sized(350))
    tenfold = Size(10 * size.commits, 10 * size.memory_commits)
    usual, large = (repositories.build(workshop.scratch / f"git-{each.commits}", each) for each in (size, tenfold))
    Store.open(empty := workshop.scratch / "empty.db").close()
    git_log = ["git", "-C", str(usual), "log", "-p", "--", *size.memory_files]
    if '"commit": "' not in workshop.memscope("facts", usual, "--json").output:
        raise MeasureError("the repository's history was not read")

    def audit_of(path: Path) -> float:
        return workshop.memscope("audit", path, "--json", statuses=(0, 1)).seconds

    def facts() -> float:
        return workshop.memscope("facts", usual).seconds

    def launched() -> float:
        with Terminal(inspector(usual)[0], workshop.environment()) as terminal:
            return terminal.wait(terminal.started, lambda screen: " lines" in screen and "▸" in screen)[0]

    # Taken in turn, so that a busy moment slows a figure and its baseline alike.
    rounds = [
        (facts(), launched(), audit_of(usual), audit_of(empty), run(git_log, workshop.environment()).seconds)
        for _ in range(workshop.repeats)
    ]
    listing, launch, audit, empty_audit, log = map(median, zip(*rounds, strict=True))
    note = f"the baseline is {empty_audit:.2f} s for the empty store and {log:.2f} s for git"
    for name, seconds, most in (("facts", listing, 3), ("launch", launch, 3), ("audit", audit, 5)):
        yield Figure(
            f"Markdown, {size.commits:,} commits: {name}",
            seconds,
            empty_audit + log,
            "an empty store, plus git log -p",
            most_ratio=most,
            note=note if name == "facts" else "",
        )
    yield Figure(
        f"Markdown, {tenfold.commits:,} commits: audit", audit_of(large), audit, "a tenth of it", most_ratio=13
    )
