"""The tracker behind a real PgBouncer, whose one server session all clients share."""

import os
import shutil
import socket
import subprocess
from contextlib import ExitStack, closing
from queue import Queue

import pytest

from storage.dialects.postgres.database import SharedDatabase
from storage.location import VARIABLE
from tests.support.executing import WRITE_A_FILE
from tests.support.postgres import USER

PGBOUNCER = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")
SETTINGS = "SELECT current_setting('lock_timeout'), current_setting('jit')"

pytestmark = pytest.mark.skipif(not PGBOUNCER, reason="pgbouncer is not installed")


@pytest.fixture
def pooled(postgres, repo, tmp_path):
    """Starts a pooler before a new database, and gives the URL that leads through it."""

    def start(mode="transaction", size=1, more=""):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        (tmp_path / "users").write_text(f'"{USER}" "{postgres.password}"\n')
        (tmp_path / "pooler.ini").write_text(
            f"[databases]\n* = host={postgres.host} port={postgres.port}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            f"auth_type = scram-sha-256\nauth_file = {tmp_path / 'users'}\n"
            f"pool_mode = {mode}\ndefault_pool_size = {size}\nlog_connections = 0\n"
            f"log_disconnections = 0\n{more}\n"
        )
        not_as_root = ["--user=nobody"] if os.geteuid() == 0 else []
        command = [PGBOUNCER, *not_as_root, tmp_path / "pooler.ini"]
        pooler = stack.enter_context(subprocess.Popen(command, stderr=subprocess.PIPE, text=True))
        stack.callback(pooler.kill)
        assert any("process up" in line for line in pooler.stderr)
        repo.env[VARIABLE] = postgres.url_of_new_database().replace(
            f":{postgres.port}/", f":{port}/"
        )
        return repo.env[VARIABLE]

    with postgres.dropping_new_databases(), ExitStack() as stack:
        yield start


@pytest.mark.parametrize("mode", ["transaction", "session"])
def test_an_issue_lands_through_a_pooler(pooled, repo, mode):
    pooled(mode, size=10)
    issue = repo.create("Write a file")
    repo.run("vc", "execute", "--drain", "--gate", "true", "--agent-command", WRITE_A_FILE)
    assert repo.show(issue)["status"] == "closed"


def test_nothing_of_ours_reaches_the_poolers_other_clients(pooled, postgres):
    url, heard = pooled(), Queue()
    theirs = postgres.administer(SETTINGS, url)

    with closing(SharedDatabase(url)) as database, database.listening(heard.put):
        with database.transaction(write=True) as db:
            assert db.rows(SETTINGS) == [("1min", "off")] != theirs
        assert [heard.get(timeout=30), heard.get(timeout=30)] == ["*", "*"]
        assert postgres.administer(SETTINGS, url) == theirs
        assert postgres.administer("SELECT pg_listening_channels()", url) == []


@pytest.mark.parametrize("more", ["", "ignore_startup_parameters = options"])
def test_a_schema_that_the_pooler_does_not_pass_on_is_refused(pooled, repo, more):
    repo.env[VARIABLE] = f"{pooled(more=more)}?options=-csearch_path%3Dours"
    assert "ALTER ROLE" in repo.run("bd", "list", status=1).stderr


def test_statement_mode_is_refused(pooled, repo):
    pooled("statement")
    assert "pool_mode" in repo.run("bd", "list", status=1).stderr
