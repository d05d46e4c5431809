"""Every command and flag of Beads, now and in its SQLite era, against the real command line.

The TOML files here have a table for each command, as typed; "" is `bd` itself. A table has:

    aliases    the command's other names
    works      flags that do what they do in Beads, in every spelling
    refused    flags that fail, saying what to do instead
    left_out   flags that belong to Dolt or to molecules
    status     "refused" or "left_out", for a whole command
"""

import re
import tomllib
from collections import Counter
from pathlib import Path

import pytest
import typer

from storage.cli import app, refused
from tests.support.repo import TREE

FILES = [tomllib.loads(file.read_text()) for file in sorted(Path(__file__).parent.glob("*.toml"))]
LIST = {name: entry for file in FILES for name, entry in file.items()}
OUTCOMES = ("works", "refused", "left_out")


def spellings(name):
    """Return each way to type a command, as a list of words."""
    words = name.split()
    return [words, *([*words[:-1], alias] for alias in LIST[name].get("aliases", ()))]


def having(status):
    return [name for name, entry in LIST.items() if entry.get("status", "works") == status]


@pytest.fixture(scope="module")
def flags_of():
    """A function that returns a command's flags, or None if there is no such command."""
    root = typer.main.get_command(app.app)
    app.add_global_flags(root)

    def flags_of(words):
        command = root
        for word in words:
            command = hasattr(command, "commands") and command.get_command(None, word)
            if not command:
                return None
        if command.context_settings.get("ignore_unknown_options"):
            return {"--json", *LIST[" ".join(words)].get("works", ())}
        return {"-h", "--help"}.union(*(it.opts + it.secondary_opts for it in command.params))

    return flags_of


def test_each_command_and_flag_is_listed_once():
    assert len(LIST) == sum(map(len, FILES))
    for name, entry in LIST.items():
        assert entry.keys() <= {*OUTCOMES, "aliases", "status"}, name
        assert entry.get("status", "works") in OUTCOMES, name
        flags = [flag for outcome in OUTCOMES for flag in entry.get(outcome, ())]
        assert len(flags) == len(set(flags)), name


def test_what_works_is_declared(flags_of):
    missing = []
    for name in having("works"):
        for words in spellings(name):
            declared = flags_of(words)
            wanted = {*LIST[name].get("works", ()), "--json"}
            missing += [(*words, flag) for flag in wanted - (declared or set())]
    assert not missing


def test_what_is_left_out_says_why_and_is_not_taken_for_something_else(bd, flags_of):
    typed = [words for name in having("left_out") for words in spellings(name)]
    typed += [[*name.split(), flag] for name in LIST for flag in LIST[name].get("left_out", ())]
    for words in typed:
        assert re.search("not in Dolt|no molecules", bd.run(*words, status=1).err), words
    for name in having("works"):
        assert not flags_of(name.split()) & set(LIST[name].get("left_out", ())), name


def test_what_is_refused_says_what_to_do_instead(bd):
    typed = [words for name in having("refused") for words in spellings(name)]
    typed += [[*name.split(), flag] for name in LIST for flag in LIST[name].get("refused", ())]
    for *command, word in typed:
        instead = refused.advice(" ".join(command), word)
        assert instead, (*command, word)
        assert instead in bd.run(*command, word, status=1).err


def test_the_manual_gives_the_counts():
    commands = Counter({outcome: len(having(outcome)) for outcome in OUTCOMES})
    flags = Counter()
    for entry in LIST.values():
        flags.update({outcome: len(entry.get(outcome, ())) for outcome in OUTCOMES})
    manual = (TREE / "docs/tracker.md").read_text()

    for heading, counts in (("Commands and subcommands", commands), ("Flags", flags)):
        assert " | ".join([f"| {heading}", *(str(counts[it]) for it in OUTCOMES)]) + " |" in manual
