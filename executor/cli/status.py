"""`vc status`."""

from collections.abc import Iterator

from executor.cli.options import AsJson
from executor.configuration.durations import format_duration
from executor.project import open_project
from executor.reports.status import overview
from storage import times
from storage.cli.display import show, table
from storage.model import Json
from storage.terminal import counted, write_json


def status(as_json: AsJson = False) -> None:
    """Show whether an executor is alive, what each run is doing, and what is waiting."""
    now = overview(open_project())
    if as_json:
        write_json(now)
        return
    show(*_executors(now))
    if now["workers"]:
        headers = ("Run", "Issue", "Stage", "Time", "Progress", "Doing")
        show("", table(headers, map(_worker, now["workers"])), "")
    show(*_what_waits(now))


def _executors(now: Json) -> Iterator[str]:
    if not now["executors"]:
        last = now["last_stop"]
        ended = f" The last ended {_ago(last['at'])}: {last['reason']}" if last else ""
        yield f"No executor is running.{ended}"
    else:  # the others' work would hide that one has come to a halt
        yield from (alert["message"] for alert in now["alerts"])
    for it in now["executors"]:
        state = "suspended" if it["suspended"] else "stopping" if it["stopping"] else "running"
        moved = f"last progress {_ago(it['progress_at'])}" if it["progress_at"] else "no run yet"
        since = f"pid {it['pid']}, started {_ago(it['started_at'])}"
        where = "" if it["here"] and not now["remote"] else f" in {it['clone']}"
        yield f"Executor {it['id']}{where} is {state} ({since}); {moved}. {it['waiting'] or ''}"
    for baseline in now["baselines"]:
        yield f"Checking the baseline: {baseline['last_action'] or baseline['stage']}"


def _worker(it: Json) -> tuple[str, ...]:
    moved = _ago(it["progress_at"]) if it["progress_at"] else "-"
    doing = ": ".join(filter(None, [it["title"], it["last_action"]]))
    key, age = it["name"] or it["run"], format_duration(it["seconds"])
    return key, it["issue"], it["stage"], age, moved, doing


def _what_waits(now: Json) -> Iterator[str]:
    if forge := now["forge"]:
        yield forge_line(forge)
    if now["paused"]:
        yield f"Paused by {now['paused_by']}: vc resume"
    if dead := now["abandoned"]:
        yield f"{counted(len(dead), 'run')} left by an executor that died: vc cleanup"
    if parked := now["needs_human"]:
        yield f"{counted(parked, 'issue')} waiting for you: vc inbox"
    if damage := now["target_damage"]:
        yield damage
    if landings := now["landings_waiting"]:
        yield f"{counted(landings, 'landing')} waiting on {now['target']}: vc accept"
    if now["base_moved"]:
        yield "Your branch has moved since. To see which still apply: vc accept --dry-run"


def forge_line(forge: Json) -> str:
    when = f"last synced {_ago(forge['synced_at'])}" if forge["synced_at"] else "never synced"
    unsent = f", with {counted(forge['unsent'], 'comment')} yet to post" if forge["unsent"] else ""
    problem = f" {forge['problem']} To try again: vc sync" if forge["problem"] else ""
    return f"The forge was {when}{unsent}.{problem}"


def _ago(moment: str) -> str:
    return f"{format_duration(max(0, times.now() - times.parse(moment)) // times.SECOND)} ago"
