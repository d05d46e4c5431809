"""Write issues and their links in the formats of other programs."""

import re
from collections.abc import Iterable, Iterator, Sequence

from storage.cli.replies import headline
from storage.errors import InvalidInput
from storage.model import Issue, Json
from storage.terminal import one_line

_FIELD = r"\{\{\s*\.([\w.]*)\s*\}\}"
_GO_NAMES = {"issueid": "issue_id", "dependsonid": "depends_on_id", "type": "type"}


def formatted(issues: Sequence[Issue], form: str) -> Iterable[str]:
    """Draw the links among these issues: as dot, mermaid, digraph, or by a template for each."""
    if draw := {"dot": dot, "mermaid": mermaid}.get(form.lower()):
        return draw(issues)
    template = "{{.IssueID}} {{.DependsOnID}}" if form.lower() == "digraph" else form
    names = [name.lower() for name in re.findall(_FIELD, template)]
    if not names or len(names) != template.count("{{") or not _GO_NAMES.keys() >= set(names):
        raise InvalidInput(
            f"invalid format {form!r}. Use json, dot, mermaid, digraph, or a template of "
            "{{.IssueID}}, {{.DependsOnID}} and {{.Type}}. For more, pipe --json to jq."
        )
    return [_filled(template, edge) for edge in edges_among(issues)]


def edges_among(issues: Sequence[Issue]) -> list[Json]:
    ids = {issue.id for issue in issues}
    edges = (edge | {"issue_id": issue.id} for issue in issues for edge in issue.dependencies)
    return [edge for edge in edges if edge["depends_on_id"] in ids]


def dot(issues: Sequence[Issue]) -> Iterator[str]:
    yield "digraph dependencies {"
    yield "  node [shape=box];"
    for issue in issues:
        yield f"  {_quoted(issue.id)} [label={_quoted(headline(issue))}];"
    for edge in edges_among(issues):
        waiting, awaited, kind = (_quoted(edge[name]) for name in _GO_NAMES.values())
        yield f"  {waiting} -> {awaited} [label={kind}];"
    yield "}"


def mermaid(issues: Sequence[Issue]) -> Iterator[str]:
    names = {issue.id: f"n{number}" for number, issue in enumerate(issues)}
    yield "flowchart TD"
    for issue in issues:
        label = re.sub(r'["#<>&`]', lambda sign: f"#{ord(sign[0])};", headline(issue))
        yield f'  {names[issue.id]}["{label}"]'
    for edge in edges_among(issues):
        yield f"  {names[edge['issue_id']]} --> {names[edge['depends_on_id']]}"


def _filled(template: str, edge: Json) -> str:
    return re.sub(_FIELD, lambda field: one_line(edge[_GO_NAMES[field[1].lower()]]), template)


def _quoted(text: str) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", one_line(text)) + '"'
