"""`vc reject`: turn down the work of a run that was held for a person."""

from executor.operations.approve import held_run
from executor.project import Project
from executor.run.finish import finish_rejected
from storage.ledger.runs import Run
from storage.tracker import lookup


def reject(project: Project, issue_id: str, why: str = "", *, close: bool = False) -> Run:
    """Fail the held run and return it. Its work keeps its ref, but no later run starts from it."""
    with project.session.writing() as db:
        issue = lookup.get(db, issue_id)
        return finish_rejected(project, db, issue, held_run(db, issue), why, close=close)
