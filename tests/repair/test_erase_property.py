"""After an erase, each marker is in no file or the report says where it is; and nothing else is lost."""

import json
import random
import unicodedata

import pytest

from helpers import day, on_disk
from links import note
from memscope_store import Store
from memscope_store.base import embedding
from memscope_store.client.extractor import ModelExtractor
from memscope_store.redaction import spellings
from memscope_store.repair import applying, erasing
from memscope_store.repair.erasing_words import Words
from memscope_store.repair.remainders import Cause
from memscope_store.repair.requests import Request
from memscope_store.verifying import verify
from scripted_model import MODEL, scripted_model

np = pytest.importorskip("numpy")

SLOTS = "clinic", "employer", "pets"
SPELLINGS = (
    json.dumps,
    lambda text: json.dumps(json.dumps({"found": text})),
    lambda text: unicodedata.normalize("NFD", text.upper()),
)


@pytest.fixture(scope="module")
def model():
    pytest.importorskip("openai")
    with scripted_model() as server, ModelExtractor(server.url, MODEL, "") as extractor:
        yield server, extractor


@pytest.fixture(autouse=True)
def any_vector(monkeypatch):
    monkeypatch.setattr(embedding, "search_vector", lambda text: np.array([0.5, len(text) % 2 / 9], "float32"))


class Life:
    """A random history. Each value, aside and model's reason has a marker that nothing else has."""

    def __init__(self, seed, store, path, model):
        self.chance, self.store, self.path, self.model = random.Random(seed), store, path, model
        # The slot and session of each value; the same for markers that stand alone; and the values planted elsewhere.
        self.values, self.asides, self.planted = {}, {}, {}
        self.day = 0
        acts = [self.state, self.read_by_model, self.chat, self.copy, self.echo, self.doubt, self.set, self.plant]
        for act in [self.state] * 2 + self.chance.sample(acts * 2, 2 * len(acts)):
            self.day += 1
            act()

    def marker(self):
        return "q" + "".join(self.chance.choices("bcdfghjkmnpvwxz", k=9))

    def value(self, slot, session):
        value = self.marker() + self.chance.choice(["", " Zoë", ' "é/😀"'])
        self.values[value] = slot, session
        return value

    def say(self, text, session, store=None, **more):
        self.store.recall(text, scope="default", passages=True, as_of=day(self.day))
        (store or self.store).observe(text, session=session, at=day(self.day), **more)

    def place(self):
        return self.chance.choice(SLOTS), f"s{self.chance.randrange(3)}"

    def state(self):
        slot, session = self.place()
        other = f"fact {self.day}"
        claims = [
            {"slot": slot, "value": self.value(slot, session), "kind": "many" if slot == "pets" else None},
            {"slot": other, "value": self.value(other, session)},
        ]
        self.say(" and ".join(claim["value"] for claim in claims), session, claims=claims)

    def read_by_model(self):
        (server, extractor), (slot, session) = self.model, self.place()
        value = self.value(slot, session)

        def answer(shown):
            # The reason retells, in words of its own, each fact that the model was shown.
            retold = {self.marker(): self.values[fact["value"]] for fact in shown["facts"][:8]}
            self.asides |= retold
            return {"claims": [{"slot": slot, "value": value, "quote": value, "why": " ".join(retold)}]}

        server.script = [answer]
        self.say(f"It is {value} these days.", session, Store(self.store._database, extractor))

    def chat(self):
        self.asides[aside := self.marker()] = None, (session := self.place()[1])
        self.say(f"ha ha, what a lot of {aside}", session, claims=[])

    def copy(self):
        copies = [self.chance.choice(SPELLINGS)(value) for value in self.values]
        self.say("\n".join(copies), "tools", role="tool", claims=[])

    def echo(self):
        told = self.store.brief(scope="default", as_of=day(self.day)).text
        self.store.observe(told, session="echoes", at=day(self.day), role="assistant")

    def doubt(self):
        old = self.chance.choice(self.store.facts(scope="default"))
        text = self.marker()
        self.values[text] = text, f"day {self.day}"
        note(self.path, self.day, text, doubts=old)

    def set(self):
        slot = next(slot for slot, _ in self.values.values() if slot.startswith("fact"))
        at = int(day(self.day).timestamp() * 1e6)
        applying.apply(self.store._database, Request("set", slot, self.value(slot, None), scope="default", at=at))

    def plant(self):
        value, scope = self.chance.choice(list(self.values)), self.chance.choice(["default", "other"])
        self.planted.setdefault(value, []).append(slot := f"twin {self.day}")
        self.store.observe(value, scope=scope, at=day(self.day), claims=[{"slot": slot, "value": value}])


def erase_and_check(seed, path, model):
    with Store.open(path, durable=False, policy={"recall": {"meaning": True}}) as store:
        life, database = Life(seed, store, path, model), store._database
        side = seed % 2
        target = life.chance.choice([place[side] for place in life.values.values() if place[side]])
        request = Request("forget", scope="default", erase=True, **{("slot", "session")[side]: target})
        going = [text for text, place in (life.values | life.asides).items() if place[side] == target]
        before = {(fact.slot, fact.value) for fact in store.facts() if fact.value not in going or "twin" in fact.slot}
        assert all(on_disk(path.parent, text[:10]) for text in going) and database.kept.vectors

        foreseen = applying.preview(database, request).remainders
        found = applying.apply(database, request).remainders
        report = " ".join(each.place for each in found)
        store.recall("anything", scope="default", passages=True, record=False)
        remembered = repr(
            [[vars(table) for table in (each._facts, each._sentences)] for each in database.kept.vectors.values()]
        )
        for text in going:
            assert all(twin in report for twin in life.planted.get(text, ())), "not reported"
            if text not in life.planted:
                is_left = on_disk(path.parent, text[:10]) or text[:10] in remembered
                assert not is_left, "left, and reported" if report else "left silently"
        assert Cause.UNEXPLAINED not in [each.cause for each in found]
        assert found == foreseen
        assert verify(database) == []
        assert before <= {(fact.slot, fact.value) for fact in store.facts()}


@pytest.mark.parametrize("seed", range(4))
def test_what_is_erased_is_gone_or_reported(seed, path, model):
    erase_and_check(seed, path, model)


@pytest.mark.parametrize(
    ("owner", "mend", "disabled"),
    [
        (Words, "is_in_query", lambda *_: False),
        (spellings, "_may_be_escaped", lambda _: False),
        (erasing, "unreasoned", lambda row, _: row),
    ],
    ids=["queries", "escapes", "reasons"],
)
def test_the_property_fails_without_a_mend(path, model, monkeypatch, owner, mend, disabled):
    monkeypatch.setattr(owner, mend, disabled)
    with pytest.raises(AssertionError, match=r"^left"):
        erase_and_check(3, path, model)
