"""Find the commits that can be rehearsed: those that changed both code and tests."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from executor import trees
from executor.configuration.settings import GateSettings
from executor.gates.detect import is_dependency_file
from executor.landing.commits import commits
from executor.landing.guard.change import Change
from executor.landing.guard.languages import is_prose, is_source
from executor.landing.old_tests.material import material_among
from executor.operations.launch import title_of
from storage.git import Git
from storage.terminal import well_formed
from storage.workspace import FOLDER

MOST_SEARCHED = 1000
# These lines name another copy of the change, or an issue that the agent does not have.
_REFERENCES = re.compile(r"^(\(cherry picked from commit |Vc-\w+: ).*\n?", re.MULTILINE)


class PastCommit(NamedTuple):
    id: str
    parent: str
    message: str
    paths: list[str]  # all that it changed
    tests: set[str]  # those of them that serve only tests

    @property
    def title(self) -> str:
        return title_of(self.message)


def latest(git: Git, base: str, gates: Sequence[GateSettings], count: int) -> list[PastCommit]:
    """Return the last commits of the base that changed both code and tests, newest first."""
    return list(islice(_qualifying(git, base, gates), min(count, MOST_SEARCHED)))


def _qualifying(git: Git, base: str, gates: Sequence[GateSettings]) -> Iterator[PastCommit]:
    # A merge's message describes no work. A root, or a shallow clone's edge, has no parent.
    selection = ("--min-parents=1", "--max-parents=1", f"--max-count={MOST_SEARCHED}")
    for commit in reversed(commits(git, "--date-order", *selection, base, "--")):
        parent = trees.parent_of(git, commit.id)
        change = Change(git, parent, commit.id)
        paths = [path for path in change.paths if not path.startswith(f"{FOLDER}/")]
        message = well_formed(_REFERENCES.sub("", commit.message)).strip()
        if len(paths) < 2 or not message:
            continue
        tests = material_among(change, paths, gates)
        if tests & change.written.keys() and any(map(_is_code, set(paths) - tests)):
            yield PastCommit(commit.id, parent, message, paths, tests)


def _is_code(path: str) -> bool:
    """Whether the product may consist of this file. Data and templates count."""
    is_housekeeping = path.startswith(".") or is_prose(path) or is_dependency_file(path)
    return is_source(path) or not is_housekeeping
