"""The table of routes, each under its path in GitHub's description, and what a route is given."""

import re
from dataclasses import dataclass
from urllib.parse import unquote

REPO = "/repos/{owner}/{repo}"
ROUTES = {}
LONGEST_TEXT = 65536


class Refusal(Exception):
    def __init__(self, status, message):
        super().__init__(message)
        self.status = status


@dataclass
class Call:
    server: object
    repo: object
    by: str
    query: dict
    body: dict

    @property
    def user(self):
        return self.server.users[self.by]

    @property
    def text(self):
        if len(text := self.body.get("body") or "") > LONGEST_TEXT:
            raise Refusal(422, f"Body is too long (maximum is {LONGEST_TEXT} characters)")
        return text or None

    def require_write(self, unless_by=None):
        if not (self.repo.can_write(self.by) or unless_by == self.user):
            raise Refusal(403, "Must have push access to repository")


def route(method, path, status=200):
    """Register a function of a `Call` and the path's parameters that returns the answer's JSON."""

    def register(function):
        template = path if path.startswith("/") else f"{REPO}/{path}".rstrip("/")
        ROUTES.setdefault(template, {})[method] = (function, status)
        return function

    return register


def match(path, templates):
    """Return the most literal template that fits the path, and the values of its parameters."""
    parts = path.split("/")
    fitting = [it for it in templates if _fits(parts, it.split("/"))]
    if not fitting:
        return None, {}
    template = min(fitting, key=lambda it: [part.startswith("{") for part in it.split("/")])
    pairs = zip(template.split("/"), parts, strict=True)
    return template, {name[1:-1]: unquote(value) for name, value in pairs if name.startswith("{")}


def _fits(parts, wanted):
    return len(parts) == len(wanted) and all(
        part == it or (part and re.fullmatch(r"\{[^{}]+\}", it))
        for part, it in zip(parts, wanted, strict=True)
    )


def found(items, key):
    if (key := int(key)) not in items:
        raise Refusal(404, "Not Found")
    return items[key]
