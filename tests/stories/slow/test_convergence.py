"""Discoveries are filed once, within limits, and the executor always ends."""

import json
import shlex

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from executor import backlog
from executor.agents.report import Report
from executor.outcome import Cause, Outcome, RunResult, failed, held
from executor.run.finish import finish_run
from storage.ledger import discoveries, executors, runs
from storage.tracker import changes, queries, readiness
from storage.tracker.queries import Filter
from tests.support.executing import WRITE_A_FILE, blocker, by_run, endings, report
from tests.support.in_process import execute, open_context

pytestmark = pytest.mark.usefixtures("users_shell")

COMMAS = "CSV export does not quote commas in cells"
REWORDED = {"title": "Quote commas in CSV cells", "description": "Seen in export.py", "priority": 0}


def finding(*found):
    return f"{WRITE_A_FILE}; {report('completed', 'Did it', *found)}"


def judged(repo, worker, *rulings, judge=None, **settings):
    answer = shlex.quote(json.dumps({"rulings": rulings}))
    judge = judge or f"cat >> {repo.scratch}/asked; printf %s {answer} > $VC_REPORT_FILE"
    agents = {"script": {"command": worker}, "boss": {"command": judge}}
    supervisor = {"agent": "boss", "assess": False, "review": False}
    return execute(repo, agents=agents, supervisor=supervisor, **settings)


def sightings(repo):
    with open_context(repo)[0].project.reading() as db:
        return discoveries.select(db)


@pytest.mark.parametrize("supervisor", ["none", "unsure", "broken"])
def test_a_score_alone_merges_nothing(repo, supervisor):
    known = repo.create(COMMAS, "-l", "no-auto-claim")
    repo.create("Source", "-p", "3")
    if supervisor == "none":
        execute(repo, finding(REWORDED))
    else:
        unsure = {"report": 1, "verdict": "unsure", "of": known}
        judged(repo, finding(REWORDED), unsure, judge="exit 1" if supervisor == "broken" else None)

    [sighting] = sightings(repo)
    filed = repo.show(sighting.issue_id)
    assert endings(repo) == [("landed", None)]
    assert (sighting.fate, filed["priority"]) == ("possible_duplicate", 3)
    assert (known, "related") in [(it["id"], it["dependency_type"]) for it in filed["dependencies"]]


def test_a_sighting_is_noted_on_an_issue_that_has_other_comments(repo):
    known = repo.create(COMMAS, "-l", "no-auto-claim")
    repo.bd("comments", "add", known, "Customers have noticed")
    source = repo.create("Source")

    execute(repo, finding(COMMAS))

    assert [comment["text"] for comment in repo.show(known)["comments"]] == [
        "Customers have noticed",
        f"Found again (sighting 2) while working on {source}: {COMMAS}",
    ]


def test_one_call_judges_a_report_against_the_tracker_and_itself(repo):
    known = repo.create(COMMAS, "-l", "no-auto-claim", "-d", "In writer.py")
    repo.create("Source")
    found = (REWORDED, "Login times out after 30 seconds", "The login times out", "Login is ugly")

    judged(
        repo,
        finding(*found),
        {"report": 1, "verdict": "duplicate", "of": known},
        {"report": 3, "verdict": "duplicate", "of": "report 2"},
        {"report": 4, "verdict": "new"},
    )

    merged, login, again, other = sightings(repo)
    assert [it.fate for it in (merged, login, again, other)] == ["duplicate", "filed"] * 2
    assert (merged.issue_id, again.issue_id) == (known, login.issue_id)
    [note] = [comment["text"] for comment in repo.show(known)["comments"]]
    assert all(words in note for words in ("sighting 2", REWORDED["title"], "Seen in export.py"))
    prompt = (repo.scratch / "asked").read_text()
    assert prompt.count("You are judging") == 1
    assert "Only the report names: export.py\nOnly this candidate names: writer.py" in prompt


def test_two_workers_that_report_one_thing_in_other_words_file_it_once(repo):
    repo.create("Aa")
    repo.create("Bb")
    meet = f"touch {repo.scratch}/in-$VC_RUN_ID; until [ $(ls {repo.scratch}/in-* | wc -l) = 2 ]"
    worker = f"{meet}; do sleep 0.02; done\n" + by_run(Aa=finding(COMMAS), Bb=finding(REWORDED))
    first = r"$(sed -n 's/^Candidate \[\(.*\)\]:.*/\1/p' | head -1)"
    ruling = '{"rulings": [{"report": 1, "verdict": "duplicate", "of": "%s"}]}'

    judged(repo, worker, judge=f"printf '{ruling}' \"{first}\" > $VC_REPORT_FILE", workers=2)

    assert sorted(it.fate for it in sightings(repo)) == ["duplicate", "filed"]


def test_dedup_shows_each_decision_and_changes_nothing(repo):
    original, copy = repo.create(COMMAS), repo.create("Commas break the export")
    fixed, refused = repo.create("Login fails"), repo.create("Use tabs")
    for issue, reason in (
        (copy, f"Duplicate of {original}."),
        (fixed, "Done"),
        (refused, "wontfix"),
    ):
        repo.bd("close", issue, "--reason", reason)
    before = repo.issue_file.read_bytes()
    expected = {
        "commas break the export!": ("duplicate", original),
        REWORDED["title"]: ("possible_duplicate", original),
        "Login fails": ("regression", fixed),
        "Use tabs": ("rejected", refused),
        "Translate the manual into Welsh": ("new", None),
    }

    results = {title: repo.vc("dedup", "--title", title) for title in expected}

    assert {k: (v["decision"], v["duplicate_of"]) for k, v in results.items()} == expected
    assert results[REWORDED["title"]]["candidates"][0]["id"] == original
    assert repo.issue_file.read_bytes() == before


def test_a_flood_of_proposals_is_capped_and_stays_readable(repo):
    repo.bd("close", repo.create("Use tabs"), "--reason", "rejected")
    for number in range(7):
        repo.create(f"Source {number}")
    trivia = finding("Use tabs", *(f"w{number}RUN" for number in range(19)))

    told = execute(repo, trivia.replace('RUN"', "'${VC_RUN_ID#r-}'\""))

    fates = [it.fate for it in sightings(repo)]
    assert [fates.count(it) for it in ("filed", "rejected", "over_limit")] == [25, 7, 108]
    assert len(repo.bd("list", "--label", "no-auto-claim")) == 25
    assert "5 related issues a run" in told
    assert "25 related issues a day" in told


def test_a_growing_backlog_admits_only_blockers(repo):
    for title in ("Aa", "Bb", "Cc"):
        repo.create(title)
    agent = by_run(
        Aa=finding("One", "Two"),
        Bb=finding("Three"),
        Cc_1=report("blocked", "Stuck", "Four", blocker("Five")),
    )

    told = execute(repo, agent, discovery={"window": 2})

    fates = {it.title: it.fate for it in sightings(repo)}
    assert (fates["Three"], fates["Four"], fates["Five"]) == ("filed", "over_limit", "filed")
    assert "only blockers are filed" in told


def test_a_flaky_gate_is_filed_once_even_after_its_issue_is_closed(repo):
    flaky = f"test ! -e one.txt || ! mkdir {repo.scratch}/$(git rev-parse HEAD)"
    for _ in range(2):
        repo.create("Source")
        execute(repo, "echo $VC_RUN_ID > one.txt", flaky)
        [issue] = repo.bd("list", "--all", "--label", "flaky-gate")
        repo.bd("close", issue["id"])

    assert endings(repo) == [("landed", None)] * 2


ENDINGS = [
    RunResult(Outcome(name)) for name in ("partial", "decomposed", "blocked", "already_done")
]
ENDINGS += [failed(Cause.GATE, ""), held(Cause.QUESTION, "")]
reported = st.tuples(
    st.sampled_from(["Aa", "Bb", "Root", "new {}", "fresh {}"]),
    st.sampled_from(["related", "blocker", "subtask"]),
)


@settings(max_examples=25)
@given(st.lists(st.tuples(st.sampled_from(ENDINGS), st.lists(reported, max_size=3)), min_size=1))
def test_whatever_agents_report_the_executor_ends_and_nothing_waits_in_silence(repo, script):
    """The real claim and the real settling, with the agent's part played from a script."""
    limits = {"blockers_per_run": 1, "subtasks_per_run": 1, "blockers_per_day": 10**6}
    project = open_context(repo, discovery=limits | {"subtasks_per_day": 10**6})[0].project
    with project.writing() as db:
        for table in ("discoveries", "runs", "executors", "labels", "dependencies", "issues"):
            db.run(f"DELETE FROM {table}")
        executors.begin(db, project.executor_id)
        changes.create(db, "Root", actor="Tester")

    for number in range(7 * (1 + 14 + 14**2) + 1):  # 7 runs an issue, each filing two
        ending, found = script[number % len(script)]
        discovered = [{"title": title.format(number), "relation": how} for title, how in found]
        said = Report(status="completed", summary="Did it", discovered=discovered)
        with project.writing() as db:
            claimed = backlog.claim_next(db, Filter(), project.executor_id, "t", lambda *_: "a")
            if claimed is None:
                break
            runs.update(db, claimed[0].id, report=said.model_dump_json())
        finish_run(project, claimed[0].id, ending)

    assert claimed is None
    with project.reading() as db:
        left = queries.matching(db, where=readiness.unfinished("i"))
    parked = [issue for issue in left if backlog.NEEDS_HUMAN in issue.labels]
    assert parked or all(backlog.NO_AUTO_CLAIM in issue.labels for issue in left)


def test_triage_accepts_merges_and_remembers_a_rejection(repo):
    known = repo.create(COMMAS, "-l", "no-auto-claim")
    repo.create("Source")
    agent = by_run(Source=finding("Speed up", "Repaint", REWORDED))
    execute(repo, agent)
    waiting = {it["title"]: it["id"] for it in repo.vc("triage")}
    good, bad, copy = (waiting.pop(title) for title in ("Speed up", "Repaint", REWORDED["title"]))
    follower = repo.create("Follower", "--deps", copy)

    done = repo.vc("triage", "--reject", bad, "--merge", copy, "--accept-all")

    assert (done, waiting) == ({"accepted": [good], "rejected": [bad], "merged": [copy]}, {})
    assert [it["id"] for it in repo.show(follower)["dependencies"]] == [known]
    assert "Seen in export.py" in repo.show(known)["comments"][0]["text"]
    repo.create("Source")
    execute(repo, agent)
    assert repo.show(good)["status"] == "closed"
    fates = {(it.fate, it.issue_id) for it in sightings(repo)}
    assert fates >= {("rejected", bad), ("duplicate", known)}
