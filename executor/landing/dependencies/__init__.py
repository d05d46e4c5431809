"""Find the dependencies that a change adds to a manifest. Versions and lock files do not count."""

import re
from collections import defaultdict

from executor.landing.dependencies.manifests import UNPARSABLE, Manifest, manifest_at
from executor.landing.guard import Change
from storage.terminal import some_of

MOST_NAMED = 5
_NOT_OURS = re.compile(r"(^|/)(node_modules|vendor|testdata|_*fixtures_*)/")


def new_dependencies(change: Change) -> list[str]:
    """Describe what each manifest gains. A dependency that moves between them is not new."""
    ours = (path for path in change.paths if not _NOT_OURS.search(path))
    manifests = {path: kind for path in ours if (kind := manifest_at(path))}
    old, new = change.old.texts(manifests), change.new.texts(manifests)
    names = {path: _names(kind, new[path]) or set() for path, kind in manifests.items()}
    known: dict[str, set[str]] = defaultdict(set)
    for path, kind in manifests.items():
        before = _names(kind, old[path])
        # Fixing a broken manifest adds only what it did not mention.
        known[kind.ecosystem] |= _mentioned(names[path], old[path]) if before is None else before
    added = {path: sorted(names[path] - known[kind.ecosystem]) for path, kind in manifests.items()}
    return [f"{path} adds {some_of(its, MOST_NAMED)}" for path, its in added.items() if its]


def _names(kind: Manifest, text: str) -> set[str] | None:
    """Return None for a broken manifest. Nothing is installed from one, and the gates say why."""
    try:
        return set(filter(None, kind.read(text))) if text.strip() else set()
    except UNPARSABLE:
        return None


def _mentioned(names: set[str], text: str) -> set[str]:
    words = re.compile(r"[^\W_]+").findall
    in_text = set(words(text.lower()))
    return {name for name in names if in_text.issuperset(words(name.lower()))}
