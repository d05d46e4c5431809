"""`vc accept` uses the gates that the work was run with, or refuses."""

import pytest

from executor.errors import ExecutorError
from executor.landing.target import find_target
from executor.operations.accept import accept
from executor.project import open_project
from tests.stories.test_target import files, land

pytestmark = pytest.mark.usefixtures("users_shell")

CLASH = "test ! -e one || test ! -e mine"
LENIENT = '[[gates]]\nname = "test"\nrun = "true"\n'


def accept_with_no_flag(repo, *ids):
    project = open_project(start=repo.path)
    return accept(project, find_target(project), ids)


def forget_the_gates(repo):
    """Earlier versions did not record them."""
    repo.sql("DELETE FROM facts WHERE name LIKE 'gates of %'")


@pytest.mark.parametrize("later_gate", ["true", None], ids=["other gates", "no gates"])
def test_a_later_night_does_not_vouch_for_an_earlier_one(repo, later_gate):
    land(repo, CLASH, One="touch one")
    repo.commit({"mine": "", "vc.toml": LENIENT})
    [second] = land(repo, later_gate, Two="touch two")

    with pytest.raises(ExecutorError, match="test ! -e mine"):
        accept_with_no_flag(repo)

    accept_with_no_flag(repo, second)
    assert {"one", "two"} & set(files(repo, "main")) == {"two"}


def test_the_set_up_and_the_environment_are_those_of_the_night(repo):
    sandbox = {"setup": "touch built", "env": {"NIGHT": "1"}}
    land(repo, 'test -e built -a -n "$NIGHT"', {"sandbox": sandbox}, One="touch one")
    repo.commit({"vc.toml": '[sandbox]\nsetup = "false"\n'})

    assert len(accept_with_no_flag(repo)) == 1


def test_a_gate_flag_is_the_users_word(repo):
    land(repo, CLASH, One="touch one")
    assert "`false` failed" in repo.run("vc", "accept", "--gate", "false", status=1).stderr
    repo.commit({"mine": ""})

    assert len(repo.vc("accept", "--no-gates")["accepted"]) == 1


def test_unrecorded_gates_are_recognised_or_asked_for(repo):
    land(repo, "true", One="touch one")
    forget_the_gates(repo)
    repo.commit({"vc.toml": LENIENT.replace("true", "echo other")})

    with pytest.raises(ExecutorError, match=r"no record.*vc accept --gate"):
        accept_with_no_flag(repo)

    repo.commit({"vc.toml": LENIENT})
    assert len(accept_with_no_flag(repo)) == 1


def test_an_undo_inherits_the_gate_flag_of_the_run(repo):
    needs_it = "test -e one || test ! -e mine"
    [issue] = land(repo, settings={"gates": [{"name": needs_it, "run": needs_it}]}, One="touch one")
    repo.commit({"mine": "", "vc.toml": LENIENT})

    assert needs_it in repo.run("vc", "undo", issue, status=1).stderr
    assert repo.vc("undo", issue, "--gate", "true")["commit"]
