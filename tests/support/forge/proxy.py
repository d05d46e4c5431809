"""The loopback address at which `vc` finds a forge. It records requests and injects faults."""

import json
import math
import re
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

WRITES = "^(POST|PATCH|PUT|DELETE) "
PER_CONNECTION = {"connection", "content-length", "date", "server", "transfer-encoding"}


@dataclass
class Answer:
    status: int
    body: bytes = b""
    headers: dict = field(default_factory=dict)

    @classmethod
    def of(cls, status, value, headers=None):
        kind = {"content-type": "application/json; charset=utf-8"}
        return cls(status, json.dumps(value).encode(), kind | (headers or {}))

    def json(self):
        return json.loads(self.body) if self.body else None


@dataclass
class Request:
    method: str
    target: str  # the path with its query
    headers: dict  # names in lower case
    body: bytes = b""
    status: int | None = None  # of the answer, once there is one

    def __str__(self):
        return f"{self.method} {self.target}"

    @property
    def path(self):
        return urlsplit(self.target).path

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.target).query))

    @property
    def is_git(self):
        return self.path.endswith(("/info/refs", "/git-upload-pack", "/git-receive-pack"))

    def json(self):
        return json.loads(self.body) if self.body else {}


@dataclass
class Fault:
    pattern: str
    answer: Answer | None
    times: float
    carried_out: bool
    hangs: bool
    git: bool
    hit: threading.Event = field(default_factory=threading.Event)
    ended: threading.Event = field(default_factory=threading.Event)

    def applies_to(self, request):
        concerned = self.git or not request.is_git
        return concerned and self.times > 0 and re.search(self.pattern, str(request))


class Proxy(ThreadingHTTPServer):
    """Serves inside `with`, passing each `Request` to `upstream`, which returns an `Answer`."""

    request_queue_size = 64

    def __init__(self, upstream):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.upstream = upstream
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []  # to the API; git's are left out
        self._faults = []
        self._lock = threading.Lock()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def seen(self, pattern=""):
        """Return the requests in whose `METHOD /path?query` the pattern is found."""
        return [each for each in self.requests if re.search(pattern, str(each))]

    def charged(self):
        """Return the requests that would count against GitHub's allowance."""
        return [each for each in self.requests if each.status != 304]

    @contextmanager
    def failing(
        self, pattern="", status=503, headers=None, *, message="Injected", times=math.inf,
        carried_out=False, hangs=False, git=False,
    ):  # fmt: skip
        """Answer matching requests with the status, or hang up on them if it is None.

        With `carried_out` the forge acts first, so only its answer is lost. With `hangs` nothing
        is sent until the block ends. With `git`, fetches and pushes match too. The block is given
        an event that is set when a request has met the fault.
        """
        answer = status and Answer.of(status, {"message": message}, headers)
        fault = Fault(pattern, answer, times, carried_out, hangs, git)
        with self._lock:
            self._faults.append(fault)
        try:
            yield fault.hit
        finally:
            with self._lock:
                self._faults.remove(fault)
            fault.ended.set()

    def answer(self, request):
        with self._lock:
            if not request.is_git:
                self.requests.append(request)
            if fault := next((it for it in self._faults if it.applies_to(request)), None):
                fault.times -= 1
        if not fault:
            return self.upstream(request)
        if fault.carried_out:
            self.upstream(request)
        fault.hit.set()
        if fault.hangs:
            fault.ended.wait()
        return fault.answer


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):  # tests kill clients, and clients time out
            super().handle()

    def do_GET(self):
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.command, self.path, _end_to_end(headers), self._body())
        if not (answer := self.server.answer(request)):
            self.close_connection = True
            return
        request.status = answer.status
        self.send_response(answer.status)
        for name, value in _end_to_end(answer.headers).items():
            self.send_header(name, value)
        self.send_header("content-length", len(answer.body))
        self.end_headers()
        self.wfile.write(answer.body)

    do_POST = do_PATCH = do_PUT = do_DELETE = do_GET

    def log_message(self, *_):
        pass

    def _body(self):
        if self.headers["transfer-encoding"] != "chunked":
            return self._read(int(self.headers["content-length"] or 0))
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self._read(size + 2)[:-2]
        self.rfile.readline()
        return body

    def _read(self, size):
        if len(data := self.rfile.read(size)) < size:
            raise ConnectionAbortedError("The client was killed as it sent the request.")
        return data


def _end_to_end(headers):
    return {name: value for name, value in headers.items() if name.lower() not in PER_CONNECTION}
