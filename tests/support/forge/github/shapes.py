"""The fields that GitHub's description requires of each object, with plain values.

Each function takes the fields that matter and adds the rest.
"""

from datetime import UTC, datetime
from itertools import count

UNUSED = "http://127.0.0.1/unused"
_ids = count(2**32)  # as GitHub's, they pass 32 bits and differ from issues' numbers
_USER_LINKS = """avatar events followers following gists html organizations received_events repos
starred subscriptions"""
_REPOSITORY_LINKS = """archive assignees blobs branches clone collaborators comments commits compare
contents contributors deployments downloads events forks git git_commits git_refs git_tags hooks
issue_comment issue_events issues keys labels languages merges milestones mirror notifications pulls
releases ssh stargazers statuses subscribers subscription svn tags teams trees"""


def now():
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def each(names, value):
    return dict.fromkeys(names.split(), value)


def links(names):
    return {f"{name}_url": UNUSED for name in names.split()}


def hrefs(names):
    return {"_links": each(names, {"href": UNUSED})}


def node():
    number = next(_ids)
    return {"id": number, "node_id": f"N_{number}"}


def record():
    return node() | {"url": UNUSED} | each("created_at updated_at", now())


def user(login):
    fields = {"login": login, "type": "User", "site_admin": False, "gravatar_id": ""}
    return node() | {"url": UNUSED} | links(_USER_LINKS) | fields


def profile(person):
    counts = each("followers following public_gists public_repos", 0)
    dates = each("created_at updated_at", "2020-01-01T00:00:00Z")
    return person | each("bio blog company email hireable location name", None) | counts | dates


def repository(**fields):
    return {
        **record(),
        **links(_REPOSITORY_LINKS),
        **each("description homepage language license", None),
        **each("forks forks_count open_issues open_issues_count size stargazers_count", 0),
        **each("watchers watchers_count", 0),
        **each("archived disabled private has_discussions has_downloads has_pages", False),
        **each("has_issues has_projects has_wiki", True),
        "pushed_at": now(),
        "default_branch": "main",
        **fields,
    }


def label(name, color="ededed"):
    fields = {"name": name, "color": color, "description": "", "default": False, "url": UNUSED}
    return node() | {"archived_by": None} | fields


def issue(**fields):
    empty = each("assignee closed_at milestone type", None) | {"labels": [], "comments": 0}
    state = {"state": "open", "locked": False}
    return record() | links("comments events labels") | empty | state | fields


def comment(**fields):
    return record() | links("html") | {"author_association": "NONE"} | fields


def event(**fields):
    empty = each("commit_id commit_url performed_via_github_app", None)
    return node() | {"url": UNUSED, "created_at": now()} | empty | fields


def pull(**fields):
    return {
        **links("comments commits diff issue patch review_comment review_comments statuses"),
        **hrefs("comments commits html issue review_comment review_comments self statuses"),
        **each("auto_merge merged_at merge_commit_sha", None),
        "author_association": "NONE",
        "draft": False,
        **fields,
    }


def review(**fields):
    common = links("html pull_request") | hrefs("html pull_request")
    return node() | common | {"author_association": "NONE", "submitted_at": now()} | fields


def review_comment(**fields):
    common = links("pull_request") | hrefs("html pull_request self")
    return comment(**common, diff_hunk="@@", position=1, original_position=1, **fields)


def status(**fields):
    return record() | each("avatar_url description target_url", None) | fields


def check_run(output, **fields):
    empty = each("title summary text", None) | {"annotations_count": 0} | links("annotations")
    return {
        **node(),
        **each("app check_suite conclusion external_id", None),
        **each("started_at completed_at", now()),
        **links("details html"),
        "url": UNUSED,
        "pull_requests": [],
        "output": empty | output,
        **fields,
    }


def app(slug, owner):
    fields = {"slug": slug, "name": slug, "owner": owner, "permissions": {}, "events": []}
    dates = each("created_at updated_at", now())
    return node() | links("external html") | {"description": None} | dates | fields


def job(run, steps):
    shared = "id node_id head_sha name url html_url status conclusion started_at completed_at"
    return {
        **{name: run[name] for name in shared.split()},
        **each("workflow_name head_branch runner_id runner_name", None),
        **each("runner_group_id runner_group_name", None),
        **links("run check_run"),
        "run_id": run["id"] + 1,
        "labels": [],
        "created_at": run["started_at"],
        "steps": steps,
    }


def workflow_run(job, repository):
    shared = "node_id head_branch head_sha status conclusion url html_url created_at"
    return {
        **{name: job[name] for name in shared.split()},
        **links("artifacts cancel check_suite jobs logs rerun workflow"),
        **each("repository head_repository", repository),
        **each("head_commit pull_requests", None),
        **each("run_number workflow_id", 1),
        "id": job["run_id"],
        "updated_at": job["completed_at"],
        "display_title": "CI",
        "event": "pull_request",
        "path": f".github/workflows/{job['name']}.yml",
    }
