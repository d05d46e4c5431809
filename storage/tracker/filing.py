"""File an issue for `bd create`: under a parent, with a chosen id, with its links."""

import re
from collections.abc import Iterable

from storage.database import Connection
from storage.errors import InvalidInput
from storage.light_typing import Any
from storage.model import BLOCKS, PARENT_CHILD, Issue
from storage.tracker import changes, dependencies, ids, link_types, lookup, parse
from storage.tracker.spelling import squashed

EXTERNAL = "external:"
GATES = {name: f'{{"gate":"{name}"}}' for name in ("all-children", "any-children")}


def file_issue(
    db: Connection,
    title: str,
    *,
    actor: str,
    issue_id: str | None = None,
    any_prefix: bool = False,
    parent: str | None = None,
    edges: Iterable[str] = (),
    **fields: Any,
) -> Issue:
    """Create an issue with its links. Each of `edges` is `ID` or `TYPE:ID`."""
    parent_id = lookup.get(db, parent).id if parent else None
    if issue_id:
        check_id(db, issue_id, any_prefix=any_prefix)
    elif parent_id:
        issue_id = ids.new_child_id(db, parent_id)
    issue = changes.create(db, title, actor=actor, issue_id=issue_id, **fields)
    if parent_id:
        issue = dependencies.add(db, issue, parent_id, PARENT_CHILD, actor=actor)
    for edge in edges:
        issue = _add_edge(db, issue, edge, actor)
    return issue


def link(db: Connection, issue: Issue, target: str, kind: str, *, actor: str) -> Issue:
    return dependencies.add(db, issue, target_id(db, issue, target), kind, actor=actor)


def wait_for_children(
    db: Connection, issue: Issue, parent: str, gate: str | None, *, actor: str
) -> Issue:
    parent_id = lookup.get(db, parent).id
    metadata = parse.choice("gate", gate or "all-children", GATES)
    kind = link_types.WAITS_FOR
    return dependencies.add(db, issue, parent_id, kind, actor=actor, metadata=metadata)


def target_id(db: Connection, issue: Issue, typed_id: str) -> str:
    """Resolve a link's target. It may be in another project or, for an old link, deleted."""
    if typed_id.startswith(EXTERNAL) or dependencies.edge_type(issue, typed_id):
        return typed_id
    return lookup.get(db, typed_id).id


def set_parent(db: Connection, issue: Issue, parent: str, *, actor: str) -> Issue:
    """Make `parent` the only parent. An empty one leaves none."""
    parent_id = lookup.get(db, parent).id if parent else None
    for former in set(issue.depends_on(PARENT_CHILD)) - {parent_id}:
        issue = dependencies.remove(db, issue, former)
    return dependencies.add(db, issue, parent_id, PARENT_CHILD, actor=actor) if parent_id else issue


def _add_edge(db: Connection, issue: Issue, edge: str, actor: str) -> Issue:
    if ":" not in edge or edge.startswith(EXTERNAL):
        return link(db, issue, edge, BLOCKS, actor=actor)
    kind, _, target = edge.partition(":")
    if squashed(kind) != BLOCKS:
        return link(db, issue, target.strip(), link_types.as_typed(kind), actor=actor)
    # `blocks:X` reads as "this blocks X", so it is X that waits.
    link(db, lookup.get(db, target), issue.id, BLOCKS, actor=actor)
    return issue


def check_id(db: Connection, issue_id: str, *, any_prefix: bool) -> None:
    prefix = ids.prefix(db)
    if not re.fullmatch(r"\w[\w.-]*", issue_id):
        raise InvalidInput(f"invalid id {issue_id!r}. Write it like {prefix}-a1b2.")
    if not (any_prefix or issue_id.startswith(f"{prefix}-")):
        raise InvalidInput(
            f"prefix mismatch: ids here start with '{prefix}-', and {issue_id!r} does not. "
            "Only `bd create --force` takes such an id."
        )
