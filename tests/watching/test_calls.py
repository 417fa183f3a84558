"""The agent gets what it would have got, and the record has what it did."""

import copy
import subprocess
import sys

import pytest

from helpers import on_disk, values
from memscope_store import InputError, watch
from memscope_store.base import times
from memscope_store.database import Database
from memscope_store.formats.records import DELETE, WRITE, Format, Record
from memscope_store.turns.repeated_secrets import RepeatedSecrets
from memscope_store.views.events import timeline
from memscope_store.views.paging import EVERYTHING
from memscope_store.watching import flush
from memscope_store.watching.call_log import log_calls
from memscope_store.watching.calls import Call, Effects, Later, Source
from screen import inspecting

ANA = ("ana", "memories")


def decisions(look):
    return [(event["decision"], event["rule"], event["value"]) for event in look("log")]


def test_a_store_stays_the_store_that_it_was(path):
    from langgraph.store.base import BaseStore
    from langgraph.store.memory import InMemoryStore

    class Own(InMemoryStore):
        supports_ttl = True

        def get(self, namespace, key, **options):
            raise KeyError("its own")

    store = watch(own := Own(), path)
    assert isinstance(store, BaseStore) and store.supports_ttl and store.index_config is None
    store.put(ANA, "a", {"text": "tea"}, ttl=5)
    assert store.search(ANA) == own.search(ANA) == copy.copy(store).search(ANA)
    assert store.list_namespaces(prefix=("ana",)) == [ANA]
    with pytest.raises(KeyError, match="its own"):
        store.get(ANA, "a")
    with pytest.raises(ValueError, match="periods"):
        store.put(("a.b",), "a", {})
    assert watch(store, path) is store
    with pytest.raises(InputError, match="recorded already"):
        watch(store, path.with_name("other.db"))
    with pytest.raises(InputError, match="not dict"):
        watch({}, path)


async def test_every_way_to_write_is_recorded(look, path, graph_store):
    from langgraph.store.base import PutOp, SearchOp

    store = watch(graph_store, path)
    await store.aput(ANA, "drink", {"text": "tea"})
    store.batch(PutOp(ANA, "drink", {"text": text}) for text in ["coffee"])
    _, found = await store.abatch(iter([PutOp(ANA, "drink", {"text": "milk"}), SearchOp(ANA)]))
    assert found[0].value == {"text": "coffee"}
    await store.adelete(ANA, "drink")
    store.delete(ANA, "never there")
    assert [(decision, value) for decision, _, value in decisions(look)] == [
        ("accepted", "tea"),
        *[("accepted", "coffee"), ("superseded", "tea")],
        *[("accepted", "milk"), ("superseded", "coffee")],
        ("pruned", "milk"),
    ]


def test_what_the_agent_changes_after_a_call_is_not_recorded(look, path, graph_store):
    store = watch(graph_store, path)
    store.put(ANA, "a", value := {"text": "Ana drinks tea"})
    found = store.search(ANA, query="tea")
    value["text"] = found[0].value["text"] = "changed"
    found.clear()
    assert decisions(look) == [("accepted", "added", "Ana drinks tea")]
    assert look("why", "Ana drinks tea")[0]["given"][0]["query"] == "tea"


def test_what_happened_unwatched_joins_when_it_is_read(look, path, graph_store):
    graph_store.put(ANA, "drink", {"text": "tea"})
    store = watch(graph_store, path)
    store.search(ANA), store.get(ANA, "drink")
    [fact] = look("facts")
    assert (fact["scope"], fact["origin"]["id"]) == ("ana.memories", "drink")
    # LangGraph dates only the last write, and a fetch ranks nothing.
    assert fact["since"] is None and {(each["query"], each["rank"]) for each in look("why", "tea")[0]["given"]} == {
        (None, None)
    }
    graph_store.put(ANA, "drink", {"text": "milk"})
    store.get(ANA, "drink")
    graph_store.delete(ANA, "drink")
    assert store.get(ANA, "drink") is None
    assert [rule for _, rule, _ in decisions(look)] == ["last-write", "changed-unseen", "changed-unseen", "gone"]
    with Database.open(path, readonly=True) as record, record.viewing() as lens:
        uses = [event.value for event in timeline(lens, fact["slot_id"], EVERYTHING) if event.decision == "used"]
    assert uses == ["tea", "tea", "milk"]


def test_a_search_across_owners_keeps_each_rank(look, path, graph_store):
    store = watch(graph_store, path)
    for name, text in (("ana", "green tea"), ("bo", "green tea with milk"), ("cy", "black tea with much milk")):
        store.put(("users", name), "drink", {"text": text})
    store.search(("users",), query="green tea", offset=1)
    given = {name: look("why", "tea", "--scope", f"users.{name}")[0]["given"] for name in ("ana", "bo", "cy")}
    assert {name: [each["rank"] for each in found] for name, found in given.items()} == {
        "ana": [],
        "bo": [2],
        "cy": [3],
    }


def test_credentials_and_private_text_reach_no_file(look, path, graph_store):
    store, secret = watch(graph_store, path), "Tr0ub4dor-x91"
    store.put(ANA, "a", {"text": f"The wifi password is {secret}", "note": "<private>in debt</private>"})
    store.search(ANA, query=f"Who knows {secret}? <private>in debt</private>")
    assert len(look("why", "wifi password")[0]["given"]) == 1 and len(look("log")) == 1
    assert not on_disk(path.parent, secret) and not on_disk(path.parent, "in debt")


def test_a_memory_that_repeats_a_credential_is_masked_and_stays_one_fact(look, path, graph_store):
    store = watch(graph_store, path)
    store.put(ANA, "a", {"text": "The wifi password is Tr0ub4dor-x91"})
    store.put(ANA, "b", {"text": "Ana wrote Tr0ub4dor-x91 on the fridge"})
    store.search(ANA, query="fridge")
    assert len(look("why", "Ana wrote on the fridge")[0]["given"]) == 1 and len(look("log")) == 2
    assert not on_disk(path.parent, "Tr0ub4dor")


def test_a_query_that_repeats_a_credential_is_masked_whatever_it_finds(path, graph_store):
    store = watch(graph_store, path)
    store.put(ANA, "a", {"text": "The wifi password is Tr0ub4dor-x91"})
    store.search(ANA, query="My router password is c0rrect-H0rse", filter={"kind": "none"})
    assert flush()
    store.search(ANA, query="Was it Tr0ub4dor-x91 or c0rrect-H0rse?", filter={"kind": "none"})
    assert flush() and on_disk(path.parent, "Was it ****")
    assert not on_disk(path.parent, "Tr0ub4dor") and not on_disk(path.parent, "H0rse")


@pytest.mark.parametrize("what", [("--slot", "illness"), ("--everything",)])
def test_an_erase_takes_the_words_from_queries(cli, look, path, graph_store, what):
    store, bo = watch(graph_store, path), ("bo", "memories")
    store.put(ANA, "illness", {"text": "Ana has zygomycosis"})
    store.put(ANA, "drink", {"text": "Ana drinks tea"})
    store.put(bo, "pet", {"text": "Bo has a cat"})
    store.search(ANA, query="Is the rash serious?")
    store.search(ANA, query="How to treat zygomycosis", filter={"kind": "none"})
    store.search((), query="Who has zygomycosis?")
    store.search(ANA, query="Ana drinks tea", limit=1), store.search(bo, query="Any pets?")
    assert flush() and on_disk(path.parent, "zygomycosis")
    cli("forget", path, "--scope", "ana.memories", *what, "--erase", "--yes")
    assert not on_disk(path.parent, "zygomycosis") and not on_disk(path.parent, "rash") and look("verify")["ok"]
    assert [each["query"] for each in look("why", "Bo has a cat")[0]["given"]] == ["Any pets?", "(erased)"]
    if "--slot" in what:
        assert look("why", "Ana drinks tea")[0]["given"][0]["query"] == "Ana drinks tea"


async def test_the_inspector_shows_each_serving_as_it_happens(path, graph_store):
    store = watch(graph_store, path)
    store.put(ANA, "drink", {"text": "Ana drinks tea"})
    assert flush()
    async with inspecting(path) as screen:
        store.search(ANA, query="Tea?")
        await screen.shows("#1 for “Tea?”")


def test_an_erased_memory_does_not_come_back_when_it_is_served(cli, look, path, graph_store):
    store = watch(graph_store, path)
    store.put(ANA, "illness", {"text": "Ana has zygomycosis"})
    assert flush()
    cli("forget", path, "--slot", "illness", "--erase", "--yes")
    store.search(ANA, query="health")
    assert not look("facts") and not on_disk(path.parent, "zygomycosis")


def test_a_call_that_is_logged_late_undoes_nothing(look, path):
    start, source, told = times.now() - times.HOUR, Source(Format("LangGraph")), RepeatedSecrets()

    def call(second, **effects):
        at = start + second * times.SECOND
        return Call(source, at, at + 1, Later(Effects)), Effects(**effects)

    tea, milk, gone = Record("k", WRITE, "tea"), Record("k", WRITE, "milk"), Record("k", DELETE, None)
    with Database.open(path) as record:
        with record.writing() as writer:
            log_calls(writer, [call(3, written=[milk]), call(1, written=[tea]), call(2, read=[tea], query="")], told)
        assert values(look("facts")) == ["milk"] and ("gated", "overtaken", "tea") in decisions(look)
        with record.writing() as writer:
            log_calls(writer, [call(5, written=[gone]), call(4, read=[milk], query="drink")], told)
    assert not look("facts") and look("why", "milk")[0]["given"][0]["query"] == "drink"


def test_mem0_stays_itself_and_every_write_has_its_owner(look, path, make_mem0):
    own = make_mem0()
    earlier = own.add("Bo lives in Oslo", user_id="bo", infer=False)["results"][0]["id"]
    with watch(own, path) as m:
        assert isinstance(m, type(own)) and type(m).__name__ == "Memory"
        m.update(earlier, "Bo lives in Bergen")
        m.add("Ana drinks tea", user_id="ana", run_id="one", infer=False)
        m.add("Ana owns a cat", user_id="ana", run_id="two", infer=False)
        assert m.search("tea", filters={"user_id": "ana"}) == own.search("tea", filters={"user_id": "ana"})
        assert m.get(earlier) == own.get(earlier) and m.get_all(filters={"user_id": "bo"})["results"]
        with pytest.raises(ValueError, match="user_id"):
            m.search("tea", user_id="ana")
        m.delete_all(run_id="one")
        facts = {(fact["scope"], fact["value"]): fact["origin"]["id"] for fact in look("facts")}
    assert facts.keys() == {("bo", "Bo lives in Bergen"), ("ana", "Ana owns a cat")}
    assert facts["bo", "Bo lives in Bergen"] == earlier
    assert not any("gap" in limit for limit in look("audit")["not_checked"])


def test_a_reset_empties_only_its_own_memory(look, path, make_mem0):
    one, other = watch(make_mem0(), path), watch(make_mem0(), path)
    one.add("Ana drinks tea", user_id="ana", infer=False)
    other.add("Bo drinks milk", user_id="bo", infer=False)
    one.reset()
    one.add("Ana drinks water", user_id="ana", infer=False)
    assert sorted(values(look("facts"))) == ["Ana drinks water", "Bo drinks milk"]


async def test_async_mem0(look, path, make_mem0):
    m = watch(make_mem0("AsyncMemory"), path)
    m.llm.memories = ["Ana drinks tea"]
    [added] = (await m.add("I only drink tea", user_id="ana"))["results"]
    assert (await m.search("tea", filters={"user_id": "ana"}))["results"][0]["id"] == added["id"]
    [answer] = look("why", "Ana drinks tea")
    assert answer["given"][0]["query"] == "tea" and answer["facts"][0]["receipt"]["quote"] == "I only drink tea"
    await m.delete(added["id"])
    assert not look("facts")


def test_neither_library_is_imported():
    code = "import sys; from memscope_store import check, watch; assert not {'mem0', 'langgraph'} & sys.modules.keys()"
    subprocess.run([sys.executable, "-c", code], check=True)
