"""The routes of the backlog and of one issue. Their docstrings are the OpenAPI description."""

from typing import Annotated

from fastapi import APIRouter, Body, Query, Request
from pydantic import BaseModel, ConfigDict, Field

from executor.operations import edit
from executor.reports import backlog
from executor.reports.issue import issue_report
from executor.web.dependencies import SharedProject
from storage.model import Json
from storage.tracker import change_log, changes, lookup, search
from storage.tracker.queries import Filter

router = APIRouter(tags=["Issues"])
Text = Annotated[str, Body(embed=True)]
Seen = Annotated[Json, Body(embed=True, default_factory=dict)]


class Selection(BaseModel):
    q: str = Field("", description="Words to search for, as in `bd search`.")
    state: str | None = Field(None, description="A key of `counts`. Default: all unfinished.")
    priority: int | None = Field(None, ge=0, le=4)
    type: str | None = None
    label: str | None = None
    under: str | None = Field(None, description="An issue, whose descendants are kept.")
    offset: int = Field(0, ge=0)
    limit: int = Field(200, ge=1, le=100_000)

    def as_filter(self) -> Filter:
        types, labels, under = ([it] if it else None for it in (self.type, self.label, self.under))
        return Filter(priority=self.priority, types=types, any_labels=labels, under=under)


class Fields(BaseModel):
    """Only those that are given change. An empty one is cleared."""

    model_config = ConfigDict(extra="forbid")

    title: str = ""
    description: str = ""
    design: str = ""
    acceptance_criteria: str = ""
    notes: str = ""
    assignee: str = ""
    issue_type: str = ""
    priority: int = Field(2, ge=0, le=4)
    labels: list[str] = []


class Saved(BaseModel):
    message: str
    warnings: list[str] = []


@router.get("/backlog")
def get_backlog(
    project: SharedProject, request: Request, asked: Annotated[Selection, Query()]
) -> Json:
    """A page of the unfinished issues, ready ones first, and the dependencies among them."""
    change_log.start(project.session.database)
    if asked.q.strip():
        search.update_index(project.session.database)
    rows = slice(asked.offset, asked.offset + asked.limit)
    with project.reading() as db:
        states = request.app.state.states.current(db)
        return backlog.page(
            db, states, asked.as_filter(), text=asked.q, state=asked.state, rows=rows
        )


@router.get("/issues/{issue}")
def get_issue(project: SharedProject, issue: str) -> Json:
    """An issue as in `bd show`, with what it waits for and the graph around it."""
    with project.reading() as db:
        return issue_report(db, issue)


@router.post("/issues/{issue}/edit")
def edit_issue(project: SharedProject, issue: str, fields: Fields, seen: Seen) -> Saved:
    """Set fields, as `bd update` does, unless a field in `seen` has another value by now."""
    with project.session.writing() as db:
        warnings = edit.edit(db, issue, fields.model_dump(exclude_unset=True), seen)
    return Saved(message=f"Saved {issue}.", warnings=warnings)


@router.post("/issues/{issue}/comment")
def comment_on_issue(project: SharedProject, issue: str, message: Text) -> Saved:
    """Add a comment, as `bd comments add` does."""
    author = project.user
    with project.session.writing() as db:
        changes.comment(db, lookup.get(db, issue), message, author=author)
    return Saved(message=f"Commented on {issue}.")


@router.post("/issues/{issue}/close")
def close_issue(project: SharedProject, issue: str, seen: Seen, message: Text = "") -> Saved:
    """Close an issue, as `bd close` does."""
    with project.session.writing() as db:
        return Saved(message=f"Closed {issue}.", warnings=edit.close(db, issue, message, seen))


@router.post("/issues/{issue}/reopen")
def reopen_issue(project: SharedProject, issue: str, seen: Seen, message: Text = "") -> Saved:
    """Reopen an issue, as `bd reopen` does."""
    person = project.user
    with project.session.writing() as db:
        edit.reopen(db, issue, message, seen, actor=person)
    return Saved(message=f"Reopened {issue}.")
