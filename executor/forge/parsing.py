"""Turn a forge's JSON into our model. Gitea copied most of GitHub's names."""

from executor.forge.model import Action, Check, CheckState, Comment, ForgeIssue, PullRequest
from storage import times
from storage.model import Json

_STATES: dict[str, CheckState] = {"pending": "pending", "failure": "failed", "error": "failed"}


def login_of(user: Json | None) -> str:
    """Return a user's name, which is empty if the account is gone."""
    return str(user["login"]) if user else ""


def author_of(post: Json) -> str:
    """Gitea credits what it imports to whoever ran the import, who did not write it."""
    return "" if post.get("original_author") else login_of(post["user"])


def action(user: Json | None, at: str) -> Action:
    return Action(login_of(user) or None, times.parse(at))


def issue(it: Json) -> ForgeIssue:
    return ForgeIssue(
        number=it["number"],
        url=it["html_url"],
        title=it["title"],
        body=it.get("body") or "",
        author=author_of(it),
        labels=tuple(
            name if isinstance(name, str) else name["name"] for name in it["labels"] or ()
        ),
        is_open=it["state"] == "open",
        updated_at=times.parse(it["updated_at"]),
        type=(it.get("type") or {}).get("name", ""),
        link_counts=(
            (it.get("issue_dependencies_summary") or {}).get("total_blocked_by", 0),
            (it.get("sub_issues_summary") or {}).get("total", 0),
        ),
        comment_count=it.get("comments", 0),
    )


def comment(it: Json, line: int | None = None) -> Comment:
    return Comment(
        id=it["id"],
        author=author_of(it),
        body=it.get("body") or "",
        created_at=times.parse(it["created_at"]),
        updated_at=times.parse(it["updated_at"]),
        path=it.get("path", ""),
        line=line or None,
    )


def pull_request(it: Json) -> PullRequest:
    head, is_merged = it["head"], bool(it.get("merged_at"))
    return PullRequest(
        number=it["number"],
        url=it["html_url"],
        state="merged" if is_merged else it["state"],
        author=author_of(it),
        body=it["body"] or "",
        # Once the branch is deleted, Gitea has its name only in the label.
        branch=head["label"] if head["ref"].startswith("refs/pull/") else head["ref"],
        head=head["sha"],
        head_repo=head["repo"]["full_name"] if head["repo"] else "",
        merge_commit=it.get("merge_commit_sha") if is_merged else None,  # else it is a trial merge
        updated_at=times.parse(it["updated_at"]),
    )


def status(it: Json) -> Check:
    return Check(
        id=it["id"],
        name=it["context"],
        state=_STATES.get(it.get("state") or it["status"], "passed"),
        summary=it["description"] or "",
        url=it["target_url"] or "",
    )
