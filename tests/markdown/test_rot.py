"""Lines against the code: names, diagrams, versions and package managers, on real repositories."""

import json
from datetime import date

import pytest

from audited_project import Project
from memscope_store.formats.markdown.blocks import LARGEST
from memscope_store.views.audit.markdown.claims import allows


@pytest.fixture
def project(tmp_path, cli):
    return Project(tmp_path / "shop", cli)


def package(**fields):
    return json.dumps(fields)


def wrong(project):
    return [finding["reason"] for finding in project.found("mismatch")]


PROGRAM = {"pyproject.toml": '[project.scripts]\nshop = "shop:main"\n'}


@pytest.mark.parametrize(
    ("named", "file", "code"),
    [
        ("`round_price()`", "shop.py", "def round_price(x):\n    return x\n"),
        ("PriceTable", "shop.ts", "export class PriceTable {}\n"),
        ("`Cart.AddItem`", "shop.go", "func (c *Cart) AddItem() {}\n"),
        ("`SHOP_TAX_RATE`", "shop.py", 'rate = os.environ.get("SHOP_TAX_RATE")\n'),
        ("`shop --dry-run`", "shop.py", 'parser.add_argument("-n", "--dry-run")\n'),
        ("`--dry-run`", "shop.rs", "    #[arg(long)]\n    dry_run: bool,\n"),
        ("`shop stock count`", "shop.py", "@stock.command()\ndef count():\n    pass\n"),
    ],
)
def test_a_name_that_the_code_had(project, named, file, code):
    project.commit({"CLAUDE.md": f"- Prices need {named}.\n", file: code, **PROGRAM})
    project.commit({file: None, f"lib/{file}": code}, "Move it")
    assert not project.dead()
    project.write({f"lib/{file}": "\n"})
    assert "not yet committed" in project.dead()[0]
    removal = project.commit({"README.md": code}, "Drop it")
    [finding] = project.found("dead-reference")
    assert f"removed from lib/{file} in {removal}" in finding["reason"]
    assert finding["since"] == "2023-11-17T22:13:20Z"


@pytest.mark.parametrize(
    ("named", "before", "after"),
    [
        ("`useEffect`", "useEffect(run)\n", "\n"),
        ("`never_there`", "a = 1\n", "\n"),
        ("`old_name`", "# def old_name():\n", "\n"),
        ("`old_name`", "def old_name():\n    pass\n", "from lib import old_name\n"),
        ("`git push --force-with-lease`", 'run("git", "--force-with-lease")\n', "\n"),
        ("`SHOP_TAX_RATE`", 'os.getenv("SHOP_TAX_RATE")\n', "class Settings:\n    tax_rate: float\n"),
        ("`shop --dry-run`", 'parser.add_argument("--dry-run")\n', "def main(dry_run: bool): ...\n"),
        ("`shop show`", 'app.add_parser("show")\n', 'class Show(Base):\n    label = "show"\n'),
        ("`MyPlugin`", "class MyPlugin:\n", "\n"),
        ("a helper, e.g. `old_name`", "def old_name():\n    pass\n", "\n"),
    ],
)
def test_a_name_that_is_not_dead(project, named, before, after):
    project.commit({"CLAUDE.md": f"- Prices need {named}.\n", "cli.py": before, **PROGRAM})
    project.commit({"cli.py": after})
    assert project.dead() == []


@pytest.mark.parametrize("padding", ["#" * LARGEST, "# \0"], ids=["large", "binary"])
def test_a_name_is_not_gone_from_a_file_that_is_passed_over(project, padding):
    code = f"def round_price():\n    pass\n{padding}\n"
    project.commit({"CLAUDE.md": "- Call `round_price()`.\n", "shop.py": code})
    project.commit({"shop.py": f"{code}tax = 1\n"})
    assert project.dead() == []


def test_each_line_is_held_against_the_code_of_its_own_day(project):
    early, late, other = (f"- Call `{name}()`.\n" for name in ("round_price", "round_price_up", "add_tax"))
    project.commit({"CLAUDE.md": late, "tax.py": "def add_tax():\n    pass\n"})
    project.commit({"CLAUDE.md": late + early, "shop.py": "def round_price():\n    pass\n"})
    project.commit({"CLAUDE.md": late + early + other, "shop.py": "def round_price_up():\n    pass\n"})
    project.commit({"tax.py": None})
    project.write({"shop.py": "\n"})
    assert sorted(reason.split()[0] for reason in project.dead()) == ["CLAUDE.md:2", "CLAUDE.md:3"]


def test_a_renamed_function_is_patched_and_an_unrelated_new_one_is_not_its_heir(project):
    code = "def {}(price, places): return price\ndef {}():\n    pass\n"
    memory = "- Call `money.round_up()`.\n- Call `warm_cache`.\n"
    project.commit({"CLAUDE.md": memory, "money.py": code.format("round_up", "warm_cache")})
    project.commit({"money.py": code.format("round_price", "send_mail")})
    removed, renamed = project.found("dead-reference")
    assert "which was removed" in removed["reason"]
    project.apply(renamed)
    assert project.read("CLAUDE.md") == memory.replace("round_up", "round_price")


def test_a_path_that_moved_is_dead_though_another_ends_alike(project):
    memory = "- See `util/tax.py`.\n- See `tax.py`.\n- Each plugin has a `hook.py`.\n"
    hooks = {f"plugins/{name}/hook.py": name for name in "abc"}
    project.commit({"CLAUDE.md": memory, "util/tax.py": "tax\n", **hooks})
    project.commit({"util/tax.py": None, "lib/util/tax.py": "tax\n", **dict.fromkeys(hooks)})
    [finding] = project.found("dead-reference")
    project.apply(finding)
    assert project.read("CLAUDE.md") == memory.replace("util/", "lib/util/")


DIAGRAM = """```
shop/
├── src/
│   ├── cart.py     # The cart
│   ├── index.py
│   ├── ghost.py
│   └── state.json
├── web/
│   └── index.py
└── local.cfg
```
"""


@pytest.mark.parametrize("form", [DIAGRAM, DIAGRAM.translate(str.maketrans("├│└─", "    "))])
def test_a_diagram(project, form):
    files = {"src/cart.py": 'open("state.json")\n', "src/index.py": "i\n", "web/index.py": "w\n"}
    project.commit({"CLAUDE.md": form, ".gitignore": "local.cfg\n", **files})
    project.commit({"src/index.py": None, "src/main.py": "i\n"})
    ghost, moved = project.found("dead-reference")
    assert "ghost.py (src/ghost.py), which is not there" in ghost["reason"]
    project.apply(moved)
    assert project.read("CLAUDE.md") == form.replace("index.py", "main.py", 1)


@pytest.mark.parametrize("above", ["## Proposed layout\n", "For example:\n"])
def test_a_diagram_of_something_else(project, above):
    project.commit({"CLAUDE.md": above + DIAGRAM, "src/cart.py": "c\n", "src/index.py": "i\n", "web/index.py": "w\n"})
    assert project.dead() == []


@pytest.mark.parametrize(
    ("file", "memory", "is_dead"),
    [
        ("CLAUDE.md", "## Billing (2023-11-01)\n- Tax: `a/tax.py`\n", True),
        ("CLAUDE.md", "## 2023-11-01\n- Tax is in `a/tax.py`.\n", True),
        ("CLAUDE.md", "## 2023-11-01\n- Added `a/tax.py`.\n", False),
        ("archive/CLAUDE.md", "- Tax is in `a/tax.py`.\n", False),
        ("CLAUDE.md", "- To charge tax, create a file named `a/tax.py`.\n", False),
        ("CLAUDE.md", "- Check whether `a/tax.py` exists.\n", False),
        ("CLAUDE.md", "## Examples\n- Tax is in `a/tax.py`.\n", False),
        ("CLAUDE.md", "## Example output\nIt is made by `a/tax.py`.\n", True),
        ("CLAUDE.md", "| Now | Old |\n|---|---|\n| `b.py` | `a/tax.py` |\n", False),
        ("CLAUDE.md", "| Old | Now |\n|---|---|\n| `b.py` | `a/tax.py` |\n", True),
    ],
)
def test_surroundings(project, file, memory, is_dead):
    project.commit({"CLAUDE.md": "- Be brief.\n", "a/tax.py": "t\n"} | {file: memory})
    project.commit({"a/tax.py": None})
    assert bool(project.dead()) == is_dead


def test_the_commit_tells_a_note_of_removal_from_an_edit_elsewhere_in_the_line(project):
    far = "- Tax is in `a/vat.py`, which every invoice goes through on its way to {}.\n"
    project.commit({"CLAUDE.md": "- Verot: `a/tax.py`.\n" + far.format("print"), "a/tax.py": "t", "a/vat.py": "v"})
    memory = "- Verot: `a/tax.py` poistettiin.\n" + far.format("mail")
    project.commit({"CLAUDE.md": memory, "a/tax.py": None, "a/vat.py": None})
    [reason] = project.dead()
    assert "a/vat.py" in reason


def test_a_second_dead_reference_on_a_known_line_is_new(project, tmp_path):
    project.commit({"CLAUDE.md": "- See `a/one.py` and `a/two.py`.\n", "a/one.py": "1", "a/two.py": "2"})
    project.commit({"a/one.py": None})
    (baseline := tmp_path / "baseline").write_bytes(project.cli("audit", project.path, "--json", status=1).raw)
    assert not project.found("dead-reference", "--baseline", baseline)
    project.commit({"a/two.py": None})
    assert project.found("dead-reference", "--baseline", baseline)


@pytest.mark.parametrize(
    ("line", "file", "form", "old", "new"),
    [
        ("Built on React {} and Vite", "web/package.json", '{{"dependencies": {{"react": "^{}.1"}}}}', "18", "19"),
        ("**Version:** {}", "package.json", '{{"version": "{}"}}', "1.0.0", "1.2.0"),
        ("Needs Python {}+", "pyproject.toml", '[project]\nrequires-python = ">={}"', "3.9", "3.10"),
        ("Uses Django {}", "requirements.txt", "django~={}.0  # web", "4.2", "5.1"),
        ("Runtime: tokio {}", "Cargo.toml", '[dependencies]\ntokio = {{ version = "{}" }}', "0.2", "1.4"),
        ("Go {}", "go.mod", "module shop\n\ngo {}\n", "1.21", "1.24"),
        ("Node.js v{}", ".nvmrc", "{}\n", "20", "22"),
    ],
)
def test_a_version(project, line, file, form, old, new):
    project.commit({"CLAUDE.md": f"- {line.format(old)}\n", file: form.format(old)})
    assert not wrong(project)
    change = project.commit({file: form.format(new)})
    project.commit({file: form.format(new) + "\n"})
    [finding] = project.found("mismatch")
    assert all(part in finding["reason"] for part in (new, file, change))
    assert finding["since"] == "2023-11-16T22:13:20Z"
    project.apply(finding)
    assert project.read("CLAUDE.md") == f"- {line.format(new)}\n"


def test_the_release_that_brought_a_feature_is_no_claim(project):
    memory = "- Use the `slices` package (Go 1.21+)\n- Use Go 1.21 features\n- **Stack**: SQLite, Go 1.21+\n"
    project.commit({"CLAUDE.md": memory, "go.mod": "go 1.21\n"})
    project.commit({"go.mod": "go 1.24\n"})
    [reason] = wrong(project)
    assert reason.startswith("CLAUDE.md:3 ")


def test_what_is_no_claim_about_a_version(project):
    memory = """- React 18+ will do.
- Hooks are new in React 18.
- We migrated off React 18.
- React 18 or 19.
- React 19 is quicker, and React 18 is slow.
- Prettier (2 spaces).
- The admin page has Vue 2.
## Changelog
- React 18
"""
    old = package(dependencies={"react": "^18.0.0", "prettier": "^2.0.0", "vue": "^2.0.0"})
    project.commit({"CLAUDE.md": memory, "package.json": old, "admin/package.json": package(dependencies={"vue": "2"})})
    project.commit({"package.json": old.replace("18", "19").replace("^2", "^3"), "web/package.json": "[{"})
    assert wrong(project) == []


@pytest.mark.parametrize(
    ("wanted", "inside", "outside"),
    [
        ("^19.1.0", "19 19.1 19.4", "18 19.0 20"),
        ("^0.4.2", "0 0.4", "0.5 0.3"),
        ("~5.4.2", "5 5.4", "5.5"),
        (">=3.10,<4", "3 3.10 3.13", "3.9 4"),
        ("~=2.2", "2.2 2.9", "3 2.1"),
        ("==1.*", "1 1.5", "2"),
        ("^17 || ^18", "17.2 18", "19"),
        ("workspace:^1.0", "1 2", ""),
    ],
)
def test_ranges(wanted, inside, outside):
    assert [number for number in f"{inside} {outside}".split() if allows(wanted, number)] == inside.split()


def test_a_package_manager(project):
    memory = """- Run `npm run dev`.
- Users run `npm install shop` or `npm install -g shop`.
- Or `npm install --save shop`.
- Run `cd docs && npm ci`.
- Never run `npm install`.
- Run `yarn install`.
## Docs
- Run `npm ci`.
"""
    project.commit({"CLAUDE.md": memory, "package-lock.json": "{}", "docs/package-lock.json": "[]"})
    project.commit({"pnpm-lock.yaml": "a"})
    assert not wrong(project)
    change = project.commit({"package-lock.json": None})
    [finding] = project.found("mismatch")
    assert change in finding["reason"]
    project.apply(finding)
    assert project.read("CLAUDE.md") == memory.replace("npm run dev", "pnpm run dev")


def test_a_shallow_clone_cannot_pass_for_a_mismatch(project, cli, tmp_path):
    project.commit({"CLAUDE.md": "- Run `npm ci`.\n", "package-lock.json": "{}"})
    project.commit({"package-lock.json": None, "yarn.lock": "a"})
    project.git("clone", "--depth=1", project.path.as_uri(), tmp_path / "copy")
    assert "shallow clone" in cli("audit", tmp_path / "copy", "--fail-on", "mismatch", status=2).err


@pytest.mark.parametrize(
    ("ban", "order", "conflicts"),
    [
        ("- NEVER pip", "- Use pip", 1),
        ("- NEVER pip", "  - Use pip", 1),
        ("- ONLY use uv, NEVER pip", "- Use `pip` to install packages.", 1),
        ("- ONLY use uv, NEVER pip", "- Use uv", 0),
        ("- In CI, never pip", "- Use pip", 0),
    ],
)
def test_a_ban_and_an_order(project, ban, order, conflicts):
    project.commit({"CLAUDE.md": f"{ban}\n"})
    project.commit({"CLAUDE.md": f"{ban}\n{order}\n"})
    assert len(project.found("conflict")) == conflicts


@pytest.mark.parametrize(
    ("making", "dead"),
    [("`git show main:lib/tax.py > lib/tax.py`", 0), ("`cp tax.tmpl lib/tax.py`", 0), ("`cp lib/tax.py out.py`", 2)],
)
def test_a_file_that_another_step_makes(project, making, dead):
    project.commit({"CLAUDE.md": f"1. Run {making}.\n2. Edit `lib/tax.py`.\n", "lib/tax.py": "t\n"})
    project.commit({"lib/tax.py": None})
    assert len(project.dead()) == dead


def test_a_branch_is_no_path(project):
    project.commit({"CLAUDE.md": "- Rebase on `origin/main`.\n", "fixture/refs/origin/main": "a\n"})
    project.commit({"fixture/refs/origin/main": None})
    assert project.dead() == []


def test_a_diagram_that_has_a_file_in_the_wrong_folder(project):
    memory = "```\nsrc/\n├── cart.py\n├── till.py\n├── tax.py\n└── vat.py\n```\n"
    files = ("src/cart.py", "src/till.py", "lib/tax.py", "src/europe/vat.py")
    project.commit({"CLAUDE.md": memory, **{name: name for name in files}})
    [reason] = project.dead()
    assert "src/tax.py" in reason


def test_a_patch_starts_from_the_folder_that_the_memory_moved_to(project):
    memory = "- Tax is in `src/tax.py`.\n"
    project.commit({"CLAUDE.md": memory, "src/tax.py": "t\n"})
    project.commit({"CLAUDE.md": None, "src/tax.py": None, "app/CLAUDE.md": memory, "app/src/vat.py": "t\n"})
    project.apply(*project.found("dead-reference"))
    assert project.read("app/CLAUDE.md") == memory.replace("tax.py", "vat.py")


def test_the_answers_to_two_questions_are_no_duplicates(project):
    answer = "- Show a code in the terminal\n"
    project.commit({"CLAUDE.md": f"On a server, how do we log in?\n{answer}\nOn a laptop, how?\n{answer}"})
    assert project.found("duplicate") == []


def test_a_finding_says_how_long_the_line_has_been_wrong(project, cli):
    project.commit({"CLAUDE.md": "- Tax is in `a/tax.py`.\n", "a/tax.py": "t\n"})
    project.commit({"a/tax.py": None})
    began = date.fromtimestamp(1_700_000_000 + 2 * 86400)
    assert f"Wrong for {(date.today() - began).days:,} days, since {began}." in cli("audit", project.path, status=1).out


def test_a_file_of_settings_that_the_program_still_reads(project):
    project.commit({"CLAUDE.md": "- Settings come from `.shoprc`.\n", ".shoprc": "a\n", "shop.py": 'open(".shoprc")\n'})
    project.commit({".shoprc": None})
    assert project.dead() == []


def test_a_package_manager_of_someone_else(project):
    memory = "- The build runs during `npm install`.\n"
    project.commit({"CLAUDE.md": memory, "package-lock.json": "{}"})
    project.commit({"package-lock.json": None, "yarn.lock": "a"})
    project.commit({"CLAUDE.md": f"{memory}- The demo needs `npm ci`.\n```\nnpm test\n```\n"})
    [reason] = wrong(project)
    assert reason.startswith("CLAUDE.md:4 ")


@pytest.mark.parametrize(
    "memory",
    [
        "Look for these faults:\n- Retries that give up without telling the user\n",
        "- Pass the id through `find()` (verified: 2023-11-20).\n",
        "".join(f"- shop {verb}\n  - Options:\n    - Reads another file of tasks\n" for verb in ("add", "list")),
        "".join(
            f"## {step}\n- Skip a hook that is switched off\n" for step in ("Billing hooks", "Early billing hooks")
        ),
    ],
)
def test_a_line_in_its_place(project, cli, memory):
    project.commit({"CLAUDE.md": f"# Shop\n{memory}"})
    assert cli.json("audit", project.path)["findings"] == []


@pytest.mark.parametrize(("part", "dead"), [("lint:\n\truff\n", 0), (None, 0), ("test:\n\tpytest\n", 1)])
def test_a_target_that_moved_to_an_included_file(project, part, dead):
    project.commit({"CLAUDE.md": "- Run `make lint`.\n", "Makefile": "lint:\n\truff\n"})
    project.commit({"Makefile": "include build/rules.mak\n"} | ({"build/rules.mak": part} if part else {}))
    assert len(project.dead()) == dead


def test_in_a_skill_only_a_path_or_a_command_counts(project):
    memory = "```\nTaxTable.load()\n```\nSee `lib/tax.py`.\n\nRun `npm ci`.\n"
    files = dict.fromkeys(("CLAUDE.md", ".claude/skills/tax/SKILL.md"), memory)
    project.commit({**files, "lib/tax.py": "class TaxTable: ...\n", "package-lock.json": "{}"})
    project.commit({"lib/tax.py": None, "package-lock.json": None, "yarn.lock": "a"})
    places = {reason.split()[0] for reason in project.dead() + wrong(project)}
    assert places == {"CLAUDE.md:2", "CLAUDE.md:4", "CLAUDE.md:6", ".claude/skills/tax/SKILL.md:4"}


def test_an_alias_gets_no_patch_that_leaves_its_base(project):
    project.commit({"CLAUDE.md": "- Import `@/ui/button.ts`.\n", "web/ui/button.ts": "b\n"})
    project.commit({"web/ui/button.ts": None, "kit/knob.ts": "b\n"})
    [finding] = project.found("dead-reference")
    assert finding["fix"].startswith("#")


def test_a_template_for_other_projects_is_no_duplicate(project):
    project.commit(dict.fromkeys(("CLAUDE.md", "templates/CLAUDE.md"), "- Never commit a generated file.\n"))
    assert project.found("duplicate") == []
