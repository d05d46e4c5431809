"""A server that goes away, a URL that is wrong, and the password, which is never shown."""

import os
import socket
import sys
import traceback

import pytest

from storage import location, supported
from storage.dialects.postgres.database import SharedDatabase
from storage.errors import DatabaseUnavailable, DatabaseUnreachable, Unreachable
from storage.location import VARIABLE
from storage.tracker import metadata
from tests.support.repo import TREE


def touch(database):
    with database.transaction(write=True) as db:
        return db.value("SELECT 1")


@pytest.mark.parametrize("mode", ["fast", "immediate"])
def test_a_restart_between_transactions_goes_unnoticed(postgres, database, mode):
    with database.transaction(write=False), database.transaction(write=False):
        pass

    postgres.stop(mode)
    postgres.start()

    assert touch(database) == 1


def test_a_transaction_that_loses_the_server_is_not_repeated_but_the_next_waits(postgres, database):
    def interrupted():
        with database.transaction(write=True) as db:
            metadata.put(db, "half", "done")
            postgres.stop()

    def bring_it_back():
        asked.append(True)
        if len(asked) == 3:
            postgres.start()
        return True

    asked = []
    with pytest.raises(DatabaseUnreachable):
        interrupted()
    with pytest.raises(DatabaseUnreachable, match="Connection refused"):
        touch(database)

    database.keep_waiting = bring_it_back
    with database.transaction(write=False) as db:
        assert (metadata.get(db, "half"), len(asked)) == (None, 3)


def test_a_server_that_never_answers_is_given_up_on():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        database = SharedDatabase(f"postgresql://vc@127.0.0.1:{silent.getsockname()[1]}/vc")
        database.set_timeout(1)

        with pytest.raises(DatabaseUnreachable, match="timeout"):
            touch(database)


@pytest.mark.parametrize(
    ("spelled", "cure"),
    [
        ("postgresql://vc:hunter2@{server}/postgres", "Check the user and the password"),
        ("postgresql://{server}/postgres?user=vc&password=hunter2", "Check the user"),
        ("postgresql://vc:{password}@{server}/absent", "createdb"),
        ("postgresql://vc:{password}@{server}/postgres?sslmode=odd", "Correct the options"),
        ("postgresql://vc:{password}@{server}/postgres?connect_timeout=x", "Correct the options"),
        ("postgresql://vc:a@hunter2@{server}/postgres", "%40"),
        ("postgresql://vc:1/hunter2@{server}/postgres", "%2F"),
        ("postgresql://vc:hunter2%zz@{server}/postgres", "%25"),
        ("postgresql://vc:hunter2/postgres", "not a URL"),
        ("postgresql://{server}/postgres?password=a&hunter2", "%26"),
        ("postgresql://vc:hunter2@[{server}", "not a URL"),
        ("mysql://vc:hunter2@{server}/postgres", "not a URL"),
        ("password=hunter2", "not a URL"),
    ],
)
def test_a_wrong_url_gets_its_cure_at_once_and_keeps_its_password(postgres, spelled, cure):
    def use():
        database = SharedDatabase(spelled.format(server=server, password=postgres.password))
        database.keep_waiting = lambda: pytest.fail("waiting would not help")
        touch(database)

    server = f"{postgres.host}:{postgres.port}"
    with pytest.raises(DatabaseUnavailable, match=cure) as refusal:
        use()

    assert not isinstance(refusal.value, Unreachable)
    everything = "".join(traceback.format_exception(refusal.value))
    assert "hunter2" not in everything
    assert postgres.password not in everything


def test_a_user_without_rights_is_told_what_to_grant(url, bd, postgres, monkeypatch):
    postgres.administer("CREATE ROLE guest LOGIN PASSWORD 'guest'")
    monkeypatch.setenv(VARIABLE, url.replace(f"vc:{postgres.password}", "guest:guest"))

    assert "grant it" in bd.run("list", status=1).err


def test_bd_names_the_database_without_its_password(url, bd, repo, postgres, database):
    shown = url.replace(f":{postgres.password}", "")
    assert bd("info")["shared_database"] == shown
    assert {"name": "database", "status": "ok"} in bd("doctor")["checks"]
    assert postgres.password not in repr(vars(database))

    postgres.stop()

    assert f"Cannot reach {shown}: Connection refused" in bd.run("create", "A", status=1).err
    assert repo.issue_file.read_text() == ""


def test_the_doctor_finds_what_the_server_no_longer_vouches_for(url, bd, repo):
    repo.sql("ALTER TABLE facts ADD CONSTRAINT doubtful CHECK (name != '') NOT VALID")

    assert "doubtful" in bd.run("doctor", status=1).out


def test_without_psycopg_the_extra_is_named(url, repo):
    code = f"import sys; sys.path.insert(0, {str(TREE)!r}); import vc_launcher; vc_launcher.bd()"

    refusal = repo.run(sys.executable, "-ISc", code, "ready", "--json", status=1).stderr

    assert "`postgres` extra" in refusal


def test_a_concealed_url_is_ours_alone_until_it_is_forgotten(url):
    location.conceal()
    assert (location.database_url(), os.environ.get(VARIABLE)) == (url, None)

    location.forget()
    assert location.shared_database() is None


def test_a_server_that_is_too_old_is_named_and_not_waited_for(database, monkeypatch):
    monkeypatch.setitem(supported.OLDEST, "PostgreSQL", ("999", "Upgrade the server."))
    database.close()
    database.keep_waiting = lambda: pytest.fail("it waited")

    with pytest.raises(DatabaseUnavailable, match=r"PostgreSQL [\d.]+ is too old.*Upgrade"):
        touch(database)
