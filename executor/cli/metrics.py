"""`vc metrics`: the same tables for the terminal and as Markdown."""

import re
from datetime import datetime
from typing import Annotated, NamedTuple

import typer

from executor.cli.formatting import clock, dollars, figure, percent, sparkline
from executor.cli.options import AsJson
from executor.configuration.durations import format_duration, parse_duration
from executor.errors import UsageError
from executor.project import open_project
from executor.reports.goals import MEASURES
from executor.reports.metrics import Metrics, metrics_report
from storage import times
from storage.cli.display import Cell, cell, show, table
from storage.model import Json
from storage.terminal import one_line, write_json

VERDICTS = {True: ("met", "green"), False: ("not met", "yellow"), None: ("", "")}


class Section(NamedTuple):
    title: str
    headers: tuple[str, ...]
    rows: list[tuple[Cell, ...]]


def metrics(
    since: Annotated[
        str | None, typer.Option(help="A duration (8h, 7d) or a date.", metavar="WHEN")
    ] = None,
    markdown: Annotated[bool, typer.Option("--markdown", help="Print Markdown.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show how the missions have gone, each measure beside its goal."""
    if markdown and as_json:
        raise UsageError("--markdown and --json contradict each other. Give one of them.")
    moment = None if since is None else read_moment(since)
    with open_project().reading() as db:
        report = metrics_report(db, moment)
    if as_json:
        write_json(report)
        return
    sections = [section for section in _sections(report) if section.rows]
    period = f"Metrics since {clock(report['since'])}" if report["since"] else "Metrics of all runs"
    if markdown:
        print(f"# {period}", *map(_as_markdown, sections), sep="\n\n")
    else:
        show(cell(period, "bold"))
        for section in sections:
            show("", table(section.headers, section.rows))


def show_metrics(measured: Metrics) -> None:
    """Print the values without their goals, which mean little for only a few missions."""
    rows = [(it.label, figure(getattr(measured, it.key), it.unit)) for it in MEASURES]
    show(table(("Measure", "Value"), rows))


def read_moment(spelled: str) -> int:
    """Parse `--since`: a duration before now, or a date, in local time unless it has a zone."""
    try:
        if re.match(r"\d{4}-", spelled):
            return max(times.parse(datetime.fromisoformat(spelled).astimezone().isoformat()), 0)
        return max(times.now() - int(parse_duration(spelled) * times.SECOND), 0)
    except (ValueError, OverflowError):
        raise UsageError(
            f"--since {spelled!r} is neither a duration such as 8h nor a date such as 2026-01-31."
        ) from None


def _sections(report: Json) -> list[Section]:
    return [
        Section(title, headers, list(map(row, report[key])))
        for key, title, headers, row in (
            ("measures", "Measures", ("Measure", "Value", "Goal", "Result", "Trend"), _measure),
            ("stages", "Time per stage", ("Stage", "Times", "In all", "Mean"), _stage),
            ("agents", "Agents", ("Agent", "Runs", "Closed", "Failed", "Gates", "Cost"), _agent),
            ("confidence", "Assessments", ("Confidence", "Runs", "Assessed", "Actual"), _band),
        )
    ]


def _measure(it: Json) -> tuple[Cell, ...]:
    goal = f"{it['comparison']} {figure(it['goal'], it['unit'])}" if it["comparison"] else ""
    trend = cell("", "cyan").append(sparkline(it["series"]))  # its gaps must stay
    value = figure(it["value"], it["unit"])
    return it["label"], value, goal.replace(">=", "≥"), cell(*VERDICTS[it["met"]]), trend


def _stage(it: Json) -> tuple[Cell, ...]:
    return it["stage"], str(it["count"]), *map(format_duration, (it["seconds"], it["mean_s"]))


def _agent(it: Json) -> tuple[Cell, ...]:
    counts = (str(it[key]) for key in ("runs", "successful", "failed"))
    return it["agent"], *counts, percent(it["gate_pass_rate"]), dollars(it["cost_usd"])


def _band(it: Json) -> tuple[Cell, ...]:
    band = f"{percent(it['from'])} to {percent(it['to'])}"
    return band, str(it["runs"]), percent(it["assessed"]), percent(it["actual"])


def _as_markdown(section: Section) -> str:
    rows = [section.headers, ("---",) * len(section.headers), *section.rows]
    lines = ("| " + " | ".join(_escaped(str(value)) for value in row) + " |" for row in rows)
    return "\n".join([f"## {section.title}", "", *lines])


def _escaped(words: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|~&$@:])", r"\\\1", one_line(words))
