import threading
from pathlib import Path
from urllib.parse import quote

import pytest
from bench.postgres_server import MEM0_TABLE, PASSWORD

from helpers import ROOT, on_disk, values
from memscope_store import Store
from memscope_store.base.errors import StoreError
from memscope_store.base.locations import location_of
from memscope_store.database import Database
from memscope_store.intake.feeds import feed_for
from memscope_store.intake.follow import follow
from memscope_store.intake.opening import Opened
from outside import mem0_history, mem0_row
from screen import inspecting

SESSIONS = "SELECT state FROM pg_stat_activity WHERE application_name = 'memscope' AND datname = current_database()"


def current(opened):
    with opened.database.connected() as connection:
        return {value for (value,) in connection.execute("SELECT value FROM versions WHERE known_to > 4e15")}


def has_password(text):
    return PASSWORD in text or quote(PASSWORD, safe="") in text


def test_langgraph_items_have_their_scope_time_and_origin(cli, langgraph):
    facts = {fact["value"]: fact for fact in cli.json("facts", langgraph.url)}
    assert facts.keys() == {"Is vegetarian", "Lives in Porto", "Eats fish"}
    porto = facts["Lives in Porto"]
    assert (porto["scope"], porto["slot"], porto["confirmed_at"]) == ("users.ana", "city", "2026-01-02T09:00:00Z")
    assert (porto["origin"]["format"], porto["origin"]["id"]) == ("LangGraph", "city")


def test_python_reads_a_server_as_it_is_now(cli, langgraph):
    with Store.open(langgraph.url, readonly=True) as store:
        assert store.export(scope="users.ana") == cli.json("export", langgraph.url, "--scope", "users.ana") != []
        langgraph.put("users.bo", "city", "Lives in Graz", 4)
        assert values(store.recall("Graz", scope="users.bo")) == ["Lives in Graz"]
        assert values(store.facts()) == values(cli.json("facts", langgraph.url))
        with pytest.raises(StoreError, match="read-only") as refusal:
            store.forget(scope="users.bo", everything=True)
    assert not has_password(str(refusal.value))


def test_an_impossible_time_is_a_finding_with_a_fix(cli, langgraph):
    langgraph("UPDATE store SET updated_at = 'infinity' WHERE key = 'city'")
    findings = cli.json("audit", langgraph.url, "--fail-on", "none")["findings"]
    [fix] = [finding["fix"] for finding in findings if finding["check"] == "bad-time"]
    assert 'store.delete(("users", "ana"), "city")' in fix


def test_an_older_table_has_no_expiry(cli, langgraph):
    langgraph("ALTER TABLE store DROP expires_at")
    assert len(cli.json("facts", langgraph.url)) == 3


@pytest.mark.parametrize("scope", [None, "ana"])
def test_pages_lose_and_repeat_nothing(monkeypatch, langgraph, scope):
    monkeypatch.setattr("memscope_store.formats.postgres.selection.PAGE_ROWS", 2)
    langgraph(MEM0_TABLE)
    for number in range(1, 6):
        langgraph.put("ana", f"k{number}", f"item {number}")
        langgraph.add(number, f"memory {number}", user_id="bo" if number == 2 else "ana")
    items, memories = feed_for(location_of(langgraph.url), None, scope).news()
    assert [len(items.records), len(memories.records)] == ([5, 4] if scope else [8, 5])
    assert len({record.key for record in items.records}) == len(items.records)


def test_only_the_scope_leaves_the_server(cli, langgraph):
    langgraph.put("o'neil 100%", "diet", "Eats anything")
    with Opened(location_of(langgraph.url), scope="o'neil 100%") as opened:
        assert current(opened) == {"Eats anything"}
    assert values(cli.json("recall", langgraph.url, "fish", "--scope", "users.bo")) == ["Eats fish"]
    assert "no scope 'users'" in cli("facts", langgraph.url, "--scope", "users").err


def test_mem0_owners_are_the_same_in_the_query_as_on_screen(cli, mem0):
    mem0.add(1, "Likes tea", user_id="ana", agent_id="bot")
    mem0.add(2, "Replies briefly", user_id="", agent_id="bot")
    mem0.add(3, "Uses tabs", userId="ana")
    mem0.add(4, "Belongs to nobody")
    everything = cli.json("facts", mem0.url)
    assert len(everything) == 4
    for scope in ("ana", "bot", "default"):
        wanted = [fact["value"] for fact in everything if fact["scope"] == scope]
        assert values(cli.json("facts", mem0.url, "--scope", scope)) == wanted != []


def test_copying_the_scope_with_no_owner_copies_nobody_elses(cli, mem0, path):
    mem0.add(1, "Likes tea", user_id="ana")
    mem0.add(2, "The office shuts at six")
    cli("ingest", path, mem0.url, "--scope", "default")
    assert values(cli.json("facts", path)) == ["The office shuts at six"]
    cli("ingest", path, mem0.url)
    assert cli.json("ingest", path, mem0.url, "--scope", "default")["pruned"] == 0


def test_the_documented_index_serves_a_scope(mem0):
    from memscope_store.formats.postgres.selection import MEM0_OWNER

    mem0((ROOT / "docs/postgres.md").read_text().split("```sql")[1].split("```")[0])
    mem0(f"ALTER DATABASE {mem0.name} SET enable_seqscan = off")
    assert "mem0_owner" in str(mem0(f"EXPLAIN SELECT payload FROM mem0 WHERE {MEM0_OWNER} = 'ana'"))


def test_other_collections_are_named_and_can_be_chosen(cli, mem0):
    mem0.add(1, "Likes tea", user_id="ana")
    for name in ("mem0_entities", "mem0migrations", '"100% new"'):
        mem0(f"""CREATE TABLE {name} AS SELECT id, vector, '{{"data": "Other"}}'::jsonb AS payload FROM mem0""")
    assert values(cli.json("facts", mem0.url)) == ["Likes tea"]
    unchecked = str(cli.json("audit", mem0.url, "--fail-on", "none")["not_checked"])
    assert "100% new" in unchecked
    assert "entities" not in unchecked
    assert values(cli.json("facts", f"{mem0.url}&table=100%25%20new")) == ["Other"]
    assert "it has public.100% new, public.mem0" in cli("facts", f"{mem0.url}&table=nope", status=2).err
    mem0("DROP TABLE mem0_entities; ALTER TABLE mem0 RENAME TO old")
    assert "choose one" in cli("facts", mem0.url, status=2).err


def test_a_table_that_only_looks_alike_is_not_read(cli, empty):
    empty("CREATE TABLE store (prefix text, key text, value text); CREATE TABLE jobs (id uuid, payload jsonb)")
    assert "holds no LangGraph store and no mem0 collection" in cli("facts", empty.url, status=2).err


def test_the_vector_store_has_the_last_word_over_a_history(cli, mem0, tmp_path):
    tea, desk = mem0.add(1, "Likes coffee", user_id="ana"), mem0.add(2, "Sits upstairs", user_id="bo")
    rows = mem0_row(tea, "ADD", 1, "Likes tea"), mem0_row(tea, "UPDATE", 3, "Likes coffee", "Likes tea")
    lost = mem0_row("lost", "ADD", 4, "Has a cat")
    history = mem0_history(tmp_path / "history.db", *rows, mem0_row(desk, "ADD", 2, "Sits upstairs"), lost)
    facts = cli.json("facts", history, "--vectors", mem0.url)
    assert {(fact["scope"], fact["value"]) for fact in facts} == {("ana", "Likes coffee"), ("bo", "Sits upstairs")}
    findings = cli.json("audit", history, "--vectors", mem0.url, "--fail-on", "none")["findings"]
    assert [values(each["facts"]) for each in findings if each["check"] == "drift"] == [["Has a cat"]]
    past = cli.json("facts", history, "--vectors", mem0.url, "--scope", "ana", "--all")
    assert sorted(values(past)) == ["Likes coffee", "Likes tea"]
    stranger = mem0_history(tmp_path / "other.db", lost)
    assert "no memory in common" in cli("facts", stranger, "--vectors", mem0.url, status=2).err


def test_following_a_scope_sees_a_delete_in_the_history(mem0, tmp_path, eager):
    tea = mem0.add(1, "Likes tea", user_id="ana")
    history = mem0_history(tmp_path / "history.db", mem0_row(tea, "ADD", 1, "Likes tea"))
    with Opened(history, location_of(mem0.url), scope="ana") as opened:
        assert current(opened) == {"Likes tea"}
        mem0("DELETE FROM mem0")
        mem0_history(history, mem0_row(tea, "DELETE", 2, None, "Likes tea"))
        assert opened.refresh()
        assert current(opened) == set()


def test_following_sees_every_kind_of_write_and_holds_no_transaction(langgraph, eager):
    with Opened(location_of(langgraph.url)) as opened:
        assert not opened.refresh()
        assert langgraph(SESSIONS).count(("idle",)) == 1
        langgraph("""UPDATE store SET value = '{"text": "Lives in Faro"}' WHERE key = 'city'""")
        assert opened.refresh()
        langgraph("DELETE FROM store WHERE prefix = 'users.bo'")
        langgraph.put("users.cy", "diet", "Is vegan")
        assert opened.refresh()
        assert current(opened) == {"Is vegetarian", "Lives in Faro", "Is vegan"}


def test_following_outlasts_a_restart(langgraph, eager):
    with Opened(location_of(langgraph.url)) as opened:
        opened.refresh()
        langgraph.server.stop()
        try:
            with pytest.raises(StoreError, match="could not be read") as trouble:
                opened.refresh()
        finally:
            langgraph.server.start()
        assert not has_password(str(trouble.value))
        langgraph.put("users.cy", "diet", "Is vegan")
        assert opened.refresh()
        assert "Is vegan" in current(opened)


def test_the_session_cannot_write(langgraph):
    from memscope_store.formats.postgres.session import Session, sql

    with pytest.raises(StoreError, match="read-only transaction"):
        Session(location_of(langgraph.url)).rows(sql.SQL("DELETE FROM store RETURNING key"))


def test_a_login_needs_only_select_and_is_told_of_hidden_rows(cli, langgraph):
    langgraph(f"CREATE ROLE looker LOGIN PASSWORD '{PASSWORD}'")
    url = langgraph.server.url(langgraph.name, user="looker")
    assert "permission denied for table store" in cli("facts", url, status=2).err
    langgraph("GRANT SELECT ON store TO looker; ALTER TABLE store ENABLE ROW LEVEL SECURITY")
    langgraph("CREATE POLICY own ON store USING (prefix = 'users.bo')")
    assert values(cli.json("facts", url)) == ["Eats fish"]
    assert "Row-level security" in cli("facts", url).err


def test_the_recorder_keeps_what_the_server_forgets(cli, langgraph, path, tmp_path, monkeypatch):
    assert cli.json("ingest", path, langgraph.url, "--scope", "users.ana")["accepted"] == 2
    assert cli.json("ingest", path, langgraph.url, "--scope", "users.bo")["pruned"] == 0
    monkeypatch.chdir(tmp_path)
    feed, stop = feed_for(location_of(langgraph.url), None, "users.ana", live=True), threading.Event()
    list(feed.news())
    feed.taken()
    langgraph.put("users.ana", "city", "Lives in Faro", 5)
    langgraph("DELETE FROM store WHERE key = 'diet'")
    stop.set()
    with Database.open(path) as database:
        follow(database, [feed], stop, lambda _: None, pytest.fail)
    retired = {(event["rule"], event["value"]) for event in cli.json("log", path) if event["decision"] != "accepted"}
    assert retired == {("overwritten", "Lives in Porto"), ("gone", "Is vegetarian")}


def test_no_output_or_file_has_the_password(cli, langgraph, tmp_path):
    url, report = langgraph.url, tmp_path / "why.html"
    results = [
        cli("verify", url),
        cli("whatif", url, "--policy", "warehouse"),
        cli("audit", url, "--fail-on", "none"),
        cli("why", url, "Porto", "--report", report),
        cli("source", url, 99, status=2),
        cli("ingest", tmp_path / "copy.db", url),
        cli("facts", langgraph.server.url("missing"), status=2),
        cli("facts", f"{url}&colour=red", status=2),
    ]
    assert not any(has_password(result.out + result.err) for result in results)
    assert on_disk(tmp_path, "Porto")
    assert not on_disk(tmp_path, "Quartz")
    refusal = cli("facts", langgraph.server.url(langgraph.name, "plover9"), status=2).err
    assert "password authentication failed" in refusal
    assert "plover9" not in refusal


async def test_the_inspector_follows_a_server(langgraph):
    async with inspecting(location_of(langgraph.url)) as screen:
        assert langgraph.name in screen.text
        langgraph.put("users.cy", "pet", "Has a gecko", 4)
        await screen.shows("gecko")
        for tab in "12345":
            assert "Quartz" not in await screen.press(tab)
        assert not screen.app.main.loader.faults
    assert not any(b"Quartz" in file.read_bytes() for file in Path.home().rglob("*") if file.is_file())
