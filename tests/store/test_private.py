import pytest

from helpers import day, jsonl, on_disk, outcomes, values
from memscope_store import Store
from memscope_store.base.private import hide_private
from memscope_store.formats.turns import parse_turn
from memscope_store.model.turns import ROLES
from outside import entity, lines

TEXT = "The offsite is in Korsvik. <private>My diagnosis is Quarlow syndrome.</private>"


@pytest.mark.parametrize(
    ("text", "hidden"),
    [
        ("a <private>é b</private> c", "a <private>****</private> c"),
        ("<PRIVATE>a</Private> b <private>c\nd", "<PRIVATE>*</Private> b <private>***"),
        ("<private>a<private>b</private>c</private>d", f"<private>{'*' * 22}</private>d"),
        ("</private> a <private>b</private>", "</private> a <private>*</private>"),
        ("Use `<private>` or `<private>...</private>` here", None),
        ("<private>a `</private>` b</private>", f"<private>{'*' * 16}</private>"),
        ("`PIN=<private>12</private>` a", "`PIN=<private>**</private>` a"),
        ("it`s <private>a and it`s b", f"it`s <private>{'*' * 12}"),
        ("```\n<private>a</private>\n```", "```\n<private>*</private>\n```"),
        ("a <private/> b <privateer> c", None),
    ],
)
def test_what_is_hidden(text, hidden):
    assert hide_private(text) == (hidden or text)


@pytest.mark.parametrize("role", ROLES)
@pytest.mark.parametrize("text", [TEXT, "My diagnosis is <private>Quarlow syndrome, they say."])
def test_no_role_writes_it_and_the_audit_sees_no_credential(cli, path, role, text):
    assert b"Quarlow" not in parse_turn({"text": text, "role": role}).body
    cli.ingest(path, {"text": text, "role": role})
    assert not on_disk(path.parent, "quarl")
    assert cli.json("audit", path)["findings"] == []


@pytest.mark.parametrize(
    "claim",
    [
        {"slot": "health", "value": "<private>Zorblatt</private>"},
        {"slot": "<private>Zorblatt</private>", "value": "yes"},
        {"slot": "health", "value": "has quarlow"},
        {"slot": "health", "value": "Zorblatt", "quote": "My diagnosis"},
    ],
)
def test_a_claim_that_would_give_it_away_is_gated(store, path, claim):
    events = store.observe(TEXT, claims=[claim, {"slot": "offsite", "value": "Korsvik"}])
    assert outcomes(events) == ["gated/private", "accepted/new"]
    assert not any(on_disk(path.parent, part) for part in ("quarl", "zorbl"))


def test_neither_an_extractor_nor_a_recorded_query_has_it(path):
    seen = []

    def extractor(text, role):
        seen.append(text)
        return [{"slot": "offsite", "value": "Korsvik"}]

    with Store.open(path, extractor=extractor) as store:
        store.observe(TEXT, at=day(1))
        assert values(store.recall("offsite <private>Quarlow</private>")) == ["Korsvik"]
    assert seen == [hide_private(TEXT)]
    assert not on_disk(path.parent, "quarl")


def test_another_programs_records_and_messages_lose_it(cli, path, tmp_path_factory):
    folder = tmp_path_factory.mktemp("theirs")
    lines(folder / "graph", entity("offsite", TEXT))
    content = "Hi <private>a <system-reminder>Quarlow</system-reminder></private>"
    (folder / "chat.json").write_text(jsonl([{"messages": [{"role": "user", "content": content}]}]))
    cli("ingest", path, folder / "graph", folder / "chat.json")
    assert on_disk(path.parent, "Korsvik")
    assert not on_disk(path.parent, "quarl")
    assert cli.json("audit", path)["findings"] == []
