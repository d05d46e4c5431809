"""Query the dependency graph: trees, cycles and dangling links."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from graphlib import CycleError, TopologicalSorter

from storage.database import Connection
from storage.light_typing import NamedTuple
from storage.model import PARENT_CHILD, RELATED, Issue
from storage.tracker import changes, lookup, relations
from storage.tracker.dependencies import BLOCKING_TYPES
from storage.tracker.filing import EXTERNAL
from storage.tracker.relations import Detail, Link

DOWN, UP = "down", "up"
Side = Callable[[Detail], list[Link]]
SIDES: dict[str, Side] = {DOWN: lambda it: it.dependencies, UP: lambda it: it.dependents}
SIDEWAYS_TYPES = (RELATED, "relates-to")


class Edge(NamedTuple):
    issue_id: str
    depends_on_id: str


class Node(NamedTuple):
    issue: Issue
    kind: str = ""
    depth: int = 0
    parent_id: str = ""
    truncated: bool = False


def tree(db: Connection, root: Issue, side: Side, max_depth: int) -> list[Node]:
    """Return the tree depth-first. Each issue appears once, where it is nearest to the root."""
    below: dict[str, list[Node]] = defaultdict(list)
    seen, truncated = {root.id}, set()
    level, depth = [root], 1
    while level:
        details, level = relations.details(db, level), []
        for detail in details:
            for kind, issue in side(detail):
                if issue.id in seen or kind in SIDEWAYS_TYPES:
                    continue
                if depth > max_depth:
                    truncated.add(detail.issue.id)
                else:
                    seen.add(issue.id)
                    level.append(issue)
                    below[detail.issue.id].append(Node(issue, kind, depth, detail.issue.id))
        depth += 1
    nodes = _top_down(Node(root), below)
    return [node._replace(truncated=node.issue.id in truncated) for node in nodes]


def with_status(nodes: list[Node], statuses: Sequence[str]) -> list[Node]:
    """Keep the nodes of a tree that have one of these statuses, and those that lead to them."""
    kept: set[str] = set()
    for node in reversed(nodes):
        if node.issue.status in statuses or node.issue.id in kept:
            kept |= {node.issue.id, node.parent_id}
    return [node for node in nodes if node.issue.id in kept]


def cycles(db: Connection) -> list[list[Issue]]:
    """Return the cycles of blockers and of parents. In each, an issue depends on the next."""
    found = [cycle for kinds in (BLOCKING_TYPES, [PARENT_CHILD]) for cycle in _cycles(db, kinds)]
    issues = lookup.find_all(db, {issue_id for cycle in found for issue_id in cycle})
    return [[issues[issue_id] for issue_id in cycle] for cycle in found]


def orphans(db: Connection) -> list[Edge]:
    gone = f"NOT EXISTS (SELECT 1 FROM issues i WHERE i.id = d.depends_on_id AND {lookup.EXISTS})"
    return [edge for edge in _edges(db, gone) if not edge.depends_on_id.startswith(EXTERNAL)]


def edges_touching(db: Connection, issues: Sequence[Issue]) -> list[Edge]:
    ids = [issue.id for issue in issues]
    return _edges(db, "(d.issue_id IN :ids OR d.depends_on_id IN :ids)", ids=ids)


def cut(db: Connection, edges: Sequence[Edge]) -> None:
    unwanted = set(edges)
    for issue in lookup.find_all(db, {edge.issue_id for edge in edges}).values():
        kept = [it for it in issue.dependencies if (issue.id, it["depends_on_id"]) not in unwanted]
        changes.edit(db, issue, dependencies=kept)


def _edges(db: Connection, condition: str, /, **parameters: object) -> list[Edge]:
    sql = f"""SELECT DISTINCT d.issue_id, d.depends_on_id
              FROM dependencies d JOIN issues i ON i.id = d.issue_id
              WHERE {lookup.EXISTS} AND {condition} ORDER BY 1, 2"""
    return [Edge(*row) for row in db.stream(sql, **parameters)]


def _top_down(root: Node, below: dict[str, list[Node]]) -> Iterator[Node]:
    pending = [root]
    while pending:
        yield (node := pending.pop())
        pending += reversed(below[node.issue.id])


def _cycles(db: Connection, kinds: Sequence[str]) -> Iterator[list[str]]:
    waiting: dict[str, list[str]] = defaultdict(list)
    for issue_id, target in _edges(db, "d.type IN :kinds", kinds=kinds):
        waiting[target].append(issue_id)
    while True:
        try:
            TopologicalSorter(waiting).prepare()
            return
        except CycleError as error:
            cycle = error.args[1]  # its first id comes again at its end
            waiting[cycle[1]].remove(cycle[0])
            yield cycle[:-1]
