"""Which stars in a stored turn stand for a credential."""

import json

import pytest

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
