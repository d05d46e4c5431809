import os

from executor.maintenance.stale_locks import ref_locks
from tests.support.forked_executor import ask
from tests.support.in_process import environment_of


def test_a_folder_of_refs_may_vanish_while_we_look_for_locks(repo, monkeypatch):
    repo.write({".git/refs/vc/footing/main.lock": ""})
    (emptied := repo.path / ".git/refs/vc/saved").mkdir()
    scandir = os.scandir

    def removed_just_now(folder):
        if emptied.exists() and emptied.samefile(folder):
            emptied.rmdir()
        return scandir(folder)

    monkeypatch.setattr(os, "scandir", removed_just_now)
    with environment_of(repo):
        assert [lock.name for lock in ask(repo, ref_locks)] == ["main.lock"]
    assert not emptied.exists()
