"""What is wrong with a pull request's head commit: checks that it fails, or a conflict."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from executor.agents.markup import paragraphs
from executor.forge.errors import RequestRefused
from executor.forge.model import Check, PullRequest
from executor.forge.protocol import ForgeClient
from executor.forge.text import without_secrets
from executor.landing.remote import fetch_ref
from executor.landing.target import Target
from executor.process.output import ESCAPE_CODES
from executor.project import Project
from storage import times
from storage.ledger.landings.commits import merge_change
from storage.ledger.revisions import CI, ChangeRequest
from storage.terminal import one_line, printable, some_of, well_formed

MOST_LOGS = 4
LOG_START, LOG_END = 1500, 6000  # characters: the command comes first, and the failure last
_TRIGGER = re.compile(r" \((?:push|pull_request\w*)\)$")  # Gitea adds it to a job's name


class Faults(NamedTuple):
    failed: Sequence[Check] = ()  # and the change is to blame
    why_replay: str = ""  # what moving the change onto the base's tip should cure
    is_early: bool = False  # whether other checks, which may fail too, have yet to end

    def __bool__(self) -> bool:
        return bool(self.failed or self.why_replay)


def faults_of(project: Project, target: Target, client: ForgeClient, pull: PullRequest) -> Faults:
    """A check is not held against the change if the base fails the one of the same name."""
    git, tip = project.git, target.base_tip()
    checks = client.checks(pull.head)
    failed = [it for it in checks if it.state == "failed"]
    start = _starting_point(project, target, pull) or tip
    conflicts = merge_change(git, pull.head, tip, start)[1] if start != tip else []
    why = f"It conflicts with the base in {some_of(conflicts, 5)}." if conflicts else ""
    if not failed:
        return Faults(why_replay=why)
    now = _states(client, tip)
    then = now if start == tip else _states(client, start)
    ours = [it for it in failed if "failed" not in (then.get(_name(it)), now.get(_name(it)))]
    if any(now.get(_name(it)) == "passed" for it in failed if it not in ours):
        why = why or "The base failed the same check, and has been fixed."
    states = [*(it.state for it in checks), *(then.get(_name(it)) for it in ours)]
    return Faults(ours, why, is_early="pending" in states and not why)


def as_request(client: ForgeClient, failed: Sequence[Check]) -> ChangeRequest:
    logs = [_log(client, it) for it in failed[:MOST_LOGS]]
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
        log = client.failure_log(check)
    except RequestRefused:  # it has expired, or the token may not read it
        log = check.summary
    return excerpt(f"{one_line(check.name)} failed:\n{log}")


def _starting_point(project: Project, target: Target, pull: PullRequest) -> str:
    """Return the commit of the base that the head builds on, or "" if that cannot be told."""
    git = project.git
    if target.remote and not git.resolve(pull.head):  # a person or another machine pushed it
        fetch_ref(project, target.remote.remote, f"refs/pull/{pull.number}/head")  # or next round
    return git.attempt("merge-base", target.base_ref, pull.head).output


def _states(client: ForgeClient, commit: str) -> dict[str, str]:
    return {_name(it): it.state for it in client.checks(commit)}


def _name(check: Check) -> str:
    return _TRIGGER.sub("", check.name)
