"""Who uses SQLAlchemy's pool, and what the pool does with its connections."""

import sys
from contextlib import closing

import pytest

from storage.engine import CACHE_KIB, PooledDatabase
from storage.location import VARIABLE, open_database
from storage.workspace import find_workspace
from tests.support.executing import WRITE_A_FILE, command_line
from tests.support.repo import TREE

LISTING_MODULES = f"""
import atexit, sys
sys.path.insert(0, {str(TREE)!r})
atexit.register(lambda: print(*sys.modules, file=sys.stderr))
import vc_launcher
getattr(vc_launcher, sys.argv.pop(1))()
"""
AFTER_THE_FIRST_TRANSACTION = f"""
import contextlib, sys
sys.path.insert(0, {str(TREE)!r})
from storage.location import open_database
from storage.workspace import find_workspace
database = open_database(find_workspace("."), pooled=True)
with database.transaction(write=False):
    loaded = set(sys.modules)
database.set_timeout(5)
with contextlib.suppress(KeyError), database.transaction(write=True) as db:
    with database.transaction(write=False):
        db.rows("SELECT id FROM issues WHERE id IN :ids OR id = :id", ids=["a"], id="b")
    raise KeyError
database.close()
print(sorted(set(sys.modules) - loaded))
"""


def imports_sqlalchemy(repo, *command):
    return "sqlalchemy" in repo.run(sys.executable, "-c", LISTING_MODULES, *command).stderr.split()


def test_on_sqlite_only_the_executor_imports_sqlalchemy(repo):
    repo.env.pop(VARIABLE, None)
    repo.run("bd", "create", "Work", "--id", "shop-a")

    assert imports_sqlalchemy(repo, *command_line(WRITE_A_FILE, "--drain"))
    for command in ("bd stats", "vc status", "vc runs", "vc show shop-a", "vc report"):
        assert not imports_sqlalchemy(repo, *command.split()), command


def test_a_pool_in_use_imports_nothing_that_a_reinstall_could_have_removed(repo):
    repo.create("Work")

    assert repo.run(sys.executable, "-c", AFTER_THE_FIRST_TRANSACTION).stdout == "[]\n"


def test_a_connection_is_rolled_back_and_reused_until_the_pool_is_closed(bd, repo):
    def fail():
        with database.transaction(write=True) as db:
            db.run("INSERT INTO mine VALUES (2)")
            raise KeyError

    bd.create("a")
    with closing(open_database(find_workspace(str(repo.path)), pooled=True)) as database:
        with database.transaction(write=True) as db:
            db.run("CREATE TEMPORARY TABLE mine AS SELECT 1 AS number")  # on this connection alone
        with pytest.raises(KeyError):
            fail()
        with database.transaction(write=True) as db:
            assert db.column("SELECT number FROM mine") == [1]

        database.close()

        with pytest.raises(Exception, match="mine"):
            fail()


def test_a_pooled_sqlite_connection_caches_little(tmp_path):
    database = PooledDatabase(str(tmp_path / "any.db"))

    with closing(database), database.transaction(write=False) as db:
        assert db.column("PRAGMA cache_size") == [-CACHE_KIB]
