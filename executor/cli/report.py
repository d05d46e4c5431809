"""`vc report`."""

from collections.abc import Callable, Iterator
from typing import Annotated, NamedTuple

import typer
from rich.text import Text

from executor.cli.formatting import clock, diffstat, dollars
from executor.cli.inbox import issue_row, kind_label
from executor.cli.options import AsJson
from executor.configuration.durations import format_duration
from executor.project import open_project
from executor.reports.report import report as night_report
from storage.cli.display import cell, console, show
from storage.model import Json
from storage.terminal import counted, write_json

SCREEN = 23  # lines, which leaves one of 24 for the prompt


class Section(NamedTuple):
    heading: Text
    entries: list[list[Text]]  # the lines of each


def report(
    everything: Annotated[bool, typer.Option("--all", help="Leave nothing out to fit.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show the latest night on one screen: what needs you, what landed and what it cost."""
    found = night_report(open_project())
    if as_json:
        write_json(found)
        return
    top, sections = list(_night(found["night"])), _sections(found)
    top += [cell(found[key], "yellow") for key in ("stale", "target_damage") if found[key]]
    shown = [len(it.entries) for it in sections] if everything else _fitting(sections, len(top))
    lines = [*top, *_lines(sections, shown)]
    show(*(lines if everything else map(_clipped, lines)))


def _night(night: Json | None) -> Iterator[Text]:
    if night is None:
        yield Text("No executor has run yet. Start one with `vc execute --drain`.")
        return
    until = clock(night["ended_at"]) if night["ended_at"] else "now"
    spent, waited = format_duration(night["seconds"]), format_duration(night["waiting_s"])
    spent += f", {waited} of it waiting"
    spent += f", {format_duration(night['asleep_s'])} asleep" if night["asleep_s"] else ""
    yield Text(f"{clock(night['started_at'])} to {until}: {spent}", "bold")
    restarts = f"Restarted after a crash ({night['restarts']}). " if night["restarts"] else ""
    state = "Still running." if night["alive"] else f"Ended: {night['stop_reason']}"
    yield cell(restarts + state)
    cost = "an unknown cost" if night["cost_usd"] is None else dollars(night["cost_usd"])
    cap = "" if night["max_cost_usd"] is None else f" (limit {dollars(night['max_cost_usd'])})"
    day = f"{dollars(night['daily_cost_usd'])} of the daily {dollars(night['max_daily_cost_usd'])}"
    failed = night["outcomes"].get("failed", 0)
    runs = counted(night["runs"], "run") + (f" ({failed} failed)" if failed else "")
    runs += f" on {len(night['clones'])} machines" if len(night["clones"]) > 1 else ""
    yield Text(f"{runs} for {cost}{cap}" + (f"; {day}" if night["daily_cost_usd"] else ""))


def _sections(found: Json) -> list[Section]:
    accept = f"vc accept brings in {counted(found['to_accept'], 'landing')}"
    layout: list[tuple[str, str, str, Callable[[Json], list[Text]]]] = [
        ("needs_you", "bold yellow", "vc inbox", _needing),
        ("warnings", "bold yellow", "", _warning),
        ("running", "bold", "vc status", lambda run: [issue_row(run)]),
        ("landed", "bold green", accept if found["to_accept"] else "", _landed),
        ("proposed", "bold cyan", "vc triage", lambda item: [issue_row(item)]),
        ("not_started", "bold", "", lambda left: [issue_row(left, cell(left["why"], "dim"))]),
    ]
    sections = []
    for key, style, hint, lines_of in layout:
        if found[key] or (key == "landed" and hint):
            title = f"{key.replace('_', ' ').capitalize()} ({len(found[key])})"
            heading = Text.assemble((title, style), (hint and f"  {hint}", "cyan"))
            sections.append(Section(heading, list(map(lines_of, found[key]))))
    return sections


def _needing(item: Json) -> list[Text]:
    why = item["why"].partition("\n")[0].rstrip(":")
    commands = [cell(f"$ {command}", "cyan") for command in item["commands"][:2]]
    return [
        issue_row(item, kind_label(item)),
        Text("  ") + cell(why),
        *([Text("  ") + Text("   ").join(commands)] if commands else []),
    ]


def _warning(event: Json) -> list[Text]:
    first, *rest = map(cell, event["message"].split("\n"))
    headline = Text("  ").join([cell(event["issue"], "bold"), first])
    return [headline, *(Text("  ") + it for it in rest)]


def _landed(run: Json) -> list[Text]:
    marks = {
        ("undone", "yellow"): run["undone"],
        ("unverified", "yellow"): not run["verified"],
        ("in part", "yellow"): run["outcome"] == "partial",
        ("proven", "green"): run["proven"],
        ("not proven", "yellow"): run["proven"] is False,
    }
    stat = diffstat(run["diffstat"]) if run["diffstat"] else cell(run["outcome"].replace("_", " "))
    cost = [] if run["cost_usd"] is None else [Text(dollars(run["cost_usd"]))]
    return [issue_row(run, stat, *cost, *(Text(*mark) for mark, holds in marks.items() if holds))]


def _fitting(sections: list[Section], taken: int) -> list[int]:
    """Return how many entries each section may show, adding one at a time, most urgent first."""
    shown = [0] * len(sections)
    for _ in range(SCREEN):
        for index, section in enumerate(sections):
            more = shown.copy()
            more[index] = min(shown[index] + 1, len(section.entries))
            if taken + len(list(_lines(sections, more))) <= SCREEN:
                shown = more
    return shown


def _lines(sections: list[Section], shown: list[int]) -> Iterator[Text]:
    for section, count in zip(sections, shown, strict=True):
        left_out = len(section.entries) - count
        yield Text()
        yield section.heading + Text(f"  {left_out} more with --all" if left_out else "", "dim")
        yield from (Text("  ") + line for entry in section.entries[:count] for line in entry)


def _clipped(line: Text) -> Text:
    line.truncate(console().width, overflow="ellipsis")
    return line
