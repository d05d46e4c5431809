"""A real `vc serve` on a free loopback port, and clients for it."""

import json
import re
from contextlib import closing
from http.client import HTTPConnection

from websockets.sync.client import connect

from tests.support.repo import PATIENCE


class Dashboard:
    def __init__(self, repo, port=0):
        self.process = repo.start("vc", "serve", "--port", str(port))
        line = self.process.stdout.readline()
        assert line, self.process.stderr.read()
        self.address, self.host, given = re.search(
            r"(http://(.+?)/(?:\?token=(\S+))?)", line
        ).groups()
        self.token = given or repo.env["VC_TOKEN"]
        self.bearer = {"Authorization": f"Bearer {self.token}"}

    def request(self, method, path, headers=None, body=None):
        with closing(HTTPConnection(self.host, timeout=PATIENCE)) as connection:
            connection.request(method, path, body, self.bearer if headers is None else headers)
            response = connection.getresponse()
            response.text = response.read().decode()
        return response

    def get(self, path, status=200):
        return _json(self.request("GET", f"/api/{path}"), status)

    def post(self, path, status=200, **body):
        headers = self.bearer | {"Content-Type": "application/json"}
        return _json(self.request("POST", f"/api/{path}", headers, json.dumps(body)), status)

    def socket(self, token=None, **options):
        address = f"ws://{self.host}/ws?token={self.token if token is None else token}"
        return connect(address, proxy=None, **options)

    def log(self):
        self.process.terminate()
        return self.process.stderr.read()


def say(socket, **message):
    socket.send(json.dumps(message))
    return hear(socket)


def hear(socket):
    return json.loads(socket.recv(PATIENCE))


def hear_until(socket, kind):
    heard = [hear(socket)]
    while heard[-1]["type"] != kind:
        heard.append(hear(socket))
    return heard


def _json(response, status):
    assert response.status == status, response.text
    return json.loads(response.text)
