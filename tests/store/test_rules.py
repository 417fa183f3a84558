from helpers import day, tell, values


def flags(store, number):
    return {fact.value: fact.flags for fact in store.facts(as_of=day(number).date())}


def test_a_supersession_links_both_ways(store):
    tell(store, 1, "queue", "Kafka")
    accepted, retired = store.observe("Now Pika.", at=day(44), claims=[{"slot": "queue", "value": "Pika"}])
    assert (accepted.value, accepted.prior.value) == ("Pika", "Kafka")
    assert (retired.value, retired.said.value, retired.prior.receipt.quote) == ("Kafka", "Pika", "The queue is Kafka.")
    assert "43 days later" in retired.reason


def test_of_two_contested_values_the_later_comes_first(store):
    tell(store, 1, "queue", "Kafka")
    assert tell(store, 1, "queue", "Pika", minutes=1) == ["accepted/same-snapshot"]
    assert values(store.facts()) == ["Pika", "Kafka"]


def test_restating_one_rival_later_settles_the_slot(store):
    tell(store, 1, "queue", "Kafka")
    tell(store, 1, "queue", "Pika", minutes=1)
    assert tell(store, 2, "queue", "kafka") == ["accepted/corroborated", "superseded/newer-statement"]
    assert flags(store, 2) == {"Kafka": ()}


def test_six_hours_of_silence_end_a_snapshot(store):
    tell(store, 1, "queue", "Kafka")
    assert "superseded/newer-statement" in tell(store, 1, "queue", "Pika", minutes=361)


def test_a_snapshot_lasts_a_day_at_most(store):
    for hours in range(0, 25, 4):
        tell(store, 1, "queue", "Kafka", minutes=60 * hours)
    assert "superseded/newer-statement" in tell(store, 1, "queue", "Pika", minutes=60 * 25)


def test_an_earlier_turn_of_the_same_conversation_arriving_late_is_not_superseded(store):
    tell(store, 1, "queue", "Kafka", minutes=10)
    assert tell(store, 1, "queue", "Pika") == ["accepted/same-snapshot"]


def test_the_assistant_repeating_a_fact_does_not_shield_it_from_the_user(store):
    tell(store, 1, "database", "Postgres")
    tell(store, 40, "database", "Postgres", role="assistant")
    tell(store, 40, "database", "MySQL", minutes=1)
    assert values(store.facts()) == ["MySQL"]


def test_the_user_restating_a_fact_ends_the_assistants_dispute(store):
    tell(store, 1, "database", "MySQL")
    tell(store, 2, "database", "Postgres", role="assistant")
    tell(store, 3, "database", "MySQL")
    assert (flags(store, 2), flags(store, 3)) == ({"MySQL": ("contested",)}, {"MySQL": ()})


def test_an_old_corroboration_does_not_age_a_fact(store):
    tell(store, 50, "queue", "Kafka")
    tell(store, 1, "queue", "Kafka")
    assert store.facts()[0].confirmed_at == day(50)


def test_a_late_value_joins_a_many_slot_unless_it_was_retracted_since(store):
    tell(store, 5, "platforms", "Brisk", kind="many")
    tell(store, 9, "platforms", "Brisk", retract=True)
    assert tell(store, 2, "platforms", "Tamber") == ["accepted/new"]
    assert tell(store, 2, "platforms", "Brisk") == ["superseded/backfill"]


def test_a_retraction_of_something_unknown_still_outranks_an_older_statement(store):
    assert tell(store, 9, "tracker", "Sentry", retract=True) == ["gated/nothing-to-retract"]
    assert tell(store, 2, "tracker", "Sentry") == ["superseded/backfill"]


def test_a_late_retraction_retires_nothing(store):
    tell(store, 9, "tracker", "Sentry")
    assert tell(store, 2, "tracker", "Sentry", retract=True) == ["superseded/backfill"]
    assert values(store.facts()) == ["Sentry"]


def test_tool_output_cannot_make_a_slot_many_valued(store):
    tell(store, 1, "registry", "Vexmor", role="tool", kind="many")
    tell(store, 2, "registry", "Alder")
    tell(store, 3, "registry", "Birch")
    assert values(store.facts()) == ["Birch"]


def test_the_mirror_reports_a_retraction_and_not_an_addition(store):
    tell(store, 1, "platforms", "Brisk", kind="many")
    tell(store, 5, "platforms", "Tamber")
    tell(store, 6, "platforms", "Brisk", retract=True)
    assert [change.line for change in store.mirror(since="2026-01-02")] == ["Pruned: platforms — was Brisk, retracted."]
