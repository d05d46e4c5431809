"""Hooks that edit a message, reject one, or would reject any change at all."""

import pytest

from executor.errors import ExecutorError
from executor.operations.approve import approve
from executor.operations.doctor.readiness import examine
from tests.support.executing import assert_nothing_left_behind, endings, report
from tests.support.hooks import calls, counting, hook
from tests.support.in_process import execute, open_context
from tests.support.messages import landed_message

pytestmark = pytest.mark.usefixtures("users_shell")

LANDED, NOT_CHARGED = ("landed", None), ("interrupted", "environment")
WANTS_SIGN_OFF = 'grep -q "^Signed-off-by: " "$1" || { echo "No sign-off"; exit 1; }'
NO_HACKS = 'if grep -qi hack "$1"; then echo "Do not say hack"; exit 1; fi'
A_HACK = report(subject="Add a hack", summary="The hack is small.")


def work(repo, agent="touch one", **settings):
    repo.create("Quote commas", "-t", "bug")
    return execute(repo, counting(repo, agent), **settings)


def doctors_verdict(repo, **settings):
    checks = examine(open_context(repo, **settings)[0].project)
    [check] = (it for it in checks if it.name == "hooks")
    return check


def test_the_hooks_run_in_gits_order_and_are_told_what_git_tells_them(repo):
    told = """$# $2 $(basename "$1") $GIT_EDITOR $GIT_AUTHOR_NAME <$GIT_AUTHOR_EMAIL>"""
    staged = "$(git diff --cached --name-only)"
    hook(repo, "pre-commit", "touch two; git add two")
    hook(repo, "prepare-commit-msg", f'echo "Prepared: {told}" {staged} >> "$1"')
    hook(repo, "commit-msg", f'printf "Checked: {told}  \\n\\n\\n" >> "$1"')

    work(repo)

    repo.write({"one": ""})
    repo.git("add", "one")
    repo.git("commit", "-m", "Mine")
    by_git = repo.git("log", "-1", "--format=%B").split("\n")[1:]
    assert landed_message(repo).split("\n")[-2:] == by_git
    assert by_git[0].endswith("one two")


@pytest.mark.parametrize(
    ("name", "script", "said"),
    [
        ("pre-commit", "echo No $((6*7)); exit 1", "No 42"),
        ("pre-commit", "git symbolic-ref HEAD", "detached HEAD"),
        ("pre-commit", "date +%N > stamp; git add stamp; exit 1", "pre-commit hook rejected"),
        ("commit-msg", "exec < /dev/tty", "no terminal"),
        ("prepare-commit-msg", 'echo Mine > "$1"', "alters the Vc- trailers"),
        ("prepare-commit-msg", "exit 1", "prepare-commit-msg hook rejected"),
        ("commit-msg", '! grep -q ^Vc- "$1"', "commit-msg hook rejected"),
        ("commit-msg", WANTS_SIGN_OFF, 'commit_trailers = ["Signed-off-by'),
    ],
)
def test_a_hook_that_rejects_any_change_is_found_and_costs_no_call(repo, name, script, said):
    hook(repo, name, script)
    state = [
        ("status", "--porcelain", "--ignored", ":!.beads"),
        ("for-each-ref",),
        ("worktree", "list"),
    ]
    before = [repo.git(*it) for it in state]

    check = doctors_verdict(repo)

    assert (check.status, said in check.detail) == ("failed", True)
    assert [repo.git(*it) for it in state] == before
    assert_nothing_left_behind(repo)
    with pytest.raises(ExecutorError) as stop:
        work(repo)
    assert str(stop.value) == check.detail
    assert (endings(repo), calls(repo)) == ([NOT_CHARGED], [])


def test_the_doctor_warns_of_a_hook_that_fails_for_one_kind_of_file(repo):
    repo.commit({"shop.py": "TAX = 20\n"})
    hook(repo, "pre-commit", "git diff --cached --name-only '*.py' | xargs -r no-such-linter")

    check = doctors_verdict(repo)

    assert (check.status, "no-such-linter" in check.detail) == ("warning", True)


def test_a_hook_that_hangs_is_waited_for_once(repo, overrun):
    hook(repo, "commit-msg", f"echo . >> {repo.scratch}/tries; {overrun}; sleep 300")

    assert "ran over" in doctors_verdict(repo).detail
    assert (repo.scratch / "tries").read_text() == ".\n"


def test_a_hook_that_breaks_during_the_work_costs_no_repair(repo):
    hook(repo, "pre-commit", f"test ! -e {repo.scratch}/calls")

    with pytest.raises(ExecutorError, match="trial commit"):
        work(repo)

    assert (endings(repo), calls(repo)) == ([NOT_CHARGED], ["work"])


def test_demands_that_the_projects_own_commits_meet_are_no_fault(repo):
    repo.commit({"NEWS": "one"}, "[shop] Start the news")
    hook(repo, "pre-commit", "git diff --cached --name-only | grep -q NEWS")
    hook(repo, "commit-msg", """grep -q '^\\[shop\\] ' "$1" """)

    work(repo, f"ls > NEWS; {report(subject='[shop] Quote commas')}")

    assert landed_message(repo).startswith("[shop] Quote commas\n")
    assert "trial" not in repo.git("show", "vc/landed:NEWS")


def test_a_demand_for_a_file_that_the_last_commits_left_alone_is_no_fault(repo):
    for name in ("NEWS", "one", "two"):
        repo.commit({name: ""})
    hook(repo, "pre-commit", "git diff --cached --name-only | grep -q NEWS")

    work(repo, "if [ $VC_PHASE = work ]; then touch three; else echo Three > NEWS; fi")

    assert (endings(repo), calls(repo)) == ([LANDED], ["work", "repair"])


def test_a_demand_that_the_subject_names_a_changed_file_is_no_fault(repo):
    repo.commit({"cart": ""}, "cart: start")
    named = """$(head -1 "$1" | cut -d: -f1)"""
    hook(repo, "commit-msg", f'git diff --cached --name-only | grep -qxF "{named}"')

    work(repo, f"echo 1 > cart; {report(subject='cart: quote commas')}")

    assert endings(repo) == [LANDED]


def test_an_issue_without_the_ticket_that_a_hook_wants_does_not_stop_the_others(repo):
    hook(repo, "commit-msg", 'grep -q JIRA-7 "$1"')
    repo.create("JIRA-7 Round the tax", "-p", "3")

    work(repo, repairs=0)

    assert sorted(endings(repo)) == [("held", "question"), LANDED]


@pytest.mark.parametrize("script", ["exec < /dev/tty && cz --hook", "git symbolic-ref HEAD"])
def test_a_hook_that_prepares_a_message_for_a_person_is_skipped_with_a_warning(repo, script):
    hook(repo, "prepare-commit-msg", script)

    check, said = doctors_verdict(repo), work(repo)

    assert (check.status, endings(repo)) == ("warning", [LANDED])
    assert check.detail in said


def test_a_hook_that_runs_the_tests_lets_a_red_target_be_fixed(repo):
    hook(repo, "pre-commit", "test -e fix")

    work(repo, "touch fix $VC_RUN_ID", gate="test -e fix")

    assert endings(repo) == [LANDED, LANDED]


def test_trailers_can_be_added(repo):
    hook(repo, "commit-msg", WANTS_SIGN_OFF)

    work(repo, commit_trailers=["Signed-off-by: Jo <jo@example.com>"])

    assert landed_message(repo).endswith("\nVc-Agent: script\nSigned-off-by: Jo <jo@example.com>")


@pytest.mark.parametrize("settings", [{}, {"commit_subject": "{kind}: {title}"}])
def test_a_subject_in_the_wrong_form_is_fixed_without_the_agent(repo, settings):
    hook(repo, "commit-msg", """head -1 "$1" | grep -q '^fix: [a-z]'""")

    work(repo, **settings)

    assert landed_message(repo).startswith("fix: quote commas")
    assert calls(repo) == ["work"]


def test_the_agent_is_asked_for_the_message_alone_and_its_edits_are_discarded(repo):
    hook(repo, "commit-msg", NO_HACKS)
    better = report(subject="Quote commas in cells", summary="They split a cell.")
    again = f"cat > {repo.scratch}/prompt; echo redone | tee one two; {better}"

    work(repo, f"if [ $VC_PHASE = work ]; then echo good > one; {A_HACK}; else {again}; fi")

    assert landed_message(repo).startswith("Quote commas in cells\n\nThey split a cell.\n\n")
    assert repo.git("diff", "--name-only", "main", "vc/landed") == "one"
    assert repo.git("show", "vc/landed:one") == "good"
    prompt = (repo.scratch / "prompt").read_text()
    assert all(it in prompt for it in ("Do not say hack", "Add a hack", "Edit no file"))


@pytest.mark.parametrize("again", [A_HACK, "exit 1", "true"])
def test_with_no_better_message_the_issues_title_is_used(repo, again):
    hook(repo, "commit-msg", NO_HACKS)

    work(repo, f"if [ $VC_PHASE = work ]; then touch one; {A_HACK}; else {again}; fi", repairs=1)

    assert landed_message(repo).startswith("Quote commas\n\nVc-Issue: ")
    assert calls(repo) == ["work", "repair"]


def test_work_with_no_acceptable_message_is_held_and_never_redone(repo):
    hook(repo, "commit-msg", '! grep -qi commas "$1"')

    work(repo, repairs=0, max_attempts=3)

    assert (endings(repo), calls(repo)) == ([("held", "question")], ["work"])
    hook(repo, "commit-msg", """head -1 "$1" | grep -q '^fix: '""")
    approve(open_context(repo)[0], repo.runs()[0]["issue"])
    assert landed_message(repo).startswith("fix: quote commas")
