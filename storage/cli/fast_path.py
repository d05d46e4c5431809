"""Run the everyday commands without the cost of importing typer.

Anything that this parser does not recognise, mistakes included, is left to typer.
"""

from collections.abc import Iterator

from storage.cli.invocation import MAX_LIMIT, Invocation
from storage.light_typing import Any


def _flags(**spellings: str) -> dict[str, str]:
    """Map each spelling of a flag to the name of its parameter."""
    return {flag: name for name, flags in spellings.items() for flag in flags.split()}


GLOBAL_FLAGS = _flags(
    json="--json",
    sandbox="--sandbox --no-daemon --allow-stale",
    no_auto_flush="--no-auto-flush",
    no_auto_import="--no-auto-import",
    actor="--actor",
)
_SHARED = _flags(priority="--priority -p", assignee="--assignee -a", parent="--parent")
_FILTERS = _SHARED | _flags(
    limit="--limit -n",
    kind="--type -t",
    labels="--label -l",
    any_labels="--label-any",
    unassigned="--unassigned --no-assignee",
    sort="--sort",
)
_FIELDS = _SHARED | _flags(
    title="--title",
    description="--description -d",
    design="--design",
    acceptance_criteria="--acceptance --acceptance-criteria",
    notes="--notes",
    issue_type="--type -t",
)
FLAGS = {
    "show": {},
    "ready": _FILTERS,
    "list": _FILTERS
    | _flags(status="--status -s", title="--title", everything="--all", flat="--tree=false"),
    "create": _FIELDS | _flags(labels="--labels --label -l", deps="--deps", silent="--silent"),
    "update": _FIELDS | _flags(status="--status -s", claim="--claim"),
    "close": _flags(reason="--reason -r", force="--force -f"),
}
SWITCHES = (
    *("json", "sandbox", "no_auto_flush", "no_auto_import"),
    *("unassigned", "everything", "flat", "silent", "claim", "force"),
)
REPEATABLE = ("status", "kind", "labels", "any_labels", "deps", "reason")


class _NotUnderstood(Exception):
    """The arguments are left to typer, which runs them or reports the mistake."""


def answer(invocation: Invocation, arguments: list[str]) -> bool:
    """Run the command if the fast path supports it, and return whether it did."""
    try:
        command, given = _parse(arguments)
    except _NotUnderstood:
        return False
    for name in given.keys() & GLOBAL_FLAGS.values():
        setattr(invocation, name, given[name])
    if command == "create":
        from storage.cli import new_issues

        new_issues.create(invocation, given)
    elif command in ("update", "close"):
        from storage.cli import writes

        getattr(writes, command)(invocation, given)
    else:
        from storage.cli import answers

        if command == "show":
            answers.answer_show(invocation, given["ids"])
        else:
            answers.answer_list(invocation, command, answers.selection_in(given))
    return True


def _parse(arguments: list[str]) -> tuple[str, dict[str, Any]]:
    plain: list[str] = []
    given: dict[str, Any] = {}
    words, known = iter(arguments), GLOBAL_FLAGS
    for word in words:
        if word.startswith("-"):
            _read_flag(word, words, known, given)
        else:
            plain.append(word)
            known = GLOBAL_FLAGS | FLAGS.get(plain[0], {})
    match plain:
        case ["ready" | "list" | "create" as command]:
            return command, given
        case ["create", headline]:
            return "create", given | {"headline": headline}
        case ["update", *ids] if ids:  # here the last status counts, as of any single flag
            return "update", given | {"ids": ids, "status": given.get("status", [None])[-1]}
        case ["show" | "close" as command, *ids] if ids:
            return command, given | {"ids": ids}
    raise _NotUnderstood


def _read_flag(
    word: str, rest: Iterator[str], known: dict[str, str], given: dict[str, Any]
) -> None:
    if known.get(word) in SWITCHES:
        given[known[word]] = True
        return
    flag, equals, attached = word.partition("=") if word.startswith("--") else (word, "", "")
    name, value = known.get(flag), attached if equals else next(rest, None)
    if name is None or name in SWITCHES or value is None:
        raise _NotUnderstood
    if name in REPEATABLE:
        given.setdefault(name, []).append(value)
    elif name != "limit":
        given[name] = value
    elif value.isdecimal() and len(value) < len(str(MAX_LIMIT)):
        given[name] = int(value)
    else:
        raise _NotUnderstood
