"""Run the web server on the loopback interface."""

import logging
import socket

import uvicorn

from executor.errors import UsageError
from executor.project import Project
from executor.web.app import make_app
from executor.web.auth import MAX_MESSAGE_BYTES

LOOPBACK = "127.0.0.1"
# A message over the limit is answered with an error. One far over it is not even read.
MAX_FRAME_BYTES = 16 * MAX_MESSAGE_BYTES


def listen(port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise UsageError(
            f"Cannot listen on port {port}: {error.strerror}. "
            "Choose another with --port, or any free one with --port 0."
        ) from None


def serve(project: Project, listener: socket.socket, token: str) -> None:
    config = uvicorn.Config(
        make_app(project, token),
        ws="websockets-sansio",
        ws_max_size=MAX_FRAME_BYTES,
        lifespan="off",
        proxy_headers=False,
        server_header=False,
        log_config=None,
        # Below a warning, uvicorn logs URLs, which may hold the token.
        log_level=logging.WARNING,
        access_log=False,
    )
    uvicorn.Server(config).run([listener])
