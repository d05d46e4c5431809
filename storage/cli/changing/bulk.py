"""`bd create --file` and `--graph`: file several issues from one file, all of them or none."""

import re
from collections.abc import Iterator
from functools import partial

from pydantic import BaseModel, ValidationError

from storage.cli import fields, new_issues, shapes
from storage.cli.invocation import Invocation
from storage.database import Connection
from storage.errors import InvalidInput
from storage.model import BLOCKS, DEFAULT_PRIORITY, Issue, Json
from storage.tracker import changes, filing, link_types, lookup, parse

# What each heading under an issue's title gives. Any other stays in the text above it.
HEADINGS = {
    **{name: name for name in ("description", "design", "notes", "priority", "assignee", "labels")},
    **dict.fromkeys(("acceptance", "acceptance criteria"), "acceptance_criteria"),
    **dict.fromkeys(("dependencies", "deps"), "edges"),
    "type": "issue_type",
}
OPENING_FENCE = r"(?:\s|[-*+] |\d+[.)] )*(`{3,}(?=[^`]*$)|~{3,})"  # also in a list


class _Node(BaseModel, extra="forbid"):
    key: str
    title: str
    type: str = "task"
    description: str = ""
    assignee: str = ""
    assign_after_create: bool = False  # all is one transaction, so it makes no difference
    priority: int | str = DEFAULT_PRIORITY
    labels: list[str] = []
    metadata: dict[str, str] = {}
    metadata_refs: dict[str, str] = {}
    parent_key: str = ""
    parent_id: str = ""


class _Edge(BaseModel, extra="forbid"):
    from_key: str = ""
    from_id: str = ""
    to_key: str = ""
    to_id: str = ""
    type: str = BLOCKS


class _Plan(BaseModel, extra="forbid"):
    commit_message: str = ""
    nodes: list[_Node]
    edges: list[_Edge] = []


def create_from_markdown(invocation: Invocation, given: Json) -> None:
    drafts, common = _drafts_in(fields.text_in(given["file"])), new_issues.authorship(invocation)
    issues = new_issues.file_issues(
        invocation,
        lambda db: [filing.file_issue(db, **common, **draft) for draft in drafts],
        dry_run=given["dry_run"],
    )
    new_issues.confirm_created(invocation, given, issues, list(map(shapes.plain, issues)))


def create_from_graph(invocation: Invocation, given: Json) -> None:
    try:
        plan = _Plan.model_validate(fields.object_in(fields.text_in(given["graph"]), "The plan"))
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise InvalidInput(f"Correct {place} in the plan: {first['msg']}.") from None
    file = partial(_file_plan, plan, new_issues.authorship(invocation))
    issues = new_issues.file_issues(invocation, file, dry_run=given["dry_run"])
    ids = {node.key: issue.id for node, issue in zip(plan.nodes, issues, strict=True)}
    new_issues.confirm_created(invocation, given, issues, {"ids": ids})


def _drafts_in(markdown: str) -> list[Json]:
    issues: list[dict[str, list[str]]] = []
    lines: list[str] = []
    for line, is_code in _lines_of(markdown):
        marks, _, name = ("" if is_code else line).partition(" ")
        if marks == "##":
            issues.append({"title": [name], "description": (lines := [])})
        elif marks == "###" and issues and (field := HEADINGS.get(name.strip().lower())):
            lines = issues[-1].setdefault(field, [])
        else:
            lines.append(line)
    if not issues:
        raise InvalidInput("The file has no issues. Begin each with a line such as `## Title`.")
    return list(map(_draft, issues))


def _lines_of(markdown: str) -> Iterator[tuple[str, bool]]:
    """Yield each line, and whether it is code. Only a fence like the one that began it ends it."""
    fence, begun_at = "", 0
    for number, line in enumerate(re.split("[\r\n]", markdown), 1):
        if not fence and (opening := re.match(OPENING_FENCE, line)):
            fence, begun_at = opening[1], number
        elif fence and re.fullmatch(rf"\s*{fence}+\s*", line):
            fence = ""
        yield line, bool(fence)
    if fence:
        raise InvalidInput(f"The code that begins on line {begun_at} never ends. Add a {fence}.")


def _draft(sections: dict[str, list[str]]) -> Json:
    texts = {name: "\n".join(lines).strip() for name, lines in sections.items()}
    lists = {
        name: [word for word in re.split(r"[\s,]+", texts.get(name, "")) if word.strip("-*")]
        for name in ("labels", "edges")
    }
    return {"title": ""} | fields.of_flags({name: it or None for name, it in texts.items()}) | lists


def _file_plan(plan: _Plan, common: Json, db: Connection) -> list[Issue]:
    ids: dict[str, str] = {}

    def id_of(key: str, issue_id: str = "") -> str:
        if not (issue_id or key in ids):
            raise InvalidInput(f"No node of the plan has the key {key!r}. Correct the reference.")
        return issue_id or ids[key]

    for node in plan.nodes:
        if node.key in ids:
            raise InvalidInput(f"Two nodes of the plan have the key {node.key!r}. Rename one.")
        own = node.model_dump(include={"title", "description", "assignee", "labels"})
        own |= {"issue_type": parse.issue_type(node.type)}
        own |= {"priority": parse.priority(str(node.priority))}
        ids[node.key] = filing.file_issue(db, **common, **own).id
    for node in plan.nodes:
        metadata = node.metadata | {name: id_of(key) for name, key in node.metadata_refs.items()}
        issue = changes.edit(db, lookup.get(db, ids[node.key]), metadata=metadata or None)
        if node.parent_key or node.parent_id:
            parent = id_of(node.parent_key, node.parent_id)
            filing.set_parent(db, issue, parent, actor=common["actor"])
    for edge in plan.edges:
        issue = lookup.get(db, id_of(edge.from_key, edge.from_id))
        target, kind = id_of(edge.to_key, edge.to_id), link_types.as_typed(edge.type or BLOCKS)
        filing.link(db, issue, target, kind, actor=common["actor"])
    return lookup.get_all(db, list(ids.values()))
