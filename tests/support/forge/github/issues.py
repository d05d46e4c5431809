"""Routes for issues, and their labels, links and comments."""

from datetime import datetime

from tests.support.forge.github import shapes
from tests.support.forge.github.routing import Refusal, found, route

ISSUE = "issues/{issue_number}"


def shown(issue):
    blockers, parts = issue.blocked_by, issue.sub_issues
    done = sum(not it.is_open for it in parts)
    dependencies = {"blocked_by": sum(it.is_open for it in blockers), "blocking": 0}
    dependencies |= {"total_blocked_by": len(blockers), "total_blocking": 0}
    progress = {"total": len(parts), "completed": done}
    progress["percent_completed"] = 100 * done // (len(parts) or 1)
    if issue.pull:
        return issue.json | {"pull_request": shapes.links("diff html patch") | {"url": None}}
    return issue.json | {"issue_dependencies_summary": dependencies, "sub_issues_summary": progress}


def listed(call):
    """Return the issues and pull requests in the state and order that the query asks for."""
    state, key = call.query.get("state", "open"), f"{call.query.get('sort', 'created')}_at"
    chosen = [it for it in call.repo.issues.values() if state in ("all", it.json["state"])]
    chosen = sorted((it for it in chosen if not it.deleted), key=lambda it: it.json[key])
    return chosen if call.query.get("direction") == "asc" else chosen[::-1]


def _is_recent(call, item):
    since = call.query.get("since")
    return not since or datetime.fromisoformat(item["updated_at"]) >= datetime.fromisoformat(since)


@route("GET", "issues")
def list_issues(call):
    labels = set(call.query.get("labels", "").lower().split(",")) - {""}
    return [
        shown(it)
        for it in listed(call)
        if labels <= {label["name"].lower() for label in it.json["labels"]}
        and call.query.get("creator") in (None, it.json["user"]["login"])
        and _is_recent(call, it.json)
    ]


@route("POST", "issues", 201)
def create(call):
    issue = call.repo.add_issue("issues", title=call.body["title"], body=call.text, user=call.user)
    if call.repo.can_write(call.by):  # anyone else's labels are dropped silently
        add_labels(call, issue.json["number"])
    return shown(issue)


@route("GET", ISSUE)
def show(call, number):
    return shown(call.repo.issue(number))


@route("PATCH", ISSUE)
def edit(call, number):
    issue = call.repo.issue(number)
    call.require_write(unless_by=issue.json["user"])
    if (title := call.body.get("title")) and title != issue.json["title"]:
        issue.note("renamed", call.user, rename={"from": issue.json["title"], "to": title})
        issue.change(title=title)
    if "body" in call.body and call.text != issue.json["body"]:  # in no timeline: only in GraphQL
        issue.edits.append((call.user, shapes.now()))
        issue.change(body=call.text)
    if name := call.body.get("type"):
        issue.change(type=shapes.node() | {"name": name, "description": None})
    issue.set_state(call.body.get("state", issue.json["state"]), call.user)
    return shown(issue)


@route("PUT", f"{ISSUE}/lock", 204)
def lock(call, number):
    call.repo.issue(number).change(locked=True)


@route("GET", f"{ISSUE}/events")
@route("GET", f"{ISSUE}/timeline")
def events(call, number):
    return call.repo.issue(number).events


@route("GET", "labels")
def labels(call):
    return _in_full(call.repo.labels.values())


def _in_full(labels):
    return [label | {"archived_at": None} for label in labels]


@route("POST", "labels", 201)
def define_label(call):
    call.require_write()
    label = call.repo.labels.setdefault(call.body["name"], shapes.label(**call.body))
    return _in_full([label])[0]


@route("POST", f"{ISSUE}/labels")
def add_labels(call, number):
    call.require_write()
    issue = call.repo.issue(number)
    for name in call.body.get("labels", []):
        label = call.repo.labels.setdefault(name, shapes.label(name))
        if label not in issue.json["labels"]:
            issue.json["labels"].append(label)
            issue.note("labeled", call.user, label={"name": name, "color": label["color"]})
    return _in_full(issue.json["labels"])


@route("DELETE", f"{ISSUE}/labels/{{name}}")
def remove_label(call, number, name):
    call.require_write()
    issue, label = call.repo.issue(number), call.repo.labels[name]
    issue.json["labels"].remove(label)
    issue.note("unlabeled", call.user, label={"name": name, "color": label["color"]})
    return _in_full(issue.json["labels"])


@route("GET", f"{ISSUE}/dependencies/blocked_by")
def blockers(call, number):
    return [shown(it) for it in call.repo.issue(number).blocked_by if not it.deleted]


@route("POST", f"{ISSUE}/dependencies/blocked_by", 201)
def block(call, number):
    call.repo.issue(number).blocked_by.append(_with_id(call, call.body["issue_id"]))
    return show(call, number)


@route("DELETE", f"{ISSUE}/dependencies/blocked_by/{{issue_id}}")
def unblock(call, number, issue_id):
    call.repo.issue(number).blocked_by.remove(_with_id(call, issue_id))
    return show(call, number)


@route("GET", f"{ISSUE}/sub_issues")
def sub_issues(call, number):
    return [shown(it) for it in call.repo.issue(number).sub_issues if not it.deleted]


@route("POST", f"{ISSUE}/sub_issues", 201)
def add_sub_issue(call, number):
    call.repo.issue(number).sub_issues.append(_with_id(call, call.body["sub_issue_id"]))
    return show(call, number)


def _with_id(call, issue_id):
    repos = call.server.repositories.values()
    return found({it.json["id"]: it for repo in repos for it in repo.issues.values()}, issue_id)


@route("GET", f"{ISSUE}/comments")
def comments(call, number):
    issue = call.repo.issue(number)
    return [it for on, it in call.repo.comments.values() if on is issue and _is_recent(call, it)]


@route("POST", f"{ISSUE}/comments", 201)
def add_comment(call, number):
    issue = call.repo.issue(number)
    if issue.json["locked"] and not call.repo.can_write(call.by):
        raise Refusal(403, "Unable to create comment because issue is locked.")
    comment = shapes.comment(user=call.user, body=call.text, issue_url=issue.json["url"])
    call.repo.comments[comment["id"]] = (issue, comment)
    issue.change(comments=issue.json["comments"] + 1)
    return comment


@route("PATCH", "issues/comments/{comment_id}")
def edit_comment(call, comment_id):
    issue, comment = found(call.repo.comments, comment_id)
    call.require_write(unless_by=comment["user"])
    comment |= {"body": call.text, "updated_at": shapes.now()}
    issue.change()
    return comment


@route("DELETE", "issues/comments/{comment_id}", 204)
def delete_comment(call, comment_id):
    issue, comment = found(call.repo.comments, comment_id)
    call.require_write(unless_by=comment["user"])
    del call.repo.comments[comment["id"]]
    issue.change(comments=issue.json["comments"] - 1)
