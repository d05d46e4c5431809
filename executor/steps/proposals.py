"""The issues that an agent filed with `bd create` become discoveries of its run."""

from collections.abc import Iterator

from executor.agents.answers import InvalidAnswer, read_answer
from executor.agents.report import Discovery, Report
from executor.sandbox.tracker import proposals_file
from executor.steps.job import Job
from storage.model import title_key


def take_proposals(job: Job, report: Report | None) -> None:
    """Add them to the run's report. Where `report` names the same title, it has the last word."""
    named = [*job.report.discovered, *(report.discovered if report else ())]
    known = {title_key(found.title) for found in named}
    proposed = {title_key(found.title): found for found in _proposals(job)}
    if new := [found for key, found in proposed.items() if key not in known]:
        job.report = job.report.model_copy(update={"discovered": job.report.discovered + new})
        job.record_report()


def _proposals(job: Job) -> Iterator[Discovery]:
    file = proposals_file(job.sandbox.record)
    for line in file.read_bytes().splitlines() if file.is_file() else ():
        try:
            yield read_answer(Discovery, line.decode(errors="replace"))
        except InvalidAnswer as problem:
            job.note("warning", f"An issue from the agent's `bd create` is no good: {problem}.")
