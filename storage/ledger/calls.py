"""Record each call of an agent, and its cost."""

from typing import Any, NamedTuple

from storage import times
from storage.database import Connection


class Usage(NamedTuple):
    """Tokens and cost. An unknown figure is None, never zero."""

    input_tokens: int | None = None
    output_tokens: int | None = None
    cost_usd: float | None = None

    def beyond(self, earlier: "Usage") -> "Usage":
        """Return this running total minus the part that was already counted."""
        pairs: Any = zip(self, earlier, strict=True)
        return Usage(*(now and max(now - (before or 0), 0) for now, before in pairs))

    def after(self, earlier: "Usage") -> "Usage":
        """Return the running total: this usage plus the earlier total."""
        pairs: Any = zip(self, earlier, strict=True)
        return Usage(*(now and now + (before or 0) for now, before in pairs))


def record(db: Connection, run_id: str | None, usage: Usage, **details: Any) -> None:
    """Store a call, and update its run's total cost."""
    db.add("agent_calls", at=times.now(), run_id=run_id, **usage._asdict(), **details)
    db.run(
        """UPDATE runs SET cost_usd = (SELECT sum(cost_usd) FROM agent_calls WHERE run_id = :id)
           WHERE id = :id""",
        id=run_id,
    )


def usage_of_session(db: Connection, session_id: str | None) -> Usage:
    [totals] = db.rows(
        """SELECT sum(input_tokens), sum(output_tokens), sum(cost_usd)
           FROM agent_calls WHERE session_id = :id""",
        id=session_id,
    )
    return Usage(*totals)


def any_worked(db: Connection, executor_id: str) -> bool:
    """Whether an agent of this executor has acted, answered or seen a run through."""
    sql = """SELECT 1 FROM runs WHERE executor_id = :id AND (
                 last_action IS NOT NULL OR outcome NOT IN ('running', 'interrupted')
                 OR EXISTS (SELECT 1 FROM agent_calls WHERE run_id = runs.id AND valid)
             ) LIMIT 1"""
    return bool(db.value(sql, id=executor_id))


def spent_since(db: Connection, moment: int) -> float | None:
    spent: float | None = db.value("SELECT sum(cost_usd) FROM agent_calls WHERE at >= :t", t=moment)
    return spent
