"""What `vc accept` would bring in, and what it would not. Every view of that asks here."""

from dataclasses import dataclass, field, replace

from executor.landing.replay import Rebuild, plan_rebuild
from executor.landing.target import Commit, Target
from storage.ledger.landings.commits import NOBODY
from storage.ledger.landings.survey import Survey

# A trial's commits are thrown away, so they need no identity or signature. With fixed dates, a
# repeated trial writes no new objects.
_TRIAL = NOBODY | {
    "GIT_CONFIG_PARAMETERS": "'commit.gpgsign=false'",
    "GIT_AUTHOR_DATE": "@0 +0000",
    "GIT_COMMITTER_DATE": "@0 +0000",
}


@dataclass(frozen=True)
class Waiting:
    """The fate of each landing. The commits are those that landed, not their replays."""

    landings: list[Commit] = field(default_factory=list)  # would come in, oldest first
    dropped: dict[Commit, list[str]] = field(default_factory=dict)  # with the files in conflict
    cancelled: list[Commit] = field(default_factory=list)  # left out along with their undos
    accepted_runs: set[str] = field(default_factory=set)  # in the base, unknown to the ledger
    found: Survey = field(default_factory=Survey)  # empty if the target stands on the base
    rebuild: Rebuild | None = None


def on_trial(target: Target) -> Target:
    """Return the target for making commits that will be thrown away."""
    return replace(target, git=target.git.with_env(**_TRIAL))


def what_waits(target: Target) -> Waiting:
    """Try the rebuild that `vc accept` would make. No ref moves, and no gate runs.

    Fetch a remote target first.
    """
    if not (rebuild := plan_rebuild(on_trial(target))):
        return Waiting(target.waiting())
    found = rebuild.found
    cancelled = [it for it in found.waiting if (it.run_id or it.id) in rebuild.cancelled]
    staying = {*target.only_in(rebuild.tip), *rebuild.moved}
    return Waiting(
        landings=[it for it in found.waiting if it in staying],
        dropped=rebuild.dropped,
        cancelled=cancelled,
        accepted_runs=found.accepted_runs | {it.run_id for it in rebuild.accepted if it.run_id},
        found=found,
        rebuild=rebuild,
    )
