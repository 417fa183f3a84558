"""A person's request, on a record that is still being written."""

import json

import pytest

from helpers import values
from memscope_store import Store, watch

ANA, LIVES, ASKED = "quillfeather", "Lives in Harrowgate.", "Where is my cardiologist in Harrowgate?"


@pytest.fixture(params=["LangGraph", "mem0"])
def agent(request, path):
    """How it remembers, and how it searches."""
    if request.param == "mem0":
        m = watch(request.getfixturevalue("make_mem0")(), path)
        return (
            lambda user, text: m.add(text, user_id=user, infer=False),
            lambda user, query: m.search(query, filters={"user_id": user}),
        )
    store = watch(request.getfixturevalue("graph_store"), path)
    return (
        lambda user, text: store.put((user,), "home", {"text": text}),
        lambda user, query: store.search((user,), query=query),
    )


def test_a_record_gives_and_gives_up_memories_and_queries(agent, cli, look, path, tmp_path):
    remember, search = agent
    search(ANA, "Any marzipan left?")
    remember(ANA, LIVES), remember("bob", "Lives in Lindenmoor.")
    search(ANA, ASKED), search("bob", "Lives where?")
    hers, his = look("export", "--scope", ANA), look("export", "--scope", "bob")
    assert [line["text"] for line in hers] == ["Any marzipan left?", LIVES, ASKED]
    cli("ingest", copy := tmp_path / "copy.db", "-", stdin=json.dumps(hers))
    [answer] = cli.json("why", copy, LIVES)
    assert [(given["query"], given["rank"]) for given in answer["given"]] == [(ASKED, 1)]
    assert answer["facts"][0]["origin"] == look("facts", "--scope", ANA)[0]["origin"]

    with Store.open(path) as record:
        erased = record.forget(scope=ANA, everything=True, erase=True)
    assert erased.complete and not erased.remains and look("export") == his
    raw = b"".join(file.read_bytes() for file in tmp_path.glob(f"{path.name}*")).lower()
    assert b"lindenmoor" in raw
    assert not [word for word in (ANA, "harrowgate", "cardiologist", "marzipan") if word.encode() in raw]

    remember(ANA, "Lives in Thornbury.")
    assert values(look("facts", "--all", "--scope", ANA)) == ["Lives in Thornbury."] and look("verify")["ok"]
