"""Sandboxes that are lent to a person. Nothing clears one away until it is given back."""

import json
from dataclasses import dataclass
from pathlib import Path

from executor import trees
from executor.project import Project
from executor.sandbox.copying import files_to_copy
from executor.sandbox.lifecycle import clear_abandoned
from executor.sandbox.record import TAKEOVER_SUFFIX, Record, record_file, takeover_records
from executor.sandbox.sandbox import Sandbox
from executor.sandbox.worktree import Worktree, saved_ref
from storage.files import replace_atomically
from storage.git import Git
from storage.ledger.events import EventKind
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
    Path(record.folder, MARKER).unlink(
        missing_ok=True
    )  # a person's `vc` and `bd` reach the tracker
    terms = json.dumps({"issue_id": issue_id, "start": start})
    replace_atomically(record_file(project, record.name, TAKEOVER_SUFFIX), terms.encode())
    return Takeover(record, issue_id, start)


def takeover_of(project: Project, issue_id: str) -> Takeover | None:
    for record in takeover_records(project):
        terms = json.loads(record_file(project, record.name, TAKEOVER_SUFFIX).read_bytes())
        if terms["issue_id"] == issue_id:
            return Takeover(record, **terms)
    return None


def work_in(project: Project, loan: Takeover, tip: str) -> str | None:
    """All that the person changed, committed or not, as one commit. None if that is nothing."""
    worktree = Worktree(project, loan.record)
    if not worktree.exists:
        return None
    worktree.find_submodules(loan.start)
    _release_staged_artefacts(project, loan)
    tree, parent = worktree.snapshot(), _footing(project, loan, tip)
    if tree == trees.tree_of(project.git, parent):
        return None
    return trees.scratch_commit(project.git, tree, parent, f"Work on {loan.issue_id}")


def end_takeover(project: Project, loan: Takeover, kept: str | None) -> None:
    """Remove it. Whatever has changed since the commit `kept` was made of it is saved first."""
    name = loan.record.name
    loan.record.editing = kept
    loan.record.write(project)
    record_file(project, name, TAKEOVER_SUFFIX).unlink()
    clear_abandoned(project, [name])
    if project.git.resolve(saved_ref(name)):
        project.log_event(
            EventKind.WARNING, f"Your latest edits came too late: git show {saved_ref(name)}"
        )


def _release_staged_artefacts(project: Project, loan: Takeover) -> None:
    """A file of set-up's that the person gave to git, such as a lock file, is their work."""
    staged = set(Git(loan.path).attempt("ls-files", "-z").output.split("\0"))
    staged -= set(files_to_copy(project))
    loan.record.artefacts = [path for path in loan.record.artefacts if path not in staged]


def _footing(project: Project, loan: Takeover, tip: str) -> str:
    """Where it started, unless the person has since merged the target or rebased on it."""
    shared = Git(loan.path).attempt("merge-base", "HEAD", tip).output
    return shared if shared and not project.git.is_ancestor(shared, loan.start) else loan.start
