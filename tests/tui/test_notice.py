"""What the inspector says of its own limits: a format's caveat, an outside store's brief, the policy in force."""

import re

import pytest

from helpers import tell
from memscope_store import Store
from outside import mem0_history, mem0_row
from screen import inspecting

LAST_WORDS = "with --vectors."


@pytest.fixture
def history(tmp_path):
    return mem0_history(tmp_path / "history.db", mem0_row("m-1", "ADD", 1, "Shop runs on Postgres"))


def flat(text):
    return re.sub(r"[\s│]+", " ", text)


async def test_a_caveat_takes_one_row_and_can_be_expanded_hidden_and_brought_back(history):
    async with inspecting(history, (80, 24)) as screen:
        assert re.fullmatch(r" mem0 records no reasons.*…  i more  X hide ", screen.pane("Notice"))
        assert LAST_WORDS in flat(await screen.press("i"))
        await screen.press("i")
        assert "\n" not in screen.pane("Notice")
        assert "mem0 records no reasons" not in await screen.press("X", "2", "1")
        assert LAST_WORDS in flat(await screen.press("i"))


async def test_trouble_shows_though_the_caveat_is_hidden(history):
    async with inspecting(history, (200, 24)) as screen:
        await screen.press("X")
        history.unlink()
        await screen.shows("deleted")


async def test_an_outside_store_has_no_brief_that_its_agent_would_be_told(history):
    async with inspecting(history, (80, 24)) as screen:
        shown = await screen.press("3")
        assert "memscope's brief, never sent" in shown and "Would be told" not in shown
        assert "does not record" in shown and "through the API" not in shown
        assert "Ranked by memscope: shop" in await screen.press("slash", *"shop", "enter")


@pytest.mark.parametrize(("policy", "first"), [("metabolism", "warehouse"), ("warehouse", "metabolism")])
async def test_what_if_offers_another_policy_first_and_marks_the_current_one(path, policy, first):
    with Store.open(path, policy=policy) as store:
        tell(store, 1, "queue", "Kafka")
        tell(store, 2, "queue", "Pika")
    async with inspecting(path, (80, 24)) as screen:
        assert re.findall(r"\(current policy\)  (\w+)", await screen.press("w")) == [policy]
        await screen.press("enter")
        assert f"What if {first}" in await screen.shows("1 slot would differ")


async def test_no_policy_of_ours_is_current_in_another_programs_store(history):
    async with inspecting(history) as screen:
        shown = await screen.press("w")
        assert "metabolism" in shown and "current policy" not in shown
