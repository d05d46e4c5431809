"""What people and CI do differently on GitHub."""

from datetime import UTC, datetime, timedelta

from tests.support.forge.bed import LABEL, OWNER, Bed
from tests.support.forge.github import shapes
from tests.support.forge.github.server import REST


class GitHubBed(Bed):
    kind = "github"
    api_root = REST
    write_permission = "push"
    line_field = "line"
    verdicts = {  # noqa: RUF012
        "approved": "APPROVE",
        "changes_requested": "REQUEST_CHANGES",
        "commented": "COMMENT",
    }

    def unlabel(self, number, name=LABEL, by=OWNER):
        self.api("DELETE", f"issues/{number}/labels/{name}", by)

    def delete(self, number):
        self.server.repositories[self.repo].issue(number).deleted = True  # REST has no route

    def block(self, number, blocker):
        route = f"issues/{number}/dependencies/blocked_by"
        self.api("POST", route, issue_id=self.show(blocker)["id"])

    def unblock(self, number, blocker):
        self.api("DELETE", f"issues/{number}/dependencies/blocked_by/{self.show(blocker)['id']}")

    def add_sub_issue(self, number, part):
        self.api("POST", f"issues/{number}/sub_issues", sub_issue_id=self.show(part)["id"])

    def check_run(self, commit, summary, conclusion="failure", name="ci"):
        """Report as an app other than Actions does, with no job behind it."""
        result = {"conclusion": conclusion, "output": {"title": name, "summary": summary}}
        return self.api("POST", "check-runs", name=name, head_sha=commit, **result)["id"]

    def job(self, commit, log, state="failure", name="ci"):
        """Finish a job of GitHub Actions, in which the second of three steps printed the log."""
        repo = self.server.repositories[self.repo]
        created = self.api("POST", "check-runs", name=name, head_sha=commit, conclusion=state)
        run = repo.check_runs[created["id"]]
        run["app"] = shapes.app("github-actions", self.server.users[OWNER])
        page = f"{self.url}/{self.repo}/actions/runs/{run['id'] + 1}/job/{run['id']}"
        run["html_url"] = run["details_url"] = page
        ending = "\n##[error]Process completed with exit code 1." if state == "failure" else ""
        steps, lines = _steps(
            ("Run actions/checkout@v4", "success", _group("actions/checkout@v4") + "Checked out"),
            ("Run make test", state, _group("make test") + log + ending),
            ("Complete job", "success", "Cleaning up orphan processes"),
        )
        repo.jobs[run["id"]] = shapes.job(run, steps)
        self.server.logs[f"/logs/{run['id']}"] = "\ufeff" + "".join(lines)

    def merge(self, number, how="squash"):
        """Merge the pull request, and return the base's new commit."""
        return self.api("PUT", f"pulls/{number}/merge", merge_method=how)["sha"]


def _group(command):
    return f"##[group]Run {command}\nshell: /usr/bin/bash -e {{0}}\n##[endgroup]\n"


def _steps(*outputs):
    """Return a job's steps, and the lines of its log, each of which starts with its time."""
    steps, lines = [], []
    for number, (name, conclusion, output) in enumerate(outputs, 1):
        at = f"{datetime.now(UTC) - timedelta(seconds=60 - 10 * number):%Y-%m-%dT%H:%M:%S}"
        step = {"number": number, "name": name, "status": "completed", "conclusion": conclusion}
        steps.append(step | shapes.each("started_at completed_at", f"{at}Z"))
        lines += [f"{at}.5000000Z {line}\n" for line in output.splitlines()]
    return steps, lines
