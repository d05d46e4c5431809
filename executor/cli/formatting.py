"""Format numbers and times for the terminal. An unknown value is a dash."""

from collections.abc import Sequence

from rich.text import Text

from executor.configuration.durations import format_duration
from executor.reports.landings import REASSURING
from storage import times
from storage.cli.display import cell
from storage.ledger.evidence import Doubt
from storage.model import Json
from storage.terminal import counted

UNKNOWN = "-"
BARS = "▁▂▃▄▅▆▇█"


def dollars(amount: float | None) -> str:
    if amount is None:
        return UNKNOWN
    return f"${amount:.4f}" if 0 < amount < 0.01 else f"${amount:.2f}"


def percent(rate: float | None) -> str:
    """Format a rate with one decimal, so that 89.6% does not seem to meet a goal of 90%."""
    return UNKNOWN if rate is None else f"{rate * 100:.1f}".removesuffix(".0") + "%"


def figure(value: float | None, unit: str) -> str:
    if value is None:
        return UNKNOWN
    formatters = {"rate": percent, "usd": dollars, "seconds": format_duration}
    return formatters[unit](value) if unit in formatters else f"{round(value, 2):.12g}"


def sparkline(series: Sequence[float | None]) -> str:
    """Draw a series as bars scaled from zero, so that a small change looks small."""
    top = max(filter(None, series), default=1)
    return "".join(" " if it is None else BARS[round(it / top * (len(BARS) - 1))] for it in series)


def clock(moment: str) -> str:
    return times.format_local(times.parse(moment), "%a %d %b %H:%M")


def lines_changed(added: int | None, removed: int | None) -> Text:
    if added is None:
        return Text("binary", "dim")
    return Text.assemble((f"+{added}", "green"), " ", (f"-{removed}", "red"))


def remarks(words: Sequence[str]) -> list[Text]:
    return [Text(it, "green" if it in REASSURING else "yellow") for it in words]


def doubt_count(doubts: Sequence[object]) -> list[Text]:
    return [Text(counted(len(doubts), "doubt"), "yellow")] if doubts else []


def evidence_rows(work: Json) -> list[tuple[str, Text]]:
    """Return a labelled row for each doubt, gravest first, and for each thing that was shown."""
    doubts = [("Doubt", cell(str(Doubt(**it)), "yellow")) for it in work["doubts"]]
    return doubts + [("Shown", cell(it)) for it in work["shown"]]


def evidence_line(work: Json) -> list[Text]:
    """Return one line: the gravest doubt or else, if anything was shown, all of that."""
    if work["doubts"]:
        return [cell(str(Doubt(**work["doubts"][0])), "yellow")]
    return [cell("; ".join(work["shown"]), "dim")] if work["shown"] else []


def diffstat(stat: Json) -> Text:
    files = counted(stat["files"], "file")
    return Text.assemble(f"{files} ", lines_changed(stat["added"], stat["removed"]))
