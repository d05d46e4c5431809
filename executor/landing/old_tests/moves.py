"""Follow the tests that moved with their code, since they cannot run where it no longer is."""

from collections.abc import Collection
from posixpath import basename, dirname, join

from executor.landing.guard.change import Change
from executor.landing.guard.languages import is_source


def moved_with_code(
    change: Change, material: Collection[str], code: Collection[str]
) -> dict[str, str]:
    """Return the new path of each test file that went where the code beside it went."""
    arrived = {basename(it): dirname(it) for it in code if is_source(it) and not change.had(it)}
    left = (it for it in code if it not in change.written and basename(it) in arrived)
    moves = {(join(dirname(it), ""), arrived[basename(it)]) for it in left}
    gone = [it for it in material if it not in change.written]
    places = (
        (path, join(new, path.removeprefix(old)))
        for old, new in sorted(moves)
        for path in gone
        if path.startswith(old)
    )
    return {old: new for old, new in places if new in material and not change.had(new)}
