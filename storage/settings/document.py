"""Read and edit the text of `config.yaml` by dotted keys, keeping its comments and its layout."""

import json
import re
from collections.abc import Iterator

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from storage.errors import UnreadableFile
from storage.settings import PLAIN_STRING


def values_in(text: str) -> dict[str, str]:
    """Return the settings that have a value. A list is joined by commas."""
    values = {key: _text_of(value) for key, _, value in _entries(text)}
    return {key: value for key, value in values.items() if value}


def with_value(text: str, key: str, value: str) -> str:
    """Return the text with one setting changed. An empty value removes it."""
    wanted = {name: it for name, it in (values_in(text) | {key: value}).items() if it}
    places = [(name, old) for found, name, old in _entries(text) if found == key]
    for name, old in reversed(places):
        last = old.value[-1] if isinstance(old, SequenceNode) and not old.flow_style else old
        start, end = name.start_mark.index, last.end_mark.index
        before, line_end = text[:start], "\n" * text[:end].endswith("\n")
        if value:
            text = f"{before}{_spelled(name.value)}: {_spelled(value)}{line_end}{text[end:]}"
        else:
            text = before.rstrip(" ") + (text[end:] if line_end else text[end:].partition("\n")[2])
    if value and not places:
        newline = "\r\n" if "\r\n" in text else "\n"
        text = f"{text.rstrip()}{newline}{_spelled(key)}: {_spelled(value)}{newline}".lstrip("\r\n")
    if values_in(text) != wanted:
        raise UnreadableFile(f"Cannot change {key} alone in config.yaml. Edit that file yourself.")
    return text


def _entries(text: str) -> list[tuple[str, Node, Node]]:
    try:
        return list(_below(yaml.compose(text, yaml.SafeLoader), "", set()))
    except yaml.YAMLError as error:
        problem = " ".join(str(error).replace('in "<unicode string>", ', "at ").split())
        raise UnreadableFile(f"config.yaml is not valid YAML: {problem} Fix that.") from error


def _below(node: Node | None, path: str, seen: set[Node]) -> Iterator[tuple[str, Node, Node]]:
    if not isinstance(node, MappingNode) or node in seen:  # an alias can lead back to its parent
        return
    seen.add(node)
    for name, value in node.value:
        if isinstance(value, MappingNode):
            yield from _below(value, f"{path}{_text_of(name)}.", seen)
        else:
            yield path + _text_of(name), name, value


def _text_of(node: Node) -> str:
    parts = node.value if isinstance(node, SequenceNode) else [node]
    scalars = (it for it in parts if isinstance(it, ScalarNode) and not it.tag.endswith(":null"))
    return ",".join(it.value for it in scalars)


def _spelled(value: str) -> str:
    return value if re.fullmatch(PLAIN_STRING, value) else json.dumps(value, ensure_ascii=False)
