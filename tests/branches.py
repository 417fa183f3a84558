"""A git repository with a branch, for the tests of what runs in CI."""

import os
import subprocess

KEY = "sk-ant-api03-Zq8vN2kLr7TbW4xYh1Jd9FmC"
RULES = "# Shop\n\n- The API is in `src/api.py`.\n- Seed with `bin/seed.sh`, then run `bin/check.sh`.\n"
WHO = {f"GIT_{role}_{part}": "Ana" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}


class Repo:
    def __init__(self, path):
        self.path = path

    @classmethod
    def with_an_old_finding(cls, path):
        """On the branch `work`. `main` already names a script that is gone."""
        path.mkdir()
        (repo := cls(path)).git("init", "-q", "-b", "main")
        repo.commit({"AGENTS.md": RULES, "src/api.py": "api\n", "bin/seed.sh": "seed\n", "bin/check.sh": "check\n"})
        repo.commit({"bin/seed.sh": None})
        repo.git("switch", "-qc", "work")
        return repo

    def git(self, *args):
        done = subprocess.run(["git", *args], cwd=self.path, env=os.environ | WHO, capture_output=True, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout.decode().strip()

    def write(self, files):
        for name, text in files.items():
            (path := self.path / name).parent.mkdir(parents=True, exist_ok=True)
            if text is None:
                path.unlink()
            else:
                path.write_text(text, "utf-8")

    def commit(self, files):
        self.write(files)
        self.git("add", "--all")
        self.git("commit", "-qm", "Change")

    def clone(self, *options):
        self.git("clone", "-q", *options, self.path.as_uri(), path := self.path.with_name("clone"))
        return Repo(path)

    def snapshot(self):
        return {path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in self.path.rglob("*")}
