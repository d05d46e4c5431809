"""The client for Gitea, and for Forgejo, which has the same API."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from urllib.parse import quote, unquote, urlsplit

from executor.forge import parsing
from executor.forge.address import Address
from executor.forge.api import Api
from executor.forge.common import CommonClient, is_same, owner_of
from executor.forge.errors import RequestRefused
from executor.forge.history import Event, since_label
from executor.forge.job_log import failed_steps
from executor.forge.model import (
    Action,
    Check,
    Comment,
    ForgeIssue,
    History,
    Links,
    PullRequest,
    Review,
    Verdict,
)
from storage import times
from storage.model import Json

MOST_REVISIONS = 20
NO_ORGANISATION = 405  # the status of asking a person's repository for its teams
_WRITING = ("write", "admin", "owner")
_VERDICTS: dict[str, Verdict] = {
    "APPROVED": "approved",
    "REQUEST_CHANGES": "changes_requested",
    "COMMENT": "commented",
}
# The name shown beside the picture may be a full name, which anyone can choose.
_EDITOR = re.compile(r'<img [^>]*?\bsrc="[^"]*/user/avatar/([^/"]+)/')
_EDITED_AT = re.compile(r'<[\w-]+ [^>]*?\bdatetime="([^"]+)"')


class Gitea(CommonClient):
    def __init__(self, address: Address, find_token: Callable[[], str]) -> None:
        headers = {"Accept": "application/json"}
        super().__init__(address, Api(f"{address.url}/api/v1", address.repo, find_token, headers))
        self._owner = owner_of(address.repo)

    @cached_property
    def _page_size(self) -> int:
        return int((self._api.find("/settings/api") or {}).get("max_response_items", 50))

    def _list(self, path: str, key: str = "", **query: str | int) -> Iterator[Json]:
        return self._api.pages(path, self._page_size, key, query | {"limit": self._page_size})

    def _issues(self, *, author: str = "", **query: str) -> Iterator[Json]:
        by = {"created_by": author} if author else {}
        return self._list("issues", "", type="issues", **query, **by)

    def labels(self) -> list[str]:
        return list(self._label_ids())

    def _label_ids(self) -> dict[str, int]:
        labels = list(self._list("labels"))
        with suppress(RequestRefused):  # the owner may be a person
            labels[:0] = self._list(f"/orgs/{self._owner}/labels")
        return {it["name"]: it["id"] for it in labels}

    def can_write(self, person: str) -> bool:
        """Gitea has no one route that says. What it will not tell us counts as no."""
        if not person or is_same(person, self._owner):
            return bool(person)
        name = quote(person, safe="")
        try:
            permission = self._api.get(f"collaborators/{name}/permission")["permission"]
        except RequestRefused:  # nobody has that name, or only an administrator may ask
            permission = None
        if permission in _WRITING:
            return True
        try:
            teams = self._api.get("teams") or ()
        except RequestRefused as refusal:
            # Only in a person's repository are those who may be assigned just those who may write.
            may_ask = not permission and refusal.status == NO_ORGANISATION
            assignees = self._api.get("assignees") if may_ask else ()
            return any(is_same(person, it["login"]) for it in assignees)
        return any(self._writes_through(team, name) for team in teams)

    def _writes_through(self, team: Json, name: str) -> bool:
        """The permission that Gitea names ignores a team whose rights are set one by one."""
        with suppress(RequestRefused):  # not a member, or we may not know
            if team["permission"] == "owner":
                return bool(
                    self._api.get(f"/users/{name}/orgs/{self._owner}/permissions")["is_owner"]
                )
            if (team["units_map"] or {}).get("repo.code") in _WRITING:
                return bool(self._api.get(f"/teams/{team['id']}/members/{name}"))
        return False

    def history(self, issue: ForgeIssue, label: str) -> History:
        # Without `page` it comes whole. With it, nothing would tell which page is the last.
        timeline = self._api.get(f"issues/{issue.number}/timeline") or []
        events = [event for it in timeline if (event := _event(it, label))]
        revisions = self._revisions(issue.number)
        history = since_label(events, revisions or (), MOST_REVISIONS)
        if not history.labelled:
            return history
        if revisions is None and self._owner_is_alone(issue):
            return replace(history, is_sole_editor=True)
        now = self.issue(issue.number) or issue
        is_outdated = (now.title, now.body) != (issue.title, issue.body) and not history.edits
        if is_outdated or (
            revisions is None and self._may_be_edited(issue, history.labelled, timeline)
        ):
            return replace(history, edits=[*history.edits, Action(None, now.updated_at)])
        return history

    def _revisions(self, number: int) -> list[Action] | None:
        """Return the body's revisions, or None if they cannot be read.

        The API has none. The issue's page loads them from an address that takes no token, and so
        serves only a repository that anyone may see.
        """
        menu = self._api.page_data(f"{self._address}/issues/{number}/content-history/list")
        if not isinstance(menu, dict) or "results" not in menu:
            return None
        revisions = []
        for entry in sorted(menu["results"] or (), key=lambda it: it["value"]):
            editor, at = _EDITOR.search(entry["name"]), _EDITED_AT.search(entry["name"])
            if not at:
                return None
            revisions.append(Action(unquote(editor[1]) if editor else None, times.parse(at[1])))
        return revisions

    def _owner_is_alone(self, issue: ForgeIssue) -> bool:
        """Whether the repository's owner wrote the issue, and is the only one who may write."""
        return is_same(issue.author, self._owner) and all(
            is_same(it["login"], self._owner) for it in self._api.get("assignees")
        )

    def _may_be_edited(self, issue: ForgeIssue, labelled: Action, timeline: list[Json]) -> bool:
        """Judge by `updated_at`, which an edit of the body moves without leaving an event.

        Any later event covers that trace. Only writers and the author can edit, so it is taken as
        the whole explanation only if the author is a writer too.
        """
        if issue.updated_at <= labelled.at:
            return False
        is_explained = any(times.parse(it["created_at"]) >= issue.updated_at for it in timeline)
        return not (is_explained and self.can_write(issue.author))

    def links(self, number: int) -> Links:
        return Links(self._linked(number, "dependencies"), ())

    def create_issue(self, title: str, body: str, labels: list[str]) -> ForgeIssue:
        known = self._label_ids() if labels else {}
        ids = [known[name] for name in known if any(is_same(name, it) for it in labels)]
        return parsing.issue(self._api.write("POST", "issues", title=title, body=body, labels=ids))

    def comments(self, number: int) -> list[Comment]:
        return [parsing.comment(it) for it in self._api.get(f"issues/{number}/comments") or ()]

    def find_pull_request(self, head_repo: str, branch: str, base: str) -> PullRequest | None:
        """The list has no filter by branch, and the route that has one gives the oldest."""
        head = branch if is_same(head_repo, self._address.repo) else f"{head_repo}:{branch}"
        if not self._api.find(f"pulls/{quote(base, safe='')}/{quote(head, safe='/:')}"):
            return None
        return self._latest_pull_request(head_repo, branch, base)

    def reviews(self, number: int) -> list[Review]:
        listed = self._list(f"pulls/{number}/reviews")
        submitted = (self._review(number, it) for it in listed if it["state"] in _VERDICTS)
        return sorted(submitted, key=lambda it: it.at)

    def _review(self, number: int, it: Json) -> Review:
        path = f"pulls/{number}/reviews/{it['id']}/comments"
        on_lines = self._api.get(path) if it["comments_count"] else []
        return Review(
            id=it["id"],
            author=parsing.author_of(it),
            verdict="dismissed" if it["dismissed"] else _VERDICTS[it["state"]],
            body=it["body"],
            commit=it["commit_id"],
            at=times.parse(it["submitted_at"]),
            comments=[
                parsing.comment(c, c["position"] or c["original_position"]) for c in on_lines
            ],
        )

    def checks(self, commit: str) -> list[Check]:
        return self._statuses(commit)

    def failure_log(self, check: Check) -> str:
        if re.search(r"/actions/runs/\d+/jobs/\d+$", check.url):
            with suppress(RequestRefused):  # logs expire, and older servers give none
                for job in self._list("actions/jobs", "jobs", status="failure"):
                    if job["html_url"].endswith(urlsplit(check.url).path):
                        log = self._api.text(f"actions/jobs/{job['id']}/logs")
                        return failed_steps(log) or check.summary
        return check.summary


def _event(it: Json, label: str) -> Event | None:
    action = parsing.action(it["user"], it["created_at"])
    match it:
        case {"type": "label", "body": "1", "label": {"name": name}} if is_same(name, label):
            return Event("labelled", action)  # taking a label off leaves the body empty
        case {"type": "change_title"}:
            return Event("renamed", action)
        case {"type": "reopen"}:
            return Event("reopened", action)
    return None
