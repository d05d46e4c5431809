"""Decide which gates can be skipped because none of their `paths` changed."""

from pathlib import PurePosixPath

from executor import trees
from executor.configuration.globs import matches
from executor.configuration.settings import GateSettings
from executor.sandbox.submodules import SUBMODULE_MODE
from storage.git import Git


def concerned_by(
    git: Git, gates: list[GateSettings], since: str | None, commit: str
) -> list[GateSettings]:
    """Return the gates that must run on `commit`, given that all passed on `since`."""
    if not (since and any(gate.paths for gate in gates)):
        return gates
    changes = trees.differences(git, "diff-tree", "-r", "--ignore-submodules=none", since, commit)
    if any(map(_changes_other_files, changes)):
        return gates
    tracked = _files(git, commit)
    return [
        gate
        for gate in gates
        if not gate.paths
        or any(matches(change.path, gate.paths) for change in changes)
        or _matching_nothing(gate, tracked)
    ]


def path_warnings(git: Git, gates: list[GateSettings], commit: str) -> list[str]:
    tracked = _files(git, commit) if any(gate.paths for gate in gates) else []
    return [
        f"The gate {gate.name} runs for every change, since {glob!r} in its `paths` matches no "
        "tracked file. Paths count from the top of the repository; fix it in vc.toml."
        for gate in gates
        for glob in _matching_nothing(gate, tracked)
    ]


def _changes_other_files(change: trees.Difference) -> bool:
    """Whether it is a submodule's pin or an attribute, which alter files outside the diff."""
    is_pin = SUBMODULE_MODE in (change.old_mode, change.new_mode)
    return is_pin or PurePosixPath(change.path).name == ".gitattributes"


def _matching_nothing(gate: GateSettings, tracked: list[str]) -> list[str]:
    """Return the globs that match no file. They are probably typos, so the gate must run."""
    return [glob for glob in gate.paths if not any(matches(path, [glob]) for path in tracked)]


def _files(git: Git, commit: str) -> list[str]:
    return git.entries("ls-tree", "-r", "--name-only", "--full-tree", commit)
