"""The typer application of `bd`, which loads each command's module on demand."""

from importlib import import_module
from typing import Annotated, Any

import typer
from typer import Option
from typer.core import TyperGroup

from storage.cli.global_flags import GLOBAL_FLAGS as GLOBAL_FLAGS
from storage.cli.global_flags import add_global_flags
from storage.cli.invocation import Invocation
from storage.errors import InvalidInput

# The commands of each module in this package.
MODULES = {
    "read": ("ready", "list", "blocked", "children", "show", "stats", "status"),
    "find": ("search", "query", "count"),
    "review": ("stale", "orphans", "lint"),
    "graph": ("graph",),
    "duplicates": ("duplicates", "find-duplicates"),
    "create": ("create",),
    "update": ("update", "close", "reopen"),
    "defer": ("defer", "undefer", "delete"),
    "comments": ("comment", "comments", "note"),
    "label": ("label",),
    "edit": ("edit",),
    "shorthands": ("q", "assign", "priority", "tag"),
    "replace": ("duplicate", "supersede", "rename"),
    "links": ("link", "relate", "unrelate"),
    "dep": ("dep", "repair-deps"),
    "epic": ("epic",),
    "human": ("human",),
    "todo": ("todo",),
    "config": ("config", "kv"),
    "vocabulary": ("statuses", "types"),
    "memory": ("remember", "memories", "recall", "forget"),
    "guides": ("prime", "quickstart", "onboard"),
    "codex": ("codex-hook",),
    "files": ("init", "bootstrap", "import", "export"),
    "sync": ("sync", "dolt", "hooks", "hook"),
    "move": ("move-to-postgres",),
    "health": ("doctor", "merge"),
    "about": ("where", "info", "ping", "migrate", "version", "completion", "help"),
}
MODULE_OF = {command: module for module, commands in MODULES.items() for command in commands}
# Beads' other names for them.
ALIASES: dict[str, str] = {
    "new": "create",
    "done": "close",
    "view": "show",
    "find-dups": "find-duplicates",
}
# The headings of the help, each with its modules.
TOPICS = {
    "Finding work": ("read", "find", "review", "duplicates"),
    "Changing issues": (
        "create",
        "update",
        "defer",
        "comments",
        "label",
        "edit",
        "shorthands",
        "replace",
    ),
    "Dependencies": ("dep", "graph", "epic"),
    "For agents": ("memory", "human", "todo", "guides", "codex"),
    "The tracker itself": ("files", "config", "vocabulary", "sync", "move", "health", "about"),
}
EXAMPLES = {
    "ready": ("bd ready", "bd ready --label backend --limit 5 --json"),
    "list": ("bd list --status in_progress", "bd list --all --type bug --sort updated"),
    "blocked": ("bd blocked",),
    "show": ("bd show shop-a1b2", "bd show a1b2 c3d4 --json"),
    "stats": ("bd stats",),
    "search": ("bd search csv commas", "bd search export --status open"),
    "query": ("bd query 'type=bug AND (priority<2 OR updated>7d)'",),
    "count": ("bd count --status open --by-priority",),
    "duplicates": ("bd duplicates", "bd duplicates --merge c3d4 --into a1b2"),
    "create": (
        "bd create 'Quote commas in CSV cells' -t bug -p 1",
        "bd create 'Add a TSV export' --acceptance 'Tabs are escaped' --deps a1b2",
    ),
    "update": ("bd update a1b2 --claim", "bd update a1b2 -p 0 --add-label backend"),
    "close": ("bd close a1b2 --reason 'Fixed in export.py'",),
    "reopen": ("bd reopen a1b2 --reason 'Still fails on quotes'",),
    "defer": ("bd defer a1b2",),
    "undefer": ("bd undefer a1b2",),
    "delete": ("bd delete a1b2", "bd delete a1b2 --force"),
    "comment": ("bd comment a1b2 'Only with a comma in the name'", "bd comment a1b2 -f log.txt"),
    "comments": ("bd comments a1b2",),
    "note": ("bd note a1b2 'Tried the csv module'",),
    "label": ("bd label add a1b2 no-auto-claim", "bd label remove a1b2 no-auto-claim"),
    "dep": ("bd dep add c3d4 a1b2  # c3d4 waits for a1b2", "bd dep tree c3d4"),
    "epic": ("bd epic status", "bd epic close-eligible"),
    "remember": ("bd remember 'Prices are in cents' --key prices",),
    "init": ("bd init --prefix shop",),
    "import": ("bd import backup.jsonl",),
    "export": ("bd export -o backup.jsonl",),
    "sync": ("bd sync", "bd sync --pull --push"),
    "doctor": ("bd doctor", "bd doctor --fix"),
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
        from storage.cli import about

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
