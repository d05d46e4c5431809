"""The typer application of `bd`, which loads each command's module on demand."""

from importlib import import_module
from typing import Annotated, Any

import typer
from typer import Option
from typer.core import TyperGroup

from storage.cli.examples import EXAMPLES
from storage.cli.flags.global_flags import add_global_flags
from storage.cli.invocation import Invocation
from storage.errors import InvalidInput

# The headings of the help, by folder.
HEADINGS = {
    "finding": "Finding work",
    "changing": "Changing issues",
    "dependencies": "Dependencies",
    "agents": "For agents",
    "admin": "The tracker itself",
}
# The commands of each module in those folders, in the order of the help.
MODULES = {
    "finding.ready": ("ready",),
    "finding.lists": ("list", "blocked", "children"),
    "finding.show": ("show",),
    "finding.stats": ("stats", "status"),
    "finding.find": ("search", "query", "count"),
    "finding.review": ("stale", "orphans", "lint"),
    "finding.duplicates": ("duplicates", "find-duplicates"),
    "changing.create": ("create",),
    "changing.update": ("update", "close", "reopen"),
    "changing.defer": ("defer", "undefer"),
    "changing.delete": ("delete",),
    "changing.comments": ("comment", "comments", "note"),
    "changing.label": ("label",),
    "changing.edit": ("edit",),
    "changing.shorthands": ("q", "assign", "priority", "tag"),
    "changing.replace": ("duplicate", "supersede", "rename"),
    "dependencies.dep": ("dep", "repair-deps"),
    "dependencies.links": ("link", "relate", "unrelate"),
    "dependencies.graph": ("graph",),
    "dependencies.epic": ("epic",),
    "agents.memory": ("remember", "memories", "recall", "forget"),
    "agents.human": ("human",),
    "agents.todo": ("todo",),
    "agents.guides": ("prime", "quickstart", "onboard"),
    "agents.codex": ("codex-hook",),
    "admin.init": ("init", "bootstrap"),
    "admin.files": ("import", "export"),
    "admin.config": ("config", "kv"),
    "admin.vocabulary": ("statuses", "types"),
    "admin.sync": ("sync", "dolt", "hooks", "hook"),
    "admin.move": ("move-to-postgres",),
    "admin.health": ("doctor", "merge"),
    "admin.about": ("where", "info", "ping", "migrate", "version", "completion", "help"),
}
MODULE_OF = {command: module for module, commands in MODULES.items() for command in commands}
TOPICS = {
    heading: tuple(module for module in MODULES if module.startswith(f"{folder}."))
    for folder, heading in HEADINGS.items()
}
# Beads' other names for them.
ALIASES: dict[str, str] = {
    "new": "create",
    "done": "close",
    "view": "show",
    "find-dups": "find-duplicates",
}


class _LazyGroup(TyperGroup):
    """Imports only the module of the command that was called."""

    def list_commands(self, ctx: Any) -> list[str]:
        return list(MODULE_OF)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        cmd_name = ALIASES.get(cmd_name, cmd_name)
        if cmd_name not in self.commands:
            # For an unknown name typer suggests the nearest, and so needs them all.
            for module in [MODULE_OF[cmd_name]] if cmd_name in MODULE_OF else MODULES:
                self._load(module)
        return self.commands.get(cmd_name)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for topic, modules in TOPICS.items():
            commands = [self.get_command(ctx, name) for it in modules for name in MODULES[it]]
            lines = [(it.name, it.get_short_help_str(100)) for it in commands if not it.hidden]
            with formatter.section(topic):
                formatter.write_dl(lines)

    def _load(self, module: str) -> None:
        holder = typer.Typer(rich_markup_mode=None)
        holder.add_typer(import_module(f"storage.cli.{module}").commands)
        group = typer.main.get_group(holder)
        add_global_flags(group)
        for name in group.commands.keys() & EXAMPLES:
            # The backspace keeps typer from joining the lines.
            group.commands[name].epilog = "\n  ".join(["\b\nExamples:", *EXAMPLES[name]])
        self.commands.update(group.commands)


app = typer.Typer(
    cls=_LazyGroup,
    context_settings={"help_option_names": ["-h", "--help"]},
    rich_markup_mode=None,
)


@app.callback(invoke_without_command=True)
def _root(
    context: typer.Context,
    version: Annotated[bool, Option("--version", "-V", help="Print the version.")] = False,
) -> None:
    """An issue tracker that lives in one file in git, .beads/issues.jsonl."""
    if version:
        from storage.cli.admin import about

        about.version(context)
        raise typer.Exit
    if not context.invoked_subcommand:
        print(context.get_help())


def run(invocation: Invocation, arguments: list[str]) -> int:
    command = typer.main.get_command(app)
    add_global_flags(command)
    try:
        status = command.main(arguments, "bd", standalone_mode=False, obj=invocation)
    except typer.TyperException as error:
        from storage.cli import refused

        if refusal := refused.explain(error):
            raise InvalidInput(refusal) from error
        context = getattr(error, "ctx", None)
        path = context.command_path if context else "bd"
        message = error.format_message()
        full_stop = "" if message.endswith((".", "?", ")")) else "."
        raise InvalidInput(f"{message}{full_stop} See `{path} --help`.") from error
    return status or 0
