"""Bringing the tracker into line with what tools report: file, update, reopen and close."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Literal, NamedTuple

from executor.backlog import ACTOR
from executor.discovery.decision import was_rejected
from executor.discovery.findings.grouping import FINDING, By, Group, groups_of, key_prefix, mark_of
from executor.discovery.findings.scan import Scan
from executor.discovery.keyed import keyed_issues
from storage.database import Connection
from storage.model import BLOCKED, CLOSED, OPEN, Issue, Json
from storage.tracker import changes

GONE = "Already done: the tool no longer reports it."


class Step(NamedTuple):
    action: Literal["file", "update", "reopen", "close"]
    group: Group | None
    issue: Issue | None

    def as_json(self) -> Json:
        fields = self.group.as_fields() if self.group else {}
        return {
            "action": self.action,
            "id": self.issue.id if self.issue else None,
            "title": self.issue.title if self.issue else fields["title"],
            "findings": len(self.group.findings) if self.group else 0,
        }


def plan(db: Connection, scans: Sequence[Scan], by: By, *, close_gone: bool) -> list[Step]:
    known = keyed_issues(db, FINDING)
    steps: list[Step] = []
    for scan in _one_for_each_tool(scans):
        grouping = by if scan.passed is None else By.FILE
        groups = {group.key: group for group in groups_of(scan, grouping)}
        steps += filter(None, (_step(group, known.get(key)) for key, group in groups.items()))
        if close_gone and scan.is_complete:
            ours = (it for key, it in known.items() if key.startswith(key_prefix(scan, grouping)))
            missing = (issue for issue in ours if issue.text("external_ref") not in groups)
            steps += [Step("close", None, issue) for issue in _gone(scan, missing)]
    return steps


def carry_out(db: Connection, step: Step, labels: Sequence[str]) -> Step:
    action, group, issue = step
    fields = group.as_fields() if group else {}
    current = {name: fields[name] for name in ("description", "metadata") if fields}
    if issue is None:
        assert group is not None
        routing = [*group.labels, *labels]
        issue = changes.create(db, actor=ACTOR, external_ref=group.key, labels=routing, **fields)
    elif action == "update":
        issue = changes.edit(db, issue, **current)
    elif action == "reopen":
        issue = changes.move(db, issue, OPEN, why="It is reported again.", actor=ACTOR, **current)
    else:
        issue = changes.move(db, issue, CLOSED, why=GONE)
    return step._replace(issue=issue)


def _step(group: Group, issue: Issue | None) -> Step | None:
    if issue is None:
        return Step("file", group, None)
    if issue.status != CLOSED:
        return Step("update", group, issue) if group.marks != _marks_of(issue) else None
    # The same findings on a closed issue mean no more than that its fix is not accepted yet.
    is_news = issue.text("close_reason") == GONE or not set(group.marks) <= set(_marks_of(issue))
    return Step("reopen", group, issue) if is_news and not was_rejected(issue) else None


def _gone(scan: Scan, missing: Iterator[Issue]) -> list[Issue]:
    """A failure has gone only when its test is seen to pass, not when it is skipped or left out."""
    passed = {mark_of(file, test) for file, test in scan.passed or ()}
    idle = (issue for issue in missing if issue.status in (OPEN, BLOCKED))
    return [it for it in idle if scan.passed is None or passed.issuperset(_marks_of(it))]


def _marks_of(issue: Issue) -> list[str]:
    metadata = issue.fields.get("metadata")
    return list(metadata.get("findings", ())) if isinstance(metadata, dict) else []


def _one_for_each_tool(scans: Sequence[Scan]) -> Iterator[Scan]:
    for _, same in groupby(sorted(scans, key=lambda it: it.tool), key=lambda it: it.tool):
        first, *others = parts = list(same)
        passed = first.passed
        yield replace(
            first,
            findings=list(dict.fromkeys(finding for part in parts for finding in part.findings)),
            passed=None if passed is None else passed.union(*(it.passed or () for it in others)),
            is_complete=all(part.is_complete for part in parts),
        )
