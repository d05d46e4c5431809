"""Format an issue as each command's JSON. Beads' clients depend on these shapes."""

from storage.codec import in_order
from storage.database import Connection
from storage.model import BLOCKS, PARENT_CHILD, Issue, Json
from storage.tracker.relations import Detail, Link, waiting_counts

# Some files carry these, as they were when another program wrote the line.
_DERIVED = ("_type", "dependency_count", "dependent_count", "comment_count", "parent", "dependents")


def plain(issue: Issue) -> Json:
    """Return the issue's fields with its labels, but without links or comments."""
    left_out = (*_DERIVED, "dependencies", "comments")
    fields = {name: value for name, value in issue.fields.items() if name not in left_out}
    return in_order(fields | {"title": issue.title})


def listed(issue: Issue, dependent_count: int) -> Json:
    return {
        **plain(issue),
        **_unless_empty(dependencies=issue.dependencies),
        "dependency_count": len(set(issue.depends_on(BLOCKS))),
        "dependent_count": dependent_count,
        "comment_count": len(issue.comments),
        **_parent(issue),
    }


def all_listed(db: Connection, issues: list[Issue]) -> list[Json]:
    waiting = waiting_counts(db, issues)
    return [listed(issue, waiting.get(issue.id, 0)) for issue in issues]


def blocked(issue: Issue, blockers: list[str]) -> Json:
    return plain(issue) | {"blocked_by_count": len(blockers), "blocked_by": blockers}


def detailed(detail: Detail) -> Json:
    issue = detail.issue
    around = _unless_empty(
        dependencies=list(map(linked, detail.dependencies)),
        dependents=list(map(linked, detail.dependents)),
        comments=list(map(comment, issue.comments)),
    )
    return plain(issue) | around | _parent(issue)


def linked(link: Link) -> Json:
    return plain(link.issue) | {"dependency_type": link.kind}


def comment(written: Json) -> Json:
    """Return the comment with its id as text, as clients expect. Older files use numbers."""
    return written | {"id": str(written.get("id", ""))}


def _parent(issue: Issue) -> Json:
    return _unless_empty(parent=next(iter(issue.depends_on(PARENT_CHILD)), None))


def _unless_empty(**fields: object) -> Json:
    return {name: value for name, value in fields.items() if value}
