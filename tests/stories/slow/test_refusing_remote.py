"""A remote that refuses everything is waited for, and no issue is charged."""

import pytest

from executor.landing.remote import RemoteUnreachable
from executor.landing.shared_remote import Rejected, shared_remote_of
from executor.project import open_project
from tests.stories.slow.test_remote import hook
from tests.support.executing import WRITE_A_FILE, endings
from tests.support.in_process import environment_of, execute


@pytest.fixture
def remote(repo, monkeypatch):
    monkeypatch.setattr("executor.landing.retry.LOCKED_REF_SECONDS", 0)
    repo.git("clone", "-q", "--bare", "--template=", ".", remote := repo.scratch / "shop.git")
    repo.git("remote", "add", "origin", remote)
    repo.create("One")
    with environment_of(repo):
        yield remote


def open_hub(repo):
    return shared_remote_of(open_project({"remote": "origin"}, start=repo.path))


@pytest.mark.parametrize("first_refused", ["refs/vc/queue/", "refs/vc/leases/"])
@pytest.mark.parametrize("pushes", [1, 4])
def test_the_run_lands_once_the_remote_takes_pushes_again(repo, remote, first_refused, pushes):
    log = repo.scratch / "refused"
    begins = f"grep -q {first_refused} && touch {log}; [ -e {log} ] || exit 0"
    hook(remote, "pre-receive", f"{begins}; echo >> {log}; [ $(wc -l < {log}) -gt {pushes} ]")

    execute(repo, WRITE_A_FILE, remote="origin", repairs=0)

    assert endings(repo) == [("landed", None)]


def test_no_run_starts_until_a_push_has_worked_again(repo, remote):
    hub = open_hub(repo)
    hook(remote, "pre-receive", "echo Maintenance; exit 1")
    with pytest.raises(RemoteUnreachable, match=r"(?s)refuses every push.*Maintenance"):
        hub.push({"refs/vc/saved/work": "main"})

    with pytest.raises(RemoteUnreachable):
        hub.require_recovery()
    hook(remote, "pre-receive", "true")
    hub.require_recovery()

    assert repo.git("-C", remote, "for-each-ref", "refs/vc") == ""


@pytest.mark.parametrize(
    ("reason", "fault"), [("Internal Server Error", RemoteUnreachable), ("too large", Rejected)]
)
def test_a_hosts_own_fault_is_not_the_changes_even_if_small_pushes_work(
    repo, remote, reason, fault
):
    ref, refusal = "refs/vc/saved/work", f"ng refs/vc/saved/work {reason}"
    repo.git("-C", remote, "config", "receive.procReceiveRefs", "refs/vc/saved")
    answer = f"printf 000eversion=1'\\n'0000{len(refusal) + 4:04x}'{refusal}'0000"
    hook(remote, "proc-receive", f"{answer}; cat > /dev/null")

    with pytest.raises(fault, match=reason):
        open_hub(repo).push({ref: "main"})
