"""The feedback on a pull request that has been acted on, so that none is acted on twice."""

from collections.abc import Iterable
from typing import NamedTuple

from storage import times
from storage.database import Connection


class Handled(NamedTuple):
    keys: set[str]
    rounds: set[str]  # the runs whose work was sent back
    unanswered: list[str]  # the keys that await a reply, oldest first


def handled(db: Connection, url: str) -> Handled:
    sql = """SELECT key, sent_back, answered_by FROM forge_feedback
             WHERE pull_request = :url ORDER BY at, key"""
    rows = db.rows(sql, url=url)
    return Handled(
        keys={key for key, _, _ in rows},
        rounds={run for _, run, _ in rows if run},
        unanswered=[key for key, run, answer in rows if run and not answer],
    )


def record(db: Connection, url: str, keys: Iterable[str], sent_back: str | None = None) -> None:
    sql = """INSERT INTO forge_feedback (pull_request, key, at, sent_back)
             VALUES (:url, :key, :now, :run) ON CONFLICT DO NOTHING"""
    for key in keys:
        db.run(sql, url=url, key=key, now=times.now(), run=sent_back)


def mark_answered(db: Connection, url: str, keys: list[str], run_id: str) -> None:
    sql = "UPDATE forge_feedback SET answered_by = :run WHERE pull_request = :url AND key IN :keys"
    db.run(sql, url=url, keys=keys, run=run_id)
