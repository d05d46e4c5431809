"""What keeps the executor away from an issue: anything set to stop work, on it or on an ancestor.

This is stricter than `bd ready`, which keeps to Beads' rules. A hold passes down to any depth, and
a link counts as what it was meant to be, however its type was spelled when it was stored.
"""

from collections import defaultdict
from collections.abc import Sequence
from enum import StrEnum, auto
from typing import Any, NamedTuple

from storage import times
from storage.database import Connection
from storage.model import PARENT_CHILD, PLUMBING_TYPES
from storage.tracker import link_types
from storage.tracker.hold_labels import AUTO_CLAIM, HUMAN, NEEDS_HUMAN, NO_AUTO_CLAIM
from storage.tracker.queries import Filter
from storage.tracker.readiness import holds_up, unfinished
from storage.tracker.spelling import squashed, squashed_in_sql


class Kind(StrEnum):
    STATUS = auto()
    LABEL = auto()
    UNTRIAGED = auto()  # `no-auto-claim`, which a person overrides by naming the issue
    WAIT = auto()  # for a date or for other issues, so it ends by itself


class Hold(NamedTuple):
    kind: Kind
    reason: str  # completes "It is ..."


class _Rule(NamedTuple):
    """SQL about the holder `h`, which is the issue `i` or one of its ancestors."""

    kind: Kind
    state: str
    condition: str
    tables: str = ""


def _is_label(alias: str, label: str) -> str:
    return f"{squashed_in_sql(f'{alias}.label')} = '{squashed(label)}'"


def _has_label(issue: str, label: str) -> str:
    return f"EXISTS (SELECT 1 FROM labels k WHERE k.issue_id = {issue}.id AND k.label = '{label}')"


def _label_rule(kind: Kind, label: str, condition: str = "TRUE") -> _Rule:
    where = f"l.issue_id = h.id AND {_is_label('l', label)} AND {condition}"
    return _Rule(kind, "'labelled ' || l.label", where, "labels l")


# The executor itself left `h` waiting for a person or a merge. That is no order to stop, so the
# subtasks that its run filed go ahead. An undo is one, and a refused errand changes nothing.
_LEFT_BY_A_RUN = f"""(h.status = 'blocked' AND EXISTS (
    SELECT 1 FROM runs r WHERE r.issue_id = h.id AND coalesce(r.errand, '') != 'undo'
      AND CASE WHEN r.parked THEN {_has_label("h", NEEDS_HUMAN)} ELSE r.outcome = 'held' END
      AND NOT EXISTS (
        SELECT 1 FROM runs later WHERE later.issue_id = h.id AND later.attempt > r.attempt
          AND (later.errand IS NULL OR later.outcome IN ('landed', 'partial', 'held')))))"""
_AT_WORK = "h.status IN ('open', 'in_progress', 'hooked')"
_RULES = (
    _Rule(Kind.STATUS, "h.status", f"h.id != i.id AND NOT {_AT_WORK} AND NOT {_LEFT_BY_A_RUN}"),
    _Rule(
        Kind.STATUS,
        "'pinned or ephemeral'",
        f"NOT h.is_work AND h.issue_type NOT IN {PLUMBING_TYPES}",
    ),
    _label_rule(Kind.LABEL, HUMAN),
    _label_rule(Kind.LABEL, NEEDS_HUMAN, f"NOT {_LEFT_BY_A_RUN}"),
    _label_rule(
        Kind.UNTRIAGED,
        NO_AUTO_CLAIM,
        f"NOT (h.id IN :named) AND (h.id = i.id OR NOT {_has_label('i', AUTO_CLAIM)})",
    ),
    _Rule(Kind.WAIT, "'deferred'", "h.defer_until > :now"),
    _Rule(
        Kind.WAIT,
        "'waiting for ' || target.id",
        "d.issue_id = h.id AND target.id = d.depends_on_id AND "
        + holds_up(blocking="d.type IN :blocking", waiting="d.type IN :waiting"),
        "dependencies d CROSS JOIN issues target",
    ),
    _Rule(
        Kind.WAIT,
        "'waiting for its child ' || child.id",
        f"""h.id = i.id AND kin.depends_on_id = h.id AND kin.type IN :kin
            AND child.id = kin.issue_id AND {unfinished("child")}""",
        "dependencies kin CROSS JOIN issues child",
    ),
)
_IN_FORCE = "h.id = lineage.id AND h.status NOT IN ('closed', 'tombstone')"


def condition(scope: Filter) -> str:
    """Whether the issue `i` is held. It needs `parameters`."""
    tests = " OR ".join(
        f"EXISTS (SELECT 1 FROM {tables} WHERE {test})" if tables else f"({test})"
        for _, _, test, tables in _rules(scope)
    )
    return f"""EXISTS ({_lineage("SELECT i.id, i.id")}
        SELECT 1 FROM lineage CROSS JOIN issues h WHERE {_IN_FORCE} AND ({tests}))"""


def parameters(db: Connection, scope: Filter) -> dict[str, Any]:
    usual = (*link_types.ORDERING, *link_types.INFORMATIVE)
    others = db.column(f"SELECT DISTINCT type FROM dependencies WHERE type NOT IN {usual}")
    meanings = {name: link_types.intended(name) for name in (*link_types.ORDERING, *others)}

    def spellings(*kinds: str) -> list[str]:
        return [name for name, kind in meanings.items() if kind in kinds]

    return {
        "now": times.now(),
        "named": scope.under or [],
        "kin": spellings(PARENT_CHILD),
        "blocking": spellings(*link_types.BLOCKING),
        "waiting": spellings(link_types.WAITS_FOR),
    }


def of_each(db: Connection, ids: Sequence[str], scope: Filter) -> dict[str, list[Hold]]:
    """The holds on each of these issues. Its own status is left to the caller."""
    selects = " UNION ".join(
        f"""SELECT i.id, {rank}, h.id, '{kind}', {state}
            FROM lineage CROSS JOIN issues i CROSS JOIN issues h {tables and f"CROSS JOIN {tables}"}
            WHERE i.id = lineage.origin AND {_IN_FORCE} AND {test}"""
        for rank, (kind, state, test, tables) in enumerate(_rules(scope))
    )
    start = "SELECT id, id FROM issues WHERE id IN :ids"
    sql = f"{_lineage(start)} {selects} ORDER BY 1, 2, 3, 5"
    found = defaultdict(list)
    for issue_id, _, holder, kind, state in db.stream(sql, ids=ids, **parameters(db, scope)):
        reason = state if holder == issue_id else f"under {holder}, which is {state}"
        found[issue_id].append(Hold(Kind(kind), reason))
    return found


def on(db: Connection, issue_id: str) -> list[Hold]:
    return of_each(db, [issue_id], Filter())[issue_id]


def _rules(scope: Filter) -> list[_Rule]:
    """To name an issue is to triage it."""
    return [rule for rule in _RULES if not (scope.ids and rule.kind is Kind.UNTRIAGED)]


def _lineage(start: str) -> str:
    return f"""WITH RECURSIVE lineage (origin, id) AS (
        {start}
        UNION
        SELECT lineage.origin, up.depends_on_id FROM lineage CROSS JOIN dependencies up
        WHERE up.issue_id = lineage.id AND up.type IN :kin)"""
