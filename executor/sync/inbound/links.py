"""Mirror an issue's blockers and sub-issues.

One that is not ours, since it lacks the label or is in another repository, is not mirrored: nobody
has vouched for its text. While it is open, a gate with its address stands in for it.
"""

from collections.abc import Mapping, Sequence

from executor.forge.model import ForgeIssue, Links
from storage.database import Connection
from storage.ledger.forge import mirrors
from storage.model import BLOCKS, CLOSED, MAX_TITLE_BYTES, OPEN, PARENT_CHILD, Issue
from storage.tracker import changes, dependencies, lookup

LINKER = "forge"  # the author of these links. Any other link is left alone.
GATE = "gate"  # Beads' type for a wait on something outside, which is never claimed
GATES = {BLOCKS: "{}.blockers", PARENT_CHILD: "{}.parts"}


def copy(db: Connection, issue_id: str, links: Links, ids: Mapping[str, str]) -> None:
    """`ids` has the id of each mirror by its address."""
    blockers = _local_ids(db, GATES[BLOCKS].format(issue_id), links.blocked_by, ids)
    children = _local_ids(db, GATES[PARENT_CHILD].format(issue_id), links.sub_issues, ids)
    wanted = [(child, issue_id, PARENT_CHILD) for child in children]
    wanted += [(issue_id, blocker, BLOCKS) for blocker in blockers]
    for source, target, kind in _copied(db, issue_id):
        if (source, target, kind) not in wanted:
            dependencies.remove(db, lookup.get(db, source), target)
    for source, target, kind in wanted:
        dependencies.add_unless_circular(db, lookup.get(db, source), target, kind, LINKER)


def has_open_gate(db: Connection, issue: Issue) -> bool:
    gates = lookup.find_all(db, (name.format(issue.id) for name in GATES.values()))
    return any(gate.status != CLOSED for gate in gates.values())


def is_awaited(db: Connection, issue: Issue) -> bool:
    return bool(issue.depends_on(PARENT_CHILD) or dependencies.dependents(db, issue.id, BLOCKS))


def _copied(db: Connection, issue_id: str) -> list[tuple[str, str, str]]:
    """Return the links that an earlier reading of this issue made."""
    children = dependencies.dependents(db, issue_id, PARENT_CHILD)
    return [
        (source.id, edge["depends_on_id"], edge["type"])
        for source in (lookup.get(db, issue_id), *children)
        for edge in source.dependencies
        if edge.get("created_by") == LINKER
        and issue_id == (source.id if edge["type"] == BLOCKS else edge["depends_on_id"])
    ]


def _local_ids(
    db: Connection, gate_id: str, linked: Sequence[ForgeIssue], ids: Mapping[str, str]
) -> list[str]:
    """Return the ids that stand for the linked issues, opening or closing the gate as need be."""
    local = [ids[it.url] for it in linked if it.url in ids]
    outside = [it.url for it in linked if it.is_open and it.url not in ids]
    gate = mirrors.find_issue(db, gate_id)
    if not outside:
        if gate and gate.status == OPEN:
            changes.move(db, gate, CLOSED, why="Nothing outside holds the issue up any more.")
        return local
    title = f"Waits for {', '.join(outside)}".encode()[:MAX_TITLE_BYTES].decode(errors="ignore")
    if gate:
        changes.move(db, gate, OPEN, title=title)
    else:
        changes.create(db, title, actor=LINKER, issue_id=gate_id, issue_type=GATE)
    return [*local, gate_id]
