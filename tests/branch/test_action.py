"""The action's steps and the hook's entry, run as GitHub and git run them."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from branches import RULES, WHO
from helpers import ROOT

ACTION = yaml.safe_load((ROOT / "action.yml").read_text("utf-8"))
INSTALL, *STEPS = ACTION["runs"]["steps"]
BIN = Path(sys.executable).parent


@pytest.fixture
def act(tmp_path):
    def run(repo, *, base_ref="main", installing=False, **given):
        (temp := tmp_path / "runner").mkdir()
        (summary := temp / "summary.md").touch()
        if not installing:
            (temp / "memscope").symlink_to(BIN.parent)
        inputs = {name: about["default"] for name, about in ACTION["inputs"].items()} | given
        runner = {"RUNNER_TEMP": temp, "GITHUB_ACTION_PATH": ROOT, "GITHUB_STEP_SUMMARY": summary}
        for step in [INSTALL, *STEPS] if installing else STEPS:
            assert "${{" not in step["run"] and step["shell"] == "bash"
            named = step.get("env", {}).items()
            own = {name: inputs[re.fullmatch(r"\$\{\{ inputs\.(\S+) }}", value)[1]] for name, value in named}
            env = os.environ | runner | own | {"GITHUB_BASE_REF": base_ref}
            command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
            done = subprocess.run(command, cwd=repo.path, env=env, capture_output=True, text=True, check=False)
            if done.returncode:
                break
        return done, summary.read_text("utf-8")

    return run


@pytest.mark.parametrize("installing", [False, True])
def test_it_annotates_what_the_branch_broke_and_sums_up_what_it_changed(repo, act, installing):
    if installing and not os.environ.get("MEMSCOPE_TEST_DOWNLOADS"):
        pytest.skip("it downloads packages; set MEMSCOPE_TEST_DOWNLOADS to run it")
    repo.commit({"src/api.py": None, "AGENTS.md": RULES + "- Be brief.\n", "venv.py": "exit(9)", "pip.py": "exit(9)"})
    done, summary = act(repo.clone(), installing=installing)
    assert done.returncode == 1, done.stderr
    [annotation] = done.stdout.splitlines()
    assert annotation.startswith("::error file=AGENTS.md,line=3,title=memscope dead-reference::")
    assert "+ Be brief." in summary and "more than at the base" in summary


def test_a_harmless_branch_passes(repo, act):
    done, summary = act(repo.clone())
    assert (done.returncode, done.stdout) == (0, "") and "No line changed" in summary


def test_with_no_base_every_finding_is_shown(repo, act):
    done, _ = act(repo, base_ref="", **{"fail-on": "secret"})
    assert done.returncode == 0 and done.stdout.startswith("::warning file=AGENTS.md,line=4")


@pytest.mark.parametrize("base_ref", ["main", ""])
def test_a_shallow_clone_fails(repo, act, base_ref):
    done, _ = act(repo.clone("--depth=1"), base_ref=base_ref)
    assert done.returncode == 2 and "fetch-depth: 0" in done.stdout + done.stderr


@pytest.mark.parametrize("name", ACTION["inputs"])
def test_an_input_is_never_a_command(repo, act, name):
    done, _ = act(clone := repo.clone(), **{name: '"; touch ran; $(touch ran) ##[error]'})
    assert done.returncode == 2 and "##[" not in done.stderr and not (clone.path / "ran").exists()


def test_the_hook_stops_only_the_commit_that_breaks_a_line(repo):
    [hook] = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text("utf-8"))
    repo.write({".git/hooks/pre-commit": f"#!/bin/sh\nexec {BIN}/{hook['entry']}\n"})
    (repo.path / ".git/hooks/pre-commit").chmod(0o755)
    repo.commit({"src/more.py": "more\n"})
    repo.write({"src/api.py": None})
    command = ["git", "commit", "-am", "Drop the API"]
    done = subprocess.run(command, cwd=repo.path, env=os.environ | WHO, capture_output=True, text=True, check=False)
    assert done.returncode == 1 and "src/api.py" in done.stderr and "seed.sh" not in done.stderr
