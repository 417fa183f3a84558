"""A throwaway Postgres server on a private socket, for the benchmark and the tests."""

import os
import pwd
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote

PASSWORD = "heron/Quartz@71"
MISSING = "Postgres is not installed: initdb is neither on the PATH nor in /usr/lib/postgresql"
# As the two libraries make them, but with an array for the embedding, so that no extension is needed.
LANGGRAPH_TABLE = """
CREATE TABLE store (
    prefix text NOT NULL, key text NOT NULL, value jsonb NOT NULL, created_at timestamptz DEFAULT now(),
    updated_at timestamptz DEFAULT now(), expires_at timestamptz, ttl_minutes int, PRIMARY KEY (prefix, key));
CREATE INDEX store_prefix_idx ON store (prefix text_pattern_ops);
"""
MEM0_TABLE = "CREATE TABLE mem0 (id uuid PRIMARY KEY, vector real[], payload jsonb);"


def programs() -> Path | None:
    """The folder that holds initdb and pg_ctl."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return Path(found).resolve().parent if found else None


@dataclass(frozen=True)
class Postgres:
    programs: Path
    folder: Path

    def url(self, database: str = "postgres", password: str = PASSWORD, user: str = "owner") -> str:
        return f"postgresql://{user}:{quote(password, safe='')}@/{database}?host={self.folder}&port=5432"

    def execute(self, database: str, statement: str, values: tuple[object, ...] | None = None) -> list[Any]:
        import psycopg

        with psycopg.connect(self.url(database), autocommit=True) as connection:
            cursor = connection.execute(statement.encode(), values)
            return cursor.fetchall() if cursor.description else []

    def start(self) -> None:
        options = f"-c listen_addresses= -c fsync=off -c timezone=Asia/Tokyo -p 5432 -k {self.folder}"
        self.run("pg_ctl", "start", "-w", "-D", "data", "-l", "log", "-o", options)

    def stop(self) -> None:
        self.run("pg_ctl", "stop", "-w", "-D", "data", "-m", "fast")

    def run(self, program: str, *arguments: str) -> None:
        command = [str(self.programs / program), *arguments]
        subprocess.run(command, cwd=self.folder, user=_stand_in(), check=True, stdout=subprocess.DEVNULL)


@contextmanager
def running(programs: Path) -> Iterator[Postgres]:
    with TemporaryDirectory(prefix="memscope-pg-") as folder:
        server = Postgres(programs, Path(folder))
        (server.folder / "password").write_text(PASSWORD)
        if user := _stand_in():
            for path in (server.folder, server.folder / "password"):
                os.chown(path, user, -1)
        login = "--username=owner", "--pwfile=password", "--auth=scram-sha-256"
        server.run("initdb", "data", "--no-sync", "--encoding=UTF8", "--locale=C", *login)
        server.start()
        try:
            yield server
        finally:
            server.stop()


def _stand_in() -> int | None:
    """Postgres refuses to run as root."""
    return pwd.getpwnam("nobody").pw_uid if os.geteuid() == 0 else None
