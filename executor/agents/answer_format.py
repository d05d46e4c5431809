"""Describe an answer's JSON in the prompt, for an agent that cannot be handed its schema."""

import json
from functools import cache

from executor.agents.answers import Answer, placeholder
from storage.model import Json

JSON_FORMAT = "{json_format}"  # in an agent's `how_to_answer`, it stands for `json_format(shape)`
SAMPLE_NUMBERS = {"integer": 1, "number": 0.5}


@cache
def json_format(shape: type[Answer]) -> str:
    """Return the types, and an example that is rejected if it is sent back."""
    schema = shape.model_json_schema()
    types, sample = _type(schema, schema.get("$defs", {})), json.dumps(example(shape))
    return f"Types (? marks what you may leave out):\n{types}\n\nExample, to fill in:\n{sample}"


def example(shape: type[Answer]) -> Json:
    """Return every field of the answer, and the required fields of what it lists."""
    schema = shape.model_json_schema()
    fields = schema["properties"].items()
    return {name: _sample(name, part, schema.get("$defs", {})) for name, part in fields}


def _type(schema: Json, definitions: Json) -> str:
    match _resolved(schema, definitions):
        case {"enum": values}:
            return " | ".join(map(json.dumps, values))
        case {"items": item}:
            return f"[{_type(item, definitions)}]"
        case {"properties": fields, "required": required}:
            named = (
                f"{name}{'' if name in required else '?'}: {_type(part, definitions)}"
                for name, part in fields.items()
            )
            return f"{{{', '.join(named)}}}"
        case plain:
            return str(plain["type"])


def _sample(name: str, schema: Json, definitions: Json) -> object:
    match _resolved(schema, definitions):
        case {"items": item}:
            return [_sample(name, item, definitions)]
        case {"properties": fields, "required": required}:
            return {each: _sample(each, fields[each], definitions) for each in required}
        case plain:
            return SAMPLE_NUMBERS.get(plain["type"], placeholder(name))


def _resolved(schema: Json, definitions: Json) -> Json:
    """Follow a reference, and take a nullable type as the type itself."""
    first: Json = schema.get("anyOf", [schema])[0]
    return dict(definitions[first["$ref"].rpartition("/")[2]]) if "$ref" in first else first
