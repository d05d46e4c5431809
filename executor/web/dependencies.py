"""FastAPI dependencies that give a route its project."""

from typing import Annotated

from fastapi import Depends, Request

from executor.project import Project


def _shared_project(request: Request) -> Project:
    project: Project = request.app.state.project
    project.session.refresh()
    return project


SharedProject = Annotated[Project, Depends(_shared_project)]
