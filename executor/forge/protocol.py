"""What `vc` asks of a forge. A new host implements `ForgeClient`.

Every list is whole, however many pages it has. Any call may raise one of `errors.py`. No write is
sent twice by the client, since one that got no answer may have been carried out.
"""

from typing import Protocol

from executor.forge.model import (
    Check,
    Comment,
    ForgeIssue,
    History,
    Links,
    PullRequest,
    Repository,
    Review,
)


class ForgeClient(Protocol):
    """A client for one repository. Its issues and pull requests are named by number."""

    def login(self) -> str:
        """Return the name under which the token posts."""

    def repository(self) -> Repository: ...

    def require_write_scope(self) -> None:
        """Raise if the token may not write what its user may. Nothing is changed."""

    def labels(self) -> list[str]: ...

    def can_write(self, person: str) -> bool: ...

    def labelled_issues(self, label: str) -> list[ForgeIssue]:
        """Return the open issues that have the label, and no pull request."""

    def issue(self, number: int) -> ForgeIssue | None:
        """Return the issue, or None if it was deleted or moved to another repository."""

    def history(self, issue: ForgeIssue, label: str) -> History:
        """If `issue`'s text may not be the labelled one, list an edit, by None if need be."""

    def links(self, number: int) -> Links: ...

    def own_issues(self, since: int) -> list[ForgeIssue]:
        """Return the issues, open or closed, of the token's user that are new or changed since."""

    def create_issue(self, title: str, body: str, labels: list[str]) -> ForgeIssue: ...

    def close_issue(self, number: int) -> None: ...

    def comments(self, number: int) -> list[Comment]:
        """Return the conversation on an issue or a pull request, oldest first."""

    def add_comment(self, number: int, body: str) -> Comment: ...

    def edit_comment(self, comment_id: int, body: str) -> None: ...

    def delete_comment(self, comment_id: int) -> None: ...

    def open_pull_requests(self) -> list[PullRequest]: ...

    def pull_request(self, number: int) -> PullRequest | None: ...

    def find_pull_request(self, head_repo: str, branch: str, base: str) -> PullRequest | None:
        """Return the latest pull request from that branch, in any state."""

    def create_pull_request(
        self, head_repo: str, branch: str, base: str, title: str, body: str
    ) -> PullRequest: ...

    def edit_pull_request(self, number: int, body: str) -> None: ...

    def reviews(self, number: int) -> list[Review]:
        """Return the submitted reviews, oldest first."""

    def checks(self, commit: str) -> list[Check]: ...

    def failure_log(self, check: Check) -> str:
        """Return the output of the step that failed, or else all that the forge knows of it."""
