"""Load a repository's YAML files within limits, and take values of an expected shape from them."""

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
        content = read_file(path, CI_FILE)
        loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
        depth = 0
        for event in yaml.parse(content, loader):  # deep nesting would overflow the C stack
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_DEPTH:
                raise Unreadable(f"{name} is nested too deeply")
        nodes = list(yaml.compose_all(content, loader))
    except (OSError, UnreadableFile, yaml.YAMLError) as error:
        raise Unreadable(f"{name} cannot be read: {' '.join(str(error).split())}") from error
    document: object = next(filter(None, reversed(_values(nodes, name))), {})
    if not isinstance(document, dict):
        raise Unreadable(f"{name} should hold names and their values")
    return document


def _values(nodes: list[Any], name: str) -> list[Any]:
    """Turn YAML nodes into plain values, writing out aliases and merge keys."""
    count = 0

    def build(node: Any, depth: int) -> Any:
        nonlocal count
        count += 1 + (len(node.value) // 100 if isinstance(node.value, str) else 0)
        if count > MAX_VALUES or depth > MAX_DEPTH:
            raise Unreadable(f"{name} is too large once its aliases are written out")
        if node.id == "scalar":
            return node.value
        if node.id == "sequence":
            items = [build(item, depth + 1) for item in node.value]
            return {"!reference": items} if node.tag == "!reference" else items
        own = {str(build(key, depth + 1)): build(value, depth + 1) for key, value in node.value}
        for merged in listed(own.pop("<<", None)):
            own = mapping(merged) | own
        return own

    return [build(node, 0) for node in nodes]


def mapping(value: object, *keys: str) -> Table:
    """Return the table under `keys`, or an empty one."""
    if not isinstance(value, dict):
        return {}
    return mapping(value.get(keys[0]), *keys[1:]) if keys else value


def listed(value: object) -> list[Any]:
    """Return a list for a field that takes one value or several."""
    return value if isinstance(value, list) else [value] if value else []
