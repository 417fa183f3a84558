"""Which stars in a stored turn stand for a credential."""

import json
import shlex
import shutil

import pytest

from helpers import ROOT
from memscope_store.database import Database
from memscope_store.model.turns import Turn

STARS = "*" * 30


@pytest.mark.parametrize(
    "text",
    [
        "mysql -u root -pVexmor9x shop",
        "curl -u ana:Vexmor9x https://example.com",
        "Password:\nVexmor9x",
        "GH=gh" + "p_" + "a1B2" * 9,
    ],
)
def test_any_form_that_is_masked_is_reported(cli, store, path, text):
    store.observe(text, role="tool")
    assert [finding["check"] for finding in json.loads(cli("audit", path, "--json", status=1).out)["findings"]] == [
        "secret"
    ]


def test_ornaments_and_the_masking_of_other_programs_are_not(cli, store, path):
    texts = [
        f"Password\n{STARS}\nChoose a long one.",
        f"{STARS} password reset {STARS}",
        f"TASK [set password] {STARS}",
        "**Password:** ***required***",
        f"Token: gho_{STARS}",
        "password: ***",
        "```ts\nnew Maps({\n  apiKey: ******************,\n});\n```",
    ]
    store.observe("\n\n".join(texts), role="tool")
    assert json.loads(cli("audit", path, "--json").out)["findings"] == []


def test_what_the_first_release_left_unmasked_is_reported_and_can_be_erased(cli, path):
    shutil.copy(ROOT / "fixtures/formats/1/talk.db", path)
    with Database.open(path) as database, database.writing() as writer:
        writer.take(Turn(b"mysql -u root -pVexmor9x shop", session="old", role="tool"))
    report = cli("audit", path, "--json", status=1).out
    (finding,) = (each for each in json.loads(report)["findings"] if each["check"] == "secret")
    assert "unmasked" in finding["reason"]
    assert "Vexmor9x" not in report
    cli(*shlex.split(finding["fix"].splitlines()[-1])[1:], "--yes")
    assert b"Vexmor9x" not in path.read_bytes()
    assert not cli.json("audit", path, "--fail-on", "secret")["not_run"]
