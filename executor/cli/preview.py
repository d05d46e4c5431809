"""What `vc execute` prints before it starts, and for `--dry-run`."""

from storage.cli.display import cell, show, table, text
from storage.model import Json
from storage.terminal import counted

FORGE = "{address}, taking issues labelled {label}"
LIMITS = {
    "max_cost": "${:g} in all",
    "max_run_cost": "${:g} a run",
    "max_daily_cost": "${:g} a day",
    "max_missions": "{} missions",
    "until": "until {}",
    "workers": "workers {}",
    "gate_jobs": "gate jobs {}",
    "max_attempts": "attempts {}",
    "repairs": "repairs {}",
    "timeout": "{} a call",
    "idle_timeout": "{} idle",
}


def show_arrangements(plan: Json) -> None:
    """Print the agents, gates, target, limits and notices."""
    behind = plan["base_behind_upstream"]
    stale = f", which is {counted(behind, 'commit')} behind its upstream" if behind else ""
    remote = f" on {plan['remote']}" if plan["remote"] else ""
    rows = [
        *(("Agent", _role(plan, name, billing)) for name, billing in plan["billing"].items()),
        *(("Gate", gate) for gate in plan["gates"] or ["none: work lands unverified"]),
        *([("Set-up", plan["setup"])] if plan["setup"] else []),
        ("Target", f"{plan['target']}{remote}, following {plan['base']}{stale}"),
        *([("Forge", FORGE.format(**plan["forge"]))] if plan["forge"] else []),
        ("Limits", ", ".join(LIMITS[name].format(limit) for name, limit in plan["limits"].items())),
        *(("Note", notice) for notice in plan["notices"]),
    ]
    show(table(("", ""), [(cell(name, "dim"), value) for name, value in rows], header=False), "")


def _role(plan: Json, name: str, billing: str) -> str:
    supervising = " (supervising)" if name == plan["supervisor"] else ""
    return f"{name}{supervising}; billing: {billing}"


def show_preview(plan: Json) -> None:
    """Print the arrangements, then the issues that would be taken and skipped."""
    show_arrangements(plan)
    order = [(it["id"], f"P{it['priority']}", it["agent"], it["title"]) for it in plan["issues"]]
    show(text(f"Would take {counted(len(order), 'issue')}, in this order", "bold"))
    if order:
        show(table(("ID", "Pri", "Agent", "Title"), order))
    if skipped := [(it["id"], f"{it['reason']}: {it['title']}") for it in plan["skipped"]]:
        show("", text(f"Would skip {len(skipped)} for now", "bold"), table(("ID", "Why"), skipped))
