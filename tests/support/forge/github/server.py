"""What all of the stand-in's routes share: tokens, pages, ETags, the allowance, and git."""

import hashlib
import secrets
import subprocess
import threading
import time
import traceback
from base64 import b64decode
from contextlib import contextmanager
from urllib.parse import urlencode

from tests.support.forge.bed import PEOPLE
from tests.support.forge.github import accounts, checks, issues, pulls, shapes  # noqa: F401
from tests.support.forge.github.repository import GIT_ENV
from tests.support.forge.github.routing import ROUTES, Call, Refusal, match
from tests.support.forge.proxy import Answer, Proxy

REST, GRAPHQL = "/api/v3", "/api/graphql"  # as on GitHub Enterprise Server
ALLOWANCE = 5000


class GitHub:
    def __init__(self, folder, description=None):
        self.folder = folder
        self.description = description
        self.proxy = Proxy(self._metered)
        self.elsewhere = Proxy(self.answer)  # another origin: for logs, and for people's git
        self.users = {name: shapes.user(name) for name in PEOPLE}
        self.tokens = {name: f"ghp_{secrets.token_hex(18)}" for name in PEOPLE}
        self.repositories, self.logs = {}, {}
        self.remaining = {"core": ALLOWANCE, "graphql": ALLOWANCE}  # a test may set these
        self.reset_at = int(time.time()) + 3600
        self.largest_page = 100
        self.problems = []
        self._lock = threading.RLock()

    def git_address(self, person, repo):
        return f"{self.elsewhere.url}/{repo}.git".replace("//", f"//x:{self.tokens[person]}@")

    def answer(self, request):
        with self._lock:
            try:
                return self._answer(request)
            except Exception:  # noqa: BLE001 - on a server's thread, so it is raised at the end
                self.problems.append(f"{request}: {traceback.format_exc()}")
                return Answer.of(500, {"message": "Server Error"})

    def _answer(self, request):
        if request.is_git:
            return self._git(request)
        if request.path in self.logs:
            return Answer(200, self.logs[request.path].encode(), {"content-type": "text/plain"})
        try:
            answer = self._api(request)
        except Refusal as refusal:
            error = {"message": str(refusal), "documentation_url": shapes.UNUSED}
            answer = Answer.of(refusal.status, error)
        if self.description:
            self.problems += self.description.departures(request, answer)
        return answer

    def _api(self, request):
        if not (by := self._person(request)):
            raise Refusal(401, "Bad credentials")
        if request.path == GRAPHQL:
            from tests.support.forge.github.queries import run_query  # slow to import

            return Answer.of(200, run_query(self, self.users[by], request.json()))
        template, values = match(request.path.removeprefix(REST), ROUTES)
        if not request.path.startswith(REST) or request.method not in ROUTES.get(template, {}):
            self.problems.append(f"{request}: the stand-in has no such route")
            raise Refusal(404, "Not Found")
        name = "repo" in values and f"{values.pop('owner')}/{values.pop('repo')}"
        if name and name not in self.repositories:
            raise Refusal(404, "Not Found")
        function, status = ROUTES[template][request.method]
        call = Call(self, self.repositories.get(name), by, request.query, request.json())
        result = function(call, *values.values())
        if result is None or isinstance(result, Answer):
            return result or Answer(status)
        return self._page(request, result) if request.method == "GET" else Answer.of(status, result)

    def _page(self, request, result):
        if isinstance(result, list):
            key, items = None, result
        elif "total_count" in result:
            [(key, items)] = [pair for pair in result.items() if isinstance(pair[1], list)]
        else:
            return Answer.of(200, result)
        size = min(int(request.query.get("per_page", 30)), self.largest_page)
        page, last = int(request.query.get("page", 1)), -(-len(items) // size)
        pages = {"next": page + 1, "last": last} if page < last else {}
        pages |= {"prev": page - 1, "first": 1} if page > 1 else {}
        start = self.proxy.url + request.path
        link = ", ".join(
            f'<{start}?{urlencode(request.query | {"page": number})}>; rel="{name}"'
            for name, number in pages.items()
        )
        part = items[(page - 1) * size : page * size]
        return Answer.of(200, result | {key: part} if key else part, link and {"link": link})

    def _metered(self, request):
        """Answer `vc`, whose requests count against the allowance unless nothing has changed."""
        if request.is_git:
            return self.answer(request)
        resource = "graphql" if request.path == GRAPHQL else "core"
        with self._lock:
            if time.time() >= self.reset_at:
                self.remaining = dict.fromkeys(self.remaining, ALLOWANCE)
                self.reset_at = int(time.time()) + 3600
            if self.remaining[resource]:
                answer = _conditional(request, self.answer(request))
                self.remaining[resource] -= answer.status != 304
            else:
                answer = Answer.of(403, {"message": "API rate limit exceeded"})
            left = self.remaining[resource]
        rate = {"limit": ALLOWANCE, "remaining": left, "used": ALLOWANCE - left}
        rate |= {"reset": self.reset_at, "resource": resource}
        answer.headers |= {f"x-ratelimit-{name}": value for name, value in rate.items()}
        return answer

    def _person(self, request):
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "basic":
            token = b64decode(token).decode().partition(":")[2]
        return next((name for name, it in self.tokens.items() if it == token), None)

    def _git(self, request):
        by = self._person(request)
        if not (repo := self.repositories.get(request.path[1:].partition(".git/")[0])):
            return Answer(404)
        if "git-receive-pack" in request.target and not repo.can_write(by):
            return Answer(403 if by else 401, headers={"www-authenticate": 'Basic realm="GitHub"'})
        answer = _http_backend(self.folder, request)
        if request.path.endswith("git-receive-pack"):
            for each in self.repositories.values():
                each.follow_push(self.users[by])
        return answer


@contextmanager
def serve_github(folder, description=None):
    """Serve inside the block, then fail if anything departed from GitHub's description."""
    server = GitHub(folder, description)
    with server.proxy, server.elsewhere:
        yield server
    assert not server.problems, "\n".join(dict.fromkeys(server.problems))


def _conditional(request, answer):
    if (request.method, answer.status) != ("GET", 200):
        return answer
    answer.headers["etag"] = tag = f'W/"{hashlib.sha256(answer.body).hexdigest()}"'
    unchanged = request.headers.get("if-none-match") == tag
    return Answer(304, headers={"etag": tag}) if unchanged else answer


def _http_backend(folder, request):
    env = {f"HTTP_{name.upper().replace('-', '_')}": it for name, it in request.headers.items()}
    env |= GIT_ENV | {
        "GIT_PROJECT_ROOT": str(folder),
        "GIT_HTTP_EXPORT_ALL": "1",
        "REMOTE_USER": "checked",
        "REQUEST_METHOD": request.method,
        "PATH_INFO": request.path,
        "QUERY_STRING": urlencode(request.query),
        "CONTENT_TYPE": request.headers.get("content-type", ""),
    }
    done = subprocess.run(["git", "http-backend"], input=request.body, env=env, capture_output=True)
    head, _, body = done.stdout.partition(b"\r\n\r\n")
    headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
    return Answer(int(headers.pop("Status", "200")[:3]), body, headers)
