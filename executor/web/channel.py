"""One client's WebSocket connection. Every message gets an answer."""

import asyncio
import itertools
import json
import logging
from contextlib import suppress

from fastapi import WebSocket, WebSocketDisconnect
from starlette.types import Message

from executor.cluster.liveness import living
from executor.errors import ENVIRONMENT_FAULTS, ExecutorError, UsageError
from executor.operations.start_obstacle import why_it_waits
from executor.project import Project
from executor.web.feed import Feed
from executor.web.messages import Init, Task, parse
from storage import VERSION
from storage.model import Json

LOOK_SECONDS = 0.2
log = logging.getLogger(__name__)
_numbers = itertools.count(1)


class Channel:
    """Answers a client and relays events at its own pace, so a slow one delays no other."""

    def __init__(self, project: Project, socket: WebSocket) -> None:
        self._project = project
        self._socket = socket
        self._name = f"client {next(_numbers)}"
        self._feed: Feed | None = None
        self._send_lock = asyncio.Lock()  # a task's events must follow its `accepted`

    async def serve(self) -> None:
        """Serve the client until it disconnects."""
        await self._socket.accept()
        log.info("%s connected", self._name)
        relay = asyncio.create_task(self._relay())
        try:
            with suppress(WebSocketDisconnect):
                while (frame := await self._socket.receive())["type"] == "websocket.receive":
                    async with self._send_lock:
                        await self._send(await asyncio.to_thread(self._answer, frame))
        finally:
            relay.cancel()
            log.info("%s left", self._name)

    async def _relay(self) -> None:
        with suppress(WebSocketDisconnect):
            while True:
                async with self._send_lock:
                    feed = self._feed
                    try:
                        messages = await asyncio.to_thread(feed.next_messages) if feed else []
                    except Exception as error:  # noqa: BLE001 - or the client would wait forever
                        await self._send(self._error(error))
                        return await self._socket.close(1011)
                    for message in messages:
                        await self._send(message)
                await asyncio.sleep(0 if messages else LOOK_SECONDS)

    def _answer(self, frame: Message) -> Json:
        raw = frame.get("bytes") or (frame.get("text") or "").encode()
        log.info("%s: received %d bytes", self._name, len(raw))
        try:
            message = parse(raw)
            log.info("%s: handling %s", self._name, message.type)
            return self._init(message) if isinstance(message, Init) else self._task(message)
        except Exception as error:  # noqa: BLE001 - the client is owed an answer, whatever broke
            return self._error(error)

    def _init(self, message: Init) -> Json:
        if self._feed is None or message.model_fields_set != {"type"}:
            self._feed = Feed(self._project, message)
        return {
            "type": "initialized",
            "version": VERSION,
            "event_id": self._feed.position,
            "issues": sorted(self._feed.awaited),
            "executor_running": bool(living(self._project)),
        }

    def _task(self, message: Task) -> Json:
        if self._feed is None:
            raise UsageError('A task came before `init`. Send {"type": "init"} first.')
        running = bool(living(self._project))
        issue = self._feed.file(message.content)
        obstacle = why_it_waits(self._project, issue.id)
        return {
            "type": "accepted",
            "issue": issue.id,
            "event_id": self._feed.position,
            "executor_running": running,
            "waits_because": obstacle,
            "message": f"Filed {issue.id}. {obstacle or ''}".strip(),
        }

    def _error(self, error: Exception) -> Json:
        if isinstance(error, (ExecutorError, *ENVIRONMENT_FAULTS)):
            return {"type": "error", "message": str(error)}
        log.error("%s: a handler failed", self._name, exc_info=error)
        return {"type": "error", "message": f"vc failed: {error!r}. See the log of `vc serve`."}

    async def _send(self, message: Json) -> None:
        await self._socket.send_text(json.dumps(message))
        if message["type"] != "event":
            about = repr(message["message"]) if message["type"] == "error" else message.get("issue")
            log.info("%s: sent %s %s", self._name, message["type"], about or "")
