"""The JUnit files that a gate names: by its `junit` setting, or in its command."""

import os
import re
from collections.abc import Iterable
from glob import glob
from pathlib import Path

from executor.configuration.settings import GateSettings

_WORD = re.compile(r"""(?<=["'])[^"'=\n]+\.xml(?=["'])|[^\s"'=:,;<>|&()]+""")


def junit_names(gate: GateSettings) -> list[str]:
    """Return the files, folders or globs, as they are written."""
    if gate.junit:
        return [gate.junit]
    words = _WORD.findall(gate.run) if re.search("[jx]unit", gate.run, re.IGNORECASE) else []
    return [word for word in words if word.endswith(".xml")]


def junit_files(start: Path, names: Iterable[str]) -> set[str]:
    """Return the files that the names now stand for, in a gate that starts in that folder."""
    found = (
        os.path.realpath(start / match)
        for name in names
        for pattern in (name, f"{name}/**/*.xml")
        for match in (name, *glob(pattern, root_dir=start, recursive=True))
    )
    return set(filter(os.path.isfile, found))
