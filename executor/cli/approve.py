"""`vc approve`."""

from executor.cli import live
from executor.cli.manual_action import open_context, report_landing
from executor.cli.options import AsJson, Base, Gates, Into, IssueId, Land, NoGates, gate_flags
from executor.operations import approve as approving


def approve(
    issue_id: IssueId,
    gate: Gates = None,
    no_gates: NoGates = False,
    base: Base = None,
    into: Into = None,
    land: Land = None,
    as_json: AsJson = False,
) -> None:
    """Land the work that was held for you, if it passes the gates on the current tip."""
    context = open_context(
        issue_id, gates=gate_flags(gate, no_gates), base=base, into=into, land=land
    )
    with live.unless_json(context.project, as_json):
        run = approving.approve(context, issue_id)
    hint = f"{run.issue_id} still waits for you: `vc retry {run.issue_id}` hands it to an agent."
    report_landing(context.project, run, hint, as_json)
