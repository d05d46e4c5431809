"""`bd config` and `bd kv`, which keep their values in `config.yaml`."""

import re
from typing import Annotated

import typer
from typer import Argument, Option

from storage import settings, transfer
from storage.cli import replies
from storage.cli.flags import options
from storage.cli.invocation import Invocation
from storage.errors import InvalidInput
from storage.terminal import one_line
from storage.tracker import ids, parse
from storage.tracker.vocabulary import STATUS, TYPE

commands = typer.Typer()
config = typer.Typer(help="Read and change the settings in config.yaml.")
kv = typer.Typer(help="Keep values for scripts, as the settings kv.KEY.")
commands.add_typer(config, name="config")
commands.add_typer(kv, name="kv", hidden=True)

PREFIX = "issue_prefix"
KV = "kv."
FOR_SCRIPTS = ("custom.", KV)
LOCATION = {"location": "config.yaml"}
SECRET = r"(?i)(token|secret|password|api[-_]?key|[._]pat)$"
Force = Annotated[bool, Option("--force-git-tracked", help="Even what looks like a secret.")]


@config.command("set")
def set_(context: typer.Context, key: str, value: str, force: Force = False) -> None:
    """Set issue_prefix, status.custom, types.custom, or a custom.KEY for your scripts."""
    invocation = options.invocation_of(context)
    _store(invocation, {key: value}, force=force)
    invocation.confirm({"key": key, "value": value} | LOCATION, f"Set {key} = {value}")


@config.command(hidden=True)
def set_many(
    context: typer.Context,
    pairs: Annotated[list[str], Argument(metavar="KEY=VALUE...")],
    force: Force = False,
) -> None:
    """Set several."""
    invocation = options.invocation_of(context)
    if not all("=" in pair for pair in pairs):
        context.fail("Write each setting as KEY=VALUE.")
    values = dict(pair.split("=", 1) for pair in pairs)
    _store(invocation, values, force=force)
    invocation.confirm(
        [{"key": key, "value": value} | LOCATION for key, value in values.items()],
        *(f"Set {key} = {value}" for key, value in values.items()),
    )


@config.command()
def unset(context: typer.Context, key: str) -> None:
    """Remove a setting."""
    invocation = options.invocation_of(context)
    _store(invocation, {key: ""})
    invocation.confirm({"key": key} | LOCATION, f"Unset {key}")


@config.command()
def get(context: typer.Context, key: str) -> None:
    """Print a setting."""
    invocation = options.invocation_of(context)
    value = _current(invocation).get(_usual(key), "")
    replies.answer(invocation, {"key": key, "value": value}, [value or f"{key} (not set)"])


@config.command("list")
def list_(context: typer.Context) -> None:
    """Print every setting."""
    _print(options.invocation_of(context), "")


@kv.command("set")
def kv_set(context: typer.Context, key: str, value: str) -> None:
    """Keep a value."""
    invocation = options.invocation_of(context)
    _store(invocation, {KV + key: value})
    invocation.confirm({"key": key, "value": value}, f"Set {key} = {value}")


@kv.command("get")
def kv_get(context: typer.Context, key: str) -> None:
    """Print a value, or fail."""
    invocation = options.invocation_of(context)
    replies.found(invocation, key, _current(invocation).get(KV + key, ""), "bd kv list")


@kv.command("clear")
def kv_clear(context: typer.Context, key: str) -> None:
    """Remove a value."""
    invocation = options.invocation_of(context)
    _store(invocation, {KV + key: ""})
    invocation.confirm({"key": key, "deleted": "true"}, f"Cleared {key}")


@kv.command("list")
def kv_list(context: typer.Context) -> None:
    """Print every value."""
    _print(options.invocation_of(context), KV)


def _current(invocation: Invocation) -> dict[str, str]:
    written = settings.read_all(invocation.session.workspace.settings_file)
    with invocation.reading() as db:
        return {PREFIX: ids.prefix(db)} | {_usual(key): it for key, it in written.items()}


def _print(invocation: Invocation, start: str) -> None:
    every = sorted(_current(invocation).items())
    values = {key.removeprefix(start): it for key, it in every if key.startswith(start)}
    lines = [one_line(f"{key} = {value}") for key, value in values.items()]
    replies.answer(invocation, values, lines or ["Nothing is set."])


def _usual(key: str) -> str:
    return PREFIX if key in ("issue-prefix", "prefix") else key


def _store(invocation: Invocation, given: dict[str, str], *, force: bool = False) -> None:
    invocation.require_the_right_to_write()
    values, workspace = {_usual(key): it for key, it in given.items()}, invocation.session.workspace
    warnings = [_checked(key, value, force=force) for key, value in values.items() if value]
    if PREFIX in values:
        transfer.initialise(workspace, values.pop(PREFIX))
    with invocation.writing():  # its lock keeps two writers of the settings apart
        settings.write_all(workspace.settings_file, values)
    replies.warn(filter(None, warnings))


def _checked(key: str, value: str, *, force: bool) -> str:
    """Refuse a bad setting, and return a warning for one that does less than in Beads."""
    if not re.fullmatch(r"[\w-]+([.:/][\w-]+)*", key):
        raise InvalidInput(f"invalid key {key!r}. Use letters, digits, `_`, `-` and dots.")
    if re.search(SECRET, key) and not force:
        raise InvalidInput(
            f"{key} looks like a secret, and config.yaml is committed. Keep it in an environment "
            "variable, or use `bd config set` with --force-git-tracked."
        )
    if key in (STATUS.setting, TYPE.setting):
        if not all(re.fullmatch(r"\w[\w-]*(:\w+)?", word) for word in parse.words([value])):
            raise InvalidInput(f"invalid {key} {value!r}. Join single words by commas: qa,review.")
        if re.search(":(active|done|frozen)", value):
            return "categories change nothing here: a custom status is unfinished, and not ready."
    elif key != PREFIX and not key.startswith(FOR_SCRIPTS):
        return f"{key} is stored, but this bd does not read it. See `bd config set --help`."
    return ""
