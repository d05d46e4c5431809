"""Print short answers as plain lines, without importing rich."""

import sys
from collections.abc import Iterable

from storage.cli import shapes
from storage.cli.invocation import Invocation, complain
from storage.light_typing import Any
from storage.model import Issue
from storage.terminal import one_line, printable, write_json


def answer(invocation: Invocation, value: Any, lines: Iterable[str]) -> None:
    """Print a query's result. Unlike a confirmation, `--quiet` does not hide it."""
    if invocation.json:
        write_json(value)
    else:
        print(printable("\n".join(lines)))


def found(invocation: Invocation, key: str, value: str, listing: str) -> None:
    """Print the value of a key. With none, fail, but give JSON the same shape, as Beads does."""
    if value or invocation.json:
        answer(invocation, {"key": key, "value": value, "found": bool(value)}, [value])
    if not value:
        import typer

        complain(f"Nothing has the key {key!r}. See `{listing}`.")
        raise typer.Exit(1)


def confirm_issues(invocation: Invocation, verb: str, issues: list[Issue], *more: str) -> None:
    invocation.confirm(list(map(shapes.plain, issues)), *done(verb, issues), *more)


def done(verb: str, issues: Iterable[Issue]) -> list[str]:
    return [f"✓ {verb} {named(issue)}" for issue in issues]


def warn(warnings: Iterable[str]) -> None:
    """Print warnings on stderr, so that neither `--json` nor `--quiet` hides them."""
    for warning in warnings:
        print(f"Warning: {printable(warning)}", file=sys.stderr)


def named(issue: Issue) -> str:
    return one_line(f"{issue.id} — {issue.title}")


def cycle(issues: list[Issue]) -> str:
    return " → ".join(issue.id for issue in (*issues, issues[0]))


def headline(issue: Issue) -> str:
    return one_line(f"{issue.id} [P{issue.priority} {issue.status}] {issue.title}")
