"""Executors in several clones, on one PostgreSQL and one bare remote."""

import shutil

import pytest

from tests.support.executing import (
    WRITE_A_FILE,
    by_run,
    command_line,
    endings,
    pause,
    report,
    while_paused,
)
from tests.support.machines import TARGET, drain, executor_command, finish, start, violations
from tests.support.repo import wait_until


def meeting(team, name, size=2):
    """A shell command that returns once so many have run it."""
    (folder := team.folder / name).mkdir()
    return f"touch {folder}/$$; until [ $(ls {folder} | wc -l) -ge {size} ]; do sleep 0.02; done"


def test_two_machines_share_a_backlog_and_leave_only_the_target_on_the_remote(team, north, south):
    ids = [north.create(f"Task {number}") for number in range(6)]
    last = north.create("Last", "--deps", ids[0])
    agent = f"{meeting(team, 'agents')}; {WRITE_A_FILE}"

    for executor in [start(north, agent), start(south, agent)]:
        finish(executor)

    assert sorted(team.landings()) == sorted([*ids, last])
    assert team.landings().index(ids[0]) < team.landings().index(last)
    assert team.refs("") == [f"refs/vc/footing/{TARGET}"]
    assert violations(north) == violations(south) == {}
    night = south.vc("report")
    assert (len(night["night"]["clones"]), night["night"]["restarts"]) == (2, 0)
    assert [it["diffstat"]["files"] for it in night["landed"]] == [1] * 7
    assert south.vc("metrics")["missions_successful"] == 7


def test_changes_that_break_only_together_are_gated_side_by_side_and_one_lands(team, north, south):
    north.create("Left"), north.create("Right")
    agent = f"{meeting(team, 'agents')}; " + by_run(Left="touch left", Right="touch right")
    both_in_the_gates = f"if [ -e left -o -e right ]; then {meeting(team, 'gates')}; fi"
    gate = f"{both_in_the_gates}; ! [ -e left -a -e right ]"
    flags = ("--max-attempts", "1", "--repairs", "0")

    for executor in [start(it, agent, *flags, gate=gate) for it in (north, south)]:
        finish(executor)

    assert sorted(endings(north)) == [("failed", "gate"), ("landed", None)]
    assert len(team.landings()) == 1
    assert violations(north) == {}


def test_work_that_was_saved_on_one_machine_is_taken_up_on_another(team, north, south):
    asked, held = north.create("Asks"), north.create("Holds")
    agent = by_run(
        Asks_1=f"echo half > work; {report('question', 'Which?')}",
        Asks_2="echo whole >> work",
        Holds="mkdir -p .github/workflows; touch .github/workflows/ci.yml",
    )
    drain(north, agent)

    assert south.vc("diff", asked)["files"][0]["path"] == "work"
    assert "north/shop" in south.vc("tail", south.runs(asked)[0]["id"])["lines"][0]
    south.vc("approve", held, "--gate", "true")  # with no --remote: that is remembered
    south.vc("retry", asked, "-m", "That one")
    drain(south, agent)

    assert team.landings() == [held, asked]
    assert team.remote.git("show", f"{TARGET}:work").split() == ["half", "whole"]
    north.vc("undo", asked, "--gate", "true")
    assert "work" not in team.remote.git("ls-tree", "--name-only", TARGET).split()


def test_the_target_follows_the_remote_base_and_accepting_pushes_it(team, north, south):
    kept, dropped = north.create("Kept"), north.create("Dropped")
    drain(north, by_run(Dropped="echo ours > README.md"))
    south.commit({"README.md": "theirs\n"})
    south.git("push", "-q")

    accepted = south.vc("accept", "--gate", "true")["accepted"]

    assert [it["issue"] for it in accepted] == team.landings("main") == [kept]
    assert north.show(dropped)["status"] == "open"
    assert team.remote.git("show", f"{north.runs(dropped)[0]['saved_ref']}:README.md") == "ours"
    assert north.vc("status")["landings_waiting"] == 0
    assert violations(north) == {}


def test_one_person_sees_pauses_wakes_and_stops_them_all(team, north, south):
    never = ("--poll-interval", "1h")  # so that only a notification can wake them
    executors = [it.start(*executor_command(WRITE_A_FILE, *never)) for it in (north, south)]
    laptop = team.clone("laptop")

    def all_say(words):
        waiting = [it["waiting"] or "" for it in laptop.vc("status")["executors"]]
        return len(waiting) == 2 and all(words in it for it in waiting)

    wait_until(lambda: all_say("Waiting for new work"))
    told = " ".join(laptop.run("vc", "status").stdout.split()).replace(" ", "")
    assert "north/shop" in told
    assert "south/shop" in told
    first = laptop.create("First")
    wait_until(lambda: team.landings() == [first])
    laptop.vc("pause")
    laptop.create("Second")
    wait_until(lambda: all_say("Paused by Tester"))
    laptop.vc("stop")

    assert all("Stopped by Tester" in finish(it) for it in executors)
    assert team.landings() == [first]


def test_a_limit_counts_the_missions_of_all_machines(team, north, south):
    for number in range(6):
        north.create(f"Task {number}")
    agent = f"{meeting(team, 'agents')}; {WRITE_A_FILE}"

    for executor in [start(it, agent, "--max-missions", "3") for it in (north, south)]:
        assert "Reached the limit of 3 missions" in finish(executor)

    assert len(team.landings()) == 3


def test_the_breaker_counts_the_failures_of_all_machines(team, north, south):
    for number in range(12):
        north.create(f"Task {number}")
    agent = f"{meeting(team, 'agents')}; exit 1"

    for executor in [start(it, agent, "--max-attempts", "1") for it in (north, south)]:
        assert "circuit breaker" in finish(executor, status=1)

    assert len(north.runs()) in (5, 6)  # the other machine may have one under way


def test_what_two_machines_discover_at_once_is_filed_once(team, north, south):
    north.create("One"), north.create("Two")
    agent = f"{meeting(team, 'agents')}; {WRITE_A_FILE}; {report('completed', 'Did it', 'A leak')}"

    for executor in [start(north, agent), start(south, agent)]:
        finish(executor)

    assert [it["title"] for it in north.bd("list")] == ["A leak"]


def test_a_second_clone_is_refused_without_a_remote_or_with_another_base(team, north, south):
    north.create("One")
    south.git("push", "-q", "origin", "main:next")
    first = start(north, f"{pause(north)}; {WRITE_A_FILE}")
    wait_until((north.scratch / "paused").exists)

    assert "--remote origin" in drain(south, "true", "--remote", "none", status=2)
    assert "follows main, not next" in drain(south, "true", "--base", "next", status=2)

    (north.scratch / "go").touch()
    finish(first)


def test_a_clone_is_refused_while_landings_wait_in_another(north, south):
    north.create("One")
    north.run(*command_line(WRITE_A_FILE, "--drain"))

    refusal = south.run(*command_line(WRITE_A_FILE, "--drain"), status=2).stderr

    assert "Landings are waiting in another clone" in refusal


def test_a_broken_issue_file_in_one_clone_holds_up_no_landing(team, north):
    issue = north.create("One")
    start(north, f"{pause(north)}; {WRITE_A_FILE}")

    with while_paused(north):
        north.issue_file.write_text("<<<<<<< ours\n")

    assert wait_until(team.landings) == [issue]


def test_no_agent_gate_hook_or_event_sees_the_password(team, north, postgres):
    north.create("One")
    seen = team.folder / "seen"
    settings = f'notify = "env >> {seen}"\n[sandbox]\npass_env = ["*"]\n'
    north.write({"vc.toml": settings})
    north.env["PGPASSWORD"] = postgres.password
    agent = f"env; bd list --json | grep One && {WRITE_A_FILE}"

    told = drain(north, agent, gate="env")
    del north.env["PGPASSWORD"]

    logs = "".join(it.read_text() for it in north.path.glob(".beads/runs/*/*.log"))
    assert len(team.landings()) == 1
    assert "VC_RUN_ID" in logs
    assert postgres.password not in told + logs + north.run("vc", "activity", "--json").stdout
    assert "VC_DATABASE_URL" not in seen.read_text()


def test_files_in_git_lfs_reach_the_other_machines(team, north, south):
    if not shutil.which("git-lfs", path=north.env["PATH"]):
        pytest.skip("git-lfs is not installed")
    north.commit({".gitattributes": "*.bin filter=lfs -text\n"})
    north.git("push", "-q")
    for repo in (north, south):
        repo.git("remote", "set-url", "origin", team.remote.path.as_uri())
        repo.git("lfs", "install", "--local")
    north.create("Writes")
    drain(north, "echo content > large.bin")
    north.create("Reads")

    drain(south, "cp large.bin seen")

    assert team.remote.git("show", f"{TARGET}:large.bin").startswith("version https://git-lfs")
    assert team.remote.git("show", f"{TARGET}:seen") == "content"


def test_the_demo_leaves_the_shared_tracker_alone(north):
    north.create("Ours")

    north.run("vc", "demo", "--dir", north.scratch / "demo")

    assert [it["title"] for it in north.bd("list", "--all")] == ["Ours"]
