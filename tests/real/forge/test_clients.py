"""Both clients give the same answers to the same calls."""

import pytest

from executor.forge.errors import ForgeUnavailable, RequestRefused
from storage import times
from tests.support.forge.bed import LABEL, OWNER, STRANGER, WRITER
from tests.support.forge.client import client_of


def numbers(items):
    return [it.number for it in items]


def test_the_token_and_its_rights(forge):
    client = client_of(forge)

    assert (client.login(), client.labels()) == (OWNER, [LABEL])
    assert client.repository().can_push
    assert not client_of(forge, STRANGER).repository().can_push
    for asking in (client, client_of(forge, WRITER)):
        people = (OWNER, WRITER, STRANGER, "nobody", "Ghost", "ci[bot]", "")
        assert list(filter(asking.can_write, people)) == [OWNER, WRITER]


def test_a_wrong_token_or_repository_is_never_taken_for_a_deleted_issue(forge):
    with pytest.raises(ForgeUnavailable, match="token is refused"):
        client_of(forge, token="0" * 40).issue(1)
    with pytest.raises(ForgeUnavailable, match="Check `kind`, `url` and `repo`"):
        client_of(forge, repo=f"{OWNER}/typo").issue(1)


def test_labelled_issues_of_several_pages(forge):
    forge.server.largest_page = 20  # the stand-in's; Gitea's is 50
    ids = [forge.define_label(LABEL) if forge.kind == "gitea" else LABEL]
    wanted = [forge.api("POST", "issues", title="Tax", labels=ids)["number"] for _ in range(53)]
    forge.issue("Not ours", labels=())
    forge.close(wanted.pop())
    client = client_of(forge)

    assert numbers(client.labelled_issues(LABEL)) == wanted
    assert client.labelled_issues("mistyped") == []


def test_issues_and_comments_are_written_and_read_back(forge):
    client, started = client_of(forge), times.now()
    forge.issue("Another's", by=WRITER)
    issue = client.create_issue("Größe", "Ünïcode ✓", [LABEL])
    first, second = (client.add_comment(issue.number, text) for text in ("one", "two"))
    forge.comment(issue.number, "three", by=STRANGER)
    client.edit_comment(first.id, "1")
    client.delete_comment(second.id)
    client.close_issue(issue.number)

    [found] = client.own_issues(started)
    assert (found.title, found.body, found.labels) == ("Größe", "Ünïcode ✓", (LABEL,))
    assert (found.url, found.is_open) == (f"{forge.url}/{forge.repo}/issues/2", False)
    assert [(it.author, it.body) for it in client.comments(2)] == [
        (OWNER, "1"),
        (STRANGER, "three"),
    ]
    assert client.own_issues(started + times.HOUR) == []
    with pytest.raises(RequestRefused):
        client.edit_comment(second.id, "2")
    forge.delete(issue.number)
    assert client.issue(issue.number) is None


def test_blockers(forge):
    blocked, blocker = forge.issue("Second"), forge.issue("First")
    forge.block(blocked, blocker)
    client = client_of(forge)

    assert numbers(client.links(blocked).blocked_by) == [blocker]
    assert client.links(blocker).blocked_by == []


def test_a_pull_request_from_its_opening_to_its_merge(forge):
    forge.push("main", {"price.py": "TAX = 19\n"})
    forge.push("release/1", {"README": "1\n"})
    head, client = forge.push("vc/tax", {"price.py": "TAX = 20\n"}), client_of(forge)
    where = (forge.repo, "vc/tax", "release/1")
    assert client.find_pull_request(*where) is None
    forge.close(client.create_pull_request(*where, "First try", "").number)
    pull = client.create_pull_request(*where, "Tax", "Why")
    client.edit_pull_request(pull.number, "Why, and how")

    [found] = client.open_pull_requests()
    assert (found.head, found.body, found.merge_commit) == (head, "Why, and how", None)
    assert client.find_pull_request(*where).number == pull.number
    assert client.find_pull_request(forge.repo, "vc/tax", "main") is None
    assert client.issue(pull.number) is client.pull_request(99) is None

    forge.review(pull.number, body="Nearly", comments=[("price.py", 1, "Name it")])
    [review] = client.reviews(pull.number)
    assert (review.author, review.verdict, review.commit) == (WRITER, "changes_requested", head)
    assert [(it.path, it.line, it.body) for it in review.comments] == [("price.py", 1, "Name it")]

    assert client.checks(head) == []
    for state, name in (
        ("pending", "ci"),
        ("error", "ci"),
        ("success", "lint"),
        ("pending", "e2e"),
    ):
        forge.status(head, state, f"{name} says {state}", name)
    checks = {it.name: it for it in client.checks(head)}
    states = {name: it.state for name, it in checks.items()}
    assert states == {"ci": "failed", "lint": "passed", "e2e": "pending"}
    assert client.failure_log(checks["ci"]) == "ci says error"

    commit = forge.merge(pull.number)
    forge.delete_branch("vc/tax")
    found = client.find_pull_request(*where)
    assert (found.state, found.merge_commit, found.branch) == ("merged", commit, "vc/tax")


def test_a_pull_request_from_a_fork(forge):
    forge.push("main", {"price.py": "TAX = 19\n"})
    fork, client = forge.fork(), client_of(forge, STRANGER)
    forge.push("vc/tax", {"price.py": "TAX = 20\n"}, by=STRANGER, repo=fork)

    pull = client.create_pull_request(fork, "vc/tax", "main", "Tax", "")

    assert (pull.head_repo, pull.branch) == (fork, "vc/tax")
    assert client.find_pull_request(fork, "vc/tax", "main").number == pull.number
    assert client.find_pull_request(forge.repo, "vc/tax", "main") is None


def test_of_a_job_on_github_only_the_failed_step_is_read(github):
    head, client = github.push("main", {"price.py": "TAX = 19\n"}), client_of(github)
    github.job(head, "assert 19 == 20", name="test")
    github.check_run(head, "Line 1 is too long", name="lint")
    github.check_run(head, "", "cancelled", name="slow")

    logs = {check.name: client.failure_log(check) for check in client.checks(head)}

    assert logs.keys() == {"test", "lint"}
    assert logs["test"].startswith("##[group]Run make test")
    assert logs["test"].endswith("assert 19 == 20\n##[error]Process completed with exit code 1.")
    assert "Line 1 is too long" in logs["lint"]
    [download] = github.server.elsewhere.seen("/logs/")
    assert "authorization" not in download.headers


def test_a_token_that_may_not_read_checks_or_name_its_user_still_serves(github):
    head, client = github.push("main", {"price.py": "TAX = 19\n"}), client_of(github)
    github.job(head, "assert 19 == 20")

    with github.proxy.failing("check-runs|/user$", 403, message="Resource not accessible by it"):
        [check] = client.checks(head)
        assert client.login() == f"{OWNER}[bot]"

    assert "assert 19 == 20" in client.failure_log(check)


def test_sub_issues_and_types_on_github(github):
    whole, part = github.issue("Whole"), github.issue("Part")
    github.add_sub_issue(whole, part)
    github.edit(part, type="Bug")

    assert [(it.number, it.type) for it in client_of(github).links(whole).sub_issues] == [
        (part, "Bug")
    ]


def test_the_scopes_that_the_manual_names_are_enough_on_gitea(gitea):
    token = gitea.server.new_token(WRITER, "write:repository", "write:issue", "read:user")
    client = client_of(gitea, token=token)
    gitea.api("PATCH", "", internal_tracker={"enable_issue_dependencies": False})

    issue = client.create_issue("Tax", "", [LABEL, "unknown"])

    assert client.own_issues(0) == client.labelled_issues(LABEL) == [issue]
    assert client.history(issue, LABEL).labelled.person == WRITER
    assert client.links(issue.number).blocked_by == client.open_pull_requests() == []
    assert list(filter(client.can_write, (OWNER, WRITER, STRANGER))) == [OWNER, WRITER]


def test_a_team_on_gitea_writes_only_if_it_may_write_code(gitea):
    gitea.api("POST", "/orgs", username="acme")
    gitea.api("POST", "/orgs/acme/repos", name="shop")
    gitea.api("POST", "/orgs/acme/labels", name=LABEL, color="00aabb")
    for person, right in ((WRITER, "write"), (STRANGER, "read")):
        units = dict.fromkeys(("repo.code", "repo.issues", "repo.pulls"), right)
        rights = {"permission": "read", "units_map": units, "includes_all_repositories": True}
        team = gitea.api("POST", "/orgs/acme/teams", name=right, **rights)
        gitea.api("PUT", f"/teams/{team['id']}/members/{person}")

    for asking in (OWNER, WRITER):
        client = client_of(gitea, asking, repo="acme/shop")
        assert list(filter(client.can_write, (OWNER, WRITER, STRANGER))) == [OWNER, WRITER]
        assert client.labels() == [LABEL]


def test_a_renamed_repository_on_gitea_is_read_but_no_write_is_lost(gitea):
    number, client = gitea.issue("Tax"), client_of(gitea)
    gitea.api("PATCH", "", name="renamed")

    assert client.issue(number).title == "Tax"
    with pytest.raises(ForgeUnavailable, match="has moved"):
        client.add_comment(number, "Taken")
