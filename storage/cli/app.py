"""The whole of `bd`, on typer."""

from typing import Any

import typer
from typer.core import TyperGroup, TyperOption

from storage.cli import create, dep, files, read, update
from storage.cli.invocation import Invocation
from storage.errors import InvalidInput

GLOBAL_FLAGS = {
    ("--json",): "Answer in JSON.",
    ("--actor",): "Who is acting. Else BEADS_ACTOR, git's user.name or USER.",
    ("--quiet", "-q"): "Print no confirmation.",
    ("--no-auto-flush",): "Leave this change out of the file until the next write or export.",
    ("--no-auto-import",): "Read the database without looking at the file.",
    ("--sandbox",): "Accepted for Beads' clients. There is no daemon to turn off.",
}

app = typer.Typer(
    help="An issue tracker that lives in one file in git, .beads/issues.jsonl.",
    context_settings={"help_option_names": ["-h", "--help"]},
    rich_markup_mode=None,
)
for group in (read, create, update, files):
    app.add_typer(group.commands)
app.add_typer(dep.commands, name="dep")


def run(invocation: Invocation, arguments: list[str]) -> int:
    command = typer.main.get_command(app)
    _add_global_flags(command)
    try:
        status = command.main(arguments or ["--help"], "bd", standalone_mode=False, obj=invocation)
    except typer.TyperException as error:
        context = getattr(error, "ctx", None)
        path = context.command_path if context else "bd"
        message = error.format_message()
        full_stop = "" if message.endswith((".", "?", ")")) else "."
        raise InvalidInput(f"{message}{full_stop} See `{path} --help`.") from error
    return status or 0


def _add_global_flags(command: Any) -> None:
    """Every level takes them, so that they may stand before or after a subcommand."""
    command.params += [
        TyperOption(
            param_decls=list(names),
            is_flag=names != ("--actor",),
            expose_value=False,
            callback=_remember,
            help=meaning,
        )
        for names, meaning in GLOBAL_FLAGS.items()
    ]
    if isinstance(command, TyperGroup):
        for subcommand in command.commands.values():
            _add_global_flags(subcommand)


def _remember(context: typer.Context, option: TyperOption, value: object) -> None:
    if value:
        setattr(context.obj, option.opts[0].lstrip("-").replace("-", "_"), value)
