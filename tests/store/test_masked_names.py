"""Credentials in the names of scopes, sessions and speakers, and in the turns that repeat one."""

import json
from hashlib import sha256

import pytest

from helpers import day, on_disk, outcomes, values
from memscope_store import Store
from memscope_store.base.errors import InputError
from memscope_store.base.masking.labels import stored_label
from memscope_store.database import Database
from memscope_store.formats.detect import read
from memscope_store.intake.feed import Feed
from memscope_store.intake.ingest import ingest
from memscope_store.repair import applying
from memscope_store.repair.requests import Request
from memscope_store.turns import parsing

ONE, OTHER = ("gh" + "p_" + tail * 6 for tail in ("a1B2c3", "d4E5f6"))
TOLD, ECHO = "My password is Vexmor9x.", "Got it, I will use Vexmor9x from now on."


def bodies(path):
    with Database.open(path, readonly=True) as database, database.connected() as connection:
        return [body.decode() for (body,) in connection.execute("SELECT CAST(body AS BLOB) FROM sources ORDER BY id")]


def lines(*rows):
    return "".join(f"{json.dumps(row)}\n" for row in rows)


def ingested(path, text):
    (file := path.parent.parent / f"{path.parent.name}.jsonl").write_text(text)
    with Database.open(path) as database:
        return ingest(database, [read(file)])


def test_scopes_that_differ_only_in_a_credential_stay_apart_and_answer_to_it(store, path):
    store.observe("The queue is Pika.", scope=ONE, session=ONE, speaker=ONE, id=ONE)
    store.observe("The queue is Tern.", scope=OTHER)
    assert values(store.recall("queue", scope=ONE)) == ["Pika"]
    assert "Tern" in store.brief(scope=OTHER).text
    assert store.sleep(scope=ONE) == []
    (fact,) = store.facts(scope=ONE)
    assert store.facts(scope=fact.scope)[0].id == fact.id
    assert not on_disk(path.parent, ONE[4:])
    assert not on_disk(path.parent, OTHER[4:])


@pytest.mark.parametrize("name", [ONE, "postgres://ana:Vexmor9x@db", "password=Vexmor9x", "a " * 479 + ONE])
def test_a_stored_name_can_be_given_back(name):
    label = stored_label(name)
    assert label != name
    assert stored_label(label) == label == parsing.scope_name(label)


def test_a_session_is_forgotten_by_the_name_that_was_given(store, path):
    store.observe("The queue is Pika.", scope=OTHER, session=ONE)
    with Database.open(path) as database:
        applying.apply(database, Request("forget", session=ONE, scope=OTHER))
    assert store.facts() == []


def test_a_store_that_holds_such_a_name_unmasked_goes_on_with_it(store, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(parsing, "stored_label", str)
        store.observe("The queue is Pika.", scope=ONE, id="1", at=day(1))
    assert store.observe("The queue is Pika.", scope=ONE, id="1", at=day(1)) == []
    store.observe("The queue is Tern.", scope=ONE, at=day(2))
    assert [(fact.scope, fact.value) for fact in store.facts()] == [(ONE, "Tern")]
    assert values(store.recall("queue", scope=ONE)) == ["Tern"]


def test_an_echo_is_masked_in_its_conversation_and_in_a_recorded_query(store, path):
    store.observe("The queue is Pika.", session="a")
    store.observe(TOLD, session="a")
    store.observe(ECHO, role="assistant", session="a")
    claims = [{"slot": "login", "value": "Vexmor9x"}]
    assert outcomes(store.observe("Noted.", role="assistant", session="a", claims=claims)) == ["gated/secret"]
    store.recall("Does Vexmor9x open the queue?")
    assert not on_disk(path.parent, "Vexmor9x")


def test_a_plain_word_is_let_go_after_a_few_turns_and_never_leaves_its_conversation(store, path):
    store.observe("My password is otter.", session="a")
    store.observe("Try otter!", session="b")
    for _ in range(5):
        store.observe("Try otter!", session="a")
    assert bodies(path)[1:] == ["Try otter!", *["Try *****!"] * 4, "Try otter!"]


@pytest.mark.parametrize("key", ["text", "content"])
@pytest.mark.parametrize("when", [{}, {"at": "2026-01-01T10:00:00Z"}])
def test_an_echo_in_a_file_leaves_neither_itself_nor_a_hash_of_itself(path, key, when):
    def stored(secret, path):
        told, echo = (text.replace("Vexmor9x", secret) for text in (TOLD, ECHO))
        text = lines(
            *({"role": role, key: said, "session": "a", **when} for role, said in [("user", told), ("assistant", echo)])
        )
        assert (ingested(path, text).turns, ingested(path, text).turns) == (2, 0)
        with Database.open(path) as database, database.connected() as connection:
            return connection.execute("SELECT identity, sha256 FROM sources").fetchall()

    first = stored("Vexmor9x", path)
    assert first == stored("Ternal7q", path.with_name("other.db"))
    assert first[1][1] == sha256(ECHO.replace("Vexmor9x", "*" * 8).encode()).digest()


def test_a_followed_file_remembers_the_lines_before(path, tmp_path):
    (file := tmp_path / "turns.jsonl").write_text("")
    feed = Feed(file, live=True)
    with Database.open(path) as database:
        for text in (TOLD, ECHO):
            file.write_text(file.read_text() + lines({"text": text}))
            ingest(database, feed.news())
            feed.taken()
    assert bodies(path)[1] == ECHO.replace("Vexmor9x", "*" * 8)


def test_an_echo_that_is_sent_again_by_another_process_is_a_duplicate(store, path):
    store.observe(TOLD, id="1")
    store.observe(ECHO, id="2")
    with Store.open(path) as other:
        assert other.observe(ECHO, id="2") == []
        with pytest.raises(InputError, match="already used"):
            other.observe(ECHO.replace("Got", "Had"), id="2")
    assert ingested(path, lines({"text": ECHO, "id": "2"})).duplicates == 1


@pytest.mark.parametrize("session", [{}, {"session": "a"}])
def test_a_dated_turn_that_another_release_masked_otherwise_is_a_duplicate(path, session):
    def file(*texts):
        return lines(*({"text": text, "at": "2026-01-01T10:00:00Z", **session} for text in texts))

    ingested(path, file("We moved credentials to *********."))
    report = ingested(path, file("We moved credentials to 1Password.", "We moved the database to Postgres."))
    assert (report.duplicates, report.turns) == (1, 1)


def said(path, *turns, apart, session="a"):
    """What is stored of the turns. `apart`, each comes by a Store of its own, as from another process."""
    for some in [[turn] for turn in turns] if apart else [turns]:
        with Store.open(path, durable=False) as store:
            for role, text in some:
                store.observe(text, role=role, session=session)
    return bodies(path)


@pytest.mark.parametrize("session", ["a", None])
@pytest.mark.parametrize("apart", [False, True])
@pytest.mark.parametrize("secret", ["Vexmor9x", "Vex&4m,or!x", "swordfish", "482177", ONE])
def test_an_echo_is_masked_whichever_process_it_comes_by(path, secret, apart, session):
    talk = ("user", f"My password is {secret}."), ("assistant", f"Got it, I will use {secret} from now on.")
    stored = said(path, *talk, apart=apart, session=session)
    assert stored == [text.replace(secret, "*" * len(secret)) for _, text in talk]


@pytest.mark.parametrize("apart", [False, True])
def test_an_answer_to_a_question_for_a_credential_is_masked_and_so_is_its_echo(path, apart):
    ask = "assistant", "Could you paste the API key?"
    answer, echo = ("user", "here you go: q8Zr41LmT0xWv7Kd"), ("assistant", "q8Zr41LmT0xWv7Kd works.")
    stored = said(path, ask, ("user", "Tomorrow."), ask, answer, echo, apart=apart)
    assert stored[1] == "Tomorrow."
    assert not on_disk(path.parent, "q8Zr41")


@pytest.mark.parametrize("apart", [False, True])
@pytest.mark.parametrize("told", ["POSTGRES_PASSWORD: postgres", "DB_PASSWORD=kilnwork", "My password is Vexmor9x."])
def test_the_words_of_later_turns_are_left_alone(path, told, apart):
    later = ["We moved kilnwork to postgres in 3f9a1c7e.", "It runs on v1.26.40 and Postgres."]
    assert said(path, ("tool", told), *(("user", text) for text in later), apart=apart)[1:] == later


def test_another_process_keeps_an_echo_out_of_a_query_and_from_an_extractor(path):
    said(path, ("user", TOLD), apart=True)
    seen = []
    with Store.open(path, extractor=lambda text, role: seen.append(text) or []) as store:
        store.recall("Does Vexmor9x open the queue?")
        store.observe(ECHO, session="a")
    assert seen == [ECHO.replace("Vexmor9x", "*" * 8)]
    assert not on_disk(path.parent, "Vexmor9x")


@pytest.mark.parametrize("when", [{}, {"at": "2026-01-01T10:00:00Z"}])
def test_an_echo_in_a_later_file_leaves_no_hash_of_itself_and_is_stored_once(cli, path, tmp_path_factory, when):
    folder = tmp_path_factory.mktemp("turns")

    def stored(secret, path):
        (told := folder / "told.jsonl").write_text(lines({"text": TOLD.replace("Vexmor9x", secret), **when}))
        (echo := folder / "echo.jsonl").write_text(lines({"text": ECHO.replace("Vexmor9x", secret), **when}))
        (rest := folder / "rest.jsonl").write_text(lines(*({"text": f"Step {n} is done.", **when} for n in range(12))))
        assert [cli.json("ingest", path, file)["turns"] for file in (told, echo, echo, rest, echo)] == [1, 1, 0, 12, 0]
        with Database.open(path) as database, database.connected() as connection:
            return connection.execute("SELECT identity, sha256 FROM sources").fetchall()

    assert stored("Vexmor9x", path) == stored("Ternal7q", path.with_name("other.db"))


def test_an_echo_in_the_next_file_of_one_command_is_masked(cli, path, tmp_path_factory):
    files = [tmp_path_factory.mktemp("talk") / "turns.jsonl" for _ in range(2)]
    for file, text in zip(files, (TOLD, ECHO), strict=True):
        file.write_text(lines({"text": text}))
    cli("ingest", path, *files)
    assert bodies(path)[1] == ECHO.replace("Vexmor9x", "*" * 8)


def test_ingest_shows_a_model_no_echo_of_an_earlier_command(path, tmp_path_factory):
    shown = []

    class Model:
        name = "model"

        def extract(self, context):
            shown.append(repr(context))

    ingested(path, lines({"text": TOLD}))
    (file := tmp_path_factory.mktemp("talk") / "turns.jsonl").write_text(lines({"text": ECHO}))
    with Database.open(path) as database:
        ingest(database, [read(file)], extractor=Model())
    assert ECHO.replace("Vexmor9x", "*" * 8) in shown[0]
    assert "Vexmor9x" not in shown[0]
