"""What must hold in the morning. Each check yields its violations."""

import shutil
import signal
from itertools import product

import psutil

from benchmarks.chaos.shop import GATE, SETUP
from benchmarks.chaos.user import bd
from executor.process.orphans import is_running
from executor.process.shim import reap
from executor.reports.invariants import examine
from storage import times
from tests.support.forked_executor import ask, send


def invariants(repo, before):
    for finding in ask(repo, examine, before):
        if finding.subjects:
            yield f"{finding.problem}: {', '.join(finding.subjects)}"


def issues_are_finished(repo, user, landed):
    issues = {issue["id"]: issue for issue in user.issues()}
    for issue in issues.values():
        status, landings = issue["status"], landed[issue["id"]]
        allowed = {("closed", 1), ("closed" if issue["id"] in user.closed else "blocked", 0)}
        if follow_ups := user.followed_up[issue["id"]]:
            allowed = set(product(("closed", "blocked"), range(1, 2 + follow_ups)))
        if (revised := user.left_with.get(issue["id"])) and issues[revised]["status"] != "closed":
            allowed.add(("open", 0))
        if (status, landings) not in allowed:
            runs = ", ".join(it["cause"] or it["outcome"] for it in repo.runs(issue["id"]))
            yield f"{issue['title']} is {status}, with {landings} landings. Its runs: {runs}"


def edits_are_kept(repo, user):
    issues = {issue["id"]: issue for issue in user.issues()}
    for issue_id, words in user.comments:
        found = [it["text"] for it in bd(repo, "comments", issue_id)].count(words)
        if found != 1:
            yield f"the comment {words} is on {issue_id} {found} times"
    for issue_id, words in user.descriptions.items():
        if issues[issue_id].get("description") != words:
            yield f"{issue_id} has lost its description, {words}"
    for issue_id, (words, moment) in user.closed.items():
        if issues[issue_id].get("close_reason") != words:
            yield f"{issue_id} has not stayed as the user closed it"
        if any(times.parse(run["started_at"]) > moment for run in repo.runs(issue_id)):
            yield f"{issue_id} was run after the user had closed it"


def landings_pass_in_a_fresh_clone(repo, branch):
    clone = repo.scratch / "fresh"
    for commit in repo.git("rev-list", "--grep=^Vc-Issue:", branch).split():
        repo.git("clone", "-q", "--no-checkout", ".", clone)
        repo.git("checkout", "-q", commit, cwd=clone)
        if repo.run("sh", "-c", f"{SETUP} && {GATE}", cwd=clone, status=None).returncode:
            yield f"{repo.git('log', '-1', '--format=%s', commit)} fails the gate in a fresh clone"
        shutil.rmtree(clone)


def end_orphans():
    """End every descendant process, all of which this night started."""
    escapees = list(filter(is_running, psutil.Process().children(recursive=True)))
    named = [f"a process is left: {process}" for process in escapees]
    send(escapees, signal.SIGKILL)
    reap({})
    return named
