"""Check that ten times the work takes at most twelve times the CPU, child processes included."""

import shutil
import sqlite3
import subprocess
from contextlib import closing

from benchmarks.support import add_tasks, cost_of, row, scratch_repo
from tests.support.executing import WRITE_A_FILE, command_line

LANDINGS, COMMITS, TESTS = 500, 100, 12_000
LIMIT = 12
LINES = 5 * (LANDINGS + COMMITS + 1)
COMMANDS = {
    "vc status": ["vc", "status"],
    "vc report": ["vc", "report"],
    "vc execute, which replays them": command_line("true", "--drain"),
    "vc accept, which replays and gates them": ["vc", "accept"],
}
COPY_THE_RUN = """
    INSERT INTO runs (id, issue_id, attempt, agent, executor_id, target, started_at, ended_at,
                      outcome, gates_passed, intended_outcome, commit_id)
    SELECT ?, ?, attempt, agent, executor_id, target, started_at, ended_at,
           outcome, gates_passed, intended_outcome, ?
    FROM runs WHERE issue_id = 'shop-t0'"""


def main():
    for measure in MEASURES.values():
        measure()


def waiting():
    print(f"{LANDINGS} waiting landings and {COMMITS} new commits in one file: CPU time")
    small, large = _waiting(LANDINGS // 10, COMMITS // 10), _waiting(LANDINGS, COMMITS)
    for name in small:
        _compare(name, small[name], large[name])


def guard():
    print(f"A comment is added to a file of {TESTS:,} tests: CPU time")
    _compare("vc execute", _guard(TESTS // 10), _guard(TESTS))


def _compare(name, tenth, whole):
    figure = f"{tenth:.2f} s at a tenth, {whole:.2f} s, {whole / tenth:.1f}x"
    row(name, figure, f"<= {LIMIT}x", whole <= LIMIT * tenth)


def _waiting(landings, commits):
    """Make one real landing, and write copies of it straight to git and the ledger."""
    with scratch_repo({"list": _text({})}) as repo:
        add_tasks(repo, ["Task"])
        cost_of(repo, *command_line(WRITE_A_FILE, "--drain"))
        names = [(f"r-{number}", f"shop-x{number}") for number in range(1, landings)]
        messages = [f"Task\n\nVc-Issue: {issue}\nVc-Run: {run}" for run, issue in names]
        made = _append(repo, "vc/landed", messages, first_line=0)
        with closing(sqlite3.connect(repo.path / ".beads/beads.db")) as db, db:
            db.executemany(COPY_THE_RUN, [(*it, new) for it, new in zip(names, made, strict=True)])
        _append(repo, "main", ["Mine"] * commits, first_line=5 * LANDINGS)
        repo.git("reset", "-q", "--hard")
        assert repo.vc("status")["landings_waiting"] == landings
        costs = {name: _cpu_on_a_copy(repo, argv) for name, argv in COMMANDS.items()}
        repo.git("merge", "-q", "--squash", "vc/landed")
        repo.git("commit", "-qm", "A squash that names no run")
        assert repo.vc("status")["landings_waiting"] == 0
        return costs | {"vc status, after a squash": cost_of(repo, "vc", "status").cpu}


def _append(repo, branch, messages, *, first_line):
    """Add commits that each change another line of the list."""
    edits, stream = {}, f"reset refs/heads/{branch}\nfrom {repo.git('rev-parse', branch)}\n"
    for number, message in enumerate(messages):
        edits[first_line + 5 * number] = f"{branch} {number}"
        stream += (
            f"commit refs/heads/{branch}\n"
            f"committer A <a@example.com> {1_800_000_000 + number} +0000"
            f"\ndata <<.\n{message}\n.\nM 644 inline list\ndata <<.\n{_text(edits)}.\n"
        )
    importing = ["git", "fast-import", "--quiet"]
    subprocess.run(importing, input=stream, text=True, cwd=repo.path, env=repo.env, check=True)
    return repo.git("rev-list", "--reverse", f"-{len(messages)}", branch).split()


def _text(edits):
    return "".join(f"{edits.get(number, number)}\n" for number in range(LINES))


def _cpu_on_a_copy(repo, argv):
    """Measure on a copy, so that every command finds the same project."""
    original = shutil.copytree(repo.path, repo.scratch / "original")
    cpu = cost_of(repo, *argv).cpu
    shutil.rmtree(repo.path)
    original.rename(repo.path)
    return cpu


def _guard(tests):
    cases = "".join(f"def test_{number}():\n    assert f({number})\n" for number in range(tests))
    with scratch_repo({"tests/test_all.py": cases}) as repo:
        add_tasks(repo, ["Task"])
        agent = "echo '# A comment' >> tests/test_all.py"
        cpu = cost_of(repo, *command_line(agent, "--drain")).cpu
        assert [run["outcome"] for run in repo.runs()] == ["landed"]
    return cpu


MEASURES = {it.__name__: it for it in (waiting, guard)}
