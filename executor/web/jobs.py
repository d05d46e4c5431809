"""Long actions. They run one at a time, since a process can be only one executor at a time."""

import asyncio
import logging
import secrets
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, Literal

from fastapi import Depends, Header, Request, Response
from pydantic import BaseModel, Field

from executor.errors import ENVIRONMENT_FAULTS, ExecutorError
from executor.project import Project, open_project
from executor.web.actions import Done
from storage.errors import StorageError
from storage.ledger.events import Event, EventKind

MOST_KEPT = 50  # of those that have ended
log = logging.getLogger(__name__)


class Job(BaseModel):
    id: str = Field(default_factory=lambda: secrets.token_hex(8))
    title: str
    state: Literal["queued", "running", "done", "failed"] = "queued"
    message: str = "It waits for its turn."  # then its latest event, and at last its result
    warnings: list[str] = []

    def hear(self, event: Event) -> None:
        self.message = event.message
        if event.kind == EventKind.WARNING:
            self.warnings.append(event.message)


Work = Callable[[Project], Done]


class JobQueue:
    """Belongs to the server, so a job goes on whatever becomes of the request that began it."""

    def __init__(self, project: Project) -> None:
        self.jobs: list[Job] = []
        self._home = project.home
        self._worker = ThreadPoolExecutor(max_workers=1)

    async def run(self, title: str, work: Work, *, wait: bool) -> Job:
        forgotten = [it for it in self.jobs if it.state in ("done", "failed")][:-MOST_KEPT]
        job = Job(title=title)
        self.jobs = [*(it for it in self.jobs if it not in forgotten), job]
        ending = self._worker.submit(self._do, job, work)
        if wait:
            await asyncio.shield(asyncio.wrap_future(ending))
        return job

    def _do(self, job: Job, work: Work) -> None:
        job.message, job.state = "It has started.", "running"
        try:
            project = open_project(start=self._home)  # for current settings and a new executor id
            project.listeners.append(job.hear)
            job.message, job.state = work(project).message, "done"
        except (ExecutorError, StorageError, *ENVIRONMENT_FAULTS) as refusal:
            job.message, job.state = str(refusal), "failed"
            raise
        except Exception as error:
            log.exception("%s failed", job.title)
            job.message, job.state = f"vc failed: {error!r}. See the log of `vc serve`.", "failed"
            raise


class Starter:
    """Queues a request's job, and waits for its end unless the client prefers not to."""

    def __init__(
        self, request: Request, response: Response, prefer: Annotated[str, Header()] = ""
    ) -> None:
        self._queue: JobQueue = request.app.state.jobs
        self._wait = "respond-async" not in prefer  # RFC 7240
        response.status_code = 200 if self._wait else 202

    async def __call__(self, title: str, work: Work) -> Job:
        return await self._queue.run(title, work, wait=self._wait)


Start = Annotated[Starter, Depends()]
