"""Check whether the gates cover the project, and do what its CI does."""

from collections.abc import Iterator
from pathlib import Path

from executor.configuration.subfolder import seen_from
from executor.errors import ExecutorError
from executor.gates.plan import gates_in_force
from executor.operations.doctor.check import Check
from executor.project.layout import with_files
from executor.project.repository import Repository
from executor.proposal.survey import Advice, Survey
from executor.proposal.words import remarks

TOPICS = ("coverage", "manifests", "untested", "suggested", "missing", "weaker")


def check_coverage(project: Repository) -> Iterator[Check]:
    """Nothing here fails: the user may know better than the files."""
    try:
        advice = _advice(project)
    except ExecutorError as fault:
        yield Check("coverage", "warning", f"What the gates cover is not known. {fault}")
        return
    for it in remarks(advice):
        yield Check(it.topic, "warning" if it.cure else "note", it.text, it.cure, it.subjects)


def _advice(project: Repository) -> Advice:
    """Survey only the tracker's folder if all the gates run there: the rest is not their job."""
    gates, folder = gates_in_force(project.root, project.settings), project.folder
    if folder == "." or not all(Path(gate.cwd).is_relative_to(folder) for gate in gates):
        return Survey(with_files(project.root)).advice(gates)
    own = [seen_from(folder, gate) for gate in gates] or gates_in_force(
        project.home, project.settings
    )
    return Survey(project.home).advice(own)
