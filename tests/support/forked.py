"""Run the real `bd` in forked processes, which start fast enough for races and many kills."""

import io
import json
import multiprocessing
import os
import warnings
from contextlib import redirect_stderr, redirect_stdout
from types import SimpleNamespace

from storage import dialects
from storage.cli import app, main  # noqa: F401 - `app` is loaded once here, not in every child
from tests.support.repo import PATIENCE

FORK = multiprocessing.get_context("fork")


class Child:
    """Runs `job(*arguments)` in the repository, in a process of its own."""

    def __init__(self, repo, job, *arguments):
        self._answers, sender = FORK.Pipe(duplex=False)

        def work():
            os.chdir(repo.path)
            os.environ.clear()
            os.environ.update(repo.env)
            sender.send(job(*arguments))

        self.process = FORK.Process(target=work, daemon=True)
        # The warning is about the test runner's own thread, whose locks the child never takes.
        with sender, warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            self.process.start()

    def result(self):
        """Return what the job returned, or None if a signal ended it."""
        with self._answers:
            assert self._answers.poll(PATIENCE), "gave up waiting for a child"
            try:
                return self._answers.recv()
            except EOFError:
                return None
            finally:
                self.process.join()
                assert self.process.exitcode <= 0, "the child raised an exception"


def call_bd(*arguments, actor="Tester"):
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
        status = main.run(["--actor", actor, "--json", *arguments])
    return SimpleNamespace(status=status, answer=json.loads(out.getvalue()), err=err.getvalue())


def issues_in_file(repo):
    issues = [json.loads(line) for line in repo.issue_file.read_bytes().splitlines()]
    by_id = {issue["id"]: issue for issue in issues}
    assert len(by_id) == len(issues), "an id is repeated"
    return by_id


def issues_in_database(repo):
    """Read the database directly: any command would import the file first, and hide a loss."""
    with repo.session().database.transaction(write=False) as db:
        assert dialects.of(db).damage(db) == []
        return {key: json.loads(line) for key, line in db.rows("SELECT id, line FROM issues")}
