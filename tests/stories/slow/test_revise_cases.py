"""`vc revise` on every kind of work, with what builds on it, and with what happens meanwhile."""

import pytest

from executor.reports.invariants import examine
from tests.executor.web.dashboard import Dashboard
from tests.stories.test_agent_programs import playing, stand_in
from tests.stories.test_supervisor import PROCEED, answer, supervised
from tests.support.executing import (
    WRITE_A_FILE,
    by_run,
    endings,
    pause,
    report,
    subtask,
    while_paused,
)
from tests.support.forked_executor import ask
from tests.support.in_process import execute
from tests.support.revising import keeping_prompts, landed, prompt_of

pytestmark = pytest.mark.usefixtures("users_shell")
MORE = "echo more >> a.txt"
NEEDS_LIB = "test ! -e app || test -e lib"


@pytest.fixture(autouse=True)
def _the_invariants_hold(repo, users_shell):
    yield
    assert [it for it in ask(repo, examine) if it.subjects] == []


@pytest.fixture
def first(repo):
    """An issue whose landing waits."""
    issue = repo.create("First", "-p", "1")
    execute(repo, "echo first > a.txt")
    return issue


def text(repo, path="a.txt"):
    return repo.git("show", f"vc/landed:{path}").split()


def test_accepted_work_gets_a_further_commit_with_a_subject_of_its_own(repo, first):
    repo.vc("accept")

    assert repo.vc("revise", first, "-m", "Add more")["follow_up"]
    execute(repo, MORE)

    assert (landed(repo), text(repo)) == ([first, first], ["first", "more"])
    assert len(set(repo.git("log", "-2", "--format=%s", "vc/landed").split("\n"))) == 2
    assert repo.vc("metrics")["human_intervention_rate"] == 1


def test_a_follow_up_that_is_sent_back_still_has_a_subject_of_its_own(repo, first):
    repo.vc("accept")

    for words in ("Add more", "Add yet more"):
        repo.vc("revise", first, "-m", words)
        execute(repo, MORE)

    assert (landed(repo), text(repo)) == ([first, first], ["first", "more", "more"])
    assert len(set(repo.git("log", "-2", "--format=%s", "vc/landed").split("\n"))) == 2


def test_work_that_was_merged_by_hand_counts_as_accepted(repo, first):
    repo.git("merge", "-q", "vc/landed")

    assert "accepted" in repo.run("vc", "revise", first, "-m", "Add more").stdout
    assert landed(repo) == [first]


def test_the_agent_resumes_its_session(repo):
    issue, calls = repo.create("One"), repo.scratch / "calls"
    command = stand_in(repo, f'echo "$@" >> {calls}; {MORE}; {playing("success")}')
    repo.run(*command)
    [(session,)] = repo.sql("SELECT session_id FROM runs")
    calls.unlink()

    repo.vc("revise", issue, "-m", "Add more")
    repo.run(*command)

    assert f"--resume {session}" in calls.read_text().replace("=", " ")
    assert text(repo) == ["more", "more"]


def test_the_files_outlast_a_failed_attempt_and_a_second_revision(repo, first):
    repo.vc("revise", first, "-m", "Add more")
    repo.vc("revise", first, "-m", "And be brief")
    agent = by_run(keeping_prompts(repo, MORE), First_2="echo wrecked > a.txt; exit 1")
    execute(repo, agent, max_attempts=2)
    assert all(words in prompt_of(repo, first) for words in ("Add more", "And be brief"))

    repo.vc("revise", first, "-m", "More yet")
    execute(repo, MORE)

    assert (landed(repo), text(repo)) == ([first], ["first", "more", "more"])


def test_a_revision_has_attempts_of_its_own(repo):
    issue = repo.create("One")
    execute(repo, by_run(MORE, One_1="exit 1"), max_attempts=2)

    repo.vc("revise", issue, "-m", "Add more")
    execute(repo, by_run(MORE, One_3="exit 1"), max_attempts=2)

    assert landed(repo) == [issue]


def test_files_that_conflict_by_now_come_back_with_markers(repo, first):
    repo.vc("revise", first, "-m", "Add more")
    repo.commit({"a.txt": "mine\n"})

    execute(repo, "grep -q '^<<<<<<<' a.txt && sed -i '/^[<=>|]/d' a.txt")

    assert sorted(text(repo)) == ["first", "mine"]


def test_only_the_landings_that_need_it_leave_and_they_return_in_order(repo):
    lib = repo.create("Lib", "-p", "0")
    app, free = repo.create("App", "-p", "1"), repo.create("Free", "-p", "2")
    skin, docs = repo.create("Skin", "-p", "3"), repo.create("Docs", "-p", "4", "--deps", lib)
    agent = by_run(Lib="touch lib", App="echo app > app", Skin="echo skin >> app")
    execute(repo, agent, NEEDS_LIB)
    repo.bd("update", skin, "-p", "0")

    done = repo.vc("revise", lib, "-m", "Fill it")

    reasons = {it["issue"]: it["why"].split()[0] for it in done["dependents"]}
    assert reasons == {app: "fails", skin: "conflicts", docs: "depends"}
    assert landed(repo) == [free]
    execute(repo, by_run("exit 1", Lib="echo full > lib"), NEEDS_LIB)
    assert landed(repo) == [free, lib, app, skin, docs]
    assert text(repo, "app") == ["app", "skin"]


def test_a_dependent_that_no_longer_passes_is_repaired_and_one_that_does_costs_no_call(repo):
    lib, app = repo.create("Lib", "-p", "1"), repo.create("App")
    docs = repo.create("Docs", "--deps", lib)
    gate = "test ! -e app || cmp app lib"
    agent = by_run(Lib="echo $VC_ATTEMPT > lib", App="cp lib app")
    before = len(supervised(repo, agent, gate=gate))

    repo.vc("revise", lib, "-m", "Count on")
    phases = supervised(repo, agent, gate=gate)[before:]

    assert phases == ["work", "review", "repair", "review"]
    assert (landed(repo), text(repo, "app")) == ([lib, app, docs], ["2"])


def test_gates_that_fail_either_way_blame_no_landing(repo, first):
    later = repo.create("Later")
    execute(repo)

    done = repo.run("vc", "revise", first, "-m", "Add more", "--gate", "false")

    assert "with or without" in " ".join(done.stdout.split())
    assert landed(repo) == [later]


def test_a_landing_stays_if_a_persons_own_commit_builds_on_it(repo, first):
    repo.git("switch", "-q", "vc/landed")
    repo.commit({"a.txt": "mine\n"}, "Say mine")
    repo.git("switch", "-q", "main")

    assert "Say mine" in repo.vc("revise", first, "-m", "Add more")["stays_because"]
    execute(repo, MORE)

    assert text(repo) == ["mine", "more"]


def test_the_parts_of_an_issue_return_as_one_commit(repo):
    issue = repo.create("Big")
    execute(repo, by_run("echo two >> a.txt", Big_1=f"echo one > a.txt; {report('partial')}"))

    repo.vc("revise", issue, "-m", "Add more")
    assert landed(repo) == []
    execute(repo, MORE)

    assert (landed(repo), text(repo)) == ([issue], ["one", "two", "more"])


def test_a_part_stays_if_a_subtask_builds_on_it(repo):
    issue = repo.create("Big")
    in_part = f"echo one > a.txt; {report('partial', 'Began', subtask('Small'))}"
    execute(repo, by_run(Big_1=in_part, Big="echo two >> a.txt", Small="echo small >> a.txt"))

    assert repo.vc("revise", issue, "-m", "Add more")["dependents"] == []
    execute(repo, MORE)

    assert (len(landed(repo)), text(repo)) == (3, ["one", "small", "two", "more"])


def test_held_work_and_approved_work_are_revised_too(repo):
    issue = repo.create("One")
    execute(repo, "echo first > a.txt", land="review")
    repo.vc("revise", issue, "-m", "Add more")
    execute(repo, MORE, land="review")
    repo.vc("approve", issue, "--no-gates")

    repo.vc("revise", issue, "-m", "More yet")
    repo.vc("revise", issue, "-m", "Be brief")
    execute(repo, keeping_prompts(repo, MORE))

    assert (landed(repo), text(repo)) == ([issue], ["first", "more", "more"])
    assert repo.sql("SELECT errand FROM runs WHERE change_requests LIKE '%brief%'") == [
        ("approve",)
    ]


def test_a_person_may_finish_a_revision_and_send_that_back(repo, first):
    repo.vc("revise", first, "-m", "Add more")
    repo.run("sh", "-c", "echo mine >> a.txt", cwd=repo.vc("takeover", first, "--no-gates")["path"])
    repo.vc("submit", first, "--no-gates")

    repo.vc("revise", first, "-m", "More yet")
    execute(repo, MORE)

    assert (landed(repo), text(repo)) == ([first], ["first", "mine", "more"])


def test_no_assessor_closes_it_and_the_reviewer_sees_the_words(repo, first):
    repo.vc("revise", first, "-m", "Add more lines")

    phases = supervised(repo, MORE, assess=answer(PROCEED | {"verdict": "already_done"}))

    assert (phases, landed(repo)) == (["work", "review"], [first])
    assert "Add more lines" in (repo.scratch / "review").read_text()


@pytest.mark.parametrize("is_accepted", [False, True])
def test_an_agent_that_finds_nothing_to_change_has_to_ask(repo, first, is_accepted):
    if is_accepted:
        repo.vc("accept")
    repo.vc("revise", first, "-m", "Add more")

    execute(repo, f"git checkout -q HEAD -- . ; git clean -qf; {report('already_done', 'Fine')}")

    assert endings(repo)[-1] == ("held", "question")
    repo.vc("retry", first, "-m", "No, do add more")
    execute(repo, MORE)
    assert text(repo) == ["first", "more"]


def test_a_target_that_is_checked_out_keeps_the_landing_and_holds_the_issue(repo, first):
    repo.git("worktree", "add", "-q", repo.scratch / "look", "vc/landed")

    done = repo.vc("revise", first, "-m", "Add more")

    assert "yet to leave" in done["not_taken_because"]
    assert "checked out" in repo.run("vc", "accept", status=1).stderr
    repo.git("worktree", "remove", repo.scratch / "look")
    execute(repo, MORE)
    assert (landed(repo), text(repo)) == ([first], ["first", "more"])


def test_a_landing_that_has_yet_to_leave_is_not_counted_as_waiting(repo, first):
    repo.git("worktree", "add", "-q", repo.scratch / "look", "vc/landed")

    repo.vc("revise", first, "-m", "Add more")

    status = repo.vc("status")
    assert (landed(repo), status["landings_waiting"], status["base_moved"]) == ([first], 0, False)


def test_an_accept_that_overtakes_it_makes_it_a_follow_up(repo, first):
    repo.create("Later")
    execute(repo)
    revising = repo.start("vc", "revise", first, "-m", "Add more", "--gate", pause(repo))
    with while_paused(repo):
        repo.vc("accept")

    assert "further commit" in " ".join(revising.communicate()[0].split())
    assert repo.show(first)["status"] == "open"


def test_it_stops_an_accept_that_it_overtakes(repo, first):
    accepting = repo.start("vc", "accept", "--gate", pause(repo))
    with while_paused(repo):
        repo.vc("revise", first, "-m", "Add more")

    assert "sent back" in accepting.communicate()[1]
    assert landed(repo, "main") == []


def test_a_run_under_way_lands_without_it(repo, first):
    later = repo.create("Later")
    agent = by_run(First=MORE, Later=f"{pause(repo)}; {WRITE_A_FILE}")
    executor = repo.start("vc", "execute", "--drain", "--no-gates", "--agent-command", agent)
    with while_paused(repo):
        assert "being worked on" in repo.run("vc", "revise", later, "-m", "No", status=1).stderr
        repo.vc("revise", first, "-m", "Add more")

    assert "put back" not in executor.communicate()[0].lower()
    assert (landed(repo), text(repo)) == ([later, first], ["first", "more"])


def test_refusals_name_the_way_on(repo, first):
    fresh = repo.create("Fresh")

    for command in ("retry", "reject", "resume", "takeover"):
        assert f"vc revise {first}" in repo.run("vc", command, first, status=1).stderr
    assert "-m TEXT" in repo.run("vc", "revise", first, "-m", " ", status=2).stderr
    assert "vc retry" in repo.run("vc", "revise", fresh, "-m", "More", status=1).stderr
    assert "--into" in repo.run("vc", "revise", first, "-m", "More", "--into", "x", status=1).stderr
    assert (landed(repo), repo.show(first)["status"]) == ([first], "closed")


def test_comments_on_lines_come_from_stdin_or_over_http(repo, first):
    words = "Close.\n./a.txt:1:3: Say more,\nmuch more\nb.txt:7: Where is this?\n"

    found, missed = repo.vc("revise", first, "-m", "-", stdin=words)["comments"]

    assert (found["text"], found["quote"]) == ("Say more,\nmuch more", ">    1 | first")
    assert (missed["line"], missed["quote"]) == (7, "")
    comment = {"path": "a.txt", "line": 1, "text": "In capitals"}
    Dashboard(repo).post(f"issues/{first}/revise", comments=[comment])
    assert repo.show(first)["comments"][-1]["text"] == "a.txt:1: In capitals"
