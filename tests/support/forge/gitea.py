"""A real Gitea server, started for the tests and for nothing else."""

import json
import os
import pwd
import secrets
import shutil
import socket
import subprocess
import tempfile
from base64 import b64encode
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path

from tests.support.forge.bed import OWNER, PEOPLE, Bed
from tests.support.forge.proxy import Answer, Proxy, Request
from tests.support.repo import wait_until

ADMINISTRATOR = "keeper"  # none of the people is one, since an administrator may do anything
SETTINGS = """\
WORK_PATH = {folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = {url}/
LOCAL_ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
PATH = {folder}/gitea.db
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 30000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[queue]
TYPE = channel
[indexer]
ISSUE_INDEXER_TYPE = db
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Warn
"""


class Gitea:
    def __init__(self):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.proxy = Proxy(self.answer)
        self.password = f"pw{secrets.token_hex(8)}"
        self.tokens = {}

    def answer(self, request):
        with closing(HTTPConnection("127.0.0.1", self.port)) as connection:
            connection.request(request.method, request.target, request.body, request.headers)
            response = connection.getresponse()
            return Answer(response.status, response.read(), dict(response.getheaders()))

    def git_address(self, person, repo):
        return f"http://{person}:{self.tokens[person]}@127.0.0.1:{self.port}/{repo}.git"

    def is_listening(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def add_person(self, name):
        account = {"username": name, "email": f"{name}@example.com", "password": self.password}
        self._post(ADMINISTRATOR, "admin/users", **account, must_change_password=False)
        self.tokens[name] = self.new_token(name, "all")

    def new_token(self, person, *scopes):
        made = self._post(person, f"users/{person}/tokens", name=secrets.token_hex(), scopes=scopes)
        return made["sha1"]

    def _post(self, person, path, **fields):
        login = b64encode(f"{person}:{self.password}".encode()).decode()
        headers = {"authorization": f"Basic {login}", "content-type": "application/json"}
        answer = self.answer(Request("POST", f"/api/v1/{path}", headers, json.dumps(fields)))
        assert answer.status == 201, answer.body
        return answer.json()


@contextmanager
def serve_gitea(program):
    with ExitStack() as stack:
        # A git that Gitea started in the background may still be writing there at the end.
        temporary = tempfile.TemporaryDirectory(prefix="vc-gitea-", ignore_cleanup_errors=True)
        folder = Path(stack.enter_context(temporary))
        server = Gitea()
        stack.enter_context(server.proxy)
        settings = SETTINGS.format(folder=folder, port=server.port, url=server.proxy.url)
        (folder / "app.ini").write_text(settings)
        shutil.copy(program, folder / "gitea")  # its user may be unable to reach the original
        log = stack.enter_context((folder / "output").open("w"))
        gitea = [folder / "gitea", "--config", folder / "app.ini"]
        env = {"PATH": os.defpath, "HOME": str(folder)}
        options = {"cwd": folder, "env": env, "stdout": log, "stderr": log} | _not_root(folder)

        process = stack.enter_context(subprocess.Popen([*gitea, "web"], **options))
        stack.callback(process.kill)
        wait_until(lambda: process.poll() is not None or server.is_listening(), "Gitea")
        assert process.poll() is None, (folder / "output").read_text()
        account = ["--username", ADMINISTRATOR, "--password", server.password]
        account += ["--email", "keeper@example.com", "--admin", "--must-change-password=false"]
        created = subprocess.run([*gitea, "admin", "user", "create", *account], **options)
        assert created.returncode == 0, (folder / "output").read_text()
        for name in PEOPLE:
            server.add_person(name)
        yield server


def _not_root(folder):
    """Return the options for a process that owns the folder: Gitea refuses to run as root."""
    if os.geteuid() != 0:
        return {}
    nobody = pwd.getpwnam("nobody")
    for path in (folder, folder / "app.ini"):
        os.chown(path, nobody.pw_uid, nobody.pw_gid)
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


class GiteaBed(Bed):
    kind = "gitea"
    api_root = "/api/v1"
    write_permission = "write"
    line_field = "new_position"
    verdicts = {  # noqa: RUF012
        "approved": "APPROVED",
        "changes_requested": "REQUEST_CHANGES",
        "commented": "COMMENT",
    }

    def unlabel(self, number, name="vc", by=OWNER):
        self.api("DELETE", f"issues/{number}/labels/{self.define_label(name)}", by)

    def delete(self, number):
        self.api("DELETE", f"issues/{number}")

    def block(self, number, blocker):
        owner, name = self.repo.split("/")
        self.api("POST", f"issues/{number}/dependencies", index=blocker, owner=owner, repo=name)

    def unblock(self, number, blocker):
        owner, name = self.repo.split("/")
        self.api("DELETE", f"issues/{number}/dependencies", index=blocker, owner=owner, repo=name)

    def job(self, commit, log, state="failure", name="ci"):
        """Report a job's result. No runner is at hand, so it is a status with the log as text."""
        self.status(commit, state, log, name)

    def merge(self, number, how="squash"):
        """Merge the pull request, and return the base's new commit."""
        self._settled_pull(number)

        def attempt():
            answer = self.ask("POST", f"pulls/{number}/merge", Do=how)
            assert answer.status == 200 or b"try again later" in answer.body, answer.body
            return answer.status == 200

        wait_until(attempt, "Gitea to check the pull request")
        return self.pull(number)["merge_commit_sha"]
