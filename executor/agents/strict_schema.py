"""Convert an answer's schema to the subset that OpenAI's strict mode accepts."""

from executor.agents.answers import Answer
from storage.model import Json

# Defaults and bounds are left out. `read_answer` applies them to what comes back.
KEPT = ("type", "description", "enum", "$ref")


def strict_schema(shape: type[Answer]) -> Json:
    return _strict(shape.model_json_schema())


def _strict(schema: Json) -> Json:
    strict = {key: schema[key] for key in KEPT if key in schema}
    for key in ("properties", "$defs"):
        if key in schema:
            strict[key] = {name: _strict(part) for name, part in schema[key].items()}
    if "items" in schema:
        strict["items"] = _strict(schema["items"])
    if "anyOf" in schema:
        strict["anyOf"] = [_strict(part) for part in schema["anyOf"]]
    if "properties" in schema:
        strict |= {"required": list(schema["properties"]), "additionalProperties": False}
    return strict
