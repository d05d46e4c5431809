"""`vc serve`."""

import logging
import os
import re
import secrets
from typing import Annotated
from urllib.parse import quote

import typer

from executor.errors import UsageError
from executor.project import open_project
from storage.terminal import printable

DEFAULT_PORT = 7420


class _Redacting(logging.Formatter):
    """Hides the token in the log, since a client can put anything in a message."""

    def __init__(self, token: str) -> None:
        super().__init__("%(asctime)s %(message)s", "%H:%M:%S")
        self._token = token

    def format(self, record: logging.LogRecord) -> str:
        return printable(super().format(record).replace(self._token, "[token]"))


def serve(
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="0 takes any free port.", metavar="N")
    ] = DEFAULT_PORT,
) -> None:
    """Serve the dashboard and its WebSocket on this machine. The token is VC_TOKEN, or new."""
    from executor.web import server  # FastAPI would slow the start of every other command

    given = os.environ.pop("VC_TOKEN", "")  # gates and hooks must not inherit it
    if not re.fullmatch(r"[!-~]*", given):
        raise UsageError("VC_TOKEN must be printable ASCII with no spaces. Change it, or unset it.")
    token = given or secrets.token_urlsafe(24)
    project = open_project(pooled=True)
    _log_to_stderr(token)
    with server.listen(port) as listener:
        address = "http://{}:{}/".format(*listener.getsockname())
        suffix = " (add ?token= and your VC_TOKEN)" if given else f"?token={quote(token)}"
        print(f"The dashboard is at {address}{suffix}")
        server.serve(project, listener, token)


def _log_to_stderr(token: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Redacting(token))
    logging.getLogger().addHandler(handler)
    logging.getLogger("executor.web").setLevel(logging.INFO)
