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
