"""How a route gets the project."""

import threading
from collections.abc import Iterator
from typing import Annotated

from fastapi import Depends, Request

from executor.errors import ExecutorError
from executor.project import Project, open_project

_errand = threading.Lock()  # a process can be only one executor at a time


def _served(request: Request) -> Project:
    project: Project = request.app.state.project
    project.session.refresh()
    return project


def _anew(request: Request) -> Iterator[Project]:
    """Whatever runs gates needs today's settings, and an executor id of its own."""
    if not _errand.acquire(blocking=False):
        raise ExecutorError("Another approval, undo or accept is under way. Wait for it to end.")
    try:
        yield open_project(start=request.app.state.project.root)
    finally:
        _errand.release()


SharedProject = Annotated[Project, Depends(_served)]
FreshProject = Annotated[Project, Depends(_anew, scope="function")]
