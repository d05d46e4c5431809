"""`vc show`."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.text import Text

from executor.cli.formatting import clock, dollars, evidence_line, evidence_rows, percent
from executor.cli.inbox import GATE_VERDICTS
from executor.cli.options import AsJson, Ref
from executor.cli.progress import OUTCOME_STYLES
from executor.cli.result import print_result
from executor.configuration.durations import format_duration
from executor.project import open_project
from executor.reports.detail import detail
from storage.cli.display import cell, table, text
from storage.model import Json

LOG_LINES = 10
LABELS = {"detail": "Ending", "commit": "Commit", "pull_request": "Request", "saved_ref": "Saved"}


def show(ref: Ref, as_json: AsJson = False) -> None:
    """Show every attempt: its assessment, gates, result, cost and saved work."""
    found = detail(open_project(), ref)
    print_result(as_json, found, _layout(found))


def _layout(found: Json) -> Iterator[RenderableType]:
    state = cell(f"({found['status']})", "dim")
    yield Text("  ").join([cell(found["issue"], "bold"), cell(found["title"]), state])
    for attempt in found["attempts"]:  # a lone attempt begins with its doubts anyway
        if attempt["commit"] and attempt["doubts"] and len(found["attempts"]) > 1:
            yield Text(f"{attempt['heading']} is doubtful. ") + evidence_line(attempt)[0]
    if description := found["description"].strip():
        yield text(description, "dim")
    for attempt in found["attempts"]:
        rows = [(cell(name, "dim"), value) for name, value in _facts(attempt)]
        yield from ("", _heading(attempt), table(("", ""), rows, header=False))
    if not found["attempts"]:
        yield "It has had no run yet."


def _heading(run: Json) -> Text:
    marks = [mark for mark in ("parked", "proven") if run[mark]]
    marks += ["unverified"] if run["commit"] and not run["verified"] else []
    result = ", ".join([run["state"] + (f" ({run['cause']})" if run["cause"] else ""), *marks])
    style = OUTCOME_STYLES.get(run["state"], "")
    return Text.assemble((f"{run['heading']}  {run['id']}  ", "bold"), (result, style))


def _facts(run: Json) -> Iterator[tuple[str, Text]]:
    yield from evidence_rows(run)
    took = f"{clock(run['started_at'])}, for {format_duration(run['seconds'])}"
    yield "Ran", cell(f"{took}, by {run['agent']} {run['errand'] or ''}")
    yield "Cost", cell("unknown" if run["cost_usd"] is None else dollars(run["cost_usd"]))
    if it := run["assessment"]:
        figures = f"{it['effort']} effort, confidence {percent(it['confidence'])}"
        yield "Assessed", text(f"{it['verdict']} ({figures}): {it['summary']}")
    if run["summary"] and run["summary"] not in (run["detail"] or ""):
        yield "Agent", text(run["summary"])
    yield from _gates(run["gates"], run["detail"] or "")
    if run["outcome"] == "held" and run["saved_ref"] and not run["gates"]:
        yield "Gates", cell(*GATE_VERDICTS[run["gates_passed"]])
    if it := run["review"]:
        yield "Reviewed", text(f"{it['verdict']}: {it['summary']}")
    for it in run["discovered"]:
        yield "Found", cell(f"{it['title']} ({' '.join(filter(None, (it['fate'], it['issue'])))})")
    yield from (("Warning", text(it, "yellow")) for it in run["warnings"])
    yield from ((label, text(run[key])) for key, label in LABELS.items() if run[key])
    for it in run["changes_requested"]:
        yield "Sent back", text(f"by {it['person']}, {clock(it['at'])}: {it['words']}", "yellow")


def _gates(gates: list[Json], run_detail: str) -> Iterator[tuple[str, Text]]:
    """Yield each gate, and the end of the last failed log unless the run's detail quotes it."""
    red = [it for it in gates if it["verdict"] and it["result"] not in ("passed", "flaky")]
    for it in gates:
        words = " ".join(filter(None, (it["result"].replace("_", " "), it["remark"])))
        style = "red" if it in red else "" if it["verdict"] else "dim"
        yield "Gate", cell(f"{it['gate']}: {words} ({format_duration(it['seconds'])})", style)
        if it in red[-1:]:
            if it["log_end"] and it["log_end"] not in run_detail:
                yield "", text("\n".join(it["log_end"].split("\n")[-LOG_LINES:]), "dim")
            log = "expired, or on another machine" if it["log_end"] is None else it["log"]
            yield "Log", cell(log, "dim")
