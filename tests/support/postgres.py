"""A real PostgreSQL server, started for the tests and for nothing else."""

import os
import pwd
import secrets
import shutil
import socket
import subprocess
import tempfile
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path

import psycopg

USER = "vc"
TEMPLATE = "migrated"
SETTINGS = {
    "fsync": "off",
    "full_page_writes": "off",
    "max_connections": "200",
    "shared_buffers": "32MB",
    "unix_socket_directories": "",
}


def programs():
    """Return the folder of the server's programs, or None if it is not installed."""
    folders = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    if shutil.which("pg_config"):
        folders.insert(0, Path(subprocess.check_output(["pg_config", "--bindir"], text=True)[:-1]))
    return next((folder for folder in folders if (folder / "initdb").exists()), None)


class Postgres:
    """A server that runs inside `with`. Clients in the network `clients` may log in by password."""

    def __init__(self, listen="127.0.0.1", clients="127.0.0.0/8"):
        self.host = listen
        self.clients = clients
        self.password = f"pw{secrets.token_hex(8)}"
        self._numbers = count(1)
        self._databases = []
        self._has_template = False
        self._folder = Path(tempfile.mkdtemp(prefix="vc-postgres-"))
        self._data = self._folder / "data"
        self._owner = {}
        with socket.create_server((listen, 0)) as free:
            self.port = free.getsockname()[1]

    def __enter__(self):
        try:
            self._initialise()
            self.start()
        except BaseException:
            self.close()
            raise
        return self

    def __exit__(self, *_):
        self.close()

    def start(self):
        if not self._is_running():
            self._run("pg_ctl", "start", "--wait", "--log", self._folder / "log")

    def stop(self, mode="fast"):
        """Stop the server. The mode `immediate` simulates a crash."""
        if self._is_running():
            self._run("pg_ctl", "stop", "--wait", "--mode", mode)

    def close(self):
        self.stop("immediate")
        shutil.rmtree(self._folder)

    def url(self, database):
        return f"postgresql://{USER}:{self.password}@{self.host}:{self.port}/{database}"

    def url_of_new_database(self, *, migrated=False, options=""):
        """Create a database: empty or, to save time, a copy of one that has the schema."""
        name = f"tracker_{next(self._numbers)}"
        self.administer(f"CREATE DATABASE {name} TEMPLATE {self._template(migrated)} {options}")
        self._databases.append(name)
        return self.url(name)

    @contextmanager
    def dropping_new_databases(self):
        """Drop the databases created inside the block, since each takes 8 MB of disk."""
        before = len(self._databases)
        yield
        while len(self._databases) > before:
            self.administer(f"DROP DATABASE {self._databases.pop()} WITH (FORCE)")

    def administer(self, sql, url=None):
        with psycopg.connect(url or self.url("postgres"), autocommit=True) as connection:
            cursor = connection.execute(sql)
            return cursor.fetchall() if cursor.description else None

    def _template(self, migrated):
        from storage.dialects.postgres.database import SharedDatabase
        from storage.migrate import migrate_shared

        if migrated and not self._has_template:
            self.administer(f"CREATE DATABASE {TEMPLATE}")
            with closing(SharedDatabase(self.url(TEMPLATE))) as template:
                migrate_shared(template)
            self._has_template = True
        return TEMPLATE if migrated else "template0"

    def _initialise(self):
        if os.geteuid() == 0:  # the server refuses to run as root
            nobody = pwd.getpwnam("nobody")
            self._owner = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            os.chown(self._folder, nobody.pw_uid, nobody.pw_gid)
        (secret := self._folder / "password").write_text(self.password)
        secret.chmod(0o644)
        self._run(
            *("initdb", "--no-sync", "--username", USER, "--pwfile", secret),
            *("--auth", "scram-sha-256", "--encoding", "UTF8", "--locale", "C"),
        )
        settings = SETTINGS | {"listen_addresses": self.host, "port": self.port}
        with (self._data / "postgresql.conf").open("a") as file:
            file.writelines(f"{name} = '{value}'\n" for name, value in settings.items())
        networks = (self.clients, f"{self.host}/32")
        rules = (f"host all all {network} scram-sha-256\n" for network in networks)
        (self._data / "pg_hba.conf").write_text("".join(rules))

    def _is_running(self):
        return (self._data / "postmaster.pid").exists()

    def _run(self, program, *arguments):
        done = subprocess.run(
            [programs() / program, *arguments],
            env={"PGDATA": str(self._data), "PATH": os.defpath},
            cwd=self._folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            **self._owner,
        )
        log = self._folder / "log"
        assert done.returncode == 0, done.stderr + (log.read_text() if log.exists() else "")
