"""Check the host, origin, token and size of every request and WebSocket."""

import hashlib
import hmac
import re
from typing import NamedTuple

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_MESSAGE_BYTES = 64 * 1024
OUR_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?")  # any port, for the sake of tunnels
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'"
)
HEADERS = {
    "Content-Security-Policy": POLICY,
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
NO_TOKEN = (
    "The token is missing or wrong. Open the address that `vc serve` printed, "
    "or send the token as a bearer header or as ?token=."
)
LOCKED_OUT = """<!doctype html>
<html lang="en"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark"><title>vc</title>
<main><h1>Open the address that <code>vc serve</code> printed</h1>
<p>It holds the token, which is new at each start.
<p>To stay signed in across restarts, set <code>VC_TOKEN</code> before you start the server.</main>
"""


class Refusal(NamedTuple):
    status: int
    reason: str


class Guard:
    """Middleware that refuses bad requests and adds the security headers.

    A browser cannot put a token on a module's import, so the page's own files accept a cookie.
    Cookies go to every port of a host, so this one is not the token and opens nothing else.
    """

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app = app
        self._token = token
        digest = hmac.new(token.encode(), b"the page's files", hashlib.sha256).hexdigest()
        self._cookie_name, self._cookie = f"vc-{digest[:8]}", digest[8:]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = HTTPConnection(scope)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(HEADERS)
                if scope["path"] == "/" and not refusal:
                    cookie = f"{self._cookie_name}={self._cookie}; HttpOnly; SameSite=Strict"
                    headers["Set-Cookie"] = cookie
            await send(message)

        refusal = _foreign_origin(request) or self._unauthorised(request) or _oversized(request)
        if not refusal:
            await self._app(scope, receive, send_with_headers)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})  # before the handshake, this is a 403
        else:
            await _answer(request, refusal)(scope, receive, send_with_headers)

    def _unauthorised(self, request: HTTPConnection) -> Refusal | None:
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        offered = bearer if scheme.lower() == "bearer" else request.query_params.get("token", "")
        path = request.scope["path"]
        is_a_file = path == "/" or path.startswith("/static/")
        cookie = request.cookies.get(self._cookie_name, "")
        if _same(offered, self._token) or (is_a_file and _same(cookie, self._cookie)):
            return None
        return Refusal(401, NO_TOKEN)


def _answer(request: HTTPConnection, refusal: Refusal) -> Response:
    """Give a person without the token a page, and a program JSON."""
    if refusal.reason == NO_TOKEN and "text/html" in request.headers.get("accept", ""):
        return HTMLResponse(LOCKED_OUT, refusal.status)
    return JSONResponse({"error": refusal.reason}, refusal.status)


def _foreign_origin(request: HTTPConnection) -> Refusal | None:
    host = request.headers.get("host", "")
    if not OUR_HOST.fullmatch(host):
        return Refusal(403, "This server answers only as 127.0.0.1 or localhost. Use one of them.")
    if request.headers.get("origin") not in (None, f"http://{host}"):
        return Refusal(403, "Other sites' pages may not use this server. Use its own page.")
    return None


def _oversized(request: HTTPConnection) -> Refusal | None:
    if "transfer-encoding" in request.headers:
        return Refusal(411, "The body's size is not given. Send a Content-Length.")
    if int(request.headers.get("content-length", 0)) > MAX_MESSAGE_BYTES:
        return Refusal(413, f"The body is too long. Keep it within {MAX_MESSAGE_BYTES} bytes.")
    return None


def _same(offered: str, secret: str) -> bool:
    return hmac.compare_digest(offered.encode(errors="replace"), secret.encode())
