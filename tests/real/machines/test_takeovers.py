"""A machine dies, freezes or loses the database. Each issue still lands exactly once."""

import signal

import psutil
import pytest

from executor.landing import rebase
from executor.landing.replay import plan_rebuild
from executor.landing.target import find_target
from executor.outcome import EndRun
from tests.support.executing import WRITE_A_FILE, by_run, endings, pause, sandbox_processes
from tests.support.forked_executor import ask
from tests.support.in_process import environment_of
from tests.support.machines import TARGET, drain, finish, start, violations
from tests.support.repo import wait_until

BRIEF = ("--lease", "5s")


def hold_the_first_landing(team, hook):
    """The remote stalls in this hook, until `team.remote`'s pause is ended."""
    once = f"grep -q refs/vc/leases/ && mkdir {team.folder}/held 2>/dev/null"
    team.remote.write({f"hooks/{hook}": f"#!/bin/sh\nif {once}; then {pause(team.remote)}; fi\n"})
    (team.remote.path / "hooks" / hook).chmod(0o755)


def await_pause(repo):
    wait_until((repo.scratch / "paused").exists, "the pause")


def end_pause(repo):
    (repo.scratch / "go").touch()


def is_pushing(executor):
    family = {it.pid for it in psutil.Process(executor.pid).children(recursive=True)}
    return any(
        it.pid in family and it.info["name"] == "git" for it in psutil.process_iter(["name"])
    )


def test_a_frozen_executors_push_is_refused_although_the_target_has_not_moved(team, north, south):
    issue = north.create("One")
    hold_the_first_landing(team, "pre-receive")
    frozen = start(north, "echo north > by", *BRIEF)
    await_pause(team.remote)
    frozen.send_signal(signal.SIGSTOP)
    heir = start(south, f"{pause(south)}; echo south >> by", *BRIEF)
    await_pause(south)

    end_pause(team.remote)
    wait_until(lambda: not is_pushing(frozen), "the remote's answer")
    assert team.landings() == []
    frozen.send_signal(signal.SIGCONT)
    end_pause(south)
    finish(heir), finish(frozen)

    assert team.landings() == [issue]
    assert team.remote.git("show", f"{TARGET}:by").split() == ["north", "south"]
    assert endings(south) == [("interrupted", "crash"), ("landed", None)]
    assert violations(north) == violations(south) == {}


def test_what_a_dead_machine_had_pushed_is_found_and_not_done_again(team, north, south):
    issue = north.create("One")
    hold_the_first_landing(team, "post-receive")
    dead = start(north, WRITE_A_FILE, *BRIEF)
    await_pause(team.remote)
    dead.kill()
    end_pause(team.remote)

    drain(south, "exit 1")

    assert team.landings() == [issue]
    assert endings(south) == [("landed", None)]
    assert south.show(issue)["status"] == "closed"


def test_a_frozen_executor_closes_nothing_once_its_issue_is_taken_over(team, north, south):
    issue = north.create("One")
    done = '{"status": "already_done", "summary": "It is"}'
    frozen = start(north, f"{pause(north)}; echo '{done}' > $VC_REPORT_FILE", *BRIEF)
    await_pause(north)
    frozen.send_signal(signal.SIGSTOP)
    end_pause(north)
    drain(south, "exit 1", "--max-attempts", "1")

    frozen.send_signal(signal.SIGCONT)
    finish(frozen)

    assert north.show(issue)["status"] == "blocked"
    assert endings(north) == [("interrupted", "crash"), ("failed", "agent_error")]


def test_a_dead_machines_unfinished_work_is_pushed_when_it_is_back(team, north, south):
    issue = north.create("One")
    dead = start(north, f"echo half > work; {pause(north)}", *BRIEF)
    await_pause(north)
    dead.kill()
    drain(south)

    north.vc("cleanup")

    assert team.landings() == [issue]
    assert team.remote.git("show", f"{south.runs()[0]['saved_ref']}:work") == "half"
    assert violations(north) == {}


def test_an_agent_works_on_through_a_restart_of_the_database(team, north, postgres):
    north.create("One")
    executor = start(north, f"{pause(north)}; {WRITE_A_FILE}")
    await_pause(north)

    postgres.stop()
    try:
        end_pause(north)
        assert any("cannot be reached" in line for line in executor.stdout)
    finally:
        postgres.start()
    finish(executor)

    assert endings(north) == [("landed", None)]


def test_without_the_database_agents_are_stopped_and_later_carry_on(team, north, postgres):
    north.create("One")
    agent = by_run(One_1=f"echo half > work; {pause(north)}", One_2="echo whole >> work")
    executor = start(north, agent, *BRIEF, "--max-attempts", "1")
    await_pause(north)

    postgres.stop()
    try:
        wait_until(lambda: not sandbox_processes(north), "the agent to be stopped")
    finally:
        postgres.start()

    assert postgres.password not in finish(executor)
    assert endings(north) == [("interrupted", "environment"), ("landed", None)]
    assert team.remote.git("show", f"{TARGET}:work").split() == ["half", "whole"]
    assert violations(north) == {}


def test_work_since_a_candidate_replaces_it_when_the_machine_is_back(team, north, south):
    north.create("One")
    agent = (
        f"if [ $VC_PHASE = work ]; then echo bad > work; else echo new > work; {pause(north)}; fi"
    )
    dead = start(north, agent, *BRIEF, gate="! grep bad work")
    await_pause(north)
    dead.kill()
    drain(south, "exit 1", "--max-attempts", "1")
    saved = south.runs()[0]["saved_ref"]
    assert south.git("show", f"{saved}:work") == "bad"

    north.vc("cleanup")
    south.vc("report")

    assert south.git("show", f"{saved}:work") == "new"


def test_a_rebuild_that_lost_its_turn_reopens_nothing(team, north, monkeypatch):
    issue = north.create("One")
    drain(north, "echo ours > README.md")
    north.commit({"README.md": "theirs\n"})
    north.git("push", "-q")

    def plan_and_then_lose_the_turn(target):
        with target.hub.project.writing() as db:
            db.run("DELETE FROM turns")
        return plan_rebuild(target)

    monkeypatch.setattr(rebase, "plan_rebuild", plan_and_then_lose_the_turn)
    with environment_of(north), pytest.raises(EndRun):
        ask(north, lambda project: rebase.keep_on_base(project, find_target(project)))

    assert north.show(issue)["status"] == "closed"


def test_an_outage_longer_than_the_lease_is_nobodys_crash(team, north, south, postgres):
    north.create("One"), north.create("Two")
    executors = [start(it, f"{WRITE_A_FILE}; {pause(it)}", *BRIEF) for it in (north, south)]
    await_pause(north), await_pause(south)
    postgres.stop()
    try:
        wait_until(lambda: not sandbox_processes(north) + sandbox_processes(south))
    finally:
        end_pause(north), end_pause(south)
        postgres.start()

    for executor in executors:
        finish(executor)

    assert sorted(endings(north)) == [("interrupted", "environment")] * 2 + [("landed", None)] * 2
