"""Replay the target's landings, on a base that has moved or after the target lost some.

The base is never merged in: that would bring back what the user amended away or reverted.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from executor import trees
from executor.landing.ref_clash import require_free_name
from executor.landing.target import Commit, Target
from storage import times
from storage.git import Git
from storage.ledger.landings.survey import Survey
from storage.ledger.runs import Run
from storage.refs import FORK_POINTS, OLD_TIPS

AUTHOR = ("GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_AUTHOR_DATE")


@dataclass
class Rebuild:
    """A new target, made of commits that no ref points to yet."""

    old_tip: str | None
    base: str
    tip: str
    accepted: set[Commit] = field(default_factory=set)
    moved: dict[Commit, str] = field(default_factory=dict)
    dropped: dict[Commit, list[str]] = field(default_factory=dict)  # with the files in conflict
    found: Survey = field(default_factory=Survey)
    cancelled: set[str] = field(default_factory=set)  # landings left out along with their undos
    withdrawn: list[Commit] = field(default_factory=list)  # left out because of a revision
    unwithdrawn: set[str] = field(default_factory=set)  # runs that were to be, and no longer can be

    @property
    def restored(self) -> list[Commit]:
        """The landings that the old target had lost, and the new one has."""
        left_out = {*map(_key, (*self.dropped, *self.accepted, *self.withdrawn)), *self.cancelled}
        return [it for it in self.found.missing if _key(it) not in left_out]


def plan_rebuild(target: Target) -> Rebuild | None:
    """Build the commits of a new target, moving no ref. Return None if none is needed."""
    if target.stands_on_base():
        return None
    require_free_name(target)
    leaving = target.leaving()
    base, found, old_tip = target.base_tip(), target.survey(), target.git.resolve(target.ref)
    withdrawn = [it for it in found.waiting if it.run_id in leaving]
    rebuild = pick_without_undone(target, replace(found, taken={*found.taken, *withdrawn}), base)
    rebuild.old_tip, rebuild.found = old_tip, found
    rebuild.withdrawn, rebuild.unwithdrawn = withdrawn, leaving - set(map(_key, withdrawn))
    rebuild.accepted |= found.taken
    return rebuild


def pick_without_undone(target: Target, found: Survey, base: str) -> Rebuild:
    """Drop a landing and its undo together: half of the pair would bring back unwanted work."""
    pairs = undone_pairs(found.waiting, found.lost, target.expected())
    cancelled: set[str] = set()
    while True:
        wanted = [it for it in found.waiting if _key(it) not in cancelled]
        rebuild = pick(target.git, wanted, base)
        gone = {*map(_key, rebuild.dropped), *(run.id for run in found.lost)} - cancelled
        if not (broken := {key for pair in pairs if pair & gone for key in pair}):
            rebuild.cancelled = cancelled
            return rebuild
        cancelled |= broken


def undone_pairs(waiting: list[Commit], lost: list[Run], landed: list[Run]) -> list[set[str]]:
    """Pair each unaccepted landing with its undo. A `git revert` is matched by its subject."""
    undoers = {run.started_at: run.id for run in landed if run.is_undo}
    pairs = [{run.id, undoers[run.undone_at]} for run in landed if run.undone_at in undoers]
    standing: dict[str, Commit] = {}
    for commit in waiting:
        if commit.run_id:
            standing[f'Revert "{commit.subject}"'] = commit
        elif reverted := standing.pop(commit.subject, None):
            pairs.append({_key(reverted), _key(commit)})
    unaccepted = {*map(_key, waiting), *(run.id for run in lost)}
    return [pair for pair in pairs if pair <= unaccepted]


def _key(commit: Commit) -> str:
    return commit.run_id or commit.id


def pick(git: Git, landings: list[Commit], base: str) -> Rebuild:
    """Replay just these landings on the base."""
    rebuild, tree = Rebuild(None, base, base), trees.tree_of(git, base)
    for landing, (parent, own_tree, author) in zip(landings, _origins(git, landings), strict=True):
        if parent == rebuild.tip:
            rebuild.tip, tree = landing.id, own_tree
            continue
        merge = trees.replay(git, landing.id, rebuild.tip)
        if merge.conflicts:
            rebuild.dropped[landing] = merge.conflicts
        elif merge.tree == tree:
            rebuild.accepted.add(landing)
        else:
            as_author, tree = git.with_env(**author), merge.tree
            rebuild.tip = trees.commit_tree(as_author, tree, rebuild.tip, landing.message)
            rebuild.moved[landing] = rebuild.tip
    return rebuild


def apply_rebuild(target: Target, rebuild: Rebuild) -> bool:
    """Move the target to the rebuilt tip. Return False if another machine has landed meanwhile."""
    if rebuild.moved:  # a ref may point to a commit whose parent `git gc` has just taken
        target.git("rev-list", "--objects", "--quiet", rebuild.tip, f"^{rebuild.base}")
    others = {FORK_POINTS + target.name: rebuild.base}
    is_rewritten = rebuild.moved or rebuild.dropped or rebuild.cancelled or rebuild.withdrawn
    if rebuild.old_tip and is_rewritten:
        others[f"{OLD_TIPS}{times.now()}"] = rebuild.old_tip
    return target.backend.replace(rebuild.old_tip, rebuild.tip, others)


def _origins(git: Git, landings: list[Commit]) -> Iterator[tuple[str, str, dict[str, str]]]:
    """Yield each commit's first parent, its tree, and its author as environment variables."""
    if not landings:
        return
    options = ("--no-walk=unsorted", "--no-show-signature", "--format=%P%n%T%n%an%n%ae%n%aI")
    listed = git("log", "-z", *options, "--stdin", stdin="".join(f"{it.id}\n" for it in landings))
    for entry in filter(None, listed.split("\0")):
        parents, tree, *author = entry.split("\n")
        yield parents.partition(" ")[0], tree, dict(zip(AUTHOR, author, strict=True))
