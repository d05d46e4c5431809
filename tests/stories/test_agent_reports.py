"""The six statuses of a report, and what becomes of discoveries."""

import json

import pytest

from tests.support.executing import (
    blocker,
    by_run,
    command_line,
    drain,
    endings,
    pause,
    report,
    subtask,
    while_paused,
)


def edges(issue):
    return {it["id"]: it["dependency_type"] for it in issue.get("dependencies", [])}


def titled(repo, title):
    return [issue["id"] for issue in repo.bd("list", "--all") if issue["title"] == title]


def test_a_question_parks_the_issue_and_the_answer_reaches_the_next_attempt(repo):
    issue = repo.create("Ask")
    agent = by_run(
        Ask_1=f"echo draft > notes; {report('question', 'Gross or net?')}",
        Ask_2="grep -o 'Net, please' >> notes",
    )

    assert "Gross or net?" in drain(repo, agent).stdout

    assert endings(repo) == [("held", "question")]
    assert "Gross or net?" in repo.show(issue)["comments"][0]["text"]
    repo.vc("retry", issue, "-m", "Net, please")
    drain(repo, agent)
    assert repo.git("show", "vc/landed:notes") == "draft\nNet, please"
    assert "labels" not in repo.show(issue)


def test_a_claim_of_success_with_nothing_to_land_never_closes(repo):
    repo.commit({".beads/notes.md": "old\n"})
    idle, clerk, stuck = repo.create("Idle"), repo.create("Clerk"), repo.create("Stuck")
    agent = by_run(
        Idle=report(),
        Clerk="echo new > .beads/notes.md; git commit -qam Notes",
        Stuck=report("blocked", "Something is in the way"),
    )

    drain(repo, agent, "--max-attempts", "1")

    assert endings(repo) == [("failed", "no_change")] * 2 + [("held", "question")]
    assert {repo.show(issue)["status"] for issue in (idle, clerk, stuck)} == {"blocked"}


def test_already_done_closes_without_a_commit(repo):
    issue = repo.create("Done")

    drain(repo, report("already_done", "README.md says so"))

    assert endings(repo) == [("already_done", None)]
    assert "README.md says so" in repo.show(issue)["close_reason"]
    assert repo.git("rev-list", "main..vc/landed") == ""


def test_partial_and_decomposed_issues_come_back_after_their_subtasks(repo):
    big, huge = repo.create("Big", "-p", "1"), repo.create("Huge", "-p", "3")
    agent = by_run(
        Big_1=f"touch half; {report('partial', 'Half', subtask('Rest'))}",
        Huge_1=report("decomposed", "Two parts", subtask("One"), subtask("Two")),
        Huge_2=report("already_done", "Both parts are in"),
    )

    drain(repo, agent)

    assert [(run["issue"], run["outcome"]) for run in repo.runs()] == [
        (big, "partial"),
        (f"{big}.1", "landed"),
        (big, "landed"),
        (huge, "decomposed"),
        (f"{huge}.1", "landed"),
        (f"{huge}.2", "landed"),
        (huge, "already_done"),
    ]
    assert repo.git("rev-list", "--count", "main..vc/landed") == "5"


def test_the_fifth_postponement_parks_the_issue(repo):
    issue = repo.create("Endless")

    drain(repo, f"echo more >> log; {report('partial', 'A bit more')}")

    assert endings(repo) == [("partial", None)] * 5
    assert repo.show(issue)["status"] == "blocked"


def test_a_discovered_blocker_is_next_and_the_blocked_issue_then_resumes(repo):
    stuck, other = repo.create("Stuck", "-p", "0"), repo.create("Other", "-p", "1")
    agent = by_run(Stuck_1=report("blocked", "No parser", blocker("Write the parser")))

    drain(repo, agent, "--once")

    [parser] = titled(repo, "Write the parser")
    assert (repo.show(stuck)["status"], edges(repo.show(stuck))) == ("open", {parser: "blocks"})
    assert edges(repo.show(parser)) == {stuck: "discovered-from"}
    drain(repo, agent)
    assert [run["issue"] for run in repo.runs()] == [stuck, parser, stuck, other]


def test_each_discovery_meets_the_fate_that_its_match_calls_for(repo):
    known = repo.create("CSV export: drops commas", "-l", "no-auto-claim")
    fixed, refused = repo.create("Login fails"), repo.create("Use tabs")
    meanwhile = repo.create("Typo in help", "-l", "no-auto-claim")
    repo.bd("close", fixed)
    repo.bd("close", refused, "--reason", "Won't fix: we use spaces")
    closed_before = [repo.show(fixed), repo.show(refused)]
    source = repo.create("Source")
    found = [
        {"title": "csv EXPORT drops commas!", "description": "Also in TSV"},
        *("Login fails", "login fails", "Use tabs", "Typo in help", "Brand new", "Source"),
    ]
    agent = f"touch a; {pause(repo)}; {report('completed', 'Did it', *found)}"
    executor = repo.start(*command_line(agent, "--drain", "--json"))
    with while_paused(repo):
        repo.bd("close", meanwhile)

    events = [json.loads(line) for line in executor.communicate()[0].splitlines()]

    [new], [regression] = titled(repo, "Brand new"), set(titled(repo, "Login fails")) - {fixed}
    assert [(event["fate"], event["tracked_as"]) for event in events if "fate" in event] == [
        ("duplicate", known),
        ("regression", regression),
        ("duplicate", regression),
        ("rejected", refused),
        ("fixed", meanwhile),
        ("filed", new),
        ("duplicate", source),
    ]
    assert "Also in TSV" in repo.show(known)["comments"][0]["text"]
    assert edges(repo.show(regression)) == {source: "discovered-from", fixed: "related"}
    assert repo.show(new)["labels"] == ["no-auto-claim"]
    for before in closed_before:
        assert repo.show(before["id"])["updated_at"] == before["updated_at"]


def test_a_blocker_that_would_be_awaited_in_vain_becomes_a_question(repo):
    repo.create("Theirs", "-a", "someone")
    repo.bd("close", repo.create("Refused"), "--reason", "rejected")
    wanted = {"Aa": "Theirs", "Bb": "Refused", "Cc": "Cc", "Dd": "Follower", "Ee": "Parent"}
    for title in ("Aa", "Bb", "Cc"):
        repo.create(title)
    repo.create("Follower", "--deps", repo.create("Dd"))
    repo.create("Ee", "--parent", repo.create("Parent"))
    agent = by_run(**{key: report("blocked", "Stuck", blocker(it)) for key, it in wanted.items()})

    drain(repo, agent)

    assert endings(repo) == [("held", "question")] * 5


def test_a_chain_of_blockers_ends_after_two_generations(repo):
    repo.create("Root")
    blocked = report("blocked", "Stuck", blocker("Needs ID")).replace("ID", "'$VC_RUN_ID'", 1)

    drain(repo, blocked)

    assert endings(repo) == [("blocked", None), ("blocked", None), ("held", "question")]
    assert len(repo.bd("list", "--label", "no-auto-claim")) == 1


@pytest.mark.parametrize(("status", "cause", "exit_status"), [(75, "quota", 0), (77, "login", 1)])
def test_a_fault_of_the_account_is_not_charged_to_the_issue(repo, status, cause, exit_status):
    issue = repo.create("Innocent")

    drain(repo, f"exit {status}", "--once", "--max-attempts", "1", status=exit_status)

    assert endings(repo) == [("interrupted", cause)]
    assert repo.show(issue)["status"] == "open"


def test_already_done_does_not_close_an_issue_that_a_person_has_taken(repo):
    issue = repo.create("Taken")
    executor = repo.start(*command_line(f"{pause(repo)}; {report('already_done')}", "--drain"))

    with while_paused(repo):
        repo.bd("update", issue, "--assignee", "someone")

    assert executor.wait() == 0
    assert endings(repo) == [("interrupted", "superseded")]
    assert (repo.show(issue)["status"], repo.show(issue)["assignee"]) == ("in_progress", "someone")


def test_a_repair_adds_to_the_summary_and_a_failure_keeps_its_discoveries(repo):
    repo.create("Mended")
    repo.create("Broken")
    agent = by_run(
        Mended=f"if [ -e bad ]; then rm bad; {report(summary='Removed bad')}\n"
        f"else touch good bad; {report(summary='Added good')}; fi",
        Broken=f"{report('completed', 'Did it', 'Worth knowing')}; exit 1",
    )

    drain(repo, agent, "--max-attempts", "1", gate="test ! -e bad")

    assert "Added good\n\nRemoved bad" in repo.git("log", "-1", "--format=%b", "vc/landed")
    assert len(titled(repo, "Worth knowing")) == 1
