"""The part of a client that is the same for GitHub and Gitea."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property

from executor.forge import parsing
from executor.forge.address import Address
from executor.forge.api import GONE, Api
from executor.forge.errors import RequestRefused
from executor.forge.model import Check, Comment, ForgeIssue, PullRequest, Repository
from storage import times
from storage.model import Json


class CommonClient(ABC):
    def __init__(self, address: Address, api: Api) -> None:
        self._address, self._api = address, api

    @abstractmethod
    def _list(self, path: str, key: str = "", **query: str | int) -> Iterator[Json]:
        """Yield the items of every page."""

    @abstractmethod
    def _issues(self, *, author: str = "", **query: str) -> Iterator[Json]:
        """Yield the issues that the host finds, which may be more than were asked for."""

    def login(self) -> str:
        return self._login

    @cached_property
    def _login(self) -> str:
        return self._ask_login()

    def _ask_login(self) -> str:
        return parsing.login_of(self._api.get("/user"))

    def repository(self) -> Repository:
        it = self._api.get("")
        rights = it.get("permissions") or {}
        # An app's token is shown no right at all, not even the one that it has just used.
        return Repository(it["default_branch"], rights.get("push") or not rights.get("pull"))

    def require_write_scope(self) -> None:
        """No host tells a token's rights, but each checks them before it looks for number 0."""
        for path in ("issues/0", "pulls/0"):
            with suppress(RequestRefused):
                self._api.write("PATCH", path)

    def labelled_issues(self, label: str) -> list[ForgeIssue]:
        found = _each_once(self._issues(state="open", labels=label))
        # Gitea returns every issue if the repository has no such label.
        return [it for it in found if any(is_same(label, name) for name in it.labels)]

    def issue(self, number: int) -> ForgeIssue | None:
        it = self._api.find(f"issues/{number}")
        if not it or it.get("pull_request") or not self._is_here(it["html_url"]):
            return None
        return parsing.issue(it)

    def _is_here(self, issue_url: str) -> bool:
        """GitHub redirects to an issue that was transferred, as it does after a renaming."""
        repo = "/".join(issue_url.split("/")[-4:-2])
        return is_same(repo, self._address.repo) or is_same(repo, self._api.get("")["full_name"])

    def _linked(self, number: int, relation: str) -> list[ForgeIssue]:
        return [parsing.issue(it) for it in self._list_if_any(f"issues/{number}/{relation}")]

    def _list_if_any(self, path: str, **query: str) -> list[Json]:
        """Return no items of a kind that is switched off, or newer than this server."""
        try:
            return list(self._list(path, "", **query))
        except RequestRefused as refusal:
            if refusal.status not in GONE:
                raise
            return []

    def own_issues(self, since: int) -> list[ForgeIssue]:
        recent = {"since": times.format_utc(since - since % times.SECOND)} if since > 0 else {}
        found = _each_once(self._issues(author=self.login(), state="all", **recent))
        return [it for it in found if it.author == self.login()]

    def close_issue(self, number: int) -> None:
        self._api.write("PATCH", f"issues/{number}", state="closed")

    def add_comment(self, number: int, body: str) -> Comment:
        return parsing.comment(self._api.write("POST", f"issues/{number}/comments", body=body))

    def edit_comment(self, comment_id: int, body: str) -> None:
        self._api.write("PATCH", f"issues/comments/{comment_id}", body=body)

    def delete_comment(self, comment_id: int) -> None:
        self._api.write("DELETE", f"issues/comments/{comment_id}")

    def open_pull_requests(self) -> list[PullRequest]:
        found = {it["number"]: it for it in self._list_if_any("pulls", state="open")}
        return [parsing.pull_request(it) for it in found.values()]

    def pull_request(self, number: int) -> PullRequest | None:
        it = self._api.find(f"pulls/{number}")
        return parsing.pull_request(it) if it else None

    def _latest_pull_request(
        self, head_repo: str, branch: str, into: str, **query: str
    ) -> PullRequest | None:
        for it in self._list("pulls", state="all", **query):  # newest first
            found = parsing.pull_request(it)
            if (found.branch, it["base"]["ref"]) == (branch, into) and is_same(
                found.head_repo, head_repo
            ):
                return found
        return None

    def create_pull_request(
        self, head_repo: str, branch: str, base: str, title: str, body: str
    ) -> PullRequest:
        is_ours = is_same(head_repo, self._address.repo)
        head = branch if is_ours else f"{owner_of(head_repo)}:{branch}"
        made = self._api.write("POST", "pulls", head=head, base=base, title=title, body=body)
        return parsing.pull_request(made)

    def edit_pull_request(self, number: int, body: str) -> None:
        self._api.write("PATCH", f"pulls/{number}", body=body)

    def _statuses(self, commit: str) -> list[Check]:
        return [parsing.status(it) for it in self._list(f"commits/{commit}/status", "statuses")]


def is_same(name: str, other: str) -> bool:
    """Whether two names of labels, people or repositories are the same to a forge."""
    return name.lower() == other.lower()


def owner_of(repo: str) -> str:
    return repo.partition("/")[0]


def _each_once(found: Iterable[Json]) -> list[ForgeIssue]:
    """Drop pull requests, and the repeats that an issue filed between two pages causes."""
    issues = {it["number"]: it for it in found if not it.get("pull_request")}
    return [parsing.issue(issues[number]) for number in sorted(issues)]
