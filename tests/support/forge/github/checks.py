"""Routes for CI: commit statuses, check runs, and the jobs of GitHub Actions with their logs."""

from tests.support.forge.github import shapes
from tests.support.forge.github.routing import Refusal, found, route
from tests.support.forge.proxy import Answer


def _commit(call, ref):
    if not (commit := call.repo.commit(ref)):
        raise Refusal(422, f"No commit found for SHA: {ref}")
    return commit


@route("POST", "statuses/{sha}", 201)
def set_status(call, sha):
    call.require_write()
    status = shapes.status(**call.body)
    call.repo.statuses.append((_commit(call, sha), status))
    return status | {"creator": call.user}


@route("GET", "commits/{ref}/status")
def combined_status(call, ref):
    commit = _commit(call, ref)
    latest = {it["context"]: it for on, it in call.repo.statuses if on == commit}
    states = {it["state"] for it in latest.values()}
    settled = "success" if states == {"success"} else "pending"  # so is a commit without any
    return {
        "state": "failure" if states & {"failure", "error"} else settled,
        "sha": commit,
        "total_count": len(latest),
        "statuses": list(latest.values()),
        "repository": call.repo.json,
        "commit_url": shapes.UNUSED,
        "url": shapes.UNUSED,
    }


@route("POST", "check-runs", 201)
def add_check_run(call):
    run = shapes.check_run(**{"output": {}, "status": "completed"} | call.body)
    call.repo.check_runs[run["id"]] = run
    return run


@route("GET", "commits/{ref}/check-runs")
def check_runs(call, ref):
    commit = _commit(call, ref)
    latest = {it["name"]: it for it in call.repo.check_runs.values() if it["head_sha"] == commit}
    return {"total_count": len(latest), "check_runs": list(latest.values())}


@route("GET", "check-runs/{check_run_id}")
def check_run(call, run_id):
    return found(call.repo.check_runs, run_id)


@route("GET", "actions/runs")
def workflow_runs(call):
    """List one run for each job."""
    jobs = call.repo.jobs.values()
    chosen = [it for it in jobs if call.query.get("head_sha") in (None, it["head_sha"])]
    runs = [shapes.workflow_run(it, call.repo.json) for it in reversed(chosen)]
    return {"total_count": len(runs), "workflow_runs": runs}


@route("GET", "actions/runs/{run_id}/jobs")
def jobs_of_run(call, run_id):
    by_run = {it["run_id"]: it for it in call.repo.jobs.values()}
    return {"total_count": 1, "jobs": [found(by_run, run_id)]}


@route("GET", "actions/jobs/{job_id}")
def job(call, job_id):
    return found(call.repo.jobs, job_id)


@route("GET", "actions/jobs/{job_id}/logs")
def job_log(call, job_id):
    path = f"/logs/{job(call, job_id)['id']}"
    return Answer(302, headers={"location": call.server.elsewhere.url + path})
