"""The routes of the Review view. Their docstrings are the OpenAPI description."""

from typing import Annotated

from fastapi import APIRouter, Path

from executor.reports import changes, review
from executor.web.dependencies import SharedProject
from storage.model import Json

router = APIRouter(tags=["Reading"])
CommitId = Annotated[str, Path(pattern="^[0-9a-f]{7,64}$")]


@router.get("/review")
def get_review(project: SharedProject) -> Json:
    """The held work, landings and pull requests that wait, doubtful first, with their evidence."""
    return review.review(project)


@router.get("/changes/{commit}")
def get_changes(project: SharedProject, commit: CommitId, path: str | None = None) -> Json:
    """A commit's files with their coloured lines. A long file has lines only when named."""
    return changes.changes(project, commit, path)
