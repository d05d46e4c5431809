"""What `vc accept --sure` and `auto_accept = "sure"` meet among landings that need each other."""

import random

import pytest

from executor.operations.accept import accept, accept_if_possible, only_sure
from tests.stories.test_sure import issues, reasons, record
from tests.support.executing import by_run, drain
from tests.support.in_process import execute, open_context

pytestmark = pytest.mark.usefixtures("users_shell")
NEEDS_LIB = "test ! -e app || test -e lib"


def files(repo, ref="main"):
    return set(repo.git("ls-tree", "--name-only", ref).split()) - {"README.md", ".beads"}


def night(repo, gate="true", **scripts):
    made = [repo.create(title) for title in scripts]
    execute(repo, by_run(**scripts), gate)
    return made


def test_a_landing_that_fails_the_gates_alone_is_left_and_the_rest_come(repo):
    lib, app, docs = night(repo, NEEDS_LIB, Lib="touch lib", App="touch app", Docs="touch docs")
    record(repo, lib, "unpinned", "nothing needs it")

    foreseen = repo.vc("accept", "--sure", "--dry-run")
    assert (reasons(foreseen["would_leave"]), foreseen["would_run_gates"]) == (
        {lib: "doubts"},
        True,
    )
    done = repo.vc("accept", "--sure")

    assert (issues(done["accepted"]), files(repo)) == ([docs], {"docs"})
    assert reasons(done["left"]) == {lib: "doubts", app: "gates"}
    assert issues(repo.vc("accept")["accepted"]) == [lib, app]


def test_the_night_tries_a_hopeless_landing_once_on_whichever_executor(repo):
    gate = f"echo >> {repo.scratch}/gated; {NEEDS_LIB}"
    lib, _ = night(repo, gate, Lib="touch lib", App="touch app")
    record(repo, lib, "unpinned", "nothing needs it")

    def gate_runs_after_a_try():
        context, _ = open_context(repo, gate=gate, auto_accept="sure")
        accept_if_possible(context.project, context.target)
        return (repo.scratch / "gated").read_text()

    assert gate_runs_after_a_try() == gate_runs_after_a_try()
    assert files(repo) == set()
    repo.vc("accept", lib)
    gate_runs_after_a_try()
    assert files(repo) == {"lib", "app"}


def test_the_night_accepts_around_a_doubtful_landing(repo):
    [odd] = night(repo, Odd="touch odd")
    record(repo, odd, "flaky", "it passed on a second try")
    repo.commit({"vc.toml": 'auto_accept = "sure"\n'})
    later = [repo.create(title) for title in ("One", "Two", "Three")]

    said = drain(repo, by_run(), "--workers", "2")

    assert "1 doubtful landing to read first: vc diff" in said.stdout
    assert files(repo) == {"vc.toml", *(f"{it}.txt" for it in later)}
    assert issues(repo.vc("report")["landed"]) == [odd]


@pytest.mark.parametrize("doubted", ["landing", "undo"])
def test_a_landing_and_its_undo_are_left_together_and_a_later_try_comes(repo, doubted):
    [one] = night(repo, One="touch first")
    if doubted == "landing":
        record(repo, one, "flaky", "it passed on a second try")
    repo.vc("undo", one, "--gate", "true")
    if doubted == "undo":
        record(repo, one, "flaky", "it passed on a second try")
    repo.vc("retry", one)
    execute(repo, "touch second", max_attempts=3)

    done = repo.vc("accept", "--sure")

    assert sorted(it["reason"] for it in done["left"]) == ["doubts", "undone"]
    assert files(repo) == {"second"}


def test_a_landing_is_not_sure_before_its_run_ends_nor_without_a_record(repo):
    one, two = night(repo, One="touch one", Two="touch two")
    repo.sql(f"UPDATE runs SET ended_at = NULL, outcome = 'running' WHERE issue_id = '{one}'")

    assert reasons(repo.vc("accept", "--sure", one)["left"]) == {one: "running"}
    repo.lose_database()
    assert reasons(repo.vc("accept", "--sure")["left"]) == {one: "doubts", two: "doubts"}
    assert files(repo) == set()


def test_a_landing_that_takes_back_a_doubtful_line_is_left_with_it(repo):
    repo.commit({"rate": "1\n"})
    bend, mend = night(repo, Bend="echo 2 > rate", Mend="echo 1 > rate; touch more")
    record(repo, bend, "unpinned", "nothing needs it")

    assert reasons(repo.vc("accept", "--sure")["left"]) == {bend: "doubts", mend: "conflict"}


@pytest.mark.parametrize("seed", range(2))
def test_no_doubtful_line_comes_in_and_no_waiting_work_is_lost(repo, seed):
    chance, names = random.Random(seed), list("ABCDEF")
    repo.commit(dict.fromkeys("xy", "1\n2\n3\n4\n"))
    edits = {it: f"sed -i '{chance.randint(1, 4)}s/$/{it}/' {chance.choice('xy')}" for it in names}
    made = dict(zip(names, night(repo, **edits), strict=True))
    for name in (doubtful := chance.sample(names, 2)):
        record(repo, made[name], "unpinned", "nothing needs it")
    whole = repo.git("rev-parse", "vc/landed^{tree}")
    context, _ = open_context(repo)

    accepted = accept(context.project, context.target, sure=(choice := only_sure(context.project)))

    assert set(doubtful).isdisjoint(repo.git("show", "main:x", "main:y"))
    assert repo.git("rev-parse", "vc/landed^{tree}") == whole
    assert len(accepted) + len(choice.left) == len(names)
    assert len(context.target.waiting()) == len(choice.left)


def test_the_report_says_why_work_is_held_and_gives_its_doubt(repo):
    [held] = night(repo, Held="echo 'repairs = 9' > vc.toml")
    record(repo, held, "flaky", "it passed on a second try")

    screen = repo.run("vc", "report").stdout

    assert "A person must look at this change: vc.toml" in screen
    assert "flaky: it passed on a second try" in screen
