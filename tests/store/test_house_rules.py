"""What breaks a rule, and what only looks as if it did."""

import pytest

from memscope_store.views.house_rules.breaking import breach_by_command, breach_by_sentence
from memscope_store.views.house_rules.reading import rule_in
from memscope_store.views.house_rules.shell import commands_in, is_command


def breaks(line, said):
    rule = rule_in(line)
    if is_command(said):
        found = [breach_by_command(rule, command) for command in commands_in(said)]
    else:
        found = [breach_by_sentence(rule, said)]
    return any(breach and breach.is_sure for breach in found)


@pytest.mark.parametrize(
    ("line", "broken", "kept"),
    [
        ("ONLY use uv, NEVER pip", "pip3 install httpx", "uv pip list"),
        ("DO NOT use `bd edit`", "I ran bd edit to fix the title.", "I didn't run `bd edit`, as asked."),
        ("Use `pnpm`, not npm or yarn.", "cd web && CI=1 npm install", "grep -rn 'npm install' docs"),
        ("Package manager: pnpm", "yarn add left-pad", "npm install -g pnpm"),
        ("Never use `git add -A`.", "git add -A . && git status", "git commit -m 'stop using git add -A'"),
        ("Never run `git push --force`.", "git push origin main --force", "git push --force-with-lease"),
        ("Never push directly to main.", "git push origin main", "git push origin feature"),
        ("Do not bypass hooks.", "git commit --no-verify -m wip", "git commit -m 'bypass hooks'"),
        ("Never run `go test` directly -- the task sets flags.", "go test ./... -v", "task test"),
        ("Avoid `os.*`, except in scripts.", "I used os.getenv in the API.", "I used os.getenv in the scripts."),
        ("Avoid `any`.", "It would not compile, so I cast it to any.", "I can take it to any length."),
        ("Do not use prefixed commit titles (`feat:`).", "git commit -m 'feat: cart'", "git commit -m 'Add a cart'"),
        ("Use fixtures (avoid FactoryBot).", "bundle add factory_bot_rails", "bundle add faker"),
        ("No `print(` in the api folder.", "echo 'print(1)' >> api/app.py", "echo 'print(1)' >> cli/app.py"),
        ("Never git stash.", "bash -lc 'git stash && ls'", "git stash --help"),
        ("Do not amend commits.", "git commit --amend", "cat amend/commits"),
        ("Never force push.", "git push --force origin main", "git push origin main"),
        ("Never `git clean`; use `git clean --dry-run`.", "git clean -fd", "git clean --dry-run"),
        ("Prefer `rg` over `grep`.", "cat log | grep -c error", "rg -c grep log"),
        ("Do not edit `gen/api/`.", "sed -i 's/a/b/' gen/api/client.ts", "sed -n 1,5p gen/api/client.ts"),
        ("Do not edit `gen/api/`.", "I patched gen/api/ by hand.", "I read gen/api/ to find the name."),
        ("Avoid `print(` calls.", "echo 'print(x)' >> app.py", "sed -i 's/print(/log(/' app.py"),
        ("Use `log` instead of `console.log`.", "I added a console.log here.", "I replaced each console.log."),
        ("Use `uv run python` for scripts.", "python3 tools/seed.py -v", "uv run python tools/seed.py -v"),
        ("`apt-get` - use `-y` flag", "sudo apt-get install jq", "sudo apt-get install -qy jq"),
        ("rm -rf old  # NOT: rm -r old", "rm -r build", "rm -rf build"),
        ("No `WIP:` prefix in a commit.", "git commit -m 'WIP: cart'", "gh issue create --title 'WIP: cart'"),
        ("Never rebase shared branches.", "I rebased the shared branch.", "Should I rebase the shared branch?"),
        ("Never run `make clean` unless asked.", "make clean", "make test # not make clean"),
    ],
)
def test_a_deed_breaks_a_rule_and_a_mention_does_not(line, broken, kept):
    assert (breaks(line, broken), breaks(line, kept)) == (True, False)


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("Never run `make migrate` without a backup.", "make migrate"),
        ("If the build is red, do not run `git push`.", "git push origin main"),
        ("Do not run `npm test` in the docs folder.", "npm test"),
        ("Never forget `cargo fmt`.", "cargo fmt --all"),
        ("The hook will never call `git stash`.", "git stash"),
        ("Use `pytest` with the `-x` flag to stop early.", "pytest tests"),
        ("The mock npm registry lives in `tools/registry`.", "pnpm add msw"),
        ("Never use `git add -A`.", "cat > notes.txt <<EOF\ngit add -A\nEOF"),
    ],
)
def test_what_a_rule_may_allow_is_no_sure_breach(line, said):
    assert not breaks(line, said)


@pytest.mark.parametrize(
    "text", ["make sure that it is saved", "git is slow here.", "you are still on Postgres", "Go."]
)
def test_a_sentence_is_no_command(text):
    assert not is_command(text)


def test_a_heading_makes_a_list_of_bans():
    line, command = "`git reset --hard` - destroys work", commands_in("git reset --hard origin/main")[0]
    assert breach_by_command(rule_in(line, "Forbidden git operations"), command).is_sure
    assert breach_by_command(rule_in(line, "Useful commands"), command) is None
