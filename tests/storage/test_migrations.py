"""Migrations produce the declared schema, keep the rows, and refuse what they do not know."""

import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.script import ScriptDirectory

from storage import migrate, schema
from storage.database import SCHEMA_VERSION, schema_version
from storage.errors import DatabaseUnavailable
from tests.support.in_process import execute
from tests.support.old_schemas import BACK_TO_SCHEMA

pytestmark = pytest.mark.sqlite_only

FIRST_RELEASE = Path(__file__).with_name("data") / "schema-1.sql"
NEXT_MIGRATION = """
from alembic import op

revision = "next"
down_revision = {head!r}

def upgrade():
    {body}
"""
# What SQLite needs for most changes to a table: copy it, drop it, and rename the copy.
REBUILD = """for table in ("issues", "executors", "runs"):
        with op.batch_alter_table(table, recreate="always"):
            pass"""


def query(path, sql):
    with closing(sqlite3.connect(path)) as db:
        return db.execute(sql).fetchall()


def definitions(path):
    """The clauses of each table and index. The search tables are built on first use instead."""
    found = query(
        path,
        """SELECT name, sql FROM sqlite_master WHERE sql IS NOT NULL AND type != 'trigger'
           AND tbl_name NOT GLOB 'search_*' AND tbl_name != 'alembic_version'""",
    )
    return {name: sorted(re.findall(r"[^,\s][^,\n]*", sql.replace('"', ""))) for name, sql in found}


def all_rows(path):
    return {table: set(query(path, f"SELECT * FROM {table}")) for table in schema.metadata.tables}


@pytest.fixture
def database(repo):
    return repo.path / ".beads" / "beads.db"


@pytest.fixture
def upgrade_with(database, tmp_path, monkeypatch):
    """Upgrade as a later version of vc would, which has one more migration."""

    def upgrade(body):
        folder = shutil.copytree(migrate.MIGRATIONS, tmp_path / "migrations")
        head = ScriptDirectory(str(folder)).get_current_head()
        (folder / "versions" / "next.py").write_text(NEXT_MIGRATION.format(head=head, body=body))
        monkeypatch.setattr(migrate, "MIGRATIONS", folder)
        monkeypatch.setattr(migrate, "SCHEMA_VERSION", SCHEMA_VERSION + 1)
        migrate.migrate(str(database))

    return upgrade


@pytest.fixture
def history(bd, repo, database):
    """The rows that a night of work leaves."""
    bd.create("a", "-l", "till")
    bd.create("b", "--deps", "shop-a", "-l", "no-auto-claim")
    execute(repo)
    rows = all_rows(database)
    assert all(rows[table] for table in ("issues", "labels", "dependencies", "executors", "runs"))
    return rows


def test_the_migrations_produce_the_declared_schema(database, tmp_path):
    declared = tmp_path / "declared.db"
    schema.metadata.create_all(sa.create_engine(f"sqlite:///{declared}", poolclass=sa.NullPool))

    assert definitions(database) == definitions(declared)
    assert "CHECK" in str(definitions(database)["issues"])
    assert "WHERE" in str(definitions(database)["one_live_run"])


def test_each_migration_raises_the_version_by_one():
    revisions = ScriptDirectory(str(migrate.MIGRATIONS)).walk_revisions()

    assert len(list(revisions)) == SCHEMA_VERSION


def test_a_database_of_the_first_release_opens_whole(bd, database):
    database.unlink()
    with closing(sqlite3.connect(database)) as db:
        db.executescript(FIRST_RELEASE.read_text())
    before = {table: query(database, f"SELECT * FROM {table}") for table in ("executors", "runs")}

    assert (bd.show("a")["status"], bd.ids("search", "till")) == ("closed", ["shop-a"])

    assert schema_version(str(database)) == SCHEMA_VERSION
    for table, [row] in before.items():
        [after] = query(database, f"SELECT * FROM {table}")
        assert (after[: len(row)], set(after[len(row) :])) == (row, {None})


@pytest.mark.parametrize("version", BACK_TO_SCHEMA)
def test_a_database_of_an_earlier_schema_keeps_its_runs(repo, database, history, version):
    repo.sql("UPDATE runs SET evidence = NULL")  # schema 3 has no place for it
    before, rows, declared = repo.vc("runs"), all_rows(database)["runs"], definitions(database)
    for statement in BACK_TO_SCHEMA[version]:
        repo.sql(statement)
    query(database, f"PRAGMA user_version = {version}")

    assert repo.vc("runs") == before

    assert schema_version(str(database)) == SCHEMA_VERSION
    assert all_rows(database)["runs"] == rows
    assert definitions(database) == declared


def test_the_first_migration_still_makes_what_was_released(tmp_path):
    released, made = tmp_path / "released.db", tmp_path / "made.db"
    with closing(sqlite3.connect(released)) as db:
        db.executescript(FIRST_RELEASE.read_text())

    with sa.create_engine(f"sqlite:///{made}", poolclass=sa.NullPool).begin() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(migrate.MIGRATIONS))
        command.upgrade(config, "0001")

    assert definitions(made) == definitions(released)


def test_a_migration_keeps_the_rows_and_a_backup(repo, database, history, upgrade_with):
    backup = f"{database}.v{SCHEMA_VERSION}.backup"

    upgrade_with(REBUILD)

    assert schema_version(str(database)) == SCHEMA_VERSION + 1
    assert schema_version(backup) == SCHEMA_VERSION
    assert all_rows(database) == all_rows(backup) == history
    assert "backup" not in repo.git("status", "--porcelain", "--untracked-files")


@pytest.mark.parametrize(
    "mistake", ["DELETE FROM executors", "UPDATE issues SET priority = 9"], ids=["orphans", "fails"]
)
def test_a_migration_that_goes_wrong_changes_nothing(database, history, upgrade_with, mistake):
    before = definitions(database)

    with pytest.raises(DatabaseUnavailable, match="left alone"):
        upgrade_with(f"op.drop_table('labels'); op.execute({mistake!r})")

    assert schema_version(str(database)) == SCHEMA_VERSION
    assert (definitions(database), all_rows(database)) == (before, history)


@pytest.mark.parametrize("words", [("bd", "ready"), ("bd", "create", "New"), ("vc", "runs")])
def test_a_database_from_a_newer_version_is_refused_and_left_alone(repo, database, words):
    query(database, f"PRAGMA user_version = {SCHEMA_VERSION + 1}")
    before = database.read_bytes()

    refusal = " ".join(repo.run(*words, status=1).stderr.split())

    assert "newer version of vc" in refusal
    assert "Upgrade vc" in refusal
    assert (database.read_bytes(), repo.issue_file.read_bytes()) == (before, b"")


def test_another_programs_database_is_refused_and_left_alone(bd, database):
    database.unlink()
    query(database, "CREATE TABLE issues (id TEXT)")
    before = database.read_bytes()

    assert "made by another program" in bd.run("ready", status=1).err
    assert database.read_bytes() == before
