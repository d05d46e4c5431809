"""`vc undo`."""

from executor.cli import live
from executor.cli.manual_action import open_context, report_landing
from executor.cli.options import AsJson, Base, Gates, Into, IssueId, Land, NoGates, gate_flags
from executor.operations import undo as undoing
from storage.cli.display import show


def undo(
    issue_id: IssueId,
    gate: Gates = None,
    no_gates: NoGates = False,
    base: Base = None,
    into: Into = None,
    land: Land = None,
    as_json: AsJson = False,
) -> None:
    """Revert an issue's landing through the gates, and park the issue."""
    flags = {"gates": gate_flags(gate, no_gates), "base": base, "into": into, "land": land}
    context = open_context(issue_id, flags)
    later = undoing.built_on(context.project, issue_id)
    with live.unless_json(context.project, as_json):
        run = undoing.undo(context, issue_id)
    first = f" First undo what built on it, newest first: {', '.join(reversed(later))}."
    hint = f"{run.issue_id} was not undone.{first if later else ''}"
    report_landing(context.project, run, hint, as_json, {"built_on_it": later})
    if run.commit_id and not as_json and context.target.waiting():
        show(f"`vc accept` brings the revert into {context.target.base_name}.")
