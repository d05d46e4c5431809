"""How often a tick checks our refs, which takes longer with every run whose work is saved."""

import pytest

from executor.maintenance import tasks
from executor.maintenance.tasks import MaintenanceTasks
from tests.support.in_process import environment_of, open_context


@pytest.mark.parametrize(
    ("under_way", "interval", "is_removed"),
    [({"a-run"}, 3600, False), ({"a-run"}, 0, True), (set(), 3600, True)],
)
def test_a_broken_ref_is_removed_after_an_interval_or_once_no_run_is_under_way(
    repo, monkeypatch, under_way, interval, is_removed
):
    monkeypatch.setattr(tasks, "REF_CHECK_SECONDS", interval)
    broken = repo.path / ".git/refs/vc/saved/pruned"
    with environment_of(repo):
        maintenance = MaintenanceTasks(open_context(repo)[0])
        maintenance.do(under_way)
        broken.parent.mkdir(parents=True, exist_ok=True)
        broken.write_text("1" * 40 + "\n")

        maintenance.do(under_way)

    assert broken.exists() != is_removed
