"""The first lines of `vc report`: when the night ran, how it ended and what it cost."""

from collections import Counter
from collections.abc import Iterator

from rich.text import Text

from executor.cli.formatting import clock, dollars
from executor.configuration.durations import format_duration
from storage.cli.display import cell
from storage.model import Json
from storage.terminal import counted

NOTABLE_SECONDS = 60


def night_lines(night: Json | None) -> Iterator[Text]:
    if night is None:
        yield Text("No executor has run yet. Start one with `vc execute --drain`.")
        return
    yield Text(_times(night), "bold")
    restarts = f"Restarted after a crash ({night['restarts']}). " if night["restarts"] else ""
    state = "Still running." if night["alive"] else f"Ended: {night['stop_reason']}"
    yield cell(restarts + state)
    yield Text(_spend(night))


def other_endings(night: Json | None) -> list[Text]:
    """Tell how the other executors ended, so that a good last one hides no failed one."""
    ended = [it for it in night["executors"] if not it["restarted"]] if night else []
    reasons = Counter(it["stop_reason"] for it in reversed(ended) if it["stop_reason"])
    return [
        cell(f"{counted(count, 'executor')} ended: {reason}")
        for reason, count in reasons.items()
        if night and reason != night["stop_reason"]
    ]


def _times(night: Json) -> str:
    until = clock(night["ended_at"]) if night["ended_at"] else "now"
    spent, waited = format_duration(night["seconds"]), format_duration(night["waiting_s"])
    spent += f", {waited} of it waiting"
    if night["between_s"] >= NOTABLE_SECONDS:
        spent += f", {format_duration(night['between_s'])} between executors"
    spent += f", {format_duration(night['asleep_s'])} asleep" if night["asleep_s"] else ""
    return f"{clock(night['started_at'])} to {until}: {spent}"


def _spend(night: Json) -> str:
    failed, executors = night["outcomes"].get("failed", 0), len(night["executors"])
    runs = counted(night["runs"], "run") + (f" ({failed} failed)" if failed else "")
    runs += f" by {executors} executors" if night["budgets"] > 1 else ""
    runs += f" on {len(night['clones'])} machines" if len(night["clones"]) > 1 else ""
    cost = "an unknown cost" if night["cost_usd"] is None else dollars(night["cost_usd"])
    limit = "limit" if night["budgets"] == 1 else "the last one's limit:"
    cap = "" if night["max_cost_usd"] is None else f" ({limit} {dollars(night['max_cost_usd'])})"
    day = f"{dollars(night['daily_cost_usd'])} of the daily {dollars(night['max_daily_cost_usd'])}"
    return f"{runs} for {cost}{cap}" + (f"; {day}" if night["daily_cost_usd"] else "")
