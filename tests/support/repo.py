"""A scratch repository with a scratch home, and the real `vc` and `bd` of this very tree."""

import io
import json
import os
import shlex
import shutil
import subprocess
import sys
import time
from contextlib import chdir, redirect_stdout
from pathlib import Path
from unittest import mock

import pytest

from storage.cli import main as bd_main
from storage.database import PlainDatabase
from storage.ledger import runs
from storage.location import VARIABLE
from storage.session import Session
from storage.workspace import find_workspace
from tests.support import lock_order, signatures  # noqa: F401 - imported for their effects
from tests.support.warm import WarmProcess, would_start_alike

TREE = Path(__file__).parents[2]
SHARED = TREE.parent / "shared"
PATIENCE = 120
COMMANDS = ("vc", "bd")
UNCHECKED = {
    "sqlite": ("COMMIT", "PRAGMA foreign_keys = OFF", "BEGIN IMMEDIATE"),
    "postgres": ("SET LOCAL session_replication_role = replica",),
}


def shared(path):
    """Return the path of a public data file, or skip the test if it is missing."""
    if not (SHARED / path).exists():
        pytest.skip(f"the public data has no {path}")
    return SHARED / path


def wait_until(condition, what="the condition"):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return result


def install_commands(folder):
    folder.mkdir(parents=True, exist_ok=True)
    for name in COMMANDS:
        (folder / name).write_bytes(_script(name))
        (folder / name).chmod(0o755)
    return folder


def _script(name):
    code = f"import sys; sys.path.insert(0, {str(TREE)!r}); import vc_launcher as it; it.{name}()"
    return os.fsencode(f'#!/bin/sh\nexec {shlex.join([sys.executable, "-Ic", code])} "$@"\n')


def _can_start_warm(program, env):
    """Whether it is our own script, with git on PATH, which GitPython looks for on import."""
    found = program in COMMANDS and shutil.which(program, path=env["PATH"])
    ours = found and Path(found).read_bytes() == _script(program)
    return ours and shutil.which("git", path=env["PATH"]) and would_start_alike(env)


class Repo:
    # Under `--database=postgres`, gives each repository a database, as each has a SQLite file.
    new_database = None

    def __init__(self, path, commands, scratch=None):
        self.path = path
        self.commands = commands
        self.scratch = scratch or path.parent
        self.home = self.scratch / "home"
        self.started = []
        self.cold = False  # set it in a test about start-up or imports
        self.env = {
            "PATH": os.pathsep.join([str(commands), str(Path(sys.executable).parent), os.defpath]),
            "HOME": str(self.home),
            "LANG": "C.UTF-8",
            "GIT_CONFIG_NOSYSTEM": "1",
            "VC_NO_TRIAL": "1",  # or `vc init` would run the gates that it finds
            "DBUS_SYSTEM_BUS_ADDRESS": f"unix:path={self.scratch}/no-bus",  # for the wake lock
        }
        if Repo.new_database:
            self.env[VARIABLE] = Repo.new_database()
        path.mkdir(parents=True, exist_ok=True)
        self.home.mkdir(exist_ok=True)
        (self.home / ".gitconfig").write_text(
            "[user]\nname = Tester\nemail = tester@example.com\n[init]\ndefaultBranch = main\n"
        )

    @property
    def issue_file(self):
        return self.path / ".beads" / "issues.jsonl"

    def session(self):
        """Open a session on its tracker, with the database that its commands use."""
        workspace = find_workspace(self.path)
        if url := self.env.get(VARIABLE):
            from storage.dialects.postgres.database import SharedDatabase

            return Session(workspace, SharedDatabase(url))
        session = Session(workspace, PlainDatabase(workspace.database))
        session.database.close()  # a fork that inherits an open connection takes no locks
        return session

    def sql(self, statement):
        """Run SQL directly, without checking foreign keys or importing the file."""
        with self.session().database.renewing() as db:
            if statement.startswith("SELECT"):
                return [tuple(row) for row in db.rows(statement)]
            for preparation in UNCHECKED["postgres" if db.is_shared else "sqlite"]:
                db.run(preparation)
            return db.run(statement)

    def lose_database(self):
        if self.env.get(VARIABLE):
            self.sql("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        for file in self.path.glob(".beads/beads.db*"):
            file.unlink()

    def enter(self, monkeypatch):
        """Give this process the folder and environment of the repository's commands."""
        monkeypatch.chdir(self.path)
        for name, value in self.env.items():
            monkeypatch.setenv(name, value)

    def run(self, *argv, status=0, cwd=None, env=None, stdin=""):
        """Run a program to its end, and check its exit status unless that is None."""
        with self._open(argv, cwd or self.path, self.env | (env or {}), subprocess.PIPE) as process:
            try:
                output = process.communicate(stdin, PATIENCE)
            finally:
                process.kill()
        done = subprocess.CompletedProcess(process.args, process.returncode, *output)
        assert "Traceback" not in done.stderr, done.stderr
        assert status in (None, done.returncode), f"{argv}\n{done.stdout}\n{done.stderr}"
        return done

    def start(self, *argv, **options):
        process = self._open(argv, self.path, self.env, subprocess.DEVNULL, **options)
        self.started.append(process)
        return process

    def _open(self, argv, cwd, env, stdin, **options):
        words = [str(word) for word in argv]
        warm = not (self.cold or options) and _can_start_warm(words[0], env)
        pipes = {"stdin": stdin, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return (WarmProcess if warm else subprocess.Popen)(
            words, cwd=cwd, env=env, text=True, start_new_session=True, **pipes | options
        )

    def close(self):
        for process in self.started:
            process.kill()
            with process:
                pass

    def only_on_path(self, *programs):
        """Return a folder for PATH that holds our commands and these programs, and no agent."""
        folder = install_commands(self.scratch / "bare-path")
        for program in programs:
            (folder / program).symlink_to(shutil.which(program))
        return folder

    def git(self, *arguments, **options):
        return self.run("git", *arguments, **options).stdout.strip()

    def bd(self, *arguments, **options):
        return json.loads(self.run("bd", *arguments, "--json", **options).stdout)

    def vc(self, *arguments, **options):
        return json.loads(self.run("vc", *arguments, "--json", **options).stdout)

    def write(self, files):
        for name, content in files.items():
            file = self.path / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content if isinstance(content, bytes) else content.encode())
            if name.endswith(".sh"):
                file.chmod(0o755)

    def commit(self, files, message="Change some files"):
        self.write(files)
        self.git("add", "--", *files)
        self.git("commit", "-qm", message)
        return self.git("rev-parse", "HEAD")

    def create(self, title, *flags):
        return self._bd_in_this_process("create", title, *flags)["id"]

    def show(self, issue_id):
        [issue] = self._bd_in_this_process("show", issue_id)
        return issue

    def runs(self, issue_id=None):
        """Return the stored fields of `vc runs --json`, without starting a process."""
        with self.session().reading() as db:
            found = runs.of_issue(db, issue_id) if issue_id else runs.select(db)
        return [run.as_json() for run in found]

    def _bd_in_this_process(self, *arguments):
        shell = mock.patch.dict(os.environ, self.env, clear=True)
        with shell, chdir(self.path), redirect_stdout(io.StringIO()) as output:
            assert bd_main.run(["--actor", "Tester", "--json", *arguments]) == 0
        return json.loads(output.getvalue())
