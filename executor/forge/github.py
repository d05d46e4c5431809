"""The client for GitHub, with Enterprise Cloud and Enterprise Server."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from urllib.parse import quote

from executor.forge import parsing
from executor.forge.address import Address, kind_at
from executor.forge.api import Api
from executor.forge.common import CommonClient, is_same, owner_of
from executor.forge.errors import ForgeUnavailable, RequestRefused
from executor.forge.history import Event, since_label
from executor.forge.job_log import failed_steps
from executor.forge.model import (
    Action,
    Check,
    CheckState,
    Comment,
    ForgeIssue,
    History,
    Links,
    PullRequest,
    Review,
)
from storage import times
from storage.model import Json

PAGE_SIZE = 100
MOST_REVISIONS = 100
HEADERS = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
REVISIONS = """
query($owner: String!, $name: String!, $number: Int!, $most: Int!) {
  repository(owner: $owner, name: $name) {
    issue(number: $number) {
      title body createdAt lastEditedAt
      userContentEdits(first: $most) { nodes { editedAt editor { login } } }
    }
  }
}"""
# By a job's conclusion. One that was cancelled or is stale has no result, and is left out.
_STATES: dict[str | None, CheckState] = {
    **dict.fromkeys((None, "action_required"), "pending"),
    **dict.fromkeys(("success", "neutral", "skipped"), "passed"),
    **dict.fromkeys(("failure", "timed_out", "startup_failure"), "failed"),
}


def api_root(url: str) -> str:
    return url.replace("://", "://api.") if kind_at(url) == "github" else f"{url}/api/v3"


class GitHub(CommonClient):
    def __init__(self, address: Address, find_token: Callable[[], str]) -> None:
        root = api_root(address.url)
        super().__init__(address, Api(root, address.repo, find_token, HEADERS))
        self._graphql_url = f"{root.removesuffix('/v3')}/graphql"
        self._may_read_checks = True

    def _list(self, path: str, key: str = "", **query: str | int) -> Iterator[Json]:
        return self._api.pages(path, PAGE_SIZE, key, query | {"per_page": PAGE_SIZE})

    def _issues(self, *, author: str = "", **query: str) -> Iterator[Json]:
        return self._list("issues", "", **query, **({"creator": author} if author else {}))

    def _graphql(self, query: str, **variables: object) -> Json:
        answer = self._api.ask(self._graphql_url, {"query": query, "variables": variables})
        if errors := answer.get("errors"):  # they come with status 200
            said = f"GitHub's GraphQL API says: {errors[0]['message']}"
            is_one_item = errors[0].get("type") == "NOT_FOUND"
            raise RequestRefused(said, 404) if is_one_item else ForgeUnavailable(said)
        return dict(answer["data"])

    def _ask_login(self) -> str:
        try:
            return super()._ask_login()
        except RequestRefused:  # an app, such as Actions, is no user
            login: str = self._graphql("{ viewer { login } }")["viewer"]["login"]
            return login.removesuffix("[bot]") + "[bot]"

    def labels(self) -> list[str]:
        return [it["name"] for it in self._list("labels")]

    def can_write(self, person: str) -> bool:
        path = f"collaborators/{quote(person, safe='')}/permission"
        it = self._api.find(path) if person else None
        return it is not None and it["permission"] in ("admin", "write")  # a maintainer has "write"

    def history(self, issue: ForgeIssue, label: str) -> History:
        events = []
        for it in self._list(f"issues/{issue.number}/timeline"):
            if it.get("event") in ("renamed", "reopened"):
                events.append(Event(it["event"], parsing.action(it["actor"], it["created_at"])))
            elif it.get("event") == "labeled" and is_same(it["label"]["name"], label):
                events.append(Event("labelled", parsing.action(it["actor"], it["created_at"])))
        owner, name = self._address.repo.split("/")
        names = {"owner": owner, "name": name, "number": issue.number, "most": MOST_REVISIONS}
        now = self._graphql(REVISIONS, **names)["repository"]["issue"]
        history = since_label(events, _revisions(now), MOST_REVISIONS)
        if (now["title"], now["body"]) != (issue.title, issue.body) and not history.edits:
            # The caller's text is an older one, which the label may not have been given to.
            return replace(history, edits=[Action(None, times.now())])
        return history

    def links(self, number: int) -> Links:
        blockers = self._linked(number, "dependencies/blocked_by")
        return Links(blockers, self._linked(number, "sub_issues"))

    def create_issue(self, title: str, body: str, labels: list[str]) -> ForgeIssue:
        return parsing.issue(
            self._api.write("POST", "issues", title=title, body=body, labels=labels)
        )

    def comments(self, number: int) -> list[Comment]:
        return [parsing.comment(it) for it in self._list(f"issues/{number}/comments")]

    def find_pull_request(self, head_repo: str, branch: str, base: str) -> PullRequest | None:
        head = f"{owner_of(head_repo)}:{branch}"
        return self._latest_pull_request(head_repo, branch, base, head=head, base=base)

    def reviews(self, number: int) -> list[Review]:
        submitted = [it for it in self._list(f"pulls/{number}/reviews") if it["state"] != "PENDING"]
        on_lines = list(self._list(f"pulls/{number}/comments")) if submitted else []
        return sorted((_review(it, on_lines) for it in submitted), key=lambda it: it.at)

    def checks(self, commit: str) -> list[Check]:
        jobs = [_check(it) for it in self._jobs(commit) if it["conclusion"] in _STATES]
        return jobs + self._statuses(commit)

    def _jobs(self, commit: str) -> list[Json]:
        """Return the check runs or, for a token that may not read those, the jobs of Actions."""
        if self._may_read_checks:
            try:
                return list(self._list(f"commits/{commit}/check-runs", "check_runs"))
            except RequestRefused as refusal:
                if refusal.status != 403:
                    raise
                self._may_read_checks = False
        runs = self._list("actions/runs", "workflow_runs", head_sha=commit)
        return [job for it in runs for job in self._list(f"actions/runs/{it['id']}/jobs", "jobs")]

    def failure_log(self, check: Check) -> str:
        if check.url.endswith(f"/job/{check.id}"):
            with suppress(RequestRefused):  # logs expire
                return (
                    failed_steps(self._api.text(f"actions/jobs/{check.id}/logs")) or check.summary
                )
        return check.summary


def _revisions(issue: Json) -> list[Action]:
    """Return the body as filed and each edit, with the last one even if the list lacks it."""
    nodes = filter(None, (issue["userContentEdits"] or {}).get("nodes") or ())
    listed = [parsing.action(it["editor"], it["editedAt"]) for it in nodes]
    listed.reverse()  # they come newest first, and the sort keeps the order within a second
    revisions = sorted(listed, key=lambda it: it.at)
    filed = parsing.action(None, issue["createdAt"])
    if len(revisions) < 2 or revisions[0].at > filed.at:
        revisions.insert(0, filed)
    if issue["lastEditedAt"]:
        last = parsing.action(None, issue["lastEditedAt"])
        if not listed or last.at > revisions[-1].at + times.SECOND:
            revisions.append(last)
    return revisions


def _review(it: Json, on_lines: list[Json]) -> Review:
    return Review(
        id=it["id"],
        author=parsing.author_of(it),
        verdict=it["state"].lower(),
        body=it["body"] or "",
        commit=it["commit_id"] or "",
        at=times.parse(it["submitted_at"]),
        comments=[
            parsing.comment(each, each.get("line") or each.get("original_line"))
            for each in on_lines
            if each["pull_request_review_id"] == it["id"]
        ],
    )


def _check(job: Json) -> Check:
    output = (job.get("output", {}).get(part) for part in ("title", "summary", "text"))
    summary = "\n\n".join(filter(None, output))
    return Check(job["id"], job["name"], _STATES[job["conclusion"]], summary, job["html_url"] or "")
