import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers import ROOT, day, outcomes, values
from memscope_store import InputError, Store


def talk(store, *texts, **more):
    """Each text on a day of its own. Returns the last one's decisions."""
    return [store.observe(text, at=day(n), session=f"day {n}", **more) for n, text in enumerate(texts, 1)][-1]


@pytest.mark.parametrize(
    ("text", "slot", "value", "lane"),
    [
        ("Hi! For the shop we chose Tern as the mail relay.", "mail relay for shop", "Tern", "episodic"),
        ("I'm based in Tromsø.", "home", "Tromsø", "standing"),
        ("The backlog is now at 41 tickets.", "backlog", "41 tickets", "status"),
        ("I prefer oat milk.", "prefers", "oat milk", "standing"),
        ("Release captain: Odile", "release captain", "Odile", "episodic"),
    ],
)
def test_a_statement_gives_a_slot_a_value_and_a_lane(store, text, slot, value, lane):
    talk(store, text)
    assert [(fact.slot, fact.value, fact.lane) for fact in store.facts()] == [(slot, value, lane)]


@pytest.mark.parametrize(
    "text",
    [
        "```\nThe port is 80\n```",
        "2026-01-01 10:00:00 ERROR the disk is full",
        "> The port is 80",
        "Is the port 80?",
        "Good morning, hope you are well!",
        "Please summarise the report.",
        "",
    ],
)
def test_what_asserts_nothing_is_gated_once(store, text):
    assert outcomes(talk(store, text)) == ["gated/not-durable"]


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("Never deploy on a Friday.", "friday deploys"),
        ("Unsere Datenbank läuft auf einem Server in Graz.", "Datenbank"),
        ("製品名は提灯魚です。", "提灯魚"),
        ("Мой врач принимает по вторникам.", "врач"),
    ],
)
def test_a_durable_sentence_with_no_slot_is_kept_whole_and_recalled(store, text, query):
    talk(store, "The port is 80.", text)
    assert values(store.recall(query)) == [text]


def test_a_link_records_what_it_rested_on(store):
    events = talk(store, "We use Pika for the queue.", "We replaced Pika with Tern.")
    assert events[0].evidence["link"] == "it names the old value"


def test_a_change_that_fits_two_facts_retires_neither(store):
    talk(store, "The read timeout is 5s.", "The write timeout is 9s.", "The timeout is 20s now.")
    assert sorted(values(store.facts())) == ["20s", "5s", "9s"]


def test_two_speakers_do_not_overwrite_each_other(store):
    for n, (speaker, editor) in enumerate([("ana", "Quill"), ("bo", "Vellum"), ("bo", "Reed")], 1):
        store.observe(f"My editor is {editor}.", speaker=speaker, at=day(n))
    assert sorted(values(store.facts())) == ["Quill", "Reed"]


def test_a_bare_correction_mends_what_was_just_said(store):
    for minute, text in enumerate(["The review is on Tuesday.", "The room is Birch.", "Sorry, I meant Thursday."]):
        events = store.observe(text, at=day(1, minute), session="s")
    assert outcomes(events) == ["accepted/correction", "pruned/corrected"]
    assert values(store.facts()) == ["Thursday", "Birch"]


def test_talk_links_to_a_slot_that_came_as_a_claim(store):
    store.observe("x", at=day(1), claims=[{"slot": "orders database", "value": "Postgres"}])
    store.observe("We moved the orders database to MySQL.", at=day(2))
    assert [(fact.slot, fact.value) for fact in store.facts()] == [("orders database", "MySQL")]


def test_a_rejection_is_filed_under_what_it_was_for(store):
    store.observe("We rejected Kafka for the queue because it is too heavy.")
    assert [fact.slot for fact in store.facts()] == ["queue (rejected)"]


@pytest.mark.parametrize("text", ["The cache is **Wren**.", "*The cache is Wren*", "\x1b[32mThe cache is Wren.\x1b[0m"])
def test_styling_is_no_part_of_a_fact(store, text):
    store.observe(text)
    assert [(fact.slot, fact.value) for fact in store.facts()] == [("cache", "Wren")]


@pytest.mark.parametrize("value", ["-18 degrees", "*.py", "com.acme.*"])
def test_a_value_keeps_its_signs(store, value):
    store.observe(f"The filter is set to {value} now.")
    assert values(store.facts()) == [value]


@pytest.mark.parametrize("later", ["The launch slipped two weeks.", "We pushed the launch back by 3 days."])
def test_how_far_something_moved_is_not_its_value(store, later):
    store.observe("The launch is on 3 March.", at=day(1))
    store.observe(later, at=day(9))
    assert [fact.value for fact in store.facts() if fact.slot == "launch"] == ["3 March"]


def test_a_users_extractor_replaces_capture_and_must_quote_verbatim():
    def extractor(text, role):
        yield {"slot": "port", "value": "80", "quote": "eighty"}
        yield {"slot": "host", "value": "Tern", "quote": "on Tern"}

    with Store.open(":memory:", extractor=extractor) as store:
        assert outcomes(store.observe("Listen on eighty.")) == ["accepted/new", "gated/not-verbatim"]
    with (
        Store.open(":memory:", extractor=lambda *_: [{"value": 1}]) as store,
        pytest.raises(InputError, match="extractor"),
    ):
        store.observe("anything")


WORDS = sorted(
    {word for line in (ROOT / "fixtures/wording/practice.tsv").read_text("utf-8").splitlines() for word in line.split()}
)
SMALL_TALK = "I we it is not the and but to from of as 's now , : ; ( \" one too let's no longer instead é 🏮 = -> \n"
TALK = st.lists(st.sampled_from(SMALL_TALK.split(" ")) | st.sampled_from(WORDS), max_size=14).map(" ".join) | st.text(
    max_size=60
)


@pytest.fixture(scope="module")
def shared_store():
    """One store for all examples, so that later ones meet the facts of earlier ones."""
    with Store.open(":memory:") as store:
        yield store


@settings(max_examples=600)
@given(st.lists(st.tuples(TALK, st.sampled_from(["user", "user", "assistant", "tool"])), max_size=4))
def test_any_text_is_decided_and_every_receipt_is_its_bytes(shared_store, turns):
    for text, role in turns:
        events = shared_store.observe(text, role=role, session="s")
        assert events
        for receipt in (event.receipt for event in events if "*" not in event.receipt.quote):
            assert text.encode()[receipt.start : receipt.end] == receipt.quote.encode()
