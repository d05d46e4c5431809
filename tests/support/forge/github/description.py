"""Find where a request or its answer departs from GitHub's published description.

It is read more strictly than JSON Schema asks: a field or parameter that it does not name is a
departure too, or else the stand-in and our client could agree on one that GitHub lacks.
"""

import json
from datetime import datetime
from functools import cached_property, reduce

from jsonschema import Draft7Validator, FormatChecker
from jsonschema.exceptions import best_match

from tests.support.forge.github.routing import match
from tests.support.forge.github.server import GRAPHQL, REST

ERROR = {"$ref": "#/components/schemas/basic-error"}
FORMATS = FormatChecker(formats=[])


@FORMATS.checks("date-time", raises=ValueError)
def _is_time(value):
    return not isinstance(value, str) or bool(datetime.fromisoformat(value).tzinfo)


class Description:
    def __init__(self, packages):
        """Read it from the folder that holds the npm packages of @octokit."""
        self._packages = packages
        text = (packages / "openapi/generated/api.github.com.json").read_bytes()
        self.rest = json.loads(text, object_hook=_as_strict_json_schema)
        self._validator = Draft7Validator(self.rest, format_checker=FORMATS)
        self._known = {}

    @cached_property
    def graphql(self):
        from graphql import build_client_schema

        found = json.loads((self._packages / "graphql-schema/schema.json").read_bytes())
        return build_client_schema(found.get("data", found), assume_valid=True)

    def departures(self, request, answer):
        key = (str(request), request.body, answer.status, answer.body)
        if key not in self._known:
            check = self._of_query if request.path == GRAPHQL else self._of_route
            self._known[key] = [f"{request}: {it}" for it in check(request, answer)]
        return self._known[key]

    def _of_query(self, request, _answer):
        from graphql import parse, validate

        return [it.message for it in validate(self.graphql, parse(request.json()["query"]))]

    def _of_route(self, request, answer):
        template, values = match(request.path.removeprefix(REST), self.rest["paths"])
        if not (operation := self.rest["paths"].get(template, {}).get(request.method.lower())):
            yield "GitHub has no such route"
            return
        yield from self._of_parameters(operation, "path", values)
        yield from self._of_parameters(operation, "query", request.query)
        body = operation.get("requestBody", {})
        if request.json() or body.get("required"):
            yield from self._errors("the request", request.json(), _schema(body))
        if answer.status >= 400:  # few routes list all their errors
            yield from self._errors("the answer", answer.json(), ERROR)
        elif response := operation["responses"].get(str(answer.status)):
            yield from self._errors("the answer", answer.json(), _schema(self._resolved(response)))
        else:
            yield f"GitHub never answers {answer.status}"

    def _of_parameters(self, operation, place, values):
        parameters = map(self._resolved, operation.get("parameters", []))
        schemas = {it["name"]: it["schema"] for it in parameters if it["in"] == place}
        for name, text in values.items():
            schema = schemas.get(name)
            if schema is None:
                yield f"GitHub has no parameter {name}"
            else:
                is_number = schema.get("type") == "integer" and text.isdigit()
                yield from self._errors(name, int(text) if is_number else text, schema)

    def _errors(self, what, value, schema):
        for error in self._validator.evolve(schema=schema).iter_errors(value):
            cause = best_match([error])
            yield f"{what} at {cause.json_path}: {cause.message[-300:]}"

    def _resolved(self, item):
        return reduce(dict.get, item["$ref"].split("/")[1:], self.rest) if "$ref" in item else item


def _schema(message):
    return message.get("content", {}).get("application/json", {}).get("schema", {"type": "null"})


def _as_strict_json_schema(item):
    if item.get("type") == "object" and item.get("properties"):
        item.setdefault("additionalProperties", False)
    for part in item.get("allOf", []):  # each part names only some of the fields
        part.pop("additionalProperties", None)
    return {"if": {"type": "null"}, "else": item} if item.get("nullable") is True else item
