"""Send one HTTP request, within limits of time and size. The token goes to one server only."""

import time
import weakref
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import NamedTuple

import httpx

from executor.forge.errors import ForgeUnavailable, RequestRefused

SECONDS = 15
MOST_BYTES = 32_000_000  # the end of a longer answer is kept, which is what matters of a log
MOST_REDIRECTS = 5


class Dropped(ForgeUnavailable):
    """A failure that came at once and may not come again, so a read is worth repeating."""


class ServerError(Dropped):
    """A 500, which may come from one item that the forge cannot handle, while others work."""


class Answer(NamedTuple):
    status: int
    headers: httpx.Headers
    content: bytes


class Wire:
    def __init__(self, root: str, find_token: Callable[[], str]) -> None:
        self._home = _server_of(httpx.URL(root))
        self._find_token = find_token
        self._token: str | None = None

    def send(self, method: str, url: str, headers: Mapping[str, str], body: str | None) -> Answer:
        request = self._client.build_request(method, url, headers=headers, content=body)
        for _ in range(MOST_REDIRECTS):
            answer, onward = self._exchange(request)
            if not onward:
                return answer
            if method != "GET" and (onward.method != method or not self._is_home(onward)):
                break  # as a GET it would succeed, and write nothing
            request = onward
        raise ForgeUnavailable(
            f"{url} has moved. Put the repository's present `url` and `repo` under [forge] in "
            "vc.toml."
        )

    def _exchange(self, request: httpx.Request) -> tuple[Answer, httpx.Request | None]:
        host = request.url.netloc.decode()
        request.headers.pop("Authorization", None)
        if is_home := self._is_home(request):
            self._token = self._token or self._find_token()
            request.headers["Authorization"] = f"Bearer {self._token}"
        try:
            answer, onward = self._receive(request)
        except httpx.HTTPError as error:
            if not is_home:  # the store of a log, say, which must not hold up all else
                raise RequestRefused(f"{host} cannot be reached: {error}", 502) from None
            if isinstance(error, httpx.TimeoutException):
                raise ForgeUnavailable(f"{host} did not answer in {SECONDS} seconds.") from None
            raise Dropped(f"{host} cannot be reached: {error}") from None
        if not is_home and answer.status >= 400:
            raise RequestRefused(f"{host} answered {answer.status}.", 502)
        if answer.status == 401:
            self._token = None  # `gh` may have a new one by the next try
        return answer, onward

    def _receive(self, request: httpx.Request) -> tuple[Answer, httpx.Request | None]:
        deadline, content = time.monotonic() + SECONDS, bytearray()
        response = self._client.send(request, stream=True)
        try:
            for chunk in response.iter_bytes():
                content += chunk
                del content[:-MOST_BYTES]
                if time.monotonic() > deadline:
                    raise httpx.ReadTimeout("The answer is still arriving.")
        finally:
            response.close()
        return Answer(response.status_code, response.headers, bytes(content)), response.next_request

    def _is_home(self, request: httpx.Request) -> bool:
        return _server_of(request.url) == self._home

    @cached_property
    def _client(self) -> httpx.Client:
        try:
            client = httpx.Client(timeout=SECONDS, headers={"User-Agent": "vc"})
        except (OSError, ImportError, ValueError, httpx.InvalidURL) as error:
            raise ForgeUnavailable(
                f"No connection is possible: {error}. Check SSL_CERT_FILE and the proxy variables."
            ) from None
        weakref.finalize(self, client.close)
        return client


def _server_of(url: httpx.URL) -> tuple[str, bytes]:
    return url.scheme, url.netloc
