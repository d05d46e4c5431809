"""An action does what the person saw, or is refused."""

import json

from tests.executor.web.dashboard import Dashboard, say
from tests.support.executing import by_run, command_line, drain, report
from tests.support.repo import wait_until


def test_only_the_named_landings_are_accepted_and_a_drop_is_told(repo):
    for title in ("One", "Two", "Three"):
        repo.create(title)
    drain(repo, by_run(One="touch one", Two="echo a > two", Three="touch three"))
    one, two, _ = (run["id"] for run in repo.runs())
    dashboard = Dashboard(repo)

    dashboard.post("accept", 422, landings=[])
    dashboard.post("accept", landings=[one])
    assert repo.git("ls-files", "one", "two", "three").split() == ["one"]
    repo.commit({"two": "b\n"})
    assert "conflicts with main" in dashboard.post("accept", 409, landings=[two])["error"]
    assert any(it.startswith("Dropped") for it in dashboard.get("jobs")[-1]["warnings"])


def test_an_earlier_part_is_undone_once_by_queued_jobs(repo):
    issue = repo.create("Parts")
    part = report("partial", "Half")
    drain(repo, f"if test -e one; then touch two; else touch one; {part}; fi")
    first, _ = (run["id"] for run in repo.runs())
    dashboard = Dashboard(repo)
    headers = dashboard.bearer | {"Content-Type": "application/json", "Prefer": "respond-async"}
    stale = dashboard.post(f"issues/{issue}/revise", 409, message="No", run=first)
    assert f"not {first}" in stale["error"]

    for _ in range(2):
        body = json.dumps({"run": first})
        assert dashboard.request("POST", f"/api/issues/{issue}/undo", headers, body).status == 202
    wait_until(lambda: dashboard.get("jobs")[-1]["state"] == "failed")

    _, undone, again = dashboard.get("jobs")
    assert "The revert waits to be accepted into main." in undone["warnings"]
    assert f"{first} has no landing to undo" in again["message"]
    assert repo.git("ls-tree", "--name-only", "vc/landed", "one", "two").split() == ["two"]


def test_what_was_settled_meanwhile_is_left_alone(repo):
    issue, dashboard = repo.create("Taken on"), Dashboard(repo)
    for route in (f"proposals/{issue}/reject", f"issues/{issue}/retry"):
        assert "meanwhile" in dashboard.post(route, 409, if_waiting=True)["error"]
    assert repo.show(issue)["status"] == "open"


def test_a_task_that_will_not_start_says_why(repo):
    dashboard = Dashboard(repo)
    dashboard.post("pause")
    repo.start(*command_line("true", "--label", "night"))
    with dashboard.socket() as socket:
        say(socket, type="init")
        wait_until(lambda: dashboard.get("status")["executors"], "it to record its scope")
        why = say(socket, type="task", content="Paint")["waits_because"]
    assert "labelled night" in why
    assert "paused the work" in why


def test_held_work_that_was_not_shown_is_neither_approved_nor_rejected(repo):
    issue, dashboard = repo.create("Held"), Dashboard(repo)
    drain(repo, "touch first", "--land", "review")
    repo.vc("reject", issue)
    drain(repo, "touch second", "--land", "review")
    seen, latest = (run["id"] for run in repo.runs())

    for verdict in ("approve", "reject"):
        refusal = dashboard.post(f"issues/{issue}/{verdict}", 409, run=seen)["error"]
        assert f"that of {latest}, not {seen}" in refusal
    assert [(it["kind"], it["run"]) for it in dashboard.get("review")["items"]] == [
        ("held", latest)
    ]
    assert dashboard.post("accept")["message"] == "Nothing to accept."


def test_work_whose_approval_failed_is_approved_as_the_inbox_names_it(repo):
    issue, dashboard, broken = repo.create("Held"), Dashboard(repo), repo.scratch / "broken"
    drain(repo, "touch work", "--land", "review", gate=f"test ! -e work -o ! -e {broken}")
    repo.commit({"other": "moves the base\n"})
    broken.touch()
    dashboard.post(f"issues/{issue}/approve", 409)
    broken.unlink()

    [item] = dashboard.get("report")["needs_you"]
    assert (
        "is on vc/landed"
        in dashboard.post(f"issues/{issue}/approve", run=item["held_run"])["message"]
    )
