"""Keeps released Python names importable after they have moved or been renamed.

Both packages install the finder below when they are imported. Our own code uses only the new names.
"""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

# An old module, and the module that it is now. None: a package whose modules have all moved.
MODULES: dict[str, str | None] = {}

# By present module: each old name there, and what it is now. That is a name in the same module
# or class, a `module:name` elsewhere, or the value of a constant that has no successor.
NAMES: dict[str, dict[str, object]] = {
    "executor.agents.claude": {"INPUT_KINDS": "executor.agents.claude_usage:INPUT_KINDS"},
    "executor.discovery.findings.sources": {"MAX_BYTES": 100_000_000},
    "executor.gates.slots": {"WAIT_SECONDS": 0.02},
    "executor.landing.guard.weakening": {"ALIKE": "executor.landing.guard.pairing:ALIKE"},
    "executor.operations.doctor.asking": {
        "PATIENCE_SECONDS": "executor.process.asking:PATIENCE_SECONDS",
        "ask": "executor.process.asking:ask",
    },
    "executor.sandbox.artefacts": {"MOST_NAMED_SINGLY": 100},
    "storage.jsonl.ancestry": {
        "Known": "storage.deprecated:Known",
        "is_older": "storage.deprecated:is_older",
        "with_ancestors": "storage.deprecated:with_ancestors",
        "with_old_news": "storage.deprecated:with_old_news",
    },
    "storage.jsonl.clones": {
        "Clone.note_intake": "storage.deprecated:note_intake",
        "Clone.retraced": "storage.deprecated:retraced",
    },
    "storage.tracker.merging": {
        "KEPT_FIELDS": ("title", "description", "design", "acceptance_criteria", "notes")
    },
    "storage.workspace": {"UNFINISHED_MARKS": "storage.workspace.checkouts:UNFINISHED_MARKS"},
}


class Finder:
    """Gives the new module for an old path, and adds the old names to a module as it loads."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name in MODULES:
            return ModuleSpec(name, _OldPath(name, ""), is_package=MODULES[name] is None)
        if name in NAMES and (spec := PathFinder.find_spec(name, path)) and spec.origin:
            spec.loader = _WithOldNames(name, spec.origin)
            return spec
        return None


class _OldPath(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        if new := MODULES[self.name]:
            sys.modules[self.name] = import_module(new)


class _WithOldNames(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        names = NAMES[self.name]
        for owner, method in (old.split(".") for old in names if "." in old):
            setattr(getattr(module, owner), method, _OldMethod(names[f"{owner}.{method}"]))

        def look_up(old: str) -> object:  # on demand, so that no import is added to a start
            if old not in names:
                raise AttributeError(f"module {self.name!r} has no attribute {old!r}")
            return _resolve(names[old], module)

        vars(module)["__getattr__"] = look_up


class _OldMethod:
    def __init__(self, new: object) -> None:
        self._new = new

    def __get__(self, instance: object, cls: type) -> object:
        found = _resolve(self._new, cls if instance is None else instance)
        return found.__get__(instance, cls) if ":" in str(self._new) else found


def _resolve(new: object, owner: object) -> Any:
    if not isinstance(new, str):
        return new
    elsewhere, _, name = new.rpartition(":")
    return getattr(import_module(elsewhere) if elsewhere else owner, name)


sys.meta_path.insert(0, Finder())
