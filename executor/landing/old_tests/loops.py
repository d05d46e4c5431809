"""Find the scripts that a gate runs in a loop, as `for it in checks/*.sh; do sh $it; done`."""

import re
from collections.abc import Iterator, Sequence
from posixpath import join, normpath

from executor.landing.guard.reach import Command

_RUNS_VARIABLE = re.compile(
    r"(?:(?:(?:ba|da|z)?sh|python[\d.]*|node|ruby|perl|php)(?: -[eux]+)* )?(?:\./)?\$\{?(\w+)"
)


def globs_run_in_loops(commands: Sequence[Command]) -> Iterator[str]:
    """A loop that lints its files, sources them or gives them to a program does not count."""
    run = {found[1] for it in commands if (found := _RUNS_VARIABLE.match(" ".join(it.words)))}
    for folder, words in commands:
        match words:
            case ["for", variable, "in", *globs] if variable in run:
                yield from (normpath(join(folder, glob)) for glob in globs)
