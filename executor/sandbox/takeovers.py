"""Hand a sandbox to a person. It is not cleaned up until the takeover ends."""

import json
from dataclasses import dataclass
from pathlib import Path

from executor import trees
from executor.project import Project
from executor.project.repository import Repository
from executor.sandbox.copying import files_to_copy
from executor.sandbox.lifecycle import clear_abandoned
from executor.sandbox.record import TAKEOVER_SUFFIX, Record, is_ours, record_file, takeover_records
from executor.sandbox.sandbox import Sandbox
from executor.sandbox.worktree import Worktree, saved_ref
from storage.files import replace_atomically
from storage.git import Git
from storage.sandbox_marker import MARKER


@dataclass(frozen=True)
class Takeover:
    record: Record
    issue_id: str
    start: str  # the commit of the target that it was made from

    @property
    def path(self) -> Path:
        return self.record.worktree


def hand_to_user(sandbox: Sandbox, issue_id: str, start: str) -> Takeover:
    project, record = sandbox.project, sandbox.record
    record.write(project)
    # Without the marker, the person's `vc` and `bd` reach the real tracker.
    Path(record.folder, MARKER).unlink(missing_ok=True)
    terms = json.dumps({"issue_id": issue_id, "start": start})
    replace_atomically(record_file(project, record.name, TAKEOVER_SUFFIX), terms.encode())
    return Takeover(record, issue_id, start)


def takeover_of(project: Repository, issue_id: str) -> Takeover | None:
    for record in takeover_records(project):
        terms = json.loads(record_file(project, record.name, TAKEOVER_SUFFIX).read_bytes())
        if terms["issue_id"] == issue_id and is_ours(project, record.name):
            return Takeover(record, **terms)
    return None


def work_in(project: Project, loan: Takeover, tip: str) -> str | None:
    """Return all of the person's changes, committed or not, as one commit, or None if none."""
    worktree = Worktree(project, loan.record)
    if not worktree.exists:
        return None
    worktree.find_submodules(loan.start)
    _release_staged_artefacts(project, loan)
    tree, parent = worktree.snapshot(), _fork_point(project, loan, tip)
    if tree == trees.tree_of(project.git, parent):
        return None
    return trees.scratch_commit(project.git, tree, parent, f"Work on {loan.issue_id}")


def end_takeover(project: Project, loan: Takeover, kept: str | None) -> None:
    """Remove the sandbox, first saving whatever has changed since the commit `kept`."""
    name = loan.record.name
    loan.record.editing = kept
    loan.record.write(project)
    record_file(project, name, TAKEOVER_SUFFIX).unlink()
    clear_abandoned(project, [name])
    if project.git.resolve(saved_ref(name)):
        project.warn(f"Your latest edits came too late: git show {saved_ref(name)}")


def _release_staged_artefacts(project: Repository, takeover: Takeover) -> None:
    """Count an artefact that the person added to git, such as a lock file, as their work."""
    staged = set(Git(takeover.path).attempt("ls-files", "-z").output.split("\0"))
    staged -= set(files_to_copy(project))
    takeover.record.artefacts = [path for path in takeover.record.artefacts if path not in staged]


def _fork_point(project: Repository, takeover: Takeover, tip: str) -> str:
    """Return the starting commit, or a later one if the person merged or rebased on the target."""
    shared = Git(takeover.path).attempt("merge-base", "HEAD", tip).output
    is_later = shared and not project.git.is_ancestor(shared, takeover.start)
    return shared if is_later else takeover.start
