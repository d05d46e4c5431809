"""`vc discover`: file, update, reopen and close issues to match what tools report."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from operator import attrgetter
from typing import Literal, NamedTuple

from executor.backlog import ACTOR
from executor.discovery.auto_issues import keyed_issues
from executor.discovery.decision import was_rejected
from executor.discovery.findings import grouping
from executor.discovery.findings.grouping import CATEGORY, DIGEST, FINDING, By, Group
from executor.discovery.findings.scan import Scan
from storage.database import Connection
from storage.model import BLOCKED, CLOSED, OPEN, Issue, Json
from storage.tracker import changes
from storage.tracker.hold_labels import NEEDS_HUMAN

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
    """Return the steps that would make the tracker match the scans."""
    known = keyed_issues(db, FINDING)
    steps: list[Step] = []
    marks = {mark for issue in known.values() for mark in _marks_of(issue)}
    for scan in _merged_by_analysis(scans):
        unit = by if scan.passed is None else By.FILE
        found = grouping.groups_of(grouping.as_already_filed(scan, marks), unit)
        groups = {it.key: it for it in found}
        for group in groups.values():
            if step := _step(group, known.get(group.key) or _without_category(group, known)):
                steps.append(step)
                if step.issue:  # no other analysis may take it over, or close it
                    del known[step.issue.text("external_ref")]
        if close_gone and scan.is_complete:
            prefix = grouping.key_prefix(scan, unit)
            ours = (it for key, it in known.items() if key.startswith(prefix))
            missing = (issue for issue in ours if issue.text("external_ref") not in groups)
            steps += [Step("close", None, issue) for issue in _gone(scan, missing)]
    return steps


def carry_out(db: Connection, step: Step, labels: Sequence[str]) -> Step:
    """Apply a step, and return it with the resulting issue."""
    action, group, issue = step
    if group is None:
        assert issue is not None
        return step._replace(issue=changes.move(db, issue, CLOSED, why=GONE))
    if issue is None:
        routing = [*group.labels, *labels]
        issue = changes.create(db, actor=ACTOR, labels=routing, **group.as_fields())
    else:
        issue = _update(db, issue, group.as_fields())
    if action == "reopen":
        issue = changes.move(db, issue, OPEN, why="It is reported again.", actor=ACTOR)
    return step._replace(issue=issue)


def _update(db: Connection, issue: Issue, fields: Json) -> Issue:
    """Update the findings. If a person rewrote the description, they go in a comment."""
    metadata, description = _metadata(issue), issue.text("description")
    if metadata.get(DIGEST) in (None, grouping.digest_of(description)):
        description = fields["description"]
    else:
        issue = changes.comment(db, issue, f"Now reported:\n{fields['description']}", author=ACTOR)
    key, metadata = fields["external_ref"], metadata | fields["metadata"]
    return changes.edit(db, issue, description=description, metadata=metadata, external_ref=key)


def _without_category(group: Group, known: dict[str, Issue]) -> Issue | None:
    """Return the group's issue, if a version that did not tell analyses apart filed it."""
    issue = known.get(group.key_without_category)
    return issue if issue and CATEGORY not in _metadata(issue) else None


def _step(group: Group, issue: Issue | None) -> Step | None:
    if issue is None:
        return Step("file", group, None)
    if issue.status != CLOSED:
        is_current = (group.key, group.marks) == (issue.text("external_ref"), _marks_of(issue))
        return None if is_current else Step("update", group, issue)
    # The same findings on a closed issue only mean that its fix is not accepted yet.
    is_new = issue.text("close_reason") == GONE or not set(group.marks) <= set(_marks_of(issue))
    return Step("reopen", group, issue) if is_new and not was_rejected(issue) else None


def _gone(scan: Scan, missing: Iterator[Issue]) -> list[Issue]:
    """Return the issues to close. A test's failure counts only if it passed, not if skipped."""
    passed = {grouping.mark_of(file, test) for file, test in scan.passed or ()}
    idle = filter(_is_idle, missing)
    return [it for it in idle if scan.passed is None or passed.issuperset(_marks_of(it))]


def _is_idle(issue: Issue) -> bool:
    """Whether it is open or parked. An issue that a person blocked is theirs to close."""
    return issue.status == OPEN or (issue.status == BLOCKED and NEEDS_HUMAN in issue.labels)


def _marks_of(issue: Issue) -> list[str]:
    marks = _metadata(issue).get("findings")
    return list(map(str, marks)) if isinstance(marks, list) else []


def _metadata(issue: Issue) -> Json:
    metadata = issue.fields.get("metadata")
    return metadata if isinstance(metadata, dict) else {}


def _merged_by_analysis(scans: Sequence[Scan]) -> Iterator[Scan]:
    """Merge the scans of each tool and category.

    Those with a category come first, to claim their issues before one without closes them.
    """
    analysis = attrgetter("tool", "category")
    for _, same in groupby(sorted(scans, key=lambda it: (not it.category, analysis(it))), analysis):
        first, *others = parts = list(same)
        passed = first.passed
        yield replace(
            first,
            findings=list(dict.fromkeys(finding for part in parts for finding in part.findings)),
            passed=None if passed is None else passed.union(*(it.passed or () for it in others)),
            is_complete=all(part.is_complete for part in parts),
        )
