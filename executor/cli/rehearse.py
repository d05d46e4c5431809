"""`vc rehearse`."""

import sys
from collections.abc import Iterator
from contextlib import redirect_stdout
from functools import partial
from typing import Annotated

import typer
from rich.console import RenderableType
from rich.text import Text

from executor.cli import options
from executor.cli.formatting import dollars
from executor.cli.options import AsJson, Base, Gates, Into, NoGates, option
from executor.cli.progress import ignoring_broken_pipe
from executor.cli.result import print_result
from executor.concurrency.cancel import CancelToken
from executor.rehearsal.history import MOST_SEARCHED, PastCommit
from executor.rehearsal.plan import Plan, make_plan
from executor.rehearsal.replay import Rehearsal
from executor.rehearsal.tally import Case, Verdict
from storage.cli.display import cell, show, table, text
from storage.ledger.events import Event, EventKind
from storage.model import Json
from storage.terminal import counted, one_line

_agent, _limit = partial(option, "Agent"), partial(option, "Limits")
Names = list[str] | None
Word = str | None
LAST_HELP = "Commits that changed both code and tests."
DETAIL_LINES = 3
SHOWN = (
    *(EventKind.BASELINE, EventKind.AGENT, EventKind.GATE, EventKind.REPAIR),
    *(EventKind.REVIEW, EventKind.WAITING, EventKind.WARNING),
)
STYLES = {Verdict.RIGHT: "green", Verdict.WRONG: "red", Verdict.NOT_LANDED: "yellow"}


def rehearse(
    last: Annotated[int, typer.Option(min=1, metavar="N", help=LAST_HELP)] = 10,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only list the commits.")] = False,
    agent: Annotated[Names, _agent("Repeat it to compare agents.", metavar="NAME")] = None,
    agent_command: Annotated[Names, _agent("Any shell command; likewise.", metavar="CMD")] = None,
    confine: Annotated[Word, _agent("auto, none, required or strict.", metavar="HOW")] = None,
    gate: Gates = None,
    no_gates: NoGates = False,
    base: Base = None,
    into: Into = None,
    max_cost: Annotated[Word, _limit("Start nothing more after this.", metavar="USD")] = None,
    timeout: Annotated[Word, _limit("For one agent call: 30m.", metavar="D")] = None,
    idle_timeout: Annotated[Word, _limit("Without output or an edit: 10m.", metavar="D")] = None,
    max_attempts: Annotated[int | None, _limit("Failed runs a commit: 3.")] = None,
    repairs: Annotated[int | None, _limit("Repair rounds a run: 2.")] = None,
    as_json: AsJson = False,
) -> None:
    """Have an agent redo your recent commits from their messages, and let their tests judge it.

    It works in throw-away copies: your tracker, branches and metrics do not change.
    """
    flags: Json = {"gates": options.gate_flags(gate, no_gates), "base": base, "into": into}
    flags |= {"max_cost": max_cost, "timeout": timeout, "idle_timeout": idle_timeout}
    flags |= {"confine": confine, "max_attempts": max_attempts, "repairs": repairs}
    agents = [options.agent_flags(name, None) for name in agent or ()]
    agents += [options.agent_flags(None, command) for command in agent_command or ()]
    plan = make_plan(flags, agents or [{}], last)
    if dry_run:
        listed = [{"commit": it.id, "title": it.title} for it in plan.commits]
        data = {"commits": listed, "agents": list(plan.agents), "max_cost_usd": plan.cost_limit}
        rows = table(("", ""), [(it.id[:8], it.title) for it in plan.commits], header=False)
        print_result(as_json, data, [*_opening(plan), rows])
        return
    stop = CancelToken()
    rehearsal = Rehearsal(plan, stop, _Progress(plan))
    stop.listen_for_signals()
    try:
        with redirect_stdout(sys.stderr if as_json else sys.stdout):
            _say(*_opening(plan))
            rehearsal.run()
    finally:  # what has been paid for is shown, however it ended
        found = rehearsal.tally.as_json()
        print_result(as_json, found, _summary(found) if plan.commits else [])
    if stop.signal:
        raise typer.Exit(128 + stop.signal)


def _opening(plan: Plan) -> Iterator[RenderableType]:
    base = plan.base.split("/", 2)[-1]
    if not plan.commits:
        searched = f"the last {MOST_SEARCHED:,} commits of {base}"
        yield text(f"Nothing to rehearse: none of {searched} changed both code and tests.")
        return
    supervised = {name: f", supervised by {it}" for name, it in plan.supervisors.items() if it}
    rows = [
        ("Commits", f"the last {len(plan.commits)} of {base} that changed both code and tests"),
        *(("Agent", name + supervised.get(name, "")) for name in plan.agents),
        *(("Gate", gate.run) for gate in plan.tests.gates),
        *([("Set-up", plan.tests.setup)] if plan.tests.setup else []),
        ("Cost", _cost(plan)),
    ]
    if why := plan.why_unconfined:
        rows.append(("Note", f"An agent that looks for your checkout can read it, since {why}."))
    yield table(("", ""), [(cell(name, "dim"), value) for name, value in rows], header=False)
    yield ""


def _cost(plan: Plan) -> str:
    settings, cases = plan.user.settings, len(plan.commits) * len(plan.agents)
    each = f", at {dollars(settings.max_run_cost)} a run" if settings.max_run_cost else ""
    is_daily = plan.cost_limit != settings.max_cost
    hint = ", which is `max_daily_cost`; --max-cost can lower that" if is_daily else ""
    return (
        f"as much as {counted(cases, 'issue')} of a night, with up to "
        f"{counted(settings.max_attempts, 'attempt')} each{each}. "
        f"No run starts after {dollars(plan.cost_limit)}{hint}."
    )


def _say(*parts: RenderableType) -> None:
    with ignoring_broken_pipe():
        show(*parts)


class _Progress:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan

    def began(self, commit: PastCommit) -> None:
        place = f"[{self._plan.commits.index(commit) + 1}/{len(self._plan.commits)}]"
        _say(cell(f"{place} {commit.id[:8]} {commit.title}", "bold"))

    def happened(self, event: Event) -> None:
        if event.kind in SHOWN:
            _say(Text("    ") + cell(_first_line(event.message), "dim"))
        elif event.kind == EventKind.RUN_ENDED:  # its message names refs that the user has not got
            _say(Text("    ") + cell(f"the run ended as {_ending(event.data)}", "dim"))

    def skipped(self, why: str) -> None:
        _say(Text("  ") + cell(f"Skipped. {_first_line(why)}"))

    def judged(self, case: Case, spent: float) -> None:
        agent = f" by {one_line(case.agent)}" if len(self._plan.agents) > 1 else ""
        so_far = f" ({dollars(spent)} so far)" if spent else ""
        _say(Text("  ") + _verdict(case.verdict) + text(agent + so_far))


def _summary(found: Json) -> Iterator[RenderableType]:
    places = {it["agent"]: str(place) for place, it in enumerate(found["agents"], 1)}
    is_comparison = len(places) > 1
    rows = [
        (
            it["commit"][:8],
            *[f"agent {places[it['agent']]}"] * is_comparison,
            _verdict(it["verdict"]),
            Text("\n").join(_about(it)),
        )
        for it in found["cases"]
    ]
    if rows:
        yield from ("", table([""] * len(rows[0]), rows, header=False))
    yield ""
    if found["skipped"]:
        yield f"Skipped {counted(len(found['skipped']), 'commit')} that could judge no agent."
    if found["ended_early"]:
        yield cell(f"Ended early. {_first_line(found['ended_early'])}", "yellow")
    elif found["skipped"] and not found["cases"]:
        yield "So nothing was measured. A larger --last goes further back."
        return
    for it in found["agents"]:
        name = f"Agent {places[it['agent']]}, {it['agent']}: " if is_comparison else ""
        yield cell(name + _totals(it), "bold")


def _about(case: Json) -> Iterator[Text]:
    yield cell(case["title"])
    if case["verdict"] == Verdict.NOT_LANDED:
        yield cell(_ending(case), "dim")
    for line in (case["detail"] or "").partition("\n\n")[0].splitlines()[:DETAIL_LINES]:
        yield cell(line, "dim")
    for doubt in case["doubts"]:
        yield cell(f"doubt, {doubt['kind']}: {doubt['detail']}", "yellow")


def _ending(run: Json) -> str:
    return ": ".join(filter(None, (run["outcome"], run["cause"])))


def _totals(it: Json) -> str:
    cost = "an unknown cost" if it["cost_usd"] is None else dollars(it["cost_usd"])
    counts = f"{it['right']} right, {it['wrong']} wrong, {it['not_landed']} not landed"
    landed = [verdict for verdict in (Verdict.WRONG, Verdict.RIGHT) if it[verdict]]
    doubted = " and ".join(f"{it[f'{verdict}_doubted']} of the {verdict}" for verdict in landed)
    return f"{counts}, for {cost}." + (f" {doubted} carried a doubt." if landed else "")


def _verdict(verdict: Verdict) -> Text:
    return cell(verdict.replace("_", " "), STYLES[verdict])


def _first_line(message: str) -> str:
    return message.partition("\n")[0].rstrip(":")
