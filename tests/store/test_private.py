import pytest

from helpers import day, jsonl, on_disk, outcomes, values
from memscope_store import Store
from memscope_store.base.private import hide_private
from memscope_store.model.turns import ROLES
from memscope_store.turns.parsing import parse_turn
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
        ("Wrap it in <private> tags. We use Heroku.", None),
        ("What does <private> do? Text between <private> and </private> is hidden.", None),
        ('The "<private>" tag, and ssh -i <private key> host, and user=<private>, too', None),
        ("Use <private> tags: <private>a</private> b", "Use <private> tags: <private>*</private> b"),
        ("Use <private> tags, so: <private>a</private> b", "Use <private> tags, so: <private>*</private> b"),
        ("<private> tags on Rex</private> b", f"<private>{'*' * 12}</private> b"),
        ("I have a <private> rare thing", f"I have a <private>{'*' * 11}"),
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


def test_the_audit_names_a_turn_that_an_open_tag_cut_short(cli, path):
    cli.ingest(path, {"text": TEXT}, {"text": "My diagnosis is <private>Quarlow. We use Heroku."})
    (note,) = (note for note in cli.json("audit", path)["not_checked"] if "private" in note)
    assert "The rest of source 2:" in note


@pytest.mark.parametrize(
    ("notes", "place"),
    [
        ("- Ana has <private>Quarlow\n  - and Quarlow\n\n  More Quarlow.\n- We use Heroku.\n", "1-4"),
        ("Ana has <private>Quarlow\nand Quarlow.\n\nWe use Heroku.\n", "1-2"),
        ("## A\n<private>\nQuarlow\n\n```\n# a\n```\n### B\nQuarlow\n## C\nWe use Heroku.\n", "2-9"),
        ("## A\n<private>\n\n## Quarlow\nQuarlow\n## C\nWe use Heroku.\n", "2-5"),
        ("- Wrap it in <private> tags.\n- We use Heroku.\n- <private>Quarlow</private>\n", "3"),
    ],
)
def test_markdown_hides_no_more_than_the_tags_own_part_and_says_which(cli, path, tmp_path_factory, notes, place):
    (project := tmp_path_factory.mktemp("project")).joinpath("CLAUDE.md").write_text(notes)
    cli("ingest", path, project)
    assert "We use Heroku." in [fact["value"] for fact in cli.json("facts", path)]
    assert not on_disk(path.parent, "quarl")
    assert any(f"CLAUDE.md:{place}: hidden" in note for note in cli.json("audit", project)["not_checked"])
