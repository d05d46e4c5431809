"""Lines of an issue file, as another program might write them."""

import json

FILE = ".beads/issues.jsonl"


def at(day):
    return f"2025-01-{day:02}T00:00:00Z"


def line(name, day=1, **fields):
    issue = {"id": f"shop-{name}", "title": name, "created_at": at(1), "updated_at": at(day)}
    return json.dumps(issue | fields) + "\n"


def edge(name, kind="blocks", **fields):
    return {"depends_on_id": f"shop-{name}", "type": kind} | fields


def by_id(content):
    return {issue["id"]: issue for issue in map(json.loads, filter(None, content.split("\n")))}
