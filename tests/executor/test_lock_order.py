"""Locks nest only in the order of `Lock`. The other tests run under the same check."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from executor.concurrency.locks import Lock
from executor.project import open_project


def take(project, name):
    with project.lock(name):
        pass


def test_a_lock_taken_out_of_order_is_refused(repo):
    project = open_project(start=repo.path)

    with project.lock(Lock.LANDING):
        take(project, Lock.FETCH)
        with pytest.raises(AssertionError, match="recovery is taken while landing is held"):
            take(project, Lock.RECOVERY)
        with ThreadPoolExecutor() as other_thread:
            other_thread.submit(take, project, Lock.RECOVERY).result()
    take(project, Lock.RECOVERY)
