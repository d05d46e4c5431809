"""`ready`, `list` and `show`, without the cost of importing typer, or with `--json` rich.

Whatever is not plainly understood here, mistakes included, is left to typer.
"""

from collections.abc import Iterator
from typing import Any

from storage.cli import answers
from storage.cli.invocation import Invocation
from storage.tracker.selection import Selection

GLOBAL_FLAGS = {
    "--json": "json",
    "--sandbox": "sandbox",
    "--no-auto-flush": "no_auto_flush",
    "--no-auto-import": "no_auto_import",
    "--actor": "actor",
}
_FILTERS = {
    **dict.fromkeys(("--limit", "-n"), "limit"),
    **dict.fromkeys(("--type", "-t"), "kind"),
    **dict.fromkeys(("--priority", "-p"), "priority"),
    **dict.fromkeys(("--assignee", "-a"), "assignee"),
    **dict.fromkeys(("--label", "-l"), "labels"),
    **dict.fromkeys(("--unassigned", "--no-assignee"), "unassigned"),
    "--label-any": "any_labels",
    "--parent": "parent",
    "--sort": "sort",
}
FLAGS = {
    "show": {},
    "ready": _FILTERS,
    "list": {
        **_FILTERS,
        **dict.fromkeys(("--status", "-s"), "status"),
        "--title": "title",
        "--all": "everything",
        "--tree=false": "flat",
    },
}
SWITCHES = "json sandbox no_auto_flush no_auto_import unassigned everything flat".split()  # noqa: SIM905
REPEATABLE = ("status", "kind", "labels", "any_labels")


class _NotUnderstood(Exception):
    """Typer will know, or will say what is wrong."""


def answer(invocation: Invocation, arguments: list[str]) -> bool:
    """Run the command if it is one of ours, and say whether it was."""
    try:
        command, ids, values = _parse(arguments)
    except _NotUnderstood:
        return False
    for name in values.keys() & GLOBAL_FLAGS.values():
        setattr(invocation, name, values[name])
    if command == "show":
        answers.answer_show(invocation, ids)
    else:
        asked = Selection(**{name: values[name] for name in values.keys() & Selection._fields})
        answers.answer_list(invocation, command, asked)
    return True


def _parse(arguments: list[str]) -> tuple[str, list[str], dict[str, Any]]:
    command, ids = "", []
    values: dict[str, Any] = {}
    words = iter(arguments)
    for word in words:
        if word.startswith("-"):
            _read_flag(word, words, GLOBAL_FLAGS | FLAGS.get(command, {}), values)
        elif command == "show":
            ids.append(word)
        elif not command and word in FLAGS:
            command = word
        else:
            raise _NotUnderstood
    if not command or (command == "show" and not ids):
        raise _NotUnderstood
    return command, ids, values


def _read_flag(
    word: str, rest: Iterator[str], known: dict[str, str], values: dict[str, Any]
) -> None:
    if known.get(word) in SWITCHES:
        values[known[word]] = True
        return
    flag, equals, attached = word.partition("=") if word.startswith("--") else (word, "", "")
    name, value = known.get(flag), attached if equals else next(rest, None)
    if name is None or name in SWITCHES or value is None:
        raise _NotUnderstood
    if name in REPEATABLE:
        values.setdefault(name, []).append(value)
    elif name != "limit":
        values[name] = value
    elif value.isdecimal() and len(value) < len(str(answers.MAX_LIMIT)):
        values[name] = int(value)
    else:
        raise _NotUnderstood
