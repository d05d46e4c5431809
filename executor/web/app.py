"""Build the web app, and turn every error into a JSON response."""

from functools import partial
from pathlib import Path

from fastapi import Depends, FastAPI, Request, WebSocket
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

from executor.errors import ExecutorError, UsageError
from executor.project import Project
from executor.reports.backlog import KeptStates
from executor.web import actions, issues, long_actions, review, views
from executor.web.auth import Guard
from executor.web.channel import Channel
from executor.web.jobs import JobQueue
from storage import VERSION
from storage.errors import InvalidInput, StorageError, UnknownIssue

STATIC = Path(__file__).with_name("static")
STATUSES: dict[type[Exception], int] = {
    UnknownIssue: 404,
    UsageError: 400,
    InvalidInput: 400,
    ExecutorError: 409,
    StorageError: 503,
    OSError: 503,
}


def make_app(project: Project, token: str) -> ASGIApp:
    app = FastAPI(
        title="vc",
        version=VERSION,
        docs_url=None,  # both pages load their scripts from elsewhere
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False},  # URLs hold the token
    )
    app.state.project = project
    app.state.states = KeptStates()
    app.state.jobs = JobQueue(project)
    for router in (views.router, issues.router, review.router, actions.router, long_actions.router):
        described = [Depends(HTTPBearer(auto_error=False))]  # for OpenAPI; `Guard` enforces it
        app.include_router(router, prefix="/api", dependencies=described)
    app.mount("/static", StaticFiles(directory=STATIC))

    @app.get("/", include_in_schema=False)
    def page() -> FileResponse:
        return FileResponse(STATIC / "index.html")

    @app.websocket("/ws")
    async def websocket(socket: WebSocket) -> None:
        await Channel(project, socket).serve()

    for kind, status in STATUSES.items():
        app.add_exception_handler(kind, partial(_error_response, status=status))
    app.exception_handler(RequestValidationError)(_bad_request)
    app.exception_handler(HTTPException)(_no_such_route)
    app.add_exception_handler(Exception, _internal_error)
    return Guard(app, token)


def _error_response(_: Request, error: Exception, status: int) -> JSONResponse:
    return JSONResponse({"error": str(error)}, status)


def _bad_request(_: Request, error: RequestValidationError) -> JSONResponse:
    first = error.errors()[0]
    where = ".".join(map(str, first["loc"]))
    return JSONResponse({"error": f"{where}: {first['msg']}. See /openapi.json."}, 422)


def _no_such_route(_: Request, error: HTTPException) -> JSONResponse:
    return JSONResponse({"error": f"{error.detail}. See /openapi.json."}, error.status_code)


def _internal_error(_: Request, error: Exception) -> JSONResponse:
    return JSONResponse({"error": f"vc failed: {error!r}. See the log of `vc serve`."}, 500)
