"""Limits on cost, issues, time and disk. The counts are stored, so they survive a crash."""

import shutil
from datetime import datetime, timedelta
from pathlib import Path

from executor.configuration.durations import format_duration
from executor.configuration.settings import MEGABYTE, Settings
from executor.project.repository import Repository
from executor.project.store import Store
from executor.sandbox.disk import room_needed
from executor.sandbox.lifecycle import sandbox_root
from storage import times
from storage.ledger import calls, executors
from storage.model import Json
from storage.terminal import counted
from storage.times import DAY


def limit_reached(project: Store) -> str | None:
    """Say which limit, if any, keeps this executor from ever starting another run."""
    settings = project.settings
    if settings.max_cost is None and not (settings.max_missions or settings.until):
        return None
    with project.reading() as db:
        totals = executors.totals(db, project.executor_id)
    if settings.max_cost is not None and totals.cost_usd >= settings.max_cost:
        return f"Spent ${totals.cost_usd:.2f}, and the limit is ${settings.max_cost:.2f}."
    if settings.max_missions and totals.missions >= settings.max_missions:
        return f"Reached the limit of {counted(settings.max_missions, 'mission')}."
    if settings.until and datetime.now() >= _next_occurrence(settings.until, totals.started_at):
        return f"It is past {settings.until}."
    return None


def daily_cap_reached(project: Store) -> str | None:
    """Say if the last 24 hours used up the cap. A calendar day would allow twice it a night."""
    cap = project.settings.max_daily_cost
    with project.reading() as db:
        spent = calls.spent_since(db, times.now() - DAY) or 0
    if spent < cap:
        return None
    return f"Spent ${cap:.2f} or more in the last 24 hours, which is `max_daily_cost`."


def disk_nearly_full(project: Repository, margin: int = 0) -> str | None:
    root = sandbox_root(project)
    lasting = root if project.settings.sandbox.root else root.parent  # our own comes and goes
    for folder in map(_nearest_existing, (lasting, project.git_dir)):
        needed = room_needed(project.settings, folder) + margin
        if shutil.disk_usage(folder).free < needed:
            room = f"under {needed // MEGABYTE} MB free"
            return f"The disk of {folder} is nearly full ({room}). Work resumes when there is room."
    return None


def limits_in_force(settings: Settings) -> Json:
    """Return the limits that are set, for display."""
    names = ["max_cost", "max_run_cost", "max_daily_cost", "max_missions", "until"]
    numbers = settings.model_dump(
        include={*names, "workers", "gate_jobs", "max_attempts", "repairs"}, exclude_none=True
    )
    return numbers | {
        "timeout": format_duration(settings.timeout),
        "idle_timeout": format_duration(settings.idle_timeout),
    }


def _next_occurrence(clock: str, after: int) -> datetime:
    start, (hour, minute) = datetime.fromtimestamp(after / times.SECOND), map(int, clock.split(":"))
    same_day = start.replace(hour=hour, minute=minute, second=0, microsecond=0)
    return same_day if same_day > start else same_day + timedelta(days=1)


def _nearest_existing(path: Path) -> Path:
    return next(folder for folder in (path, *path.parents) if folder.exists())
