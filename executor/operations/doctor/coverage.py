"""Check whether the gates cover the project, and do what its CI does."""

from collections.abc import Iterator

from executor.errors import ExecutorError
from executor.gates.plan import gates_in_force
from executor.operations.doctor.check import Check
from executor.project.repository import Repository
from executor.proposal.survey import Survey
from executor.proposal.words import remarks

TOPICS = ("coverage", "manifests", "untested", "suggested", "missing")


def check_coverage(project: Repository) -> Iterator[Check]:
    """Nothing here fails: the user may know better than the files."""
    try:
        advice = Survey(project.root).advice(gates_in_force(project.root, project.settings))
    except ExecutorError as fault:
        yield Check("coverage", "warning", f"What the gates cover is not known. {fault}")
        return
    for it in remarks(advice):
        yield Check(it.topic, "warning" if it.cure else "note", it.text, it.cure, it.subjects)
