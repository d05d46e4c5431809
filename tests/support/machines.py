"""Several clones of one bare remote, each with a home of its own, as if on several machines."""

from executor.reports.invariants import examine
from storage import location
from tests.support.executing import WRITE_A_FILE, command_line
from tests.support.forked_executor import ask
from tests.support.in_process import environment_of
from tests.support.repo import PATIENCE, Repo

TARGET = "vc/landed"


class Team:
    """The clones and their remote. `address` is how they reach it, if not by its path."""

    def __init__(self, folder, commands, url=None, address=None):
        self.folder, self._commands, self._url = folder, commands, url
        self.remote = Repo(folder / "remote" / "shop.git", commands)
        self.address = address or str(self.remote.path)
        self.clones = []
        self.remote.git("init", "-q", "--bare")
        first = Repo(folder / "remote" / "first", commands)
        first.git("init", "-q")
        first.commit({"README.md": "A shop\n", ".beads/issues.jsonl": ""}, "Start")
        first.git("push", "-q", self.remote.path, "main")

    def clone(self, name):
        repo = Repo(self.folder / name / "shop", self._commands)
        repo.git("clone", "-q", self.remote.path, ".")
        repo.git("remote", "set-url", "origin", self.address)
        repo.env[location.VARIABLE] = self._url or ""
        self.clones.append(repo)
        return repo

    def close(self):
        for repo in self.clones:
            repo.close()

    def landings(self, branch=TARGET):
        """Return the issue of each landing, oldest first."""
        trailers = "--format=%(trailers:key=Vc-Issue,valueonly)"
        return self.remote.git("log", "--reverse", trailers, branch).split()

    def refs(self, prefix):
        return self.remote.git("for-each-ref", "--format=%(refname)", f"refs/vc/{prefix}").split()


def executor_command(agent, *flags, gate="true"):
    return command_line(agent, "--remote", "origin", "--poll-interval", "1s", *flags, gate=gate)


def violations(repo):
    with environment_of(repo):
        return {it.check: it.subjects for it in ask(repo, examine) if it.subjects}


def start(repo, agent=WRITE_A_FILE, *flags, gate="true"):
    return repo.start(*executor_command(agent, "--drain", *flags, gate=gate))


def finish(process, status=0):
    """Wait, and return the process's output on one line, so that no wrapping hides a phrase."""
    output, errors = process.communicate(timeout=PATIENCE)
    assert (process.returncode, "Traceback" in errors) == (status, False), output + errors
    return " ".join((output + errors).split())


def drain(repo, agent=WRITE_A_FILE, *flags, gate="true", status=0):
    return finish(start(repo, agent, *flags, gate=gate), status)
