"""Put the parent's tests back into a change, so that they can judge its code. Runs nothing."""

from collections.abc import Sequence
from typing import NamedTuple

from executor.configuration.globs import matches
from executor.configuration.settings import GateSettings
from executor.landing.guard.change import Change, File
from executor.landing.guard.mixing import with_files
from executor.landing.old_tests.inline import with_old_inline_tests
from executor.landing.old_tests.material import material_among
from executor.landing.old_tests.moves import moved_with_code
from executor.landing.old_tests.newcomers import meddlers, needed_to_build


class OldTests(NamedTuple):
    commit: str  # the new code with the old tests
    paths: list[str]  # where the change touched those tests


def old_tests_on_new_code(
    change: Change, gates: Sequence[GateSettings], allow: Sequence[str] = ()
) -> OldTests | None:
    """Return None if the change touches no existing test, but for the paths in `allow`.

    New test files are taken out, since one may clash with its old copy, or change how others run.
    """
    judged = [path for path in change.paths if not matches(path, allow)]
    material = material_among(change, judged, gates)
    code = [path for path in judged if path not in material]
    files: dict[str, File | None] = {**with_old_inline_tests(change, code, gates)}
    moved = moved_with_code(change, material, code)
    files |= {moved.get(it, it): change.old.files[it] for it in material if change.had(it)}
    added = material - files.keys() - moved.keys()
    if not (touched := sorted([*files, *meddlers(change, added)])):
        return None
    files |= dict.fromkeys(added - needed_to_build(change, added, code))
    return OldTests(with_files(change.git, change.new.commit, files), touched)
