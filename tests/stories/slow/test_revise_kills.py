"""`vc revise` is killed at each step that changes something."""

import os
import re
import signal
import sys
from unittest import mock

import pytest

from executor.landing import rebase
from executor.operations.revise import revise
from executor.project import open_project
from executor.reports.invariants import examine
from tests.support.executing import by_run
from tests.support.forked import Child
from tests.support.forked_executor import ask
from tests.support.in_process import execute
from tests.support.revising import landed

pytestmark = pytest.mark.usefixtures("users_shell")
GATE = "test ! -e app || test -e lib"
AGENT = by_run(Lib="echo $VC_ATTEMPT >> lib", App_1="touch app", App="exit 1")
# Each step is the git command that the kill comes before, or the function that it comes in.
STEPS = {
    "in the gates": ("shim", False),
    "before the work is saved": ("update-ref refs/vc/saved", True),
    "before the target moves": ("vc: follow the base", True),
    "before the ledger follows": ("record_withdrawals", True),
    "before the backup moves": ("back_up", True),
}


def die(*_, **__):
    os.kill(os.getpid(), signal.SIGKILL)


def revise_and_die(issue, step):
    def on_audit(event, details):
        if event == "subprocess.Popen" and re.search(step, " ".join(map(str, details[1]))):
            die()

    sys.addaudithook(on_audit)
    if step == "back_up":  # the call that ends a rebuild
        mock.patch.object(rebase, step, lambda _, replaced=None: replaced and die()).start()
    elif hasattr(rebase, step):
        mock.patch.object(rebase, step, die).start()
    # With PostgreSQL, the next rebuild waits until the dead process's lock has expired.
    revise(open_project({"lease": "1s"}), issue, "Count on")
    return "survived"


@pytest.mark.parametrize("is_repeated", [False, True], ids=["left", "repeated"])
@pytest.mark.parametrize(("step", "is_recorded"), STEPS.values(), ids=STEPS)
def test_it_happens_wholly_or_not_at_all(repo, step, is_recorded, is_repeated):
    lib, app, free = (
        repo.create("Lib", "-p", "0"),
        repo.create("App", "-p", "1"),
        repo.create("Free"),
    )
    execute(repo, AGENT, GATE)

    assert Child(repo, revise_and_die, lib, step).result() is None

    assert repo.show(lib)["status"] == ("open" if is_recorded else "closed")
    assert (
        lib not in landed(repo)
        or repo.vc("execute", "--dry-run", "--no-gates", "--agent-command", "true")["order"] == []
    )
    if is_repeated:
        assert [it["issue"] for it in repo.vc("revise", lib, "-m", "Count on")["dependents"]] == [
            app
        ]
    execute(repo, AGENT, GATE)
    is_revised = is_recorded or is_repeated
    assert landed(repo) == ([free, lib, app] if is_revised else [lib, app, free])
    assert repo.git("show", "vc/landed:lib").split() == ["1", "2"][: 1 + is_revised]
    assert [it["text"] for it in repo.show(lib).get("comments", [])] == ["Count on"] * is_revised
    assert [it for it in ask(repo, examine) if it.subjects] == []
