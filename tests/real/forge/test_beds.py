"""The same actions have the same effects on Gitea and on the stand-in for GitHub."""

import httpx
import pytest

from tests.support.forge.bed import OWNER, STRANGER, WRITER
from tests.support.forge.proxy import WRITES


def test_people_work_on_an_issue(forge):
    number = forge.issue("Add tax", "Twenty percent", labels=["vc", "bug"], by=STRANGER)
    blocker, spam = forge.issue("Round prices"), forge.issue("Spam", labels=[])
    forge.block(number, blocker)
    forge.unblock(number, blocker)
    forge.edit(number, STRANGER, body="Ten percent")
    forge.unlabel(number)
    forge.edit_comment(forge.comment(number, "Why?", WRITER), "How?", WRITER)
    forge.delete_comment(forge.comment(number, "Never mind"))
    forge.lock(number)
    forge.close(blocker)
    forge.delete(spam)

    [issue] = forge.issues("open")
    assert (issue["user"]["login"], issue["body"]) == (STRANGER, "Ten percent")
    assert [label["name"] for label in issue["labels"]] == ["bug"]
    assert [it["body"] for it in forge.comments(number)] == ["How?"]
    assert forge.ask("POST", f"issues/{number}/comments", STRANGER, body="Hi").status == 403
    assert forge.ask("POST", f"issues/{number}/labels", STRANGER, labels=["vc"]).status == 403


def test_a_pull_request_is_reviewed_and_its_merge_closes_the_issue(forge, repo):
    forge.connect(repo)
    issue = forge.issue("Add tax")
    repo.commit({"price.py": "TAX = 0\n"})
    repo.git("push", "origin", "HEAD:refs/heads/tax")
    number = forge.open_pull("tax", body=f"Closes #{issue}", by=OWNER)
    forge.review(number, body="No", comments=[("price.py", 1, "Twenty")])
    head = forge.push("tax", {"price.py": "TAX = 20\n"})
    forge.job(head, "All passed", "success")
    assert forge.pull(number)["head"]["sha"] == head

    assert forge.merge(number) == forge.head()
    assert forge.git("show", "main:price.py") == "TAX = 20"
    assert forge.show(issue)["state"] == "closed"
    forge.delete_branch("tax")
    assert forge.head("tax") is None


def test_a_stranger_can_push_only_to_a_fork(forge, repo):
    forge.connect(repo, by=STRANGER)
    fork = forge.fork()
    head = repo.commit({"price.py": "TAX = 20\n"})

    repo.git("push", "origin", "HEAD:refs/heads/tax", status=None)
    repo.git("push", f"{forge.url}/{fork}.git", "HEAD:refs/heads/tax")

    assert forge.head("tax") is None
    pull = forge.pull(forge.open_pull(f"{STRANGER}:tax", by=STRANGER))
    assert (pull["head"]["sha"], pull["head"]["repo"]["full_name"]) == (head, fork)


def test_the_proxy_refuses_a_request_or_loses_its_answer(forge):
    number = forge.issue("Add tax")
    route = f"{forge.url}{forge.api_root}/repos/{forge.repo}/issues/{number}/comments"

    def post(text):
        return httpx.post(
            route, json={"body": text}, headers={"authorization": f"token {forge.token}"}
        )

    with forge.proxy.failing(WRITES, 429, {"retry-after": "7"}, times=1):
        assert post("Refused").headers["retry-after"] == "7"
        post("Answered")
    with forge.proxy.failing(WRITES, None, carried_out=True), pytest.raises(httpx.TransportError):
        post("Unanswered")

    assert [it["body"] for it in forge.comments(number)] == ["Answered", "Unanswered"]
    assert [it.status for it in forge.proxy.seen("^POST")] == [429, 201, None]
