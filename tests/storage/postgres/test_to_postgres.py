"""Moving a SQLite tracker, with its history, into PostgreSQL."""

import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from storage import schema
from storage.database import SCHEMA_VERSION, schema_version
from storage.files import locked
from storage.location import VARIABLE
from tests.support.in_process import execute
from tests.support.lines import FILE, by_id, line
from tests.support.repo import wait_until

FIRST_RELEASE = Path(__file__).parents[1] / "data" / "schema-1.sql"
OWN_TO_POSTGRES = ("facts", "clones", "agreed_lines", "past_lines")
TABLES = [name for name in schema.metadata.tables if name not in OWN_TO_POSTGRES]


@pytest.fixture
def on_sqlite(url, repo, monkeypatch):
    @contextmanager
    def meanwhile():
        with monkeypatch.context() as patch:
            patch.delenv(VARIABLE)
            patch.delitem(repo.env, VARIABLE)
            yield

    return meanwhile


@pytest.fixture
def file(repo):
    return repo.path / ".beads" / "beads.db"


@pytest.fixture
def history(on_sqlite, bd, repo):
    """A night's work on SQLite, and then changes that the file does not have."""
    with on_sqlite():
        bd.create("a", "-l", "till", "-d", "NUL \0 and \1")
        bd.create("b", "--deps", "shop-a", "-l", "no-auto-claim")
        execute(repo)
        bd("search", "till")
        bd("update", "b", "--notes", "Unexported", "--no-auto-flush")
        bd.create("c", "--no-auto-flush", "-l", "no-auto-claim")
        return rows_of(repo)


def rows_of(repo, tables=TABLES):
    with repo.session().database.transaction(write=False) as db:
        return {table: set(map(tuple, db.rows(f"SELECT * FROM {table}"))) for table in tables}


def in_sqlite(file, script):
    with closing(sqlite3.connect(file)) as db:
        db.executescript(script)


def bytes_of(file):
    in_sqlite(file, "PRAGMA wal_checkpoint(TRUNCATE)")  # the executor's pool may still be open
    return file.read_bytes()


def add_run(db_run, run_id, started_at, issue_id="shop-a"):
    db_run(f"INSERT INTO executors (id, night, pid, started_at) VALUES ('{run_id}', '', 1, 1)")
    db_run(
        f"""INSERT INTO runs (id, issue_id, attempt, agent, executor_id, target, started_at,
                              ended_at, outcome)
            VALUES ('{run_id}', '{issue_id}', 1, 'x', '{run_id}', 't', {started_at}, 9, 'failed')"""
    )
    db_run(f"INSERT INTO events (at, kind, message, data) VALUES (1, 'note', '{run_id}', '{{}}')")


def test_every_row_arrives_and_both_files_stay_as_they_were(bd, repo, file, history, postgres):
    before = repo.issue_file.read_bytes(), bytes_of(file)

    answer = bd("move-to-postgres")

    assert rows_of(repo) == history
    assert answer["copied"]["runs"] == len(history["runs"]) == 1
    assert postgres.password not in str(answer)
    assert (repo.issue_file.read_bytes(), bytes_of(file)) == before
    assert repo.run("bd", "list").stderr == ""
    assert bd.ids("search", "till") == ["shop-a"]
    bd("export", "-o", FILE)
    assert by_id(repo.issue_file.read_text())["shop-b"]["notes"] == "Unexported"
    assert "shop-c" in by_id(repo.issue_file.read_text())


def test_work_goes_on_after_the_move_and_a_repeat_sets_nothing_back(bd, repo, file, history):
    in_sqlite(file, "INSERT INTO requests VALUES ('*', 'pause', 'Tester', 1)")
    bd("move-to-postgres")
    repo.sql("DELETE FROM requests")
    repo.sql("UPDATE runs SET accepted_at = 5")
    add_run(repo.sql, "later", 5, "shop-b")  # takes the next number of a sequence
    bd("update", "b", "--notes", "Changed since")
    before = rows_of(repo)

    answer = bd("move-to-postgres")

    assert answer["copied"]["runs"] == answer["copied"]["events"] == 0
    assert rows_of(repo) | {"seen_lines": None} == before | {"seen_lines": None}


def test_the_executor_carries_on_from_the_moved_history(bd, repo, history):
    bd("move-to-postgres")
    bd("label", "remove", "b", "no-auto-claim")

    execute(repo)

    landings = [(run["issue"], run["outcome"]) for run in repo.vc("runs")]
    assert landings == [("shop-a", "landed"), ("shop-b", "landed")]


def test_commands_before_the_move_lose_nothing(bd, repo, history):
    bd("update", "b", "--design", "On PostgreSQL")
    bd.create("d")
    assert "shop-c" not in bd.ids("list")

    bd("move-to-postgres")

    assert sorted(bd.ids("list", "--all")) == ["shop-a", "shop-b", "shop-c", "shop-d"]
    assert (bd.show("b")["notes"], bd.show("b")["design"]) == ("Unexported", "On PostgreSQL")
    assert not bd.show("b").get("comments")
    ledger = ("runs", "executors", "events", "gate_results")
    assert rows_of(repo, ledger) == {table: history[table] for table in ledger}
    bd("export", "-o", FILE)
    assert len(by_id(repo.issue_file.read_text())) == 4


@pytest.mark.parametrize("command", [("bd", "list"), ("vc", "runs")])
def test_history_that_was_not_moved_is_mentioned_once(url, repo, file, command):
    add_run(lambda sql: in_sqlite(file, sql), "old", 1)

    first, second = repo.run(*command), repo.run(*command)

    assert "holds 1 run" in first.stderr
    assert "`bd move-to-postgres`" in first.stderr
    assert second.stderr == ""


def test_what_sqlite_has_beyond_an_outdated_file_arrives(on_sqlite, bd, repo):
    with on_sqlite():
        bd.create("a")
        outdated = repo.issue_file.read_bytes()
        bd("close", "a")
        bd("update", "a", "--notes", "Unexported", "--no-auto-flush")
    repo.issue_file.write_bytes(outdated)
    assert bd.show("a")["status"] == "open"

    bd("move-to-postgres")

    assert (bd.show("a")["status"], bd.show("a")["notes"]) == ("closed", "Unexported")


def test_runs_on_one_issue_in_both_databases_are_numbered_by_age(on_sqlite, bd, repo, file):
    add_run(lambda sql: in_sqlite(file, sql), "old", 1)
    add_run(repo.sql, "new", 2)

    for _ in range(2):
        bd("move-to-postgres")

    assert repo.sql("SELECT id, attempt FROM runs ORDER BY attempt") == [("old", 1), ("new", 2)]
    assert sorted(repo.sql("SELECT message FROM events")) == [("new",), ("old",)]


def test_history_follows_an_issue_whose_id_is_taken(on_sqlite, bd, repo, file):
    with on_sqlite():
        bd.create("a", "--no-auto-flush")
    add_run(lambda sql: in_sqlite(file, sql), "old", 1)
    repo.write({"in": line("a", title="The elder")})
    bd("import", "in", "--no-auto-flush")
    repo.issue_file.write_text("")

    bd("move-to-postgres")

    [(issue_id,)] = repo.sql("SELECT issue_id FROM runs")
    assert (bd.show(issue_id)["title"], bd.show("shop-a")["title"]) == ("a", "The elder")


def test_two_versions_of_one_run_are_refused_and_nothing_is_moved(on_sqlite, bd, repo, file):
    with on_sqlite():
        bd.create("a", "--no-auto-flush")
    add_run(lambda sql: in_sqlite(file, sql), "same", 1)
    add_run(repo.sql, "same", 2)
    before = rows_of(repo)

    refusal = bd.run("move-to-postgres", status=1).err

    assert "another version of 'same'" in refusal
    assert "empty database" in refusal
    assert rows_of(repo) == before


def test_a_row_that_does_not_read_back_the_same_undoes_the_move(on_sqlite, bd, repo, file):
    add_run(lambda sql: in_sqlite(file, sql), "old", 1)
    repo.sql("ALTER TABLE events ALTER message TYPE char(8)")  # which pads it

    assert "did not keep 1 row of `events`" in bd.run("move-to-postgres", status=1).err
    assert repo.sql("SELECT * FROM runs") == []


def test_a_move_that_is_killed_leaves_nothing_and_can_be_repeated(bd, repo, history, database):
    with database.renewing() as db:
        db.run("LOCK TABLE runs IN SHARE MODE")
        move = repo.start("bd", "move-to-postgres")
        waiting = "SELECT 1 FROM pg_locks WHERE NOT granted AND relation = 'runs'::regclass"
        wait_until(lambda: db.value(waiting), "the move to reach the runs")
        move.kill()
        move.wait()
    assert not any(rows_of(repo).values())

    bd("move-to-postgres")

    assert rows_of(repo) == history


def test_it_is_refused_while_an_executor_runs_but_not_after_one_crashed(on_sqlite, bd, repo, file):
    add_run(lambda sql: in_sqlite(file, sql), "busy", 1)

    with locked(repo.path / ".git/vc/executors/busy.lock"):
        assert "vc stop" in bd.run("move-to-postgres", status=1).err
    assert repo.sql("SELECT * FROM runs") == []

    assert bd("move-to-postgres")["copied"]["runs"] == 1


def test_a_database_of_the_first_release_moves_into_an_empty_server(
    on_sqlite, bd, repo, file, postgres, monkeypatch
):
    file.unlink()
    in_sqlite(file, FIRST_RELEASE.read_text())
    with closing(sqlite3.connect(file)) as db:
        runs = db.execute("SELECT id FROM runs ORDER BY id").fetchall()
        lines = db.execute("SELECT line FROM issues ORDER BY id").fetchall()
    assert schema_version(str(file)) == 1
    repo.env[VARIABLE] = postgres.url_of_new_database()
    monkeypatch.setenv(VARIABLE, repo.env[VARIABLE])

    bd("move-to-postgres")

    assert repo.sql("SELECT id FROM runs ORDER BY id") == runs != []
    assert repo.sql("SELECT line FROM issues ORDER BY id") == lines
    assert schema_version(str(file)) == SCHEMA_VERSION


def test_without_the_variable_it_says_what_to_set(on_sqlite, bd):
    with on_sqlite():
        assert f"{VARIABLE} is not set" in bd.run("move-to-postgres", status=1).err
