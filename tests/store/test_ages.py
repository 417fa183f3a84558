"""The shortcuts for a large store, each against a plain sort or count of every fact."""

import random
from functools import cache

import pytest

from helpers import day, turn
from memscope_store import Store
from memscope_store.base import times
from memscope_store.database import Database
from memscope_store.formats.records import WRITE, Contents, Format, Record
from memscope_store.intake.ingest import ingest
from memscope_store.model.turns import LANES
from memscope_store.policy.loading import load_policy
from memscope_store.repair.applying import apply
from memscope_store.repair.requests import Request
from memscope_store.rules.rejections import REJECTED
from memscope_store.turns.parsing import parse_turn
from memscope_store.views import ages, facts, overview, slots
from memscope_store.views.paging import Seek

SEEDS = range(3)


@pytest.fixture(autouse=True)
def every_store_is_large(monkeypatch):
    monkeypatch.setattr(ages, "FEW_SLOTS", 0)


def turns(chance, days, lanes):
    """Few distinct times, so that many facts tie."""
    for now in days:
        for _ in range(12):
            slot = chance.randrange(150)
            marks = {
                "kind": "many" if slot % 9 == 0 else None,
                "lane": chance.choice(lanes),
                "retract": chance.random() < 0.15,
                "role": chance.choice(["user"] * 6 + ["assistant", "tool"]),
                "scope": chance.choice("aab"),
                "minutes": chance.choice([0, 0, 4, 9]),
            }
            when = chance.randint(1, now) if chance.random() < 0.05 else now
            name = f"part {slot}" + REJECTED * (slot % 20 == 7)
            yield turn(when, name, chance.choice(["Pika", "Wren", "Tern"]), **marks)


@cache
def large(seed):
    """The ages are read before the last days are written, and before the policy changes."""
    chance, database = random.Random(seed), Database.scratch()
    lanes = [["episodic", "status"], LANES, ["standing"] + ["episodic"] * 30][seed]
    undated = [Record(f"key {n}", WRITE, f"Note {n} on Wren", scope="ab"[n % 2]) for n in range(4)]
    ingest(database, [Contents("notes", Format("notes"), undated, modified_at=times.parse_instant(day(1)))])
    for first in range(1, 90, 15):
        batch = turns(chance, range(first, first + 15, 2), lanes)
        ingest(database, [Contents("turns", turns=[("line", parse_turn(item)) for item in batch])])
        Store(database).recall(f"part {chance.randrange(150)}", scope="a", k=2, as_of=day(first + 14, 20))
    with database.viewing() as lens:
        database.kept.ages = ages.Ages(lens)
    with database.writing() as writer:
        writer.log.set_policy(load_policy(settings=[f"fading.enabled={seed != 2}", "lanes.status.stale_days=2"]))
    for item in turns(chance, [91], lanes):
        Store(database).observe(**item)
    return database


def lenses(seed):
    moments = [times.parse_instant(day(n, minutes)) for n, minutes in ((9, 4), (46, 600), (91, 0))]
    for as_of in (*moments, None):
        for scope in (None, "a"):
            with large(seed).viewing(as_of, scope, now=times.parse_instant(day(100))) as lens:
                assert ages.ages_for(lens)
                yield lens


def confirmed(fact):
    return fact.confirmed_at and times.parse_instant(fact.confirmed_at)


@pytest.mark.parametrize("seed", SEEDS)
def test_pages_by_age_are_slices_of_a_sort_of_every_slot(seed):
    chance = random.Random(seed)
    for lens in lenses(seed):
        needle = chance.choice(["", "", "wren", "is:stale", "!is:current", "14"])
        dated = [fact for fact in facts.list_facts(lens, receipts=False) if fact.confirmed_at]
        oldest = {fact.slot_id: confirmed(fact) for fact in sorted(dated, key=confirmed, reverse=True)}
        keys = sorted((oldest.get(row.id, 1 << 62), row.id) for row in slots.slot_page(lens, Seek(), "name", needle))
        last_dated = [key for key in keys if key[1] in oldest][-1:]
        for key in (None, *chance.sample(keys, min(len(keys), 3)), *last_dated, *keys[-1:]):
            for forward in (True, False):
                seek = Seek(key, forward, chance.random() < 0.5, chance.choice([1, 3, 12]))
                ahead = keys if forward else keys[::-1]
                start = ahead.index(key) + (not seek.inclusive) if key else 0
                page = slots.slot_page(lens, seek, "oldest", needle)
                assert [row.key for row in page] == ahead[start : start + seek.limit]


@pytest.mark.parametrize("seed", SEEDS)
def test_the_strongest_facts_lead_a_sort_of_every_fact(seed):
    for lens in (lens for lens in lenses(seed) if lens.scope_name):
        policy = lens.policy(lens.scope)
        used = dict(lens.rows("SELECT fact, max(known_at) FROM uses WHERE known_at <= :until GROUP BY fact"))

        def rank(fact, lens=lens, policy=policy, used=used):
            idle = lens.now - max(confirmed(fact) or lens.now, used.get(fact.id, 0))
            days = policy.lane(fact.lane).half_life_days
            faded = idle * (1 / days) if days and policy.fading.enabled else 0
            return fact.slot.endswith(REJECTED), faded, -(confirmed(fact) or -1), -fact.id

        ranked = sorted(facts.list_facts(lens, receipts=False), key=rank)
        assert any(fact.confirmed_at is None for fact in ranked)
        for most in (1, 3, 6, 15, 500):
            assert facts.strongest(lens, most) == ranked[:most]


@pytest.mark.parametrize("seed", SEEDS)
def test_counts_within_a_quarter_hour_equal_a_count_of_the_facts(seed):
    chance = random.Random(seed)
    for number in (*chance.sample(range(1, 160), 8), 90, 91):
        as_of = times.parse_instant(day(number, chance.choice([0, 2, 4, 11])))
        with large(seed).viewing(as_of, chance.choice([None, "a"])) as lens:
            flags = [fact.flags for fact in facts.list_facts(lens, receipts=False)]
            marked = [sum(flag in of_fact for of_fact in flags) for flag in ("stale", "contested")]
            known = f"FROM events e WHERE {lens.in_scope('e')} AND known_at <= :until"
            gated = lens.scalar(f"SELECT count(*) {known} AND decision = 'gated'")
            assert overview.counts(lens) == (len(flags), *marked, gated)


def test_ages_are_not_used_on_another_log_or_after_an_erasure(store, path):
    store.observe(**turn(1, "queue", "Pika"))
    store.observe(**turn(2, "cache", "Wren"))
    with Database.open(path, readonly=True) as reader:
        with reader.viewing() as lens, large(0).viewing() as other:
            assert ages.ages_are_due(lens)
            reader.kept.ages = ages.Ages(lens)
            assert not ages.ages_are_due(lens) and not reader.kept.ages.describes(other)
        with Database.open(path) as writer:
            apply(writer, Request("forget", slot="queue", erase=True))
        with reader.viewing() as lens:
            assert ages.ages_for(lens) is None
