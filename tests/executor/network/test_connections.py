"""Real clients in a private network, and servers of the test's own on the loopback outside it."""

import asyncio
import os
import socket
import subprocess
import sys
import threading
from base64 import b64encode
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from subprocess import PIPE, STDOUT
from types import SimpleNamespace

import psutil
import pytest

from executor.configuration.settings import Settings
from executor.process.running import Command
from executor.sandbox import network
from executor.sandbox.bubblewrap import why_unavailable
from tests.support.in_process import environment_of

pytestmark = pytest.mark.skipif(bool(why_unavailable()), reason="needs bubblewrap")
PRIVATE_NETWORK = ["bwrap", "--dev-bind", "/", "/", "--unshare-net", "--cap-drop", "ALL", "--"]
CURL = "curl -sS --max-time 30"
LARGE = 30_000_000


class Handler(BaseHTTPRequestHandler):
    """A web server that also passes for a proxy."""

    def do_GET(self):
        self.server.seen.append((self.requestline, self.headers["Proxy-Authorization"]))
        self.send_response(200)
        self.end_headers()
        with suppress(ConnectionError):
            self.wfile.write(bytes(LARGE) if self.path == "/large" else b"hello\n")
            if self.path == "/stream":
                self.rfile.read(1)  # until the client leaves
                self.server.was_left.set()

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b"%d" % len(body))

    def do_CONNECT(self):
        self.server.seen.append((self.requestline, self.headers["Proxy-Authorization"]))
        self.send_response(200)
        self.end_headers()
        self.handle_one_request()

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as it:
        it.seen, it.was_left, it.port = [], threading.Event(), it.server_port
        threading.Thread(target=it.serve_forever, args=[0.01]).start()
        yield it
        it.shutdown()


@pytest.fixture
def box(folder, monkeypatch):
    """Runs scripts in a private network. Names under .test lead to the loopback, and no others."""

    async def look_up(_, host, port, **__):
        box.looked_up.append(host)
        if not host.endswith(".test"):
            raise socket.gaierror("no such name")
        return [(socket.AF_INET, socket.SOCK_STREAM, 0, "", ("127.0.0.1", port))]

    @contextmanager
    def start(script, agent=None, **sandbox):
        project = SimpleNamespace(root=folder.path, folder=".", settings=Settings(sandbox=sandbox))
        env = {**os.environ, **project.settings.sandbox.env}
        log = folder.scratch / "log"
        command = Command(["sh", "-c", script], folder.path, env, log, 60, agent=agent)
        with network.connected(
            project, command, scratch=box.scratch, on_refusal=box.refused.append
        ) as inner:
            argv, pipes = [*PRIVATE_NETWORK, *inner.argv], {"stdout": PIPE, "stderr": STDOUT}
            with subprocess.Popen(argv, env=inner.env, cwd=inner.cwd, text=True, **pipes) as it:
                yield it

    def run(script, **options):
        with start(script, **options) as process:
            return process.stdout.read()

    box = SimpleNamespace(run=run, start=start, refused=[], looked_up=[])
    box.scratch = folder.scratch / ("too long for a socket " * 6)
    box.scratch.mkdir()
    monkeypatch.setattr(asyncio.BaseEventLoop, "getaddrinfo", look_up)
    with environment_of(folder):
        for name in [it for it in os.environ if it.upper().endswith("_PROXY")]:
            del os.environ[name]
        yield box


@pytest.mark.parametrize("tunnel", ["", "--proxytunnel"])
def test_an_allowed_host_answers_and_another_is_named(box, server, tunnel):
    urls = " ".join(f"http://{host}.test:{server.port}/" for host in ("a", "b", "b"))

    said = box.run(f"{CURL} {tunnel} {urls}", allow_hosts=["a.test"])

    assert said.count("hello") == len(server.seen) == 1
    assert ("403" if tunnel else f'add "b.test:{server.port}" to allow_hosts') in said
    assert (box.refused, box.looked_up) == ([("b.test", server.port)], ["a.test"])


def test_a_wildcard_does_not_lead_to_this_machine(box, server):
    box.run(f"{CURL} http://x.a.test:{server.port}/", allow_hosts=["*.a.test"])

    assert (server.seen, box.refused) == ([], [("x.a.test", server.port)])


def test_the_machines_loopback_is_there_only_where_allowed(box, server):
    fetch, port = f"{CURL} http://localhost:{server.port}/", server.port
    by_proxy = f"{fetch} --noproxy ''"

    assert "hello" not in box.run(f"{fetch}; {by_proxy}")
    assert box.run(fetch, ports=[port]) == "hello\n"
    assert box.run(f"{fetch}; {by_proxy}", allow_hosts=[f"127.0.0.1:{port}"]) == "hello\n" * 2
    assert box.run(fetch, allow_hosts=["localhost"]) == "hello\n"


def test_a_registry_on_a_port_that_cannot_be_forwarded_stops_no_command(box):
    assert box.run("echo ran", env={"PIP_INDEX_URL": "http://localhost/simple"}) == "ran\n"


def test_only_an_agent_reaches_its_model(box, server):
    fetch, env = f"{CURL} $OPENAI_BASE_URL", {"OPENAI_BASE_URL": f"http://127.0.0.1:{server.port}"}

    assert box.run(fetch, env=env, agent="command") == "hello\n"
    assert "hello" not in box.run(fetch, env=env)


def test_a_tests_own_server_is_reached_directly(box, server):
    program = f"""
import http.server, threading, urllib.request
own = http.server.HTTPServer(("127.0.0.1", {server.port}), http.server.SimpleHTTPRequestHandler)
threading.Thread(target=own.handle_request).start()
print(urllib.request.urlopen("http://localhost:{server.port}").status)"""

    assert box.run(f"{sys.executable} -c '{program}' 2>/dev/null") == "200\n"
    assert server.seen == box.refused == []


@pytest.mark.parametrize("way", ["a.test", "-p a.test", "localhost"])
def test_large_bodies_arrive_whole_and_a_stream_as_it_comes(box, server, way):
    url, allowed = f"{way}:{server.port}", {"allow_hosts": ["a.test"], "ports": [server.port]}

    assert box.run(f"{CURL} {url}/large | {CURL} --data-binary @- {url}", **allowed) == str(LARGE)
    with box.start(f"{CURL} -N {url}/stream", **allowed) as process:
        assert process.stdout.readline() == "hello\n"
        for child in psutil.Process(process.pid).children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                child.kill()
        assert server.was_left.wait(30)


def test_the_users_proxy_is_used_and_its_login_stays_outside(box, server):
    address = f"http://me:dummy%40word@127.0.0.1:{server.port}"
    os.environ.update(http_proxy=address, HTTPS_PROXY=address, npm_config_proxy=address)
    login = "Basic " + b64encode(b"me:dummy@word").decode()

    said = box.run(f"{CURL} a.test/x b.test; {CURL} -p a.test:81; env", allow_hosts=["a.test"])

    assert (said.count("hello\n"), "dummy%40word" in said) == (2, False)
    assert server.seen == [
        ("GET http://a.test/x HTTP/1.1", login),
        ("CONNECT a.test:81 HTTP/1.1", login),
        ("GET / HTTP/1.1", None),
    ]
    assert (box.refused, box.looked_up) == ([("b.test", 80)], [])


def test_a_failure_says_why(box):
    said = box.run(
        f"{CURL} http://gone.invalid; {CURL} $http_proxy/path", allow_hosts=["gone.invalid"]
    )

    assert "got no answer: no such name" in said
    assert "it takes CONNECT, or a whole http:// address" in said
    assert box.refused == []


def test_nothing_of_ours_is_left_inside_or_afterwards(box, server):
    threads, files = threading.active_count(), psutil.Process().num_fds()
    script = f"{CURL} localhost:{server.port}; ls -A '{box.scratch}'; ls /proc/$$/fd; yes | head -1"

    assert box.run(script, ports=[server.port]).split() == ["hello", "0", "1", "2", "y"]
    assert (threading.active_count(), psutil.Process().num_fds()) == (threads, files)
