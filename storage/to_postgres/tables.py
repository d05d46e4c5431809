"""Copy the declared tables row for row, beside whatever the shared database holds already."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from operator import itemgetter
from typing import Any

import psycopg
from sqlalchemy import Table

from storage import schema
from storage.database import Connection
from storage.errors import InvalidInput
from storage.jsonl.reading import Progress
from storage.location import VARIABLE
from storage.terminal import counted
from storage.tracker import metadata

Rows = list[tuple[Any, ...]]

OF_ISSUES = (schema.issues, schema.labels, schema.dependencies)
OF_A_FORGE = [table for name, table in schema.metadata.tables.items() if name.startswith("forge_")]
# These hold current state, so for a key that both sides have, the shared row wins.
OF_THE_PRESENT = (schema.facts, schema.requests, schema.turns, *OF_A_FORGE)
# Each database has its own search indexes, and its own journal.
_WHERE = {
    schema.facts: "WHERE name NOT LIKE '%\\_index' ESCAPE '\\'",
    schema.past_lines: "WHERE FALSE",
}


def copy_history(source: Connection, target: Connection, progress: Progress) -> dict[str, int]:
    """Copy every table but the issues', and return the number of rows added to each.

    A table that is unchanged since an earlier move is skipped. Otherwise rows that have since been
    answered or have expired would come back.
    """
    copied = {}
    history = [table for table in schema.metadata.sorted_tables if table not in OF_ISSUES]
    receipts = {table: _receipt(source, table) for table in history}
    _number_attempts_together(source, target)
    for table, receipt in receipts.items():
        is_new = receipt and not metadata.get(target, receipt)
        copied[table.name] = copy(source, target, table, progress) if is_new else 0
    for table, receipt in receipts.items():
        if receipt:
            metadata.put(target, receipt, str(copied[table.name]))
    return copied


def copy(source: Connection, target: Connection, table: Table, progress: Progress) -> int:
    """Add the rows that the target lacks, read them back, and return their number."""
    columns, serial = table.columns.keys(), table.autoincrement_column
    held = _read(target, table, columns)
    if held and serial is not None:  # nothing refers to these numbers, so the rows get new ones
        columns.remove(serial.name)
        held = _read(target, table, columns)
        new = _difference(_read(source, table, columns), held)
    else:
        new = _with_new_keys(table, _read(source, table, columns), held)
    try:
        target.insert(table.name, columns, progress(new, f"Moving {table.name}"))
    except (psycopg.IntegrityError, psycopg.DataError) as error:
        raise _conflict(table, error.diag.message_detail or error.diag.message_primary) from error
    if lacking := _difference([*held, *new], _read(target, table, columns)):
        raise incomplete(table.name, len(lacking))
    if new and serial is not None:
        target.run(
            f"""SELECT setval(pg_get_serial_sequence(:table, :column), max({serial.name}))
                FROM {table.name}""",
            table=table.name,
            column=serial.name,
        )
    return len(new)


def incomplete(table: str, lacking: int) -> InvalidInput:
    return InvalidInput(
        f"PostgreSQL did not keep {counted(lacking, 'row')} of `{table}` as given, so nothing was "
        f"moved. Unset {VARIABLE} to go on with SQLite, and report this."
    )


def _conflict(table: Table, what: str | None) -> InvalidInput:
    return InvalidInput(
        f"A row of `{table.name}` does not fit into the shared database ({what}), so nothing was "
        f"moved. If a run was cut short, end it with `{VARIABLE}= vc cleanup` and try again. "
        "Otherwise move into an empty database."
    )


def _read(db: Connection, table: Table, columns: Sequence[str]) -> Rows:
    key = ", ".join(table.primary_key.columns.keys())
    sql = f"SELECT {', '.join(columns)} FROM {table.name} {_WHERE.get(table, '')} ORDER BY {key}"
    return list(map(tuple, db.stream(sql)))


def _receipt(source: Connection, table: Table) -> str | None:
    """Return the metadata key that marks exactly these rows as moved, or None for no rows."""
    digest = hashlib.blake2b(digest_size=12)
    for row in (rows := _read(source, table, table.columns.keys())):
        digest.update(ascii(row).encode())
    return f"moved {table.name} {digest.hexdigest()}" if rows else None


def _difference(rows: Rows, others: Rows) -> Rows:
    """Return `rows` without `others`, in order. Equal rows count one by one."""
    unmatched, rest = Counter(others), []
    for row in rows:
        if unmatched[row]:
            unmatched[row] -= 1
        else:
            rest.append(row)
    return rest


def _with_new_keys(table: Table, rows: Rows, held: Rows) -> Rows:
    """Return the rows whose key is free. Raise if another has a value that the target lacks."""
    key_of = itemgetter(*map(table.columns.keys().index, table.primary_key.columns.keys()))
    by_key = {key_of(row): row for row in held}
    for row in () if table in OF_THE_PRESENT else rows:
        there = by_key.get(key_of(row), row)
        if any(ours not in (None, theirs) for ours, theirs in zip(row, there, strict=True)):
            raise _conflict(table, f"it has another version of {key_of(row)!r}")
    return [row for row in rows if key_of(row) not in by_key]


def _number_attempts_together(source: Connection, target: Connection) -> None:
    """Renumber attempts by start time: an issue worked on in both databases has two firsts."""
    sql = "SELECT issue_id, started_at, attempt, id FROM runs"
    ours, theirs = source.rows(sql), target.rows(sql)
    shared = {run[0] for run in ours} & {run[0] for run in theirs}
    runs = {run[3]: tuple(run) for run in (*ours, *theirs) if run[0] in shared}
    counts: Counter[str] = Counter()
    numbers: dict[str, int] = {}
    for issue_id, _, _, run_id in sorted(runs.values()):
        counts[issue_id] += 1
        numbers[run_id] = counts[issue_id]
    renumber = "UPDATE runs SET attempt = :number WHERE id = :id"
    for db, own in ((source, ours), (target, theirs)):
        for _, _, attempt, run_id in own:
            if (number := numbers.get(run_id, int(attempt))) != attempt:
                db.run(renumber, number=-number, id=run_id)  # negative, to stay unique
        db.run("UPDATE runs SET attempt = -attempt WHERE attempt < 0")
