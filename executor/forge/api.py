"""A forge's JSON API: conditional reads, pages, and what each failure means."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from itertools import count
from typing import Any, NoReturn
from urllib.parse import urlencode

from tenacity import retry, retry_if_exception_type, stop_after_attempt, stop_after_delay
from tenacity.wait import wait_exponential

from executor.configuration.secrets import redact
from executor.forge.allowance import Allowance
from executor.forge.errors import ForgeUnavailable, RequestRefused
from executor.forge.wire import Answer, Dropped, ServerError, Wire
from storage.model import Json

REMEMBERED_ADDRESSES = 4096
GONE = (404, 410)
CHECK_SETTINGS = "Check `kind`, `url` and `repo` under [forge] in vc.toml"
# GitHub's and Gitea's words for a token that lacks a right, which no item is to blame for.
_LACKS_A_RIGHT = re.compile(r"not accessible by|required scope")


class Api:
    """A path with a leading slash counts from the API's root, and others from the repository."""

    def __init__(
        self, root: str, repo: str, find_token: Callable[[], str], headers: Mapping[str, str]
    ) -> None:
        self._root, self._repo, self._headers = root, f"{root}/repos/{repo}", headers
        self._wire = Wire(root, find_token)
        self._allowances = defaultdict[bool, Allowance](Allowance)
        # For each address lately read, a list that holds its last answer with an ETag, if any.
        self._kept: Callable[[str], list[Answer]] = lru_cache(REMEMBERED_ADDRESSES)(lambda _: [])

    def get(self, path: str, **query: str | int) -> Any:
        return _parse(self._get(path, query))

    def find(self, path: str) -> Any:
        """Return what is there, or None if it is gone or never was."""
        try:
            return self.get(path)
        except RequestRefused as refusal:
            if refusal.status not in GONE:
                raise
            return None

    def text(self, path: str) -> str:
        return self._read("GET", self._url(path)).content.decode("utf-8-sig", "replace")

    def page_data(self, url: str) -> Any:
        """Return the JSON that a web page loads, or None if we are not let in."""
        with suppress(ValueError, RequestRefused):  # a form for signing in, here or elsewhere
            answer = self._wire.send("GET", url, {}, None)
            if answer.status >= 500 or answer.status == 429:
                raise ForgeUnavailable(f"GET {url} got {answer.status}.")
            return json.loads(answer.content)
        return None

    def pages(
        self, path: str, size: int, key: str, query: Mapping[str, str | int]
    ) -> Iterator[Json]:
        """Yield the items of every page, which are under `key` unless that is empty.

        No one sign of a further page can be relied on: Gitea leaves `Link` off some lists, and
        takes items out of a page after cutting it. A remembered page may no longer be the last.
        """
        previous = None
        for number in count(1):
            answer = self._get(path, {**query, "page": number})
            items = (_parse(answer)[key] if key else _parse(answer)) or []
            if not isinstance(items, list):
                _not_understood("has no list where one belongs")
            if items == previous:  # this list is not cut into pages
                return
            yield from items
            total = answer.headers.get("x-total-count", "")
            is_announced = 'rel="next"' in answer.headers.get("link", "")
            is_counted = total.isdecimal() and int(total) > number * size
            if len(items) < size and not is_announced and not is_counted:
                return
            previous = items

    def ask(self, url: str, body: Json) -> Any:
        """Send a POST that only reads."""
        return _parse(self._read("POST", url, json.dumps(body)))

    def write(self, method: str, path: str, **fields: object) -> Any:
        answer = self._send(method, self._url(path), json.dumps(fields) if fields else None)
        return _parse(answer) if answer.content else None

    def _get(self, path: str, query: Mapping[str, str | int]) -> Answer:
        """Read with the last ETag, since GitHub charges nothing for an answer that is unchanged."""
        url = f"{self._url(path)}?{urlencode(query)}".removesuffix("?")
        kept = self._kept(url)
        last = kept[0] if kept else None
        answer = self._read("GET", url, etag=last.headers["etag"] if last else None)
        if last and answer.status == 304:
            return last
        if "etag" in answer.headers:
            kept[:] = [answer]
        return answer

    @retry(
        retry=retry_if_exception_type(Dropped),
        stop=stop_after_attempt(3) | stop_after_delay(2),
        wait=wait_exponential(0.25),
        reraise=True,
    )
    def _read(
        self, method: str, url: str, body: str | None = None, etag: str | None = None
    ) -> Answer:
        return self._send(method, url, body, etag, is_read=True)

    def _send(
        self,
        method: str,
        url: str,
        body: str | None,
        etag: str | None = None,
        is_read: bool = False,
    ) -> Answer:
        allowance = self._allowances[url.endswith("/graphql")]
        allowance.require()
        optional = {"If-None-Match": etag, "Content-Type": body and "application/json"}
        headers = {**self._headers, **{name: it for name, it in optional.items() if it}}
        answer = self._wire.send(method, url, headers, body)
        allowance.note(answer)
        if answer.status >= 400:
            self._fail(method, url, answer, is_read)
        return answer

    def _fail(self, method: str, url: str, answer: Answer, is_read: bool) -> NoReturn:
        status, reason = answer.status, _reason(answer)
        said = f"{method} {url.partition('?')[0]} got {status}{reason and f' ({reason})'}."
        if status >= 500 or status == 408:
            raise ServerError(said) if status == 500 else Dropped(said)
        if status == 401:
            raise ForgeUnavailable(
                f"The token is refused: {said} Put a valid one in VC_FORGE_TOKEN."
            )
        if url == self._repo:
            raise ForgeUnavailable(f"{said} {CHECK_SETTINGS}, and that the token may read it.")
        if status == 403 and not is_read and _LACKS_A_RIGHT.search(reason):
            raise ForgeUnavailable(f"The token lacks a right: {said} Give it that right.")
        if status in (403, 404):
            self.get("")  # raises if the whole repository is out of reach, and not this one thing
        raise RequestRefused(said, status)

    def _url(self, path: str) -> str:
        return self._root + path if path.startswith("/") else f"{self._repo}/{path}".rstrip("/")


class _Fields(dict[str, Any]):
    def __missing__(self, name: str) -> NoReturn:
        _not_understood(f"lacks `{name}`")


def _parse(answer: Answer) -> Any:
    try:
        return json.loads(answer.content, object_hook=_Fields)
    except (ValueError, RecursionError):
        _not_understood("is not JSON")


def _not_understood(how: str) -> NoReturn:
    raise ForgeUnavailable(f"The forge's answer {how}. {CHECK_SETTINGS}.") from None


def _reason(answer: Answer) -> str:
    with suppress(ValueError, AttributeError, TypeError):  # a proxy's page has none worth showing
        said = json.loads(answer.content)
        details = (
            it.get("message") if isinstance(it, dict) else it for it in said.get("errors") or ()
        )
        return redact(" ".join(": ".join(filter(None, (said.get("message"), *details))).split()))[
            :300
        ]
    return ""
