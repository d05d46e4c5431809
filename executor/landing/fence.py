"""Stop a run that lost its lease from landing on a remote target.

For each issue, a ref on the remote holds a run's number, and no run with that number or a lower one
may land. Landing moves the ref in the same atomic push as the target, and a failover moves it
first, so only one of the two can succeed.
"""

import uuid
from functools import partial
from urllib.parse import quote

from executor import trees
from executor.landing.shared_remote import Rejected, SharedRemote
from executor.outcome import FAILED_OVER, EndRun
from storage.errors import GitError
from storage.ledger.runs import Run
from storage.refs import CANDIDATES, FENCES, HEADS

LABEL = "Vc-Fence: "


def fence_ref(issue_id: str) -> str:
    return FENCES + quote(issue_id, safe="").replace(".", "%2E").replace("~", "%7E")


def land_fenced(hub: SharedRemote, run: Run, old: str, new: str) -> bool:
    """Push the target and the fence atomically. Return False if either has moved."""
    ref, target = fence_ref(run.issue_id), HEADS + run.target
    updates = {target: new, ref: _marker(hub, run), CANDIDATES + run.id: None}
    expected = {target: old, ref: _require_fence(hub, run)}
    try:
        if hub.with_retry(partial(hub.push, updates, expected)):
            return True
    except Rejected as refusal:
        hint = f"vc must be free to push to {run.target}, also by force. Leave it unprotected."
        raise GitError(f"{hint}\n{refusal}") from refusal
    _require_fence(hub, run)  # moved by a failover, or by a push of ours whose answer was lost
    return False


def fence_off(hub: SharedRemote, run: Run) -> None:
    """Fence the run off and fetch. Our copy of the target then shows whether it ever lands."""
    ref = fence_ref(run.issue_id)
    while not _is_fenced_off(hub, marker := hub.known(ref), run):
        hub.with_retry(partial(hub.push, {ref: _marker(hub, run)}, expecting={ref: marker}))
    hub.with_retry(lambda: hub.fetch(run.target))


def numbers(hub: SharedRemote) -> dict[str, int]:
    """Return the number that each fence ref holds."""
    copies = hub.copy_of(FENCES)
    listed = hub.project.git.lines("for-each-ref", "--format=%(refname) %(subject)", copies)
    pairs = (line.removeprefix(copies).split(f" {LABEL}") for line in listed)
    return {FENCES + name: int(number) for name, number in pairs}


def number_of(run: Run) -> int:
    return run.fence or run.started_at  # a run from before there were fences has none


def _require_fence(remote: SharedRemote, run: Run) -> str | None:
    if _is_fenced_off(remote, marker := remote.known(fence_ref(run.issue_id)), run):
        raise EndRun(FAILED_OVER)
    return marker


def _is_fenced_off(remote: SharedRemote, marker: str | None, run: Run) -> bool:
    if marker is None:
        return False
    subject = remote.project.git("log", "-1", "--no-show-signature", "--format=%s", marker)
    return int(subject.removeprefix(LABEL)) >= number_of(run)


def _marker(remote: SharedRemote, run: Run) -> str:
    """Make a unique commit: git checks no lease of a ref that already holds what is pushed."""
    return trees.marker_commit(remote.project.git, f"{LABEL}{number_of(run)}\n\n{uuid.uuid4()}")
