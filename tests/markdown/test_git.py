"""Reading git: what is never run or changed, and the line of history that comes out."""

import os
import subprocess
from pathlib import Path

import pytest

from memscope_store.base.times import DAY, SECOND
from memscope_store.formats.markdown.git import Repository, why_no_repository
from memscope_store.formats.markdown.git_history import history
from memscope_store.formats.markdown.projects import find_project

START = 1_700_000_000 * SECOND


class Repo:
    def __init__(self, path: Path) -> None:
        self.path, self.day = path, 0

    def git(self, *args, author="Ana", day=None, stdin=None):
        date = f"{(START + (self.day if day is None else day) * DAY) // SECOND} +0000"
        own = {"NAME": author, "EMAIL": "a@example.org", "DATE": date}
        environment = {f"GIT_{role}_{name}": value for role in ("AUTHOR", "COMMITTER") for name, value in own.items()}
        command = ["git", "-C", self.path, *args]
        done = subprocess.run(command, env=os.environ | environment, input=stdin, capture_output=True, check=True)
        return done.stdout.decode().strip()

    def commit(self, message, files, **who):
        self.day += 1
        for name, text in files.items():
            (path := self.path / name).parent.mkdir(parents=True, exist_ok=True)
            path.unlink(missing_ok=True)
            if isinstance(text, Path):
                path.symlink_to(text)
            elif text is not None:
                path.write_text(text)
        self.git("add", "--all")
        self.git("commit", "-m", message, **who)
        return self.git("rev-parse", "HEAD")

    def merge(self, branch, *options):
        self.day += 1
        self.git("merge", "--no-ff", "-m", f"Merge {branch}", *options, branch, author="Merger")


@pytest.fixture
def repo(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    (path := tmp_path / "repo").mkdir()
    Repo(path).git("init", "-b", "main")
    return Repo(path)


def read(path):
    project = find_project(path)
    return history(Repository.around(project.root), project)


def credits_of(path):
    return [(step.author, step.message) for step in read(path).steps]


def snapshot(folder):
    return {path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in folder.rglob("*")}


def lines(**changed):
    return "".join(f"- {changed.get(name, name)}\n" for name in "abcdefgh")


def test_no_configured_program_runs_and_nothing_changes(repo, tmp_path):
    repo.commit("First", {"AGENTS.md": "- one\n", ".gitattributes": "*.md diff=own filter=own\n"})
    repo.commit("Second", {"AGENTS.md": "- two\n"})
    signed = repo.git("cat-file", "commit", "HEAD").replace(
        "\n\n", "\ngpgsig -----BEGIN PGP SIGNATURE-----\n x\n -----END PGP SIGNATURE-----\n\n", 1
    )
    repo.git("update-ref", "HEAD", repo.git("hash-object", "-w", "-t", "commit", "--stdin", stdin=signed.encode()))
    marker, program = tmp_path / "ran", tmp_path / "post-index-change"
    program.write_text(f"#!/bin/sh\ntouch '{marker}'\n")
    program.chmod(0o755)
    for key in (
        "core.fsmonitor",
        "core.pager",
        "gpg.program",
        "diff.external",
        "diff.own.textconv",
        "filter.own.clean",
    ):
        repo.git("config", key, program)
    repo.git("config", "core.hooksPath", tmp_path)
    repo.git("config", "log.showSignature", "true")
    repo.git("config", "format.pretty", "%G? %s")
    (repo.path / "AGENTS.md").write_text("- six\n")
    before = snapshot(repo.path / ".git")

    assert credits_of(repo.path) == [("Ana", "First"), ("Ana", "Second")]
    repository = Repository.around(repo.path)
    assert b"+- two" in repository.run("log", "-p")
    assert b"AGENTS.md" in repository.run("ls-files")
    assert repository.run("check-ignore", "--stdin", stdin=b"build\n") == b""
    assert not marker.exists()
    assert snapshot(repo.path / ".git") == before

    for unguarded in ("log", "ls-files"):
        repo.git(unguarded)
        marker.unlink()


@pytest.mark.parametrize(
    "args", [("status",), ("gc",), ("ls-files", "-m"), ("log", "--textconv"), ("log", "--output=x")]
)
def test_a_command_that_could_write_or_run_a_program_is_refused(repo, args):
    with pytest.raises(ValueError, match="could write"):
        Repository.around(repo.path).run(*args)


@pytest.mark.parametrize("left_out", ["blob:none", "tree:0"])
def test_a_partial_clone_fetches_nothing_and_says_so(repo, tmp_path, left_out):
    repo.commit("First", {"AGENTS.md": "- one\n"})
    repo.commit("Second", {"AGENTS.md": "- two\n"})
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", f"--filter={left_out}", repo.path.as_uri(), clone := tmp_path / "clone")
    before = snapshot(clone / ".git")
    steps, [note] = read(clone)
    assert "fetches nothing" in note
    assert [(step.files, step.found) for step in steps] == [({"AGENTS.md": b"- two\n"}, True)] * (left_out != "tree:0")
    assert snapshot(clone / ".git") == before


def test_a_hooks_variables_do_not_aim_git_elsewhere(repo, tmp_path, monkeypatch):
    repo.commit("First", {"AGENTS.md": "- one\n"})
    for name in ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY"):
        monkeypatch.setenv(name, str(tmp_path / "elsewhere"))
    monkeypatch.setenv("GIT_LITERAL_PATHSPECS", "1")
    assert credits_of(repo.path) == [("Ana", "First")]


def test_each_lack_of_history_has_its_note(repo, tmp_path, monkeypatch):
    (repo.path / "AGENTS.md").write_text("- one\n")
    assert read(repo.path) == ([], ("This git repository has no commits yet.",))
    assert "not in a git repository" in why_no_repository(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert Repository.around(repo.path) is None
    assert "not installed" in why_no_repository(repo.path)


@pytest.mark.skipif(not hasattr(os, "geteuid") or os.geteuid() != 0, reason="only root can give a folder away")
def test_another_users_repository_is_not_read(repo):
    os.chown(repo.path, 12345, 12345)
    assert Repository.around(repo.path) is None
    assert "safe.directory" in why_no_repository(repo.path)


def test_a_sub_folder_of_a_worktree(repo, tmp_path):
    repo.commit("Both", {"AGENTS.md": "- top\n", "é [app]/AGENTS.md": "- inner\n"})
    repo.commit("Outside", {"AGENTS.md": "- top again\n"})
    repo.git("worktree", "add", tmp_path / "tree")
    inner, above = tmp_path / "tree" / "é [app]", {"AGENTS.md": b"- top\n", "é [app]/AGENTS.md": b"- inner\n"}
    assert [step.files for step in read(inner).steps] == [above, {"AGENTS.md": b"- top again\n"}]
    (tmp_path / "tree/AGENTS.md").unlink()
    assert [step.files for step in read(inner).steps] == [{"AGENTS.md": b"- inner\n"}]


def test_a_shallow_clone_only_finds_its_first_commit(repo, tmp_path):
    for number in range(3):
        repo.commit("Edit", {"AGENTS.md": f"- {number}\n"})
    repo.git("clone", "--depth=2", repo.path.as_uri(), tmp_path / "clone")
    steps, [note] = read(tmp_path / "clone")
    assert [step.found for step in steps] == [True, False]
    assert "shallow" in note


def test_a_symlink_is_not_content(repo):
    repo.commit("First", {"CLAUDE.md": "- one\n"})
    repo.commit("Twin", {"CLAUDE.md": Path("AGENTS.md"), "AGENTS.md": "- one\n"})
    repo.commit("Triplet", {"GEMINI.md": Path("AGENTS.md")})
    assert [step.files for step in read(repo.path).steps][1:] == [{"AGENTS.md": b"- one\n", "CLAUDE.md": None}]


@pytest.mark.parametrize("left_behind", [None, Path("AGENTS.md"), "@AGENTS.md\n"])
def test_one_file_is_followed_through_renames(repo, left_behind):
    repo.commit("First", {"notes.txt": lines()})
    repo.commit("Rename", {"notes.txt": None, "CLAUDE.md": lines()})
    repo.commit("Rename again", {"CLAUDE.md": left_behind, "AGENTS.md": lines(a="new").replace("-", "*")})
    steps = read(repo.path / "AGENTS.md").steps
    assert (steps[0].message, steps[0].files) == ("First", {"AGENTS.md": lines().encode()})


def test_one_file_is_followed_when_twins_swap_and_swap_back(repo):
    repo.commit("First", {"AGENTS.md": lines(), "CLAUDE.md": Path("AGENTS.md")})
    repo.commit("Swap", {"CLAUDE.md": lines(), "AGENTS.md": Path("CLAUDE.md")})
    repo.commit("Edit", {"CLAUDE.md": lines(a="new")})
    repo.commit("Swap back", {"AGENTS.md": lines(a="new"), "CLAUDE.md": Path("AGENTS.md")})
    versions = [step.files["AGENTS.md"].decode() for step in read(repo.path / "AGENTS.md").steps]
    assert versions == [lines(), lines(), lines(a="new"), lines(a="new")]


def test_a_branch_is_told_by_its_own_commits(repo):
    repo.commit("First", {"AGENTS.md": lines()})
    repo.git("switch", "-c", "side")
    repo.commit("One", {"AGENTS.md": lines(a="1")}, author="Bo")
    repo.git("switch", "main")
    repo.commit("Meanwhile", {"CLAUDE.md": "- x\n"})
    repo.git("switch", "side")
    repo.merge("main")
    repo.commit("Two", {"AGENTS.md": lines(a="2")}, author="Cy")
    repo.git("switch", "main")
    repo.merge("side")
    assert credits_of(repo.path) == [("Ana", "First"), ("Ana", "Meanwhile"), ("Bo", "One"), ("Cy", "Two")]
    assert [(step.at - START) // DAY for step in read(repo.path).steps] == [1, 3, 3, 5]


@pytest.mark.parametrize("kept", [True, False])
def test_both_sides_of_a_merge_changed_the_file(repo, kept):
    repo.commit("First", {"AGENTS.md": lines()})
    repo.git("switch", "-c", "side")
    side = repo.commit("Side", {"AGENTS.md": lines(a="1")}, author="Bo")
    repo.git("switch", "main")
    repo.commit("Main", {"AGENTS.md": lines(h="2")})
    repo.merge("side", *([] if kept else ["--strategy=ours"]))
    later = [(step.commit, step.author, step.message, step.files) for step in read(repo.path).steps[2:]]
    assert later == [(side, "Bo", "Side", {"AGENTS.md": lines(a="1", h="2").encode()})] * kept


def test_a_wrong_clock_does_not_drag_other_commits(repo):
    for number, day in enumerate([5, 2, 20_000, 7]):
        repo.commit("Edit", {"AGENTS.md": f"- {number}\n"}, day=day)
    assert [(step.at - START) // DAY for step in read(repo.path).steps] == [5, 5, 5, 7]
