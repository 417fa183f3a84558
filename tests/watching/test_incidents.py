"""From a wrong reply to a passing check, on the real libraries."""

import asyncio

import pytest

from memscope_store import InputError, check, watch

OLD, NEW = "The orders database is Postgres.", "The orders database is now MySQL."
ASK = "What is the orders database?"
SERVED = f"Served first for “{ASK}”, while the newer memory ranked second."
CHECK = f'[[expect]]\nask = "{ASK}"\nscope = "{{}}"\nhas = "MySQL"\nlacks = "Postgres"\n'


def agent_on(store):
    """Its model repeats the first memory that it is given."""
    from langchain_core.language_models import SimpleChatModel
    from langgraph.config import get_store
    from langgraph.graph import START, MessagesState, StateGraph

    class Parrot(SimpleChatModel):
        _llm_type = property(lambda _: "parrot")

        def _call(self, messages, *_, **__):
            return messages[0].content.splitlines()[0]

    def reply(state):
        said = state["messages"][-1].content
        if not said.endswith("?"):
            get_store().put(("ana", "memories"), f"{len(said):032x}", {"text": said})
            return {"messages": [("assistant", "Noted.")]}
        known = "\n".join(item.value["text"] for item in get_store().search(("ana", "memories"), query=said))
        return {"messages": [Parrot().invoke([("system", known), ("user", said)])]}

    graph = StateGraph(MessagesState).add_node(reply).add_edge(START, "reply").compile(store=store)
    return lambda said: graph.invoke({"messages": [("user", said)]})["messages"][-1].content


def put_right(cli, look, path, reply, checks, search, names):
    with pytest.raises(AssertionError, match="Fact 1 has “Postgres”"):
        check(checks, search)
    answer = look("why", reply)[0]
    assert answer["cause"] == "outdated" and SERVED in answer["summary"]
    assert [(given["query"], given["rank"]) for given in answer["given"]] == [(ASK, 1)]
    printed = " ".join(cli("why", path, reply).out.split())
    assert SERVED in printed and answer["fix"] in printed
    exec(answer["fix"], names)
    assert [outcome.got for outcome in check(checks, search)] == [(NEW,)]
    assert [(fact["value"], fact["status"]) for fact in look("facts", "--all")].count((OLD, "pruned")) == 1
    assert look("verify")["ok"]


def test_a_langgraph_agent(cli, look, path, tmp_path, graph_store):
    store = watch(graph_store, path)
    agent = agent_on(store)
    agent(OLD), agent(NEW)
    reply = agent(ASK)
    assert reply == OLD
    (checks := tmp_path / "checks.toml").write_text(CHECK.format("ana.memories"))

    def search(ask, scope):
        return store.search(tuple(scope.split(".")), query=ask)

    put_right(cli, look, path, reply, checks, search, {"store": store})
    assert agent(ASK) == NEW


def test_a_mem0_agent(cli, look, path, tmp_path, make_mem0):
    m = watch(make_mem0(), path)

    def search(ask, scope):
        return m.search(ask, filters={"user_id": scope})

    for text in (OLD, NEW):
        m.llm.memories = [text]
        m.add([{"role": "user", "content": f"By the way: {text}"}], user_id="ana")
    reply = search(ASK, "ana")["results"][0]["memory"]
    assert reply == OLD
    assert {fact["receipt"]["quote"] for fact in look("facts")} == {f"By the way: {text}" for text in (OLD, NEW)}
    (checks := tmp_path / "checks.toml").write_text(CHECK.format("ana"))
    put_right(cli, look, path, reply, checks, search, {"m": m})
    assert search(ASK, "ana")["results"][0]["memory"] == NEW


def test_a_newer_memory_is_compared_only_if_it_was_there(look, path, graph_store):
    store = watch(graph_store, path)
    store.put(("ana",), "1", {"text": OLD})
    store.search(("ana",), query=ASK, limit=1)
    store.put(("ana",), "2", {"text": NEW})
    assert "Served" not in look("why", OLD)[0]["summary"]
    store.search(("ana",), query=ASK, limit=1)
    assert "while the newer memory was not among the results." in look("why", OLD)[0]["summary"]


def test_a_later_search_for_something_else_does_not_hide_the_one_that_mattered(look, path, graph_store):
    store = watch(graph_store, path)
    for key, text in enumerate([OLD, NEW, "Ana drinks tea"]):
        store.put(("ana",), str(key), {"text": text})
    for query in (ASK, "Ana drinks what?", "Is it now MySQL?"):
        store.search(("ana",), query=query)
    assert SERVED in look("why", OLD)[0]["summary"]


@pytest.fixture
def checked(tmp_path):
    def checked(search, table='ask = "Which database?"\nlacks = "Postgres"'):
        (file := tmp_path / "checks.toml").write_text(f"[[expect]]\n{table}\n")
        return check(str(file), search)

    return checked


def test_lacks_covers_all_that_the_search_gives(checked, graph_store):
    with pytest.raises(AssertionError, match="Fact 9 has"):
        checked(lambda *_: ["MySQL"] * 8 + ["Postgres"])
    graph_store.put(("ana",), "1", {"text": "A database", "engine": "Postgres"})
    with pytest.raises(AssertionError, match="Fact 1 has"):
        checked(lambda ask, _: graph_store.asearch(("ana",), query=ask))


def test_an_empty_answer_to_an_unrelated_question_tests_nothing(checked):
    with pytest.raises(AssertionError, match="Nothing was tested"):
        checked(lambda *_: [])
    assert checked(lambda *_: [], 'ask = "Is it Postgres?"\nlacks = "Postgres"')[0].ok


def test_a_failed_check_shows_no_credential(checked):
    with pytest.raises(AssertionError) as failed:
        checked(lambda *_: ["The Postgres password is Tr0ub4dor-x91"])
    assert "Tr0ub4dor" not in str(failed.value)


@pytest.mark.parametrize("found", [None, "MySQL", {"memories": []}, [7], [{"text": "MySQL"}]])
def test_results_of_an_unknown_shape_do_not_pass(checked, found):
    with pytest.raises(InputError, match="must"):
        checked(lambda *_: found)


def test_a_search_has_no_past(checked):
    with pytest.raises(InputError, match="as_of"):
        checked(lambda *_: ["MySQL"], 'ask = "Which?"\nhas = "MySQL"\nas_of = 2026-01-01')


async def test_an_async_search_inside_a_loop_needs_a_thread(checked):
    async def search(*_):
        return ["MySQL"]

    with pytest.raises(InputError, match="to_thread"):
        checked(search)
    assert (await asyncio.to_thread(checked, search))[0].ok
