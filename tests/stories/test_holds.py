"""What a person sets to stop work stops it, at any depth."""

import pytest

from executor import backlog
from executor.maintenance.epics import close_finished_plans
from executor.project import open_project
from storage.tracker import readiness
from storage.tracker.queries import Filter
from tests.support.executing import by_run, endings, report, subtask
from tests.support.in_process import execute
from tests.support.lines import FILE, edge, line

pytestmark = pytest.mark.usefixtures("users_shell")

HOLDS = {
    "deferred": {"status": "deferred"},
    "deferred ": {"defer_until": "2999-01-01T00:00:00Z"},
    "blocked": {"status": "blocked"},
    "pinned": {"status": "pinned"},
    "pinned or ephemeral": {"pinned": True},
    "on_hold": {"status": "on_hold"},
    **{
        f"labelled {label}": {"labels": [label]}
        for label in ("no-auto-claim", "No_Auto_Claim", "needs-human", "Needs Human", "human")
    },
    **{
        "waiting for shop-free" + " " * number: {"dependencies": [edge("free", kind)]}
        for number, kind in enumerate(["blocked-by", "Depends_On", "blokcs"])
    },
}


def child(name, parent, kind="parent-child", **fields):
    return line(name, dependencies=[edge(parent, kind)], **fields)


def outlook(repo, **scope):
    """The ids that the executor would take, and why it would leave the others."""
    with repo.session().reading() as db:
        order = [issue.id for issue in backlog.in_order(db, Filter(**scope))]
        return order, {issue.id: why for issue, why in backlog.skipped(db, Filter(**scope))}


def test_a_hold_stops_its_issue_and_every_descendant(repo):
    lines = [line("free")]
    for n, hold in enumerate(HOLDS.values()):
        lines += [line(f"alone{n}", **hold), line(f"top{n}", **hold)]
        lines += [child(f"done{n}", f"top{n}", status="closed"), child(f"mid{n}", f"done{n}")]
        lines += [child(f"leaf{n}", f"mid{n}", "parent_child")]
    repo.write({FILE: "".join(lines)})

    order, why = outlook(repo)

    assert order == ["shop-free"]
    for n, state in enumerate(HOLDS):
        assert why[f"shop-leaf{n}"] == f"under shop-top{n}, which is {state.strip()}"
    with repo.session().reading() as db:  # `bd ready` keeps to Beads' rules
        assert "shop-leaf0" in [issue.id for issue in readiness.ready(db)]


def test_work_is_found_behind_many_held_issues(repo):
    held = [child(n, "epic") for n in range(300)]
    waiter = line("waiter", dependencies=[edge("epic", "waits_for")])
    repo.write(
        {FILE: "".join([line("epic", status="deferred"), *held, waiter, line("z", priority=4)])}
    )

    with repo.session().reading() as db:
        assert [issue.id for issue in backlog.in_order(db, Filter(), limit=1)] == ["shop-z"]


def test_passing_over_an_untriaged_epic_keeps_the_order_and_its_exceptions(repo):
    lines = [line("epic", labels=["no-auto-claim"]), line("a", priority=1), line("z", priority=4)]
    lines += [child(n, "epic") for n in range(100)]
    lines += [child("wanted", "epic", priority=3, labels=["auto-claim"])]
    repo.write({FILE: "".join(lines)})

    assert outlook(repo)[0] == ["shop-a", "shop-wanted", "shop-z"]


def test_what_is_no_hold_stops_nothing(repo):
    parents = [
        {"status": "closed", "labels": ["human"]},
        {"status": "in_progress", "assignee": "Ann"},
        {"defer_until": "2001-01-01T00:00:00Z", "labels": ["humane"]},
        {"issue_type": "molecule"},
        {"dependencies": [edge("leaf0", "mentions"), edge("top0", "blocked-by")]},
    ]
    lines = [line(f"top{n}", **it) + child(f"leaf{n}", f"top{n}") for n, it in enumerate(parents)]
    repo.write({FILE: "".join(lines)})

    assert outlook(repo)[0] == [f"shop-leaf{n}" for n in range(len(parents))]


def test_naming_an_issue_or_its_epic_overrides_only_no_auto_claim(repo):
    epics = line("a", labels=["no-auto-claim"]) + line("b", status="deferred")
    repo.write({FILE: epics + child("a1", "a") + child("b1", "b")})

    assert outlook(repo, ids=["shop-a1", "shop-b1"])[0] == ["shop-a1"]
    assert outlook(repo, under=["shop-a", "shop-b"])[0] == ["shop-a1"]


def test_the_subtasks_of_a_parked_issue_go_ahead_until_a_person_holds_it(repo):
    issue = repo.create("Asks")
    execute(repo, report("question", "Which?", subtask("Part")), max_missions=1)
    assert outlook(repo) == ([f"{issue}.1"], {issue: "waiting for a person"})

    assert "labels" not in repo.bd("update", issue, "--status", "open")[0]
    repo.bd("update", issue, "--status", "blocked")

    assert outlook(repo)[1][f"{issue}.1"] == f"under {issue}, which is blocked"


def test_the_subtasks_of_a_named_issue_are_worked_on_unasked(repo):
    issue = repo.create("Big", "-l", "no-auto-claim")
    agent = by_run(Big=report("decomposed", "Too big", subtask("Part")))
    repo.run("vc", "execute", "--once", "--issue", issue, "--agent-command", agent, "--no-gates")

    assert endings(repo) == [("decomposed", None)]
    assert outlook(repo)[0] == [f"{issue}.1"]


def test_a_planned_epic_that_a_person_reopens_or_defers_is_not_closed(repo):
    epic = {"issue_type": "epic", "labels": ["planned"], "created_by": "vc"}
    epics = line("a", **epic) + line("b", 3, **epic) + line("c", status="deferred", **epic)
    children = [child(f"{it}1", it, day=2, status="closed") for it in "abc"]
    repo.write({FILE: epics + "".join(children)})

    close_finished_plans(open_project(start=repo.path))

    assert [repo.show(f"shop-{it}")["status"] for it in "abc"] == ["closed", "open", "deferred"]


def test_a_deferral_that_is_over_holds_neither_the_issue_nor_its_children(repo):
    over = {"status": "deferred", "defer_until": "2001-01-01T00:00:00Z"}
    repo.write({FILE: line("a", **over) + line("top", **over) + child("leaf", "top")})

    assert outlook(repo)[0] == ["shop-a", "shop-leaf"]
