"""Look behind Mix's aliases and `mix do`."""

import re
from pathlib import Path

from executor.gates.ci.tasks import Task
from executor.gates.detect.files import read_text

STRING = r'"([^"]*)"'


def called_by(words: list[str], folder: Path) -> list[Task]:
    """Return the tasks that a command stands for, if it is one of Mix."""
    if words[0] != "mix" or not words[1:]:
        return []
    name = words[1]
    if name == "do":
        parts = re.split(r", | \+ ", " ".join(words[2:]))
    else:
        aliases = read_text(folder / "mix.exs").partition("aliases")[2]
        alias = re.search(
            rf'(?<![\w.]){re.escape(name)}"?:\s+(\[(?:{STRING}|[^"\]])*|{STRING})', aliases
        )
        parts = re.findall(STRING, alias[1]) if alias else []
    script = "\n".join(f"mix {part}".removeprefix("mix cmd ") for part in parts)
    return [Task(name, script, folder)] if script else []
