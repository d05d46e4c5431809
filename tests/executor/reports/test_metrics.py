"""Each definition, on a ledger small enough to work out on paper.

Six issues are created at hour 0. `a` lands. `b` fails a gate, then lands. `c` asks a question.
`d` lands after a repair. `e` lands and is undone. `f` is cut short, taken over and submitted.
"""

import json

import pytest

from executor.outcome import PERSON
from executor.reports.metrics import metrics_report
from storage import times
from storage.ledger import events, runs
from storage.ledger.events import Event

START = times.parse("2026-03-01T00:00:00Z")
HOUR = 3600


def at(hour):
    return START + int(hour * times.HOUR)


RUNS = (
    # id, executor, agent, from, to, outcome, gates passed, cost, other columns
    ("a1", "e1", "quick", 0, 2, "landed", True, 1.0, {}),
    ("b1", "e1", "quick", 1, 2, "failed", False, 0.5, {}),
    ("b2", "e1", "<b>|slow", 2, 4, "landed", True, 2.0, {}),
    ("c1", "e1", "quick", 4, 5, "held", None, None, {"parked": True}),
    ("d1", "e1", "quick", 7, 9, "landed", True, 1.5, {}),
    ("e1", "e2", "quick", 9, 10, "landed", True, 1.0, {"undone_at": at(10.5)}),
    ("e2", "e2", PERSON, 10.25, 10.5, "landed", True, None, {"errand": "undo"}),
    ("f1", "e2", "quick", 11, 12, "interrupted", None, None, {}),
    ("f2", "e2", PERSON, 13, 14, "landed", True, None, {"errand": "submit"}),
)


@pytest.fixture
def db(repo, session):
    issue = {"title": "Work", "status": "open", "created_at": times.format_utc(START)}
    repo.issue_file.write_text("".join(json.dumps({"id": it, **issue}) + "\n" for it in "abcdef"))
    session.refresh()
    with session.database.transaction(write=True) as db:
        _write_runs(db)
        _write_details(db)
    with session.database.transaction(write=True) as db:
        yield db


def _write_runs(db):
    for executor in ("e1", "e2"):
        db.add("executors", id=executor, night=executor, pid=1, started_at=START)
    for run, executor, agent, start, end, outcome, passed, cost, rest in RUNS:
        who = {"id": run, "issue_id": run[0], "attempt": int(run[1]), "agent": agent}
        when = {"executor_id": executor, "started_at": at(start), "ended_at": at(end)}
        result = {"outcome": outcome, "gates_passed": passed, "cost_usd": cost}
        db.add("runs", target="vc/landed", **who, **when, **result, **rest)


def _write_details(db):
    call = {"agent": "quick", "output_bytes": 0, "answer_bytes": 0, "valid": True}
    for run, hour, phase, seconds in (
        ("a1", 1, "work", 100),
        ("d1", 8, "work", 300),
        ("d1", 8.5, "repair", 50),
    ):
        db.add("agent_calls", run_id=run, at=at(hour), phase=phase, seconds=seconds, **call)
    for run, hour, seconds in ((None, 0, 10), ("a1", 2, 20), ("d1", 9, 40)):
        result = {"tree": "t", "gate": "test", "result": "passed", "log": "gone"}
        db.add("gate_results", run_id=run, at=at(hour), seconds=seconds, **result)
    for run, chance in (("a1", 1.0), ("b1", 0.9), ("d1", 0.6), ("f1", 0.1)):
        opinion = {"phase": "assess", "about": "", "verdict": "proceed"}
        db.add(
            "opinions", run_id=run, at=START, answer=json.dumps({"confidence": chance}), **opinion
        )
    for position, fate in enumerate(("filed", "duplicate", "regression")):
        found = {"title": "More", "description": "", "relation": "related", "generation": 1}
        db.add("discoveries", run_id="a1", position=position, fate=fate, **found)
    events.record(db, Event("flaky_filed", "", at=at(9)))
    events.record(db, Event("strays", "", data={"count": 2}, at=at(1)))
    events.record(db, Event("strays", "", data={"count": 3}, at=at(8)))
    events.record(db, Event("takeover", "", issue_id="f", at=at(12.5)))
    events.record(db, Event("stage", "", at=at(1)))


def rows(report, key):
    return [tuple(row.values()) for row in report[key]]


def test_each_measure_comes_to_what_was_worked_out_on_paper(db):
    report = metrics_report(db)

    assert {it["key"]: (report[it["key"]], it["met"]) for it in report["measures"]} == {
        "missions_total": (6, None),
        "runs_total": (9, None),
        "missions_successful": (4, False),  # a, b, d, f
        "gate_pass_rate": (4 / 5, False),  # all but b1; a person's runs are left out
        "first_try_pass_rate": (2 / 4, None),  # a and e, but not b or d
        "human_intervention_rate": (3 / 6, False),  # c, e, f
        "longest_autonomous_run_s": (5 * HOUR, False),  # until c is parked, a and b1 counted once
        "convergence": (3 / 4, True),  # two discoveries and a flaky gate
        "lead_time_s": (6.5 * HOUR, None),  # the median of 2, 4, 9 and 14
        "cost_usd": (6.0, None),
        "cost_per_landed_usd": (1.5, None),
        "strays_found": (5, None),
    }
    assert report["measures"][0]["series"] == [1, 1, 2, 2, 3, 3, 3, 3, 4]
    assert all(len(it["series"]) == len(report["series_at"]) for it in report["measures"])


def test_stages_agents_and_confidence_come_to_what_was_worked_out_on_paper(db):
    report = metrics_report(db)

    assert rows(report, "stages") == [
        ("work", 2, 400, 200),
        ("gates", 2, 60, 30),
        ("repair", 1, 50, 50),
        ("baseline", 1, 10, 10),
    ]
    assert rows(report, "agents") == [("<b>|slow", 1, 1, 0, 1, 2), ("quick", 6, 2, 1, 3 / 4, 4)]
    assert rows(report, "confidence") == [(0.5, 0.7, 1, 0.6, 1), (0.9, 1, 2, 0.95, 0.5)]


def test_since_leaves_out_what_came_before(db):
    report = metrics_report(db, at(6))

    keys = ("missions_total", "cost_usd", "convergence", "strays_found", "longest_autonomous_run_s")
    assert [report[key] for key in keys] == [3, 2.5, 1 / 2, 3, 2 * HOUR]
    assert rows(report, "stages")[0] == ("work", 1, 300, 300)


def test_a_takeover_alone_is_an_intervention_and_cuts_the_run_that_it_falls_in(db):
    events.record(db, Event("takeover", "", issue_id="a", at=at(3)))

    report = metrics_report(db)

    assert report["human_intervention_rate"] == 4 / 6
    assert report["longest_autonomous_run_s"] == 3 * HOUR


def test_expiry_changes_no_metric(db):
    events.record(db, Event("takeover", "", issue_id="a", at=at(3)))
    before = metrics_report(db)

    assert events.count_expired(db, at(100)) == 1
    events.expire(db, at(100))

    assert metrics_report(db) == before


def test_the_table_and_the_markdown_give_goals_and_keep_text_as_text(repo, session):
    with session.database.transaction(write=True) as db:
        _write_runs(db)

    table = repo.run("vc", "metrics", "--since", "2026-01-01").stdout
    markdown = repo.run("vc", "metrics", "--markdown").stdout

    assert "Gate pass rate 80% ≥ 90% not met █▅▆▆▆▇▇▇▇" in " ".join(table.split())
    assert "| Gate pass rate | 80% | ≥ 90% | not met |" in markdown
    assert r"| \<b\>\|slow | 1 | 1 | 0 | 100% | \$2.00 |" in markdown
    assert repo.vc("metrics", "--since", "1s")["runs_total"] == 0
    assert "such as 8h" in repo.run("vc", "metrics", "--since", "2026-13", status=2).stderr


@pytest.mark.parametrize("outcome", ["landed", "interrupted"])  # accepted, or taken off the target
def test_a_revision_is_an_intervention_and_no_success_until_it_lands_again(db, outcome):
    runs.update(db, "a1", revised_at=at(3), outcome=outcome)
    events.record(db, Event("revised", "", run_id="a1", issue_id="a", at=at(3)))

    waiting = metrics_report(db)
    again = {"id": "a2", "issue_id": "a", "attempt": 2, "agent": "quick", "executor_id": "e2"}
    db.add("runs", **again, target="t", started_at=at(15), ended_at=at(16), outcome="landed")
    landed = metrics_report(db)

    assert [it["missions_successful"] for it in (waiting, landed)] == [3, 4]
    assert [it["agents"][1]["successful"] for it in (waiting, landed)] == [1, 2]
    assert [it["human_intervention_rate"] for it in (waiting, landed)] == [4 / 6] * 2
    assert rows(waiting, "confidence")[1] == (0.9, 1, 2, 0.95, 0)
