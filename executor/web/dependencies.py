"""FastAPI dependencies that give a route its project."""

import threading
from collections.abc import Iterator
from typing import Annotated

from fastapi import Depends, Request

from executor.errors import ExecutorError
from executor.project import Project, open_project

_manual_action = threading.Lock()  # a process can be only one executor at a time


def _shared_project(request: Request) -> Project:
    project: Project = request.app.state.project
    project.session.refresh()
    return project


def _fresh_project(request: Request) -> Iterator[Project]:
    """Reopen the project: running gates needs current settings and a new executor id."""
    if not _manual_action.acquire(blocking=False):
        raise ExecutorError("Another approval, undo or accept is under way. Wait for it to end.")
    try:
        yield open_project(start=request.app.state.project.home)
    finally:
        _manual_action.release()


SharedProject = Annotated[Project, Depends(_shared_project)]
FreshProject = Annotated[Project, Depends(_fresh_project, scope="function")]
