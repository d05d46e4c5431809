"""The JSON routes say and do what the command line does."""

from tests.executor.web.dashboard import Dashboard
from tests.support.executing import by_run, drain, report


def test_a_night_is_read_and_settled_over_http(repo):
    repo.commit({"vc.toml": '[[gates]]\nname = "tests"\nrun = "echo checked"\n'})
    asked, held = repo.create("Ask"), repo.create("Hold")
    later = repo.create("Later", "--deps", asked)
    agent = by_run(Ask=report("question", "Red or blue?"), Hold="echo hello; touch door")
    drain(repo, agent, "--land", "review", gate=None)
    dashboard = Dashboard(repo)

    assert dashboard.get("inbox") == repo.vc("inbox")
    assert dashboard.get("status")["needs_human"] == 2
    assert dashboard.get("metrics")["runs_total"] == dashboard.get("report")["night"]["runs"] == 2
    edge = {"issue": later, "depends_on": asked, "type": "blocks"}
    assert dashboard.get("backlog")["edges"] == [edge]
    [run] = dashboard.get("runs?limit=1")
    assert "hello" in dashboard.get(f"runs/{run['id']}/transcript")
    assert "checked" in dashboard.get(f"show/{held}")["attempts"][0]["gates"][0]["log_end"]
    assert [file["path"] for file in dashboard.get(f"diff/{held}")["files"]] == ["door"]

    assert "nowhere-1" in dashboard.post("issues/nowhere-1/retry", 404)["error"]
    assert "message" in dashboard.post(f"issues/{asked}/retry", 422, message=7)["error"]
    assert "no held work" in dashboard.post(f"issues/{later}/approve", 409)["error"]
    dashboard.post(f"issues/{asked}/retry", message="Blue")
    assert repo.show(asked)["comments"][-1]["text"] == "Blue"
    assert "handed" in repo.run("vc", "activity", "--issue", asked).stdout
    dashboard.post(f"issues/{held}/approve")
    dashboard.post("accept")
    assert (repo.path / "door").exists()
    assert "Traceback" not in dashboard.log()
