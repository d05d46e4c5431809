"""What to do instead of the flags and commands of Beads that have no meaning here.

Each module's `REFUSED` maps commands, separated by commas, to their advice. The advice is keyed by
flags or subcommands, separated by spaces, in which `*` stands for any text. The command "" is `bd`
itself, whose flags are global. It is read only after parsing has failed.
"""

import re
from fnmatch import fnmatchcase
from typing import Any

from storage.cli.refused import commands, reads, writes


def advice(command: str, word: str) -> str | None:
    """Return what to do instead of a flag or a subcommand of `command`, if Beads has it."""
    for owner in (command, "") if word.startswith("-") else (command,):
        for table in (reads.REFUSED, writes.REFUSED, commands.REFUSED):
            for owners, entries in table.items():
                for words, instead in entries.items() if owner in owners.split(", ") else ():
                    if any(fnmatchcase(word, pattern) for pattern in words.split()):
                        return instead
    return None


def explain(error: Any) -> str | None:
    """Return the refusal for the unknown flag or command that typer's `error` is about."""
    unknown = re.match(
        r"(?:No such command '|Got unexpected extra argument\S* \()([\w-]+)", error.format_message()
    )
    word = unknown[1] if unknown else getattr(error, "option_name", "")
    names: list[str] = []
    context = getattr(error, "ctx", None)
    while context and context.parent:
        names.insert(0, context.command.name)
        context = context.parent
    instead = advice(" ".join(names), word)
    return instead and f"`{' '.join(['bd', *names, word])}` is not supported. {instead}"
