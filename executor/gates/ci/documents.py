"""Load a repository's YAML files within limits, and take values of an expected shape from them."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from executor.gates.detect.files import Table
from storage.errors import UnreadableFile
from storage.inputs import Limit, read_file

CI_FILE = Limit(1, "A CI file is not expected to be so long.")
MAX_VALUES = 100_000  # counted with every alias written out
MAX_DEPTH = 50


class Unreadable(Exception):
    """A CI file cannot be used. The message is a clause that says why."""


def load(root: Path, name: str) -> Table:
    """Return the last document of a YAML file, with every scalar as it was written.

    So the key `on` is not a boolean, and version 3.10 is not 3.1.
    """
    import yaml  # slow to import, and few commands need it

    path = root / name.lstrip("/")
    try:
        if not path.is_file() or not path.resolve().is_relative_to(root.resolve()):
            raise Unreadable(f"{name} is not a file of this repository")
        loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
        documents = _Builder(name, yaml.parse(read_file(path, CI_FILE), loader)).values(0)
    except (OSError, UnreadableFile, yaml.YAMLError) as error:
        raise Unreadable(f"{name} cannot be read: {' '.join(str(error).split())}") from error
    document: object = next(filter(None, reversed(documents)), None)
    if not isinstance(document, dict):
        raise Unreadable(f"{name} should hold names and their values")
    return document


class _Builder:
    """Build plain values from the parser's events.

    PyYAML's own loaders set no limits, and refuse an anchor that is defined again, as YAML allows.
    """

    def __init__(self, name: str, events: Iterator[Any]) -> None:
        self.name, self.events = name, events
        self.size = 0
        self.anchors: dict[str, tuple[object, int]] = {}  # each with its size

    def values(self, depth: int) -> list[Any]:
        """Return the values up to the end of the current list, table or file."""
        if depth > MAX_DEPTH:
            raise Unreadable(f"{self.name} is nested too deeply")
        found = []
        for event in self.events:
            kind = type(event).__name__.removesuffix("Event")
            if kind in ("SequenceEnd", "MappingEnd"):
                break
            if kind in ("Alias", "Scalar", "SequenceStart", "MappingStart"):
                before = self.size
                found.append(self._value(kind, event, depth))
                if event.anchor and kind != "Alias":
                    self.anchors[event.anchor] = found[-1], self.size - before
            if self.size > MAX_VALUES:
                raise Unreadable(f"{self.name} is too large once its aliases are written out")
        return found

    def _value(self, kind: str, event: Any, depth: int) -> object:
        self.size += 1
        if kind == "Scalar":
            self.size += len(event.value) // 100
            return event.value
        if kind == "Alias":
            if event.anchor not in self.anchors:
                raise Unreadable(f"{self.name} uses *{event.anchor} before it is defined")
            value, size = self.anchors[event.anchor]
            self.size += size
            return value
        items = self.values(depth + 1)
        if kind == "SequenceStart":
            return {"!reference": items} if event.tag == "!reference" else items
        table: Table = {}
        for key, item in zip(map(str, items[::2]), items[1::2], strict=True):
            if key != "<<":
                table[key] = item
            for merged in listed(item) if key == "<<" else ():
                table = mapping(merged) | table
        return table


def mapping(value: object, *keys: str) -> Table:
    """Return the table under `keys`, or an empty one."""
    if not isinstance(value, dict):
        return {}
    return mapping(value.get(keys[0]), *keys[1:]) if keys else value


def listed(value: object) -> list[Any]:
    """Return a list for a field that takes one value or several."""
    return value if isinstance(value, list) else [value] if value else []
