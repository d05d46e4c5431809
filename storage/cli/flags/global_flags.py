"""The flags that every `bd` command takes, before or after its name."""

import os
from contextlib import chdir
from typing import Any

import typer
from typer.core import TyperGroup, TyperOption

from storage.errors import InvalidInput
from storage.tracker import parse
from storage.workspace import DATABASE, FOLDER

GLOBAL_FLAGS = {
    ("--json",): "Answer in JSON.",
    ("--actor",): "Who is acting. Else BEADS_ACTOR, git's user.name or USER.",
    ("--quiet", "-q"): "Print no confirmation.",
    ("--directory", "-C"): "Run as if started in this folder.",
    ("--readonly",): "Refuse any change.",
    ("--no-auto-flush",): "Leave this change out of the file until the next write or export.",
    ("--no-auto-import",): "Read the database without looking at the file.",
}
# Hidden from the help. The last have nothing to turn off or on: there is no daemon and no debug
# output, and the database never lags behind the file.
HIDDEN_FLAGS = (
    ("--format",),
    ("--db",),
    ("--sandbox", "--no-daemon", "--no-db", "--allow-stale", "--verbose", "-v"),
)
WITH_A_VALUE = ("--actor", "--directory", "--format", "--db")
IS_JSON = {"json": True, "text": False, "table": False}


def add_global_flags(command: Any) -> None:
    """Add the flags at every level. A spelling that a command declares itself stays its own."""
    own = {name for it in command.params for name in it.opts}
    for names in (*GLOBAL_FLAGS, *HIDDEN_FLAGS):
        if free := [name for name in names if name not in own]:
            option = TyperOption(
                param_decls=free,
                is_flag=names[0] not in WITH_A_VALUE,
                expose_value=False,
                callback=_apply,
                help=GLOBAL_FLAGS.get(names),
                hidden=names in HIDDEN_FLAGS,
            )
            command.params.append(option)
    if isinstance(command, TyperGroup):
        for subcommand in command.commands.values():
            add_global_flags(subcommand)


def _apply(context: typer.Context, option: TyperOption, value: Any) -> None:
    if not value or context.resilient_parsing:
        return
    match option.name:
        case "format":
            context.obj.json |= parse.choice("format", value, IS_JSON)
        case "directory":
            context.find_root().with_resource(chdir(value))
        case "db":
            os.environ["BEADS_DIR"] = _tracker_of(value)
        case name:
            setattr(context.obj, str(name), value)


def _tracker_of(database: str) -> str:
    """Return the tracker that `--db` names. Another file's name must not lead to the live one."""
    path = os.path.abspath(database)
    folder, name = os.path.split(path)
    if name == FOLDER or os.path.isdir(path):
        return inside if os.path.isdir(inside := os.path.join(path, FOLDER)) else path
    if name != DATABASE:
        raise InvalidInput(
            f"A tracker is a folder, and its database is always {DATABASE}. Give --db a "
            f"{FOLDER} folder, or the {DATABASE} in one."
        )
    return folder
