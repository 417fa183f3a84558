"""A reader that goes away, a key and a signal, each against a real process."""

import os
import signal
import subprocess

import pytest

from helpers import MEMSCOPE, jsonl, tell, turn, values

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX pipes, terminals and signals")


def unread(*arguments, both=False):
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "wb") as pipe:
        command, errors = [*MEMSCOPE, *map(str, arguments)], pipe if both else subprocess.PIPE
        done = subprocess.run(command, input=b"", stdout=pipe, stderr=errors, check=False)
    return done.returncode, done.stderr or b""


def test_a_check_keeps_its_status(store, path):
    tell(store, 1, "queue", "Kafka")
    tell(store, 1, "queue", "Pika", minutes=1)
    assert unread("audit", path) == (1, b"")


def test_a_write_is_finished_though_its_preview_is_not_read(cli, path):
    cli("ingest", path, "-", stdin=jsonl([turn(1, "queue", "Kafka"), turn(1, "cache", "Redis")]))
    assert unread("forget", path, "--slot", "queue", "--erase", "--yes", both=True) == (0, b"")
    assert values(cli.json("facts", path, "--all", "--slot", "queue")) == []


@pytest.mark.parametrize(("ending", "status"), [(b"q", 0), (signal.SIGTERM, -signal.SIGTERM)])
def test_leaving_a_load_restores_the_terminal(tmp_path, ending, status):
    import termios

    # Nobody writes to it, so the load never ends by itself.
    os.mkfifo(endless := tmp_path / "turns.jsonl")
    keyboard, terminal = os.openpty()
    before = termios.tcgetattr(terminal)
    command = [*MEMSCOPE, "open", str(endless)]
    with subprocess.Popen(command, stdin=terminal, stdout=terminal) as process:
        try:
            for _ in range(3000):
                if termios.tcgetattr(terminal) != before:
                    break
                with pytest.raises(subprocess.TimeoutExpired):
                    process.wait(0.02)
            os.write(keyboard, ending) if isinstance(ending, bytes) else process.send_signal(ending)
            assert process.wait(60) == status
            assert termios.tcgetattr(terminal) == before
        finally:
            process.kill()
            os.close(keyboard)
            os.close(terminal)
