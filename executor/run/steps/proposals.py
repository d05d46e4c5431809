"""Turn the issues that an agent filed with `bd create` into discoveries of its run."""

from collections.abc import Iterator, Sequence

from executor.agents.answers import InvalidAnswer, read_answer
from executor.agents.report import Discovery, Report
from executor.project.store import Store
from executor.run.state import RunState
from executor.sandbox.record import Record, read_record
from executor.sandbox.tracker import proposals_file
from storage.errors import UnreadableFile
from storage.inputs import read_file
from storage.ledger import transitions
from storage.ledger.runs import Run
from storage.model import title_key
from storage.sandbox_marker import PROPOSALS

CUT_SHORT = Report(status="completed", summary="The agent gave no report.")


def take_proposals(job: RunState, report: Report | None) -> None:
    """Add the proposals to the run's report, except for titles that `report` has itself."""
    named = [*job.report.discovered, *(report.discovered if report else ())]
    if new := _new_proposals(job.project, job.run, job.sandbox.record, named):
        job.report = _with_discoveries(job.report, new)
        job.record_report()


def rescue_proposals(project: Store, run: Run) -> None:
    """Take the proposals of a crashed run before its sandbox is removed. Safe to repeat."""
    if not (record := read_record(project, run.id)):
        return
    report = Report.model_validate_json(run.report) if run.report else CUT_SHORT
    if new := _new_proposals(project, run, record, report.discovered):
        with project.writing() as db:
            transitions.record_report(db, run.id, _with_discoveries(report, new).model_dump_json())


def _with_discoveries(report: Report, new: list[Discovery]) -> Report:
    return report.model_copy(update={"discovered": report.discovered + new})


def _new_proposals(
    project: Store, run: Run, record: Record, named: Sequence[Discovery]
) -> list[Discovery]:
    known = {title_key(found.title) for found in named}
    proposed = {title_key(found.title): found for found in _proposals(project, run, record)}
    return [found for key, found in proposed.items() if key not in known]


def _proposals(project: Store, run: Run, record: Record) -> Iterator[Discovery]:
    if not record.holds(path := proposals_file(record)):
        return
    try:
        lines = read_file(path, PROPOSALS).splitlines()
    except (UnreadableFile, PermissionError) as problem:
        project.warn(f"Nothing from the agent's `bd create` was taken: {problem}", run)
        return
    for line in lines:
        try:
            yield read_answer(Discovery, line.decode(errors="replace"))
        except InvalidAnswer as problem:
            project.warn(f"An issue from the agent's `bd create` is invalid: {problem}.", run)
