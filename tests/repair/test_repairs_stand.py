"""What a person did to a copy stands when its source is read again."""

import subprocess

import pytest

from helpers import day, on_disk, values
from outside import entity, langgraph_put, lines, mem0_history, mem0_row, table

CLINIC, HOST, MOVED = "My clinic is Harrowgate.", "We deploy on Heroku.", "We deploy on Fly."


class Project:
    def __init__(self, root, *, git=False):
        self.root, self._git = root, git
        root.mkdir(parents=True)
        if git:
            self._run("init", "-q")

    def write(self, text, name="CLAUDE.md", message="Notes", encoding="utf-8"):
        (self.root / name).parent.mkdir(exist_ok=True)
        (self.root / name).write_text(text, encoding)
        if self._git:
            self._run("add", "-A")
            self._run("-c", "user.name=A", "-c", "user.email=a@x.example", "commit", "-qm", message)
        return self.root

    def _run(self, *words):
        subprocess.run(["git", *words], cwd=self.root, check=True)


@pytest.fixture
def theirs(tmp_path_factory):
    return tmp_path_factory.mktemp("theirs")


@pytest.fixture(params=[False, True], ids=["plain", "git"])
def project(theirs, request):
    return Project(theirs / "shop", git=request.param)


def held(cli, path):
    return sorted(values(cli.json("facts", path)))


def scopes(cli, path):
    return {fact["value"]: fact["scope"] for fact in cli.json("facts", path)}


@pytest.mark.parametrize(
    ("name", "later"),
    [
        ("CLAUDE.md", f"- {CLINIC}"),
        ("AGENTS.md", f"- {CLINIC}"),
        ("CLAUDE.md", "> My **clinic**\n> is harrowgate"),
        ("CLAUDE.md", f"- Mornings are best. {CLINIC} Book early."),
        ("CLAUDE.md", "- My clinic\n- is Harrowgate."),
        ("CLAUDE.md", f"- {CLINIC}\n\n## Harrowgate\n\n- Park behind Harrowgate on Fridays."),
    ],
)
def test_an_erased_line_stays_out_of_later_versions(cli, path, project, name, later):
    cli("ingest", path, project.write(f"- {CLINIC}\n- {HOST}\n"))
    cli("forget", path, "--slot", CLINIC, "--erase", "--yes")
    project.write(f"- {HOST}\n- Use spaces.\n")
    project.write(f"- {HOST}\n- Use tabs.\n\n{later}\n", name, "Tidy the Harrowgate note")
    cli("ingest", path, project.root)
    assert {HOST, "Use tabs."} <= set(held(cli, path))
    assert cli.json("ingest", path, project.root)["turns"] == 0
    cli("ingest", path, project.root / name)
    assert not on_disk(path.parent, "arrowg")
    assert cli.json("verify", path)["ok"]


def test_a_file_in_utf_16_keeps_no_copy(cli, path, theirs):
    project = Project(theirs / "shop")
    for more in ("", "- Use tabs.\n"):
        cli("ingest", path, project.write(f"- {CLINIC}\n- {HOST}\n{more}", encoding="utf-16"))
    cli("forget", path, "--slot", CLINIC, "--erase", "--yes")
    cli("ingest", path, project.write(f"- {CLINIC}\n- {HOST}\n- Use spaces.\n", encoding="utf-16"))
    assert "Harrowgate".encode("utf-16-le") not in path.read_bytes()
    assert held(cli, path) == ["Use spaces.", HOST]


def test_a_name_that_another_fact_has_is_not_starred(cli, path, project):
    cli("ingest", path, project.write(f"- {HOST}\n- Logs are kept by Heroku.\n"))
    cli("forget", path, "--slot", HOST, "--erase", "--yes")
    cli("ingest", path, project.write(f"- {HOST}\n- Logs are kept by Heroku.\n- Ana pays for Heroku.\n"))
    assert held(cli, path) == ["Ana pays for Heroku.", "Logs are kept by Heroku."]


def test_an_erased_memory_stays_out_under_any_id_and_in_any_message(cli, path, theirs):
    def said(number, text):
        row = {"session_scope": "", "role": "user", "content": text, "name": None}
        table(file, "messages", [row | {"created_at": day(number).isoformat()}])

    file = mem0_history(theirs / "history.db", mem0_row("a", "ADD", 1, "Goes to Harrowgate"))
    said(1, "I go to Harrowgate for my scans and I like tea")
    cli("ingest", path, file)
    cli("forget", path, "--slot", "Goes to Harrowgate", "--erase", "--yes")
    said(4, "After harrowgate I swim")
    mem0_history(
        file,
        mem0_row("t", "ADD", 1, "Likes tea"),
        mem0_row("a", "UPDATE", 2, "Goes weekly to Harrowgate"),
        mem0_row("b", "ADD", 3, "Goes to Harrowgate"),
        mem0_row("c", "ADD", 4, "Likes to swim"),
        mem0_row("b", "DELETE", 5, old="Goes to Harrowgate"),
    )
    cli("ingest", path, file)
    assert held(cli, path) == ["Likes tea", "Likes to swim"]
    assert not on_disk(path.parent, "arrowg") and not on_disk(path.parent, "scans")
    assert cli.json("ingest", path, file)["turns"] == 0


@pytest.mark.parametrize(("repair", "left"), [(("set", "--value", MOVED), [MOVED]), (("forget",), [])])
def test_a_repair_outlasts_the_old_text_and_yields_to_a_new_one(cli, path, theirs, repair, left):
    cli("ingest", path, file := mem0_history(theirs / "history.db", mem0_row("a", "ADD", 1, HOST)))
    cli(repair[0], path, "--slot", HOST, *repair[1:])
    cli("ingest", path, mem0_history(file, mem0_row("a", "UPDATE", 2, HOST), mem0_row("b", "ADD", 3, HOST)))
    assert held(cli, path) == left
    assert [event["rule"] for event in cli.json("log", path, "--decision", "gated")] == ["repair-stands"] * 2
    mem0_history(file, mem0_row("a", "UPDATE", 4, "We deploy on Render."))
    for _ in range(2):
        cli("ingest", path, file)
        assert held(cli, path) == ["We deploy on Render."]
    cli("ingest", path, mem0_history(file, mem0_row("a", "UPDATE", 5, HOST)))
    assert held(cli, path) == [HOST]
    assert cli.json("verify", path)["ok"]


def test_a_revert_stands(cli, path, theirs):
    file = mem0_history(theirs / "history.db", mem0_row("a", "ADD", 1, HOST), mem0_row("a", "UPDATE", 2, MOVED))
    cli("ingest", path, file)
    cli("revert", path, "--slot", HOST)
    cli("ingest", path, mem0_history(file, mem0_row("a", "UPDATE", 3, MOVED)))
    assert held(cli, path) == [HOST]


def test_a_repair_that_was_taken_back_holds_nothing_off(cli, path, theirs):
    file = mem0_history(theirs / "history.db", mem0_row("a", "ADD", 1, HOST), mem0_row("a", "UPDATE", 2, MOVED))
    cli("ingest", path, file)
    cli("forget", path, "--slot", HOST)
    cli("revert", path, "--slot", HOST)
    cli("ingest", path, mem0_history(file, mem0_row("a", "UPDATE", 3, HOST)))
    assert held(cli, path) == [HOST]


def test_a_set_outlasts_a_store_that_overwrites(cli, path, theirs):
    cli("ingest", path, file := langgraph_put(theirs / "store.db", "ana", "host", {"text": HOST}, 1))
    (fact,) = cli.json("facts", path)
    cli("set", path, "--slot", fact["slot"], "--value", MOVED)
    cli("ingest", path, langgraph_put(file, "ana", "host", {"text": HOST}, 2))
    assert held(cli, path) == [MOVED]


def test_a_set_outlasts_its_line_going_and_coming_back_elsewhere(cli, path, project):
    cli("ingest", path, project.write(f"- {HOST}\n- Use tabs.\n"))
    cli("set", path, "--slot", HOST, "--value", MOVED)
    cli("ingest", path, project.write("- Use tabs.\n"))
    cli("ingest", path, project.write(f"- {HOST}\n", "AGENTS.md"))
    cli("ingest", path, project.root / "AGENTS.md")
    assert held(cli, path) == ["Use tabs.", MOVED]


@pytest.mark.parametrize("git", [False, True])
@pytest.mark.parametrize("first", ["", "CLAUDE.md"])
def test_projects_with_one_folder_name_stay_apart(cli, path, theirs, git, first):
    roots = {name: Project(theirs / name / "api", git=git) for name in ("a", "b", "c/b")}
    for again in (first, "", "CLAUDE.md", "db", "db/CLAUDE.md"):
        for name, project in roots.items():
            if again != first:
                project.write(f"- Team {name} read {again}.\n", "db/CLAUDE.md")
            if not (project.root / "CLAUDE.md").exists():
                project.write(f"- Team {name} owns it.\n")
            cli("ingest", path, project.root / again)
    found = {(value.split()[1], scope) for value, scope in scopes(cli, path).items()}
    assert found == {("a", "api"), ("b", "b/api"), ("c/b", "c/b/api")}


def test_two_files_that_name_no_owner_stay_apart(cli, path, theirs):
    for name in ("shop", "blog"):
        cli("ingest", path, lines(theirs / name / "memory.jsonl", entity(name, f"Runs the {name}")))
    cli("ingest", path, lines(theirs / "blog/memory.jsonl", entity("ana", "Writes posts")))
    found = scopes(cli, path)
    assert (found["Runs the shop"], found["Runs the blog"]) == ("default", "blog/memory")
    assert found["Writes posts"] == "blog/memory"


def test_a_key_that_two_sentences_share_forgets_neither(cli, path, theirs):
    opening = "Before you open a pull request against the main branch of this repository, and after you rebase it,"
    tests, docs = f"{opening} run the tests.", f"{opening} build the docs."
    cli("ingest", path, Project(theirs / "shop").write(f"- {tests}\n- {docs}\n"))
    (key,) = {fact["slot"] for fact in cli.json("facts", path)}
    assert "2 sentences have this key" in cli("forget", path, "--slot", key, status=2).err
    cli("forget", path, "--slot", key, "--value", tests)
    assert held(cli, path) == [docs]


def test_a_transcript_that_goes_on_does_not_bring_an_erased_value_back(cli, path, theirs):
    def said(number, role, text):
        ids = {"uuid": f"u{number}", "parentUuid": f"u{number - 1}" if number > 1 else None, "sessionId": "s"}
        line = {"type": role, "cwd": "/shop", "timestamp": day(1, number).isoformat(), **ids}
        return lines(theirs / "s.jsonl", line | {"message": {"role": role, "content": text}})

    said(1, "user", CLINIC)
    cli("ingest", path, said(2, "user", "Book me in at Harrowgate, please?"))
    cli("forget", path, "--slot", "clinic", "--erase", "--yes")
    assert cli.json("ingest", path, file := said(3, "assistant", "I have booked HARROWGATE for you."))["turns"] == 1
    assert cli.json("ingest", path, file)["turns"] == 0
    assert not on_disk(path.parent, "arrowg") and not on_disk(path.parent, "ARROWG")
    assert on_disk(path.parent, "I have booked ********** for you.")
    cli("ingest", path, said(4, "user", CLINIC))
    assert held(cli, path) == ["Harrowgate"]
    assert cli.json("verify", path)["ok"]
