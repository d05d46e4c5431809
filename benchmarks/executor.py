"""Time `vc execute` as a whole process, with shell scripts as its agent and its gate."""

import json
import sqlite3
import time
from contextlib import closing, contextmanager
from statistics import median

import psutil

from benchmarks.support import add_tasks, cost_of, row, scratch_repo, write_tracker
from storage import times
from tests.support.executing import WRITE_A_FILE, by_run, command_line
from tests.support.repo import wait_until

ROUNDS, MISSIONS = 3, 30
BARE_GIT = f"""set -e
for number in $(seq {MISSIONS}); do
    git worktree add -q --detach ../bare bare
    echo $number > ../bare/$$-$number.txt
    git -C ../bare add -A
    git -C ../bare commit -qm "Task $number"
    git -C ../bare update-ref refs/heads/bare HEAD
    git worktree remove ../bare
done"""
WORKERS, ISSUES, AGENT_SECONDS, GATE_SECONDS = 16, 64, 8, 3
IDEAL = GATE_SECONDS + ISSUES // WORKERS * (AGENT_SECONDS + GATE_SECONDS)
REVIEWERS, REVIEWED, REVIEW_SECONDS, QUICK_GATE_SECONDS = 8, 16, 8, 1
WAKINGS, IDLE_SECONDS = 10, 30
STORED_ISSUES, STORED_EVENTS = 100_000, 1_000_000


def main():
    for measure in MEASURES.values():
        measure()


def mission():
    print(f"{MISSIONS} missions in 3,000 files: least of {ROUNDS} interleaved rounds")
    bare, ours = _least_of_rounds(
        lambda: _seconds_in_a_new_project("sh", "-c", BARE_GIT, branch="bare"),
        lambda: _seconds_in_a_new_project(*command_line(WRITE_A_FILE, "--drain")),
    )
    row("bare git commands", f"{bare:.1f} s")
    row("vc execute --drain", f"{ours:.1f} s, {ours / bare:.2f}x", "<= 1.3x", ours <= 1.3 * bare)


def workers():
    print(f"{ISSUES} issues on {WORKERS} workers: agent {AGENT_SECONDS} s, gate {GATE_SECONDS} s")
    wall = _seconds_to_drain(["Task"] * ISSUES, gate_jobs=WORKERS)
    row("ideal: the baseline and four rounds", f"{IDEAL} s")
    row("vc execute", f"{wall:.1f} s, {IDEAL / wall:.0%} of ideal", ">= 95%", IDEAL / wall >= 0.95)


def failures():
    print(f"{ISSUES} issues on {WORKERS} workers, with every tenth change failing the gate")
    titles = ["Breaks" if number % 10 == 9 else "Task" for number in range(ISSUES)]
    serial = _seconds_to_drain(titles, gate_jobs=1)
    row("a serial queue: one gate job", f"{serial:.1f} s")
    stacked = _seconds_to_drain(titles, gate_jobs=WORKERS)
    row(f"{WORKERS} gate jobs", f"{stacked:.1f} s, {serial / stacked:.1f}x as fast")


def reviews():
    print(
        f"{REVIEWED} issues on {REVIEWERS} workers and one gate job: agent {AGENT_SECONDS} s, "
        f"gate {QUICK_GATE_SECONDS} s, review {REVIEW_SECONDS} s"
    )
    one_run = AGENT_SECONDS + QUICK_GATE_SECONDS + REVIEW_SECONDS
    stagger = (REVIEWERS - 1) * QUICK_GATE_SECONDS  # the first round reaches the gate all at once
    ideal = QUICK_GATE_SECONDS + stagger + REVIEWED // REVIEWERS * one_run
    approve = """echo '{"verdict": "approve", "summary": "Good"}' > "$VC_REPORT_FILE\""""
    reviewer = json.dumps(f"sleep {REVIEW_SECONDS}; {approve}")
    settings = f"agents.boss.command = {reviewer}\nsupervisor = {{agent = 'boss', assess = false}}"
    agent = f"sleep {AGENT_SECONDS}; {WRITE_A_FILE}"
    flags = f"--drain --workers {REVIEWERS} --gate-jobs 1".split()
    with scratch_repo({"vc.toml": settings}) as repo:
        add_tasks(repo, ["Task"] * REVIEWED)
        wall = cost_of(repo, *command_line(agent, *flags, gate=f"sleep {QUICK_GATE_SECONDS}")).wall
        assert [run["outcome"] for run in repo.runs()] == ["landed"] * REVIEWED
        assert repo.sql("SELECT phase FROM opinions") == [("review",)] * REVIEWED
        [(gated,)] = repo.sql("SELECT count(*) FROM gate_results WHERE run_id IS NOT NULL")
    row("ideal: the best that one gate job allows", f"{ideal} s")
    figure = f"{wall:.1f} s, {ideal / wall:.0%} of ideal, {gated} gate runs"
    row("vc execute", figure, ">= 85%", ideal / wall >= 0.85)


def waking():
    print(f"From `bd create` returning to the agent starting: {WAKINGS} times")
    delays = []
    with _idle_executor('touch "$HOME/started"; ' + WRITE_A_FILE) as (repo, executor):
        for number in range(WAKINGS):
            time.sleep(0.5 + number / 97)  # so as not to keep step with the executor's polling
            repo.bd("create", f"Task {number}")
            created = time.time()
            _await_idleness(executor)
            delays.append((repo.home / "started").stat().st_mtime - created)
        bare = min(cost_of(repo, "git", "worktree", "add", "-q", f"../{n}").wall for n in "abc")
    row("git worktree add", f"{bare * 1000:.0f} ms")
    figure = f"median {median(delays) * 1000:.0f} ms, worst {max(delays) * 1000:.0f} ms"
    row("vc execute", figure, "< 500 ms", max(delays) < 0.5)


def idle():
    print(f"An idle executor and its children, over {IDLE_SECONDS} s")
    with _idle_executor(WRITE_A_FILE) as (repo, executor):
        poll = repo.start("sh", "-c", "while sleep 5; do git rev-parse HEAD; done")
        before = [_cpu_seconds(process) for process in (poll, executor)]
        time.sleep(IDLE_SECONDS)
        bare, ours = (
            (_cpu_seconds(process) - earlier) / IDLE_SECONDS
            for process, earlier in zip((poll, executor), before, strict=True)
        )
    row("a shell that asks git every 5 s", f"{bare:.2%} of a core")
    row("vc execute", f"{ours:.2%} of a core", "< 1%", ours < 0.01)


def history():
    missions = 40  # long enough to include writing the issue file
    print(f"A mission in a small repository: least of {ROUNDS} interleaved rounds of {missions}")
    with scratch_repo() as small, scratch_repo() as large:
        write_tracker(large, STORED_ISSUES)
        for repo in (small, large):
            add_tasks(repo, ["Task"] * ROUNDS * missions)
        _store_events(large)
        empty, full = _least_of_rounds(
            lambda: _seconds_a_mission(small, missions), lambda: _seconds_a_mission(large, missions)
        )
    row("an otherwise empty tracker", f"{empty * 1000:.0f} ms")
    stored = f"{STORED_ISSUES:,} issues, {STORED_EVENTS:,} events"
    row(stored, f"{full * 1000:.0f} ms, {full / empty:.2f}x", "<= 2x", full <= 2 * empty)


def _least_of_rounds(*measures):
    rounds = [[measure() for measure in measures] for _ in range(ROUNDS)]
    return map(min, zip(*rounds, strict=True))


def _seconds_in_a_new_project(*argv, branch="vc/landed"):
    """Time a whole process that puts a commit for each task on the branch. No gate has run yet."""
    files = {f"part{n // 50}/file{n}.txt": f"Line of file {n}\n" * 100 for n in range(3000)}
    with scratch_repo(files) as repo:
        add_tasks(repo, ["Task"] * MISSIONS)
        repo.git("branch", "bare")
        wall = cost_of(repo, *argv).wall
        assert int(repo.git("rev-list", "--count", f"HEAD..{branch}")) == MISSIONS
    return wall


def _seconds_a_mission(repo, missions):
    """Time from the first claim to the end of the last run, without the executor's start."""
    cost_of(repo, *command_line(WRITE_A_FILE, "--drain", "--max-missions", str(missions)))
    runs = repo.runs()[-missions:]
    assert [run["outcome"] for run in runs] == ["landed"] * missions
    taken = times.parse(runs[-1]["ended_at"]) - times.parse(runs[0]["started_at"])
    return taken / times.SECOND / missions


def _seconds_to_drain(titles, *, gate_jobs):
    agent = f"sleep {AGENT_SECONDS}; " + by_run(Breaks="touch broken")
    gate = f"sleep {GATE_SECONDS}; test ! -e broken"
    flags = f"--drain --workers {WORKERS} --gate-jobs {gate_jobs} --repairs 0 --max-attempts 1"
    with scratch_repo() as repo:
        add_tasks(repo, titles)
        cost = cost_of(repo, *command_line(agent, *flags.split(), gate=gate))
        assert sum(run["outcome"] == "landed" for run in repo.runs()) == titles.count("Task")
    return cost.wall


@contextmanager
def _idle_executor(agent):
    """Yield an executor that has landed a change, so that the gates are known to pass."""
    with scratch_repo() as repo:
        add_tasks(repo, ["Task"])
        executor = repo.start(*command_line(agent))
        _await_idleness(executor)
        wait_until(lambda: '"closed"' in repo.issue_file.read_text(), "the export")
        yield repo, executor


def _await_idleness(executor):
    assert any("Waiting for new work" in line for line in executor.stdout), executor.stderr.read()


def _cpu_seconds(process):
    used = psutil.Process(process.pid).cpu_times()
    return used.user + used.system + used.children_user + used.children_system


def _store_events(repo):
    """Store ten events for each issue, too young to expire."""
    now, kinds = times.now(), ["run_started", "agent", "action", "gate", "run_ended"]
    events = (
        (now - STORED_EVENTS + n, kinds[n % 5], f"r-{n // 10:08}", f"shop-{n // 10:06}")
        for n in range(STORED_EVENTS)
    )
    with closing(sqlite3.connect(repo.path / ".beads/beads.db")) as db, db:
        db.executemany(
            """INSERT INTO events (at, kind, run_id, issue_id, message, data)
               VALUES (?, ?, ?, ?, 'Something happened, and this line says what.', '{}')""",
            events,
        )


MEASURES = {it.__name__: it for it in (mission, workers, failures, reviews, waking, idle, history)}
