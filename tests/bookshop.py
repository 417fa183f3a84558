"""A small made-up project whose instructions have a history."""

import os
import subprocess

from helpers import day

FIRST = """\
# Bookshop

## Stack

- The orders database is Postgres. Its schema is in `db/`.
- We deploy on Heroku.
- Prices are whole cents. Never use a float for money.

## Working here

- Run `make test` before every commit.
- Never push to main: open a pull request, and wait until one other person has approved it.
- Seed a local database with `scripts/seed.sh`.
- Releases go out on Tuesdays.
"""
WEB = """\
# Storefront

- Pages are rendered on the server, and must work without JavaScript.
- Every cover image needs alt text.
"""
# Each commit's day, author and message, and what it replaces in CLAUDE.md.
HISTORY = (
    (9, "Ben", "Move to Fly.io", {"Heroku": "Fly.io"}),
    (38, "Ben", "Drop the seed script", {"- Seed a local database with `scripts/seed.sh`.\n": ""}),
    (40, "Cai", "Lint before committing", {"`make test`": "`make lint` and `make test`"}),
    (41, "Cai", "Note the freeze", {"Tuesdays.\n": "Tuesdays.\n- Nothing ships in the week of the book fair.\n"}),
    (43, "Ana", "Move orders to MySQL", {"Postgres": "MySQL"}),
)


def bookshop(root):
    (root / "web").mkdir(parents=True)
    (root / "CLAUDE.md").write_text(text := FIRST)
    (root / "web" / "CLAUDE.md").write_text(WEB)
    git(root, "init", "-q")
    git(root, "add", ".")
    git(root, "commit", "-m", "Tell the agent how we work")
    for number, author, message, replacements in HISTORY:
        for old, new in replacements.items():
            text = text.replace(old, new)
        (root / "CLAUDE.md").write_text(text)
        git(root, "commit", "-am", message, number=number, author=author)
    return root


def git(root, *args, number=1, author="Ana", stdin=None):
    """Nothing of the machine's goes into a commit, so its id is always the same."""
    environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    for role in ("AUTHOR", "COMMITTER"):
        about = {"NAME": author, "EMAIL": "team@example.org", "DATE": day(number).isoformat()}
        environment |= {f"GIT_{role}_{name}": value for name, value in about.items()}
    subprocess.run(["git", "-C", root, *args], check=True, capture_output=True, env=environment, input=stdin)
