"""Run memscope, and kill it with SIGKILL once SQLite has done a given amount of work: doomed.py TICKS ARGUMENTS...

With zero ticks it lives, and prints how many it took. The command "agent STORE" prints each write that returned.
"""

import os
import signal
import sqlite3
import sys

from memscope.cli import run
from memscope_store import Store
from memscope_store.intake import ingest

fatal, ticks, connect = int(sys.argv[1]), 0, sqlite3.connect


def tick(*_):
    global ticks
    if (ticks := ticks + 1) == fatal:
        os.kill(os.getpid(), signal.SIGKILL)


def watched(*args, **kwargs):
    connection = connect(*args, **kwargs)
    connection.set_progress_handler(tick, 200)
    connection.set_trace_callback(tick)
    return connection


sqlite3.connect = watched
# A commit after every turn, so that some of the work is stored and the count does not depend on the machine's speed.
ingest._BATCH_SECONDS = 0
if sys.argv[2] == "agent":
    with Store.open(sys.argv[3]) as store:
        for n in range(30):
            store.observe(f"Note {n}.", claims=[{"slot": f"note {n}", "value": n}])
            print(n, flush=True)
else:
    assert run(sys.argv[2:]) == 0
print(ticks, file=sys.stderr)
