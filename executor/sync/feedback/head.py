"""What is wrong with a pull request's head commit: checks that it fails, or a conflict."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from executor import trees
from executor.agents.markup import paragraphs
from executor.forge.errors import RequestRefused
from executor.forge.model import Check, CheckState, PullRequest
from executor.forge.protocol import ForgeClient
from executor.forge.text import without_secrets
from executor.landing.remote import fetch_ref
from executor.landing.target import Target
from executor.process.output import ESCAPE_CODES
from executor.project import Project
from storage import times
from storage.git import Git
from storage.ledger.forge import feedback
from storage.ledger.landings.commits import merge_change
from storage.ledger.revisions import CI, ChangeRequest
from storage.terminal import one_line, printable, some_of, well_formed

MOST_LOGS = 4
LOG_START, LOG_END = 1500, 6000  # characters: the command comes first, and the failure last
_COMPLAINT = re.compile(r"(?i)\bfail(?:s|ed|ures?)?\b|error\b|\bpanic|^\s*not ok\b|[●✕✖✗]")
_VARYING = re.compile(r"\S*/te?mp/\S*|\b(?=[a-f]*\d)[\da-f]{7,}\b|\b\d[\w.]*|[=_-]{2,}")
_TRIGGER = re.compile(r" \((?:push|pull_request\w*)\)$")  # Gitea adds it to a job's name


class Faults(NamedTuple):
    failed: Sequence[Check] = ()  # and the change is to blame
    why_replay: str = ""  # what moving the change onto the base's tip should cure
    is_early: bool = False  # whether other checks, which may fail too, have yet to end

    def __bool__(self) -> bool:
        return bool(self.failed or self.why_replay)


def faults_of(project: Project, target: Target, client: ForgeClient, pull: PullRequest) -> Faults:
    """A check is not held against the change if the base fails it in the same way."""
    git, tip = project.git, target.base_tip()
    checks = client.checks(pull.head)
    failed = [it for it in checks if it.state == "failed"]
    start = _starting_point(project, target, pull) or tip
    conflicts = _conflicts(git, pull.head, tip, start) if start != tip else []
    why = f"It conflicts with the base in {some_of(conflicts, 5)}." if conflicts else ""
    if not failed:
        return Faults(why_replay=why)
    base = {commit: client.checks(commit) for commit in {tip, start}}

    def is_inherited(check: Check) -> bool:
        return any(
            _fails_alike(project, client, pull, check, commit, it)
            for commit in base
            for it in _namesakes([check], base[commit], "failed")
        )

    ours = [it for it in failed if not is_inherited(it)]
    if _namesakes([it for it in failed if it not in ours], base[tip], "passed"):
        why = why or "The base failed the same check, and has been fixed."
    awaited = [it for it in checks if it.state == "pending"]
    awaited += _namesakes(ours, base[start], "pending")
    return Faults(ours, why, is_early=bool(awaited) and not why)


def complaints(log: str) -> set[str]:
    """Return the lines that tell of a failure, less what differs between any two runs."""
    lines = ESCAPE_CODES.sub("", log).splitlines()
    return {" ".join(_VARYING.sub("", it).split()) for it in lines if _COMPLAINT.search(it)}


def _fails_alike(
    project: Project, client: ForgeClient, pull: PullRequest, check: Check, base: str, its: Check
) -> bool:
    """Whether the check has no complaint that the base's lacks. Two logs are compared only once."""
    pair = f"{pull.head[:12]}-{check.id}-{base[:12]}-{its.id}"  # Gitea counts ids by commit
    alike, unlike = f"alike-{pair}", f"unlike-{pair}"
    with project.reading() as db:
        known = feedback.handled(db, pull.url).keys
    if known & {alike, unlike}:
        return alike in known
    ours, theirs = (complaints(_log(client, it)) for it in (check, its))
    is_alike = not theirs or ours <= theirs  # if the base does not say why, the name decides
    with project.writing() as db:
        feedback.record(db, pull.url, [alike if is_alike else unlike])
    return is_alike


def as_request(client: ForgeClient, failed: Sequence[Check]) -> ChangeRequest:
    logs = [
        excerpt(f"{one_line(it.name)} failed:\n{_log(client, it)}") for it in failed[:MOST_LOGS]
    ]
    others = some_of([one_line(it.name) for it in failed[MOST_LOGS:]], 20)
    text = paragraphs(*logs, others and f"These failed too: {others}")
    return ChangeRequest(CI, times.now(), well_formed(text))


def excerpt(log: str) -> str:
    """Shorten a log, after its secrets have gone: half of one would not be recognised."""
    plain = printable(without_secrets(ESCAPE_CODES.sub("", log.replace("\r\n", "\n")))).strip()
    if (left_out := len(plain) - LOG_START - LOG_END) <= 0:
        return plain
    return f"{plain[:LOG_START]}\n[{left_out} characters left out]\n{plain[-LOG_END:]}"


def _log(client: ForgeClient, check: Check) -> str:
    try:
        return client.failure_log(check)
    except RequestRefused:  # it has expired, or the token may not read it
        return check.summary


def _conflicts(git: Git, head: str, tip: str, start: str) -> list[str]:
    """Include a file that one side moved and the other changed: git merges that, and Gitea not."""

    def paths(commit: str, kind: str) -> set[str]:
        return set(trees.changed_paths(git, start, commit, "--no-renames", f"--diff-filter={kind}"))

    moved = (paths(head, "D") & paths(tip, "M")) | (paths(head, "M") & paths(tip, "D"))
    return merge_change(git, head, tip, start)[1] or sorted(moved)


def _starting_point(project: Project, target: Target, pull: PullRequest) -> str:
    """Return the commit of the base that the head builds on, or "" if that cannot be told."""
    git = project.git
    if target.remote and not git.resolve(pull.head):  # a person or another machine pushed it
        fetch_ref(project, target.remote.remote, f"refs/pull/{pull.number}/head")  # or next round
    return git.attempt("merge-base", target.base_ref, pull.head).output


def _namesakes(checks: Sequence[Check], among: Sequence[Check], state: CheckState) -> list[Check]:
    names = set(map(_name, checks))
    return [it for it in among if it.state == state and _name(it) in names]


def _name(check: Check) -> str:
    return _TRIGGER.sub("", check.name)
