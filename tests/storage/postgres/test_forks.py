"""A connection never crosses a fork."""

from tests.support.forked import Child


def test_a_child_neither_uses_nor_closes_its_parents_connection(repo, database):
    def server_process():
        with database.transaction(write=False) as db:
            return db.value("SELECT pg_backend_pid()")

    def use_and_close():
        try:
            return server_process()
        finally:
            database.close()

    parents = server_process()

    assert Child(repo, use_and_close).result() != parents
    assert server_process() == parents
