"""Beads' rules of readiness, stated plainly and independently of the tracker.

The era "2025" is bd 0.17, and "v1" is bd 1.0.5.
"""

import json
import re
from collections import Counter, defaultdict
from datetime import UTC, datetime

STAMP = re.compile(r"(.{10})[T ](\d\d:\d\d:\d\d)(?:\.(\d+))?(Z|[+-]\d\d:\d\d)?$")
NOT_WORK = {"merge-request", "gate", "molecule", "message", "agent", "role", "rig"}
HOUR = 3600 * 10**9


def nanos(text):
    """Parse a time as nanoseconds since the epoch; 0 if the text is absent or unreadable."""
    m = STAMP.match(text or "")
    if not m:
        return 0
    day, clock, frac, zone = m.groups()
    whole = datetime.fromisoformat(f"{day}T{clock}{'+00:00' if zone in (None, 'Z') else zone}")
    return int(whole.timestamp()) * 10**9 + int((frac or "").ljust(9, "0")[:9])


def load(data):
    issues, bad = {}, []
    for number, line in enumerate(data.split(b"\n"), 1):
        if not line.strip():
            continue
        try:
            row = json.loads(line)
        except ValueError:
            row = None
        if not isinstance(row, dict):
            bad.append(number)
        elif row.get("_type", "issue") == "issue" and row.get("id"):
            row["status"] = row.get("status") or "open"
            row["issue_type"] = row.get("issue_type") or "task"
            row.setdefault("priority", 0)  # absent means P0, not P2
            issues[row["id"]] = row
    return {k: v for k, v in issues.items() if v["status"] != "tombstone"}, bad


def any_child_gate(edge):
    try:
        return json.loads(edge.get("metadata") or "{}").get("gate") == "any-children"
    except (ValueError, TypeError, AttributeError):
        return False


def analyse(issues, era="v1", now=None, sort=None):  # noqa: C901
    old = era == "2025"
    now = now or int(datetime.now(UTC).timestamp()) * 10**9
    status = {k: v["status"] for k, v in issues.items()}
    if old:
        live = {k for k, s in status.items() if s in ("open", "in_progress", "blocked")}
    else:
        live = {k for k, s in status.items() if s not in ("closed", "pinned")}
    edges = [
        (k, e)
        for k, v in issues.items()
        for e in v.get("dependencies") or []
        if e.get("depends_on_id") in issues
    ]
    children = defaultdict(list)
    for k, e in edges:
        if e.get("type") == "parent-child":
            children[e["depends_on_id"]].append(k)

    direct = defaultdict(list)
    for k, e in edges:
        target, kind = e["depends_on_id"], e.get("type")
        if kind == "blocks" or (kind == "conditional-blocks" and not old):
            holds = target in live
        elif kind == "waits-for" and not old:
            holds = any(c in live for c in children[target]) and not (
                any_child_gate(e) and any(status[c] == "closed" for c in children[target])
            )
        else:
            holds = False
        if holds and (old or k in live) and target not in direct[k]:
            direct[k].append(target)

    # Being held passes down to descendants. In 2025 it also passes from and
    # through closed issues, for 50 levels; in v1 a closed or pinned one stops it.
    held, level, depth = dict(direct), list(direct), 0
    while level and not (old and depth == 50):
        below = []
        for parent in level:
            for child in children[parent]:
                if child not in held and (old or child in live):
                    held[child] = [parent]
                    below.append(child)
        level, depth = below, depth + 1

    if old:
        ready = [k for k, s in status.items() if s in ("open", "in_progress") and k not in held]
        blocked = {k: v for k, v in direct.items() if k in live}
    else:
        later = {k for k, v in issues.items() if nanos(v.get("defer_until")) > now}
        later |= {c for k in later for c in children[k]}  # one level only
        ready = [
            k
            for k, v in issues.items()
            if status[k] == "open"
            and k not in held
            and k not in later
            and v["issue_type"] not in NOT_WORK
            and not v.get("pinned")
            and not v.get("ephemeral")
            and not v.get("wisp")
        ]
        blocked = held

    sort = sort or ("hybrid" if old else "priority")

    def order(k):
        born, priority = nanos(issues[k].get("created_at")), issues[k]["priority"]
        if sort == "oldest":
            return (born, k)
        if sort == "priority":
            return (priority, born if old else -born, k)
        return (0, priority, born, k) if born >= now - 48 * HOUR else (1, 0, born, k)

    count = Counter(status.values())
    leads = [
        (nanos(v["closed_at"]) - nanos(v.get("created_at"))) / HOUR
        for v in issues.values()
        if v.get("closed_at")
    ]
    return {
        "era": era,
        "ready": sorted(ready, key=order),
        "blocked": {k: sorted(blocked[k]) for k in sorted(blocked)},
        "stats": {
            "total_issues": len(issues),
            "open_issues": count["open"],
            "in_progress_issues": count["in_progress"],
            "closed_issues": count["closed"],
            "blocked_issues": len(blocked),
            # Neither era's figure is the length of the ready list.
            "ready_issues": sum(s == "open" and k not in direct for k, s in status.items())
            if old
            else max(0, count["open"] - len(blocked)),
            # The last two use the 2025 formulas; bd 1.0.5 leaves both at zero.
            "epics_eligible_for_closure": sum(
                v["issue_type"] == "epic"
                and status[k] != "closed"
                and bool(children[k])
                and all(status[c] == "closed" for c in children[k])
                for k, v in issues.items()
            ),
            "average_lead_time_hours": round(sum(leads) / len(leads), 4) if leads else 0,
        },
    }
