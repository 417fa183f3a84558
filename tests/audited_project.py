"""A git repository to write memory and code in, and to audit."""

import os
import subprocess


class Project:
    def __init__(self, path, cli):
        self.path, self.cli, self.day = path, cli, 0
        path.mkdir()
        self.git("init", "-q")

    def git(self, *args, stdin=None, folder="."):
        own = {"NAME": "Ana", "EMAIL": "a@example.org", "DATE": f"{1_700_000_000 + self.day * 86400} +0000"}
        environment = {f"GIT_{role}_{name}": value for role in ("AUTHOR", "COMMITTER") for name, value in own.items()}
        command = ["git", "-C", self.path / folder, *args]
        done = subprocess.run(command, env=os.environ | environment, input=stdin, capture_output=True, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout.decode().strip()

    def write(self, files):
        for name, text in files.items():
            (path := self.path / name).parent.mkdir(parents=True, exist_ok=True)
            if text is None:
                self.git("rm", "-q", name)
            else:
                path.write_bytes(text.encode())

    def commit(self, files, message="Change"):
        self.day += 1
        self.write(files)
        self.git("add", "--all", "--force")
        self.git("commit", "-m", message)
        return self.git("rev-parse", "--short=7", "HEAD")

    def found(self, check, *args, folder="."):
        report = self.cli.json("audit", self.path / folder, "--fail-on", "none", *args)
        return [finding for finding in report["findings"] if finding["check"] == check]

    def dead(self):
        return [finding["reason"] for finding in self.found("dead-reference")]

    def apply(self, finding, folder="."):
        self.git("apply", stdin=finding["fix"].encode(), folder=folder)

    def read(self, name):
        return (self.path / name).read_bytes().decode()
