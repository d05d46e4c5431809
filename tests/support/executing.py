"""Run the executor with a shell script as its agent, and check what it leaves behind."""

import json
import shlex
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import psutil

from executor.process.orphans import MARK
from storage.files import locked
from tests.support.repo import wait_until

WRITE_A_FILE = 'echo "$VC_ISSUE_ID" > "$VC_ISSUE_ID.txt"'


def report(status="completed", summary="Did it", *discovered, **fields):
    """Return the shell command with which an agent gives this report."""
    found = [{"title": each} if isinstance(each, str) else each for each in discovered]
    text = json.dumps({"status": status, "summary": summary, "discovered": found, **fields})
    return f'printf %s {shlex.quote(text)} > "$VC_REPORT_FILE"'


def blocker(title):
    return {"title": title, "relation": "blocker"}


def subtask(title):
    return {"title": title, "relation": "subtask"}


def by_run(otherwise=WRITE_A_FILE, **scripts):
    """Return an agent that picks its script by issue title and attempt: `Tidy_2="exit 1"`."""
    title = """$(sed -E 's/.*"title": "([A-Za-z]*).*/\\1/' "$VC_ISSUE_FILE")"""
    cases = "".join(f"{key}|{key}_*)\n{script}\n;;\n" for key, script in scripts.items())
    return f'case "{title}_$VC_ATTEMPT" in\n{cases}*)\n{otherwise}\n;;\nesac'


def command_line(agent, *flags, gate="true"):
    gates = ["--gate", gate] if gate else []
    return ["vc", "execute", "--agent-command", agent, *gates, *flags]


def drain(repo, agent=WRITE_A_FILE, *flags, gate="true", status=0):
    """Work until nothing is left, check that nothing is left behind, and return the output."""
    until = [] if "--once" in flags else ["--drain"]
    done = repo.run(*command_line(agent, *until, *flags, gate=gate), status=status)
    assert_nothing_left_behind(repo)
    return done


def endings(repo, issue_id=None):
    return [(run["outcome"], run["cause"]) for run in repo.runs(issue_id)]


def sandbox_processes(repo):
    marks = (
        (it, (it.info["environ"] or {}).get(MARK, "")) for it in psutil.process_iter(["environ"])
    )
    return [process for process, mark in marks if mark.startswith(str(repo.scratch))]


def assert_nothing_left_behind(repo):
    assert list(repo.home.glob(".local/state/vc/*/*")) == []
    assert list(repo.path.glob(".git/worktrees/vc-*")) == []
    assert list(repo.path.glob(".git/vc/sandboxes/*")) == []
    assert sandbox_processes(repo) == []
    assert '"assignee":"vc:' not in repo.issue_file.read_text()


def pause(repo):
    """Return the shell command with which an agent or a gate waits for `while_paused` to end."""
    return _pause_in(repo.scratch)


def _pause_in(folder):
    return f"touch {folder}/paused; until [ -e {folder}/go ]; do sleep 0.02; done"


@contextmanager
def answering(folder):
    """Give a shell command that calls us and awaits the answer, which a killed shell would miss."""

    def answer():
        wait_until((folder / "paused").exists, "the call")
        (folder / "go").touch()

    with ThreadPoolExecutor() as thread:
        answered = thread.submit(answer)
        yield _pause_in(folder)
        answered.result()


@contextmanager
def while_paused(repo):
    wait_until((repo.scratch / "paused").exists, "the pause")
    yield
    (repo.scratch / "go").touch()


@contextmanager
def between_locks(repo, session):
    """Hold the executor's locks, so that it can be suspended without blocking everyone else."""
    with ExitStack() as held:
        for name in ("recovery", "landing", "sandboxes", "worktrees"):
            held.enter_context(locked(repo.path / ".git" / "vc" / f"{name}.lock"))
        with session.writing():
            yield
