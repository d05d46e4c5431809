"""Evaluate GitHub's expressions and GitLab's rules, as far as their values are known."""

import json
import operator
import re
from collections.abc import Callable
from typing import Any

from executor.gates.detect.files import Table

UNKNOWN: Any = object()
EMBEDDED = re.compile(r"\$\{\{(.*?)\}\}(?!\})", re.DOTALL)
TOKEN = re.compile(
    r"""'(?:[^']|'')*'|"[^"]*"|/(?:\\.|[^/\\])*/i?|[=!][=~]|[<>]=?|&&|\|\||\$?[\w.*-]+|\S"""
)
ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
PRECEDENCE = {"||": 1, "&&": 2} | dict.fromkeys(("==", "!=", "=~", "!~", *ORDERINGS), 3)
FUNCTIONS: dict[str, Callable[..., Any]] = {
    "always": lambda: True,
    "success": lambda: True,
    "failure": lambda: False,
    "cancelled": lambda: False,
    "contains": lambda whole, part: (
        _fold(part) in (map(_fold, whole) if isinstance(whole, list) else _fold(whole))
    ),
    "startswith": lambda whole, part: _fold(whole).startswith(_fold(part)),
    "endswith": lambda whole, part: _fold(whole).endswith(_fold(part)),
    "format": lambda form, *values: re.sub(r"\{(\d+)\}", lambda m: text(values[int(m[1])]), form),
    "fromjson": lambda source: json.loads(text(source)),
}


def evaluate(expression: str, context: Table) -> Any:
    """Return the value of an expression, or UNKNOWN, as for syntax that is not understood here."""
    tokens = TOKEN.findall(expression)[::-1]
    try:
        value = _operation(tokens, context)
    except (IndexError, TypeError, ValueError, RecursionError):
        return UNKNOWN
    return UNKNOWN if tokens else value


def holds(condition: object, context: Table) -> bool | None:
    """Whether a condition is met; None if only CI can tell."""
    value = evaluate(EMBEDDED.sub(r"(\1)", str(condition)), context)
    return None if value is UNKNOWN else _true(value)


def render(template: object, context: Table) -> str:
    """Replace each `${{ expression }}` whose value is known."""

    def replace(match: re.Match[str]) -> str:
        value = evaluate(match[1], context)
        return match[0] if value is UNKNOWN else text(value)

    return EMBEDDED.sub(replace, text(template))


def text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else "" if value is None else str(value)


def _operation(tokens: list[str], context: Table, above: int = 0) -> Any:
    value = _operand(tokens, context)
    while tokens and PRECEDENCE.get(tokens[-1], 0) > above:
        sign = tokens.pop()
        value = _apply(sign, value, _operation(tokens, context, PRECEDENCE[sign]))
    return value


def _operand(tokens: list[str], context: Table) -> Any:
    token = tokens.pop()
    if token == "!":
        value = _operand(tokens, context)
        return value if value is UNKNOWN else not _true(value)
    if token == "(":
        [value] = _arguments(tokens, context)
        return value
    if token[0] in "'\"":
        return token[1:-1].replace("''", "'")
    if token[0] in "/0123456789" or token in ("true", "false", "null"):
        return None if token == "null" else token
    if tokens[-1:] == ["("]:
        tokens.pop()
        arguments, function = _arguments(tokens, context), FUNCTIONS.get(token.lower())
        return function(*arguments) if function and UNKNOWN not in arguments else UNKNOWN
    value = context
    for key in token.split("."):  # a table's "*" stands for the keys that it does not list
        if isinstance(value, dict):
            value = value.get(key, value.get("*"))
        elif value is not UNKNOWN:
            value = None
    return value


def _arguments(tokens: list[str], context: Table) -> list[Any]:
    values = []
    while tokens[-1] != ")":
        values.append(_operation(tokens, context))
        if tokens[-1] == ",":
            tokens.pop()
    tokens.pop()
    return values


def _apply(sign: str, left: Any, right: Any) -> Any:
    if sign in ("&&", "||"):
        decisive = sign == "||"
        if left is UNKNOWN:
            return decisive if right is not UNKNOWN and _true(right) == decisive else UNKNOWN
        return left if _true(left) == decisive else right
    if left is UNKNOWN or right is UNKNOWN:
        return UNKNOWN
    if sign in ORDERINGS:
        return ORDERINGS[sign](float(left), float(right))
    if sign in ("=~", "!~"):  # by its words alone: a repository's own pattern could run for ever
        words = re.findall(r"\w{2,}", text(right))
        return any(word.lower() in _fold(left) for word in words) == (sign == "=~")
    return (_fold(left) == _fold(right)) == (sign == "==")


def _true(value: object) -> bool:
    return _fold(value) not in ("", "false", "0")


def _fold(value: object) -> str:
    return text(value).lower()
