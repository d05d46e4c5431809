"""The same migrations, on PostgreSQL."""

from contextlib import closing

import pytest
import sqlalchemy as sa

from storage import schema
from storage.database import SCHEMA_VERSION
from storage.dialects.postgres import migrating  # noqa: F401 - it says how text is declared
from storage.dialects.postgres.database import SharedDatabase
from storage.location import VARIABLE
from storage.migrate import migrate_shared
from tests.support.executing import drain
from tests.support.forked import FORK, Child
from tests.support.lines import FILE, line
from tests.support.old_schemas import BACK_TO_SCHEMA
from tests.support.repo import PATIENCE

DEFINITIONS = """SELECT * FROM (
    SELECT table_name::text, concat_ws(' ', column_name, data_type, is_nullable, column_default,
                                       collation_name)
    FROM information_schema.columns WHERE table_schema = 'public'
    UNION SELECT tablename, indexdef FROM pg_indexes WHERE schemaname = 'public'
    UNION SELECT conrelid::regclass::text, pg_get_constraintdef(oid) FROM pg_constraint
          WHERE connamespace = 'public'::regnamespace
    ) found WHERE table_name NOT IN ('alembic_version', 'vc_schema')"""


def test_the_migrations_produce_the_declared_schema(postgres, url):
    declared = postgres.url_of_new_database()
    engine = sa.create_engine(declared.replace(":", "+psycopg:", 1), poolclass=sa.NullPool)
    schema.metadata.create_all(engine)

    made = set(postgres.administer(DEFINITIONS, url))

    assert made == set(postgres.administer(DEFINITIONS, declared))
    assert any("one_live_run" in it and "WHERE" in it for _, it in made)


def test_three_machines_may_be_first_at_once(url, postgres, repo):
    def start():
        together.wait(PATIENCE)
        migrate_shared(SharedDatabase(empty))
        return "ready"

    empty, together = postgres.url_of_new_database(), FORK.Barrier(3)
    machines = [Child(repo, start) for _ in range(3)]

    assert [machine.result() for machine in machines] == ["ready"] * 3
    assert postgres.administer("SELECT * FROM vc_schema", empty) == [(SCHEMA_VERSION,)]


@pytest.mark.parametrize("version", BACK_TO_SCHEMA)
def test_a_database_of_an_earlier_schema_keeps_its_runs(url, bd, repo, postgres, version):
    bd.create("a")
    drain(repo)
    before, declared = repo.vc("runs"), set(postgres.administer(DEFINITIONS, url))
    for statement in (*BACK_TO_SCHEMA[version], f"UPDATE vc_schema SET version = {version}"):
        repo.sql(statement)

    assert repo.vc("runs") == before != []

    assert set(postgres.administer(DEFINITIONS, url)) == declared


def test_a_newer_schema_is_refused_and_left_alone(url, bd, repo, postgres):
    repo.sql("UPDATE vc_schema SET version = version + 1")

    assert "Upgrade vc" in bd.run("create", "New", status=1).err
    assert postgres.administer("SELECT * FROM vc_schema", url) == [(SCHEMA_VERSION + 1,)]


@pytest.mark.parametrize("table", ["issues", "alembic_version"])
def test_another_programs_tables_are_refused_and_a_schema_of_our_own_will_do(
    url, bd, postgres, monkeypatch, table
):
    theirs = postgres.url_of_new_database()
    postgres.administer(f"CREATE TABLE {table} (id int); CREATE SCHEMA ours", theirs)
    monkeypatch.setenv(VARIABLE, theirs)
    assert "made by another program" in bd.run("list", status=1).err

    monkeypatch.setenv(VARIABLE, f"{theirs}?options=-csearch_path%3Dours")
    bd.create("a")

    assert bd.ids("search", "a") == ["shop-a"]


def test_an_import_of_a_few_hundred_issues_leaves_statistics_for_the_planner(url, repo, database):
    repo.write({FILE: "".join(line(str(number)) for number in range(300))})
    repo.bd("count")

    with database.transaction(write=False) as db:
        assert db.value("SELECT reltuples FROM pg_class WHERE oid = 'issues'::regclass") == 300


def test_two_schemas_do_not_wait_for_each_other(url, postgres, database):
    postgres.administer("CREATE SCHEMA other", url)

    with (
        closing(SharedDatabase(f"{url}?options=-csearch_path%3Dother")) as other,
        database.transaction(write=True),
        other.transaction(write=True) as db,
    ):
        assert db.schema_version() == 0


def test_text_sorts_by_its_bytes_whatever_the_servers_locale(url, bd, postgres, monkeypatch):
    english = postgres.url_of_new_database(options="LOCALE_PROVIDER icu ICU_LOCALE 'en'")
    monkeypatch.setenv(VARIABLE, english)
    names = ["a", "B", "a_b", "a1", "Z"]
    for name in names:
        bd.create(name)

    children = [bd("create", "Child", "--parent", "shop-a")["id"] for _ in range(2)]

    assert children == ["shop-a.1", "shop-a.2"]
    assert bd.ids("list", "--sort", "id") == sorted([*children, *(f"shop-{it}" for it in names)])
