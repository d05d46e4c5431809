"""`vc report`."""

import shlex
from collections.abc import Callable, Iterator
from typing import Annotated, NamedTuple

import typer
from rich.text import Text

from executor.cli.formatting import diffstat, dollars, doubt_count, evidence_line, remarks
from executor.cli.inbox import issue_row, kind_label
from executor.cli.night import night_lines, other_endings
from executor.cli.options import AsJson, Into
from executor.cli.status import forge_line
from executor.project import open_project
from executor.reports.naming import ABANDONED
from executor.reports.report import report as night_report
from storage.cli.display import cell, console, show
from storage.model import Json
from storage.terminal import counted, write_json

SCREEN = 23  # lines, which leaves one of 24 for the prompt
MOST_ENDINGS = 2
SETTLED = ("accepted", "closed")


class Section(NamedTuple):
    heading: Text
    entries: list[list[Text]]  # the lines of each
    footer: Text | None = None
    is_settled: bool = False  # nothing in it is left to decide


def report(
    everything: Annotated[bool, typer.Option("--all", help="Leave nothing out to fit.")] = False,
    as_json: AsJson = False,
    into: Into = None,
) -> None:
    """Show on one screen what needs you, what waits to be accepted and what the night cost."""
    found = night_report(open_project({"into": into}))
    if as_json:
        write_json(found)
        return
    sections = _sections(found, f" --into {shlex.quote(into)}" if into else "")
    endings = other_endings(found["night"])
    top = [*night_lines(found["night"]), *(endings if everything else endings[:MOST_ENDINGS])]
    top += [cell(it["message"], "yellow") for it in found["alerts"] if found["night"]["alive"]]
    top += [cell(found[key], "yellow") for key in ("stale", "target_damage") if found[key]]
    if (forge := found["forge"]) and (forge["problem"] or forge["unsent"]):
        top.append(cell(forge_line(forge), "yellow"))
    shown = [len(it.entries) for it in sections] if everything else _fitting(sections, len(top))
    lines = [*top, *_lines(sections, shown)]
    show(*(lines if everything else map(_clipped, lines)))


def _sections(found: Json, flags: str) -> list[Section]:
    accept = f"vc accept brings in {counted(found['to_accept'], 'landing')}"
    doubtful = sum(bool(it["doubts"]) for it in found["landed"])
    accept += f", {doubtful} of them doubtful" if doubtful else ""
    sure = " --sure" if 0 < doubtful < found["to_accept"] else ""
    layout: list[tuple[str, str, str, str, Callable[[Json], list[Text]]]] = [
        ("needs_you", "Needs you", "yellow", "vc inbox", _needing),
        ("warnings", "Warnings", "yellow", "", _warning),
        ("running", "Running", "", "vc status", _running),
        ("landed", "Landed", "green", accept, _landed),
        ("would_drop", "Would be dropped", "yellow", "by vc accept", _dropped),
        ("accepted", "Already accepted", "green", "", _landed),
        ("elsewhere", "Waiting elsewhere", "yellow", "vc report --into BRANCH", _elsewhere),
        ("closed", "Closed without a commit", "", "", _closed),
        ("proposed", "Proposed", "cyan", "vc triage", lambda item: [issue_row(item)]),
        ("not_started", "Not started", "", "", lambda it: [issue_row(it, cell(it["why"], "dim"))]),
    ]
    steps = ("vc diff", "vc revise ID -m TEXT", f"vc accept{sure} --sync")
    footers = {"landed": _commands([step + flags for step in steps])}
    sections = []
    for key, title, colour, hint, lines_of in layout:
        if entries := found[key]:
            heading = Text(f"{title} ({len(entries)})", f"bold {colour}")
            heading = Text.assemble(heading, (hint and f"  {hint}", "cyan"))
            lines = list(map(lines_of, entries))
            sections.append(Section(heading, lines, footers.get(key), key in SETTLED))
    return sections


def _commands(commands: list[str]) -> Text:
    return Text("   ").join(cell(f"$ {command}", "cyan") for command in commands)


def _needing(item: Json) -> list[Text]:
    why = item["why"].replace(":\n- ", ": ", 1).partition("\n")[0].rstrip(":")
    doubts = item["doubts"]
    unsaid = evidence_line(item) if doubts and doubts[0]["detail"] not in why else []
    return [
        issue_row(item, kind_label(item), *doubt_count(doubts)),
        *(Text("  ") + it for it in (cell(why), *unsaid)),
        *([Text("  ") + _commands(item["commands"][:2])] if item["commands"] else []),
    ]


def _running(run: Json) -> list[Text]:
    return [issue_row(run, *remarks([ABANDONED] if run["state"] == ABANDONED else []))]


def _warning(event: Json) -> list[Text]:
    first, *rest = map(cell, event["message"].split("\n"))
    headline = Text("  ").join([cell(event["issue"], "bold"), first]) if event["issue"] else first
    return [headline, *(Text("  ") + it for it in rest)]


def _landed(landing: Json, *more: Text) -> list[Text]:
    stat = [diffstat(landing["diffstat"])] if landing["diffstat"] else []
    facts = [*stat, *_cost(landing), *remarks(landing["remarks"]), *doubt_count(landing["doubts"])]
    return [commit_row(landing, *facts, *more), *(Text("  ") + it for it in evidence_line(landing))]


def _elsewhere(landing: Json) -> list[Text]:
    return _landed(landing, cell(f"on {landing['target']}"))


def _dropped(landing: Json) -> list[Text]:
    return [commit_row(landing), Text("  ") + cell(landing["detail"])]


def commit_row(landing: Json, *facts: Text) -> Text:
    """Lay out a commit by its subject, less the issue's id, with which the row begins."""
    name = landing["issue"] or landing["commit"][:8]
    subject = (landing["subject"] or landing.get("title", "")).removesuffix(f" ({name})")
    return issue_row({"issue": name, "title": subject}, *facts)


def _closed(run: Json) -> list[Text]:
    why = f"duplicate of {run['duplicate_of']}" if run["duplicate_of"] else "already done"
    unverified = remarks([] if run["verified"] else ["unverified"])
    return [issue_row(run, cell(why), *_cost(run), *unverified)]


def _cost(run: Json) -> list[Text]:
    return [] if run["cost_usd"] is None else [Text(dollars(run["cost_usd"]))]


def _fitting(sections: list[Section], taken: int) -> list[int]:
    """Return how many entries each section may show, adding one at a time, most urgent first.

    What is settled gets only the lines that are left over.
    """
    shown = [0] * len(sections)
    turns = [*range(len(sections))] * SCREEN
    for index in sorted(turns, key=lambda it: sections[it].is_settled):
        more = shown.copy()
        more[index] = min(shown[index] + 1, len(sections[index].entries))
        if taken + len(list(_lines(sections, more))) <= SCREEN:
            shown = more
    return shown


def _lines(sections: list[Section], shown: list[int]) -> Iterator[Text]:
    for section, count in zip(sections, shown, strict=True):
        left_out = len(section.entries) - count
        yield Text()
        yield section.heading + Text(f"  {left_out} more with --all" if left_out else "", "dim")
        yield from (Text("  ") + line for entry in section.entries[:count] for line in entry)
        if section.footer:
            yield Text("  ") + section.footer


def _clipped(line: Text) -> Text:
    line.truncate(console().width, overflow="ellipsis")
    return line
