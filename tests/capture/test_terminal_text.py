"""Prompts and plans, as they turn up in a coding agent's transcript."""

import pytest

from helpers import values


@pytest.mark.parametrize(
    "prompt",
    [
        "~/code/till  develop !1 ................ 14:02",
        "ana@box:~/code/till$ make serve",
        "(venv) ana@box till % make serve",
        r"PS C:\code\till> npm start",
        "➜  till git:(main) make serve",
    ],
)
def test_what_follows_a_shell_prompt_is_output(store, prompt):
    store.observe(f"The cache is Redis.\n\n{prompt}\nThe default port is 8080")
    assert values(store.facts()) == ["Redis"]


@pytest.mark.parametrize("plan", ["**Phase 1**: Audit Logs\n**Phase 2**: Ship Fix", "Step 1: Verify Backups"])
def test_an_assistants_plan_is_no_memory(store, plan):
    store.observe(plan, role="assistant")
    assert not store.facts()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("**The orders database is Postgres.**", ["Postgres"]),
        ("*The orders database is Postgres.*", ["Postgres"]),
        ("The orders database is *Postgres.*", ["Postgres"]),
        ("**The orders database is Postgres.** The cache is Redis.", ["Postgres", "Redis"]),
        ("The Python version is 3.12.*", ["3.12.*"]),
    ],
)
def test_emphasis_is_no_part_of_a_value(store, text, expected):
    store.observe(text)
    assert sorted(fact.value for fact in store.facts()) == expected
