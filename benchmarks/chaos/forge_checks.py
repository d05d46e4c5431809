"""What must hold in the morning between the tracker and the forge. Each yields its violations."""

from collections import Counter

from benchmarks.chaos.forge import objects_in
from benchmarks.chaos.user import bd

# One of these is in an issue's comment, by its mirror's status.
NEWS = {"closed": ("has finished",), "blocked": ("has parked", "a change for review")}


def issues_are_mirrored(forge, user, landed):
    """Each has one mirror and one comment that is up to date, and is closed if its work arrived."""
    local = user.issues()
    for issue in forge.issues():
        name, posts = f"#{issue['number']} ({issue['title']})", list(issue["posts"].values())
        mirrors = [it for it in local if it.get("external_ref") == issue["html_url"]]
        if len(mirrors) != 1:
            yield f"{name} has {len(mirrors)} mirrors"
            continue
        [mirror] = mirrors
        if mirror["id"] in user.closed or mirror["status"] not in NEWS:
            continue  # it may never have been told of; `issues_are_finished` judges the rest
        if landed[mirror["id"]] and user.followed_up[mirror["id"]]:
            continue  # the forge closed it for the first landing, and the rest is a local matter
        if len(posts) != 1 or not any(it in posts[0] for it in NEWS[mirror["status"]]):
            yield f"{name} is {mirror['status']} here, and its comments are {posts}"
        if (issue["state"] == "closed") != (mirror["status"] == "closed"):
            yield f"{name} is {mirror['status']} here, and {issue['state']} there"


def replies_have_arrived(repo, user, replies):
    mirrors = {it.get("external_ref"): it["id"] for it in user.issues()} if replies else {}
    for address, words in replies:
        comments = bd(repo, "comments", mirrors[address]) if address in mirrors else []
        if (found := [it["text"] for it in comments].count(words)) != 1:
            yield f"the reply {words} to {address} has arrived {found} times"


def pull_requests_are_single(forge, user):
    for issue_id, opened in Counter(it["issue"] for it in forge.pulls()).items():
        if opened > 1 + user.followed_up[issue_id]:
            yield f"{issue_id} has {opened} pull requests"


def reviews_are_answered(forge, user, reviews):
    for pull in forge.pulls():
        answered = _answered(pull)
        yield from (f"{it} was answered twice" for it in answered if answered[it] > 1)
        has_said_why_not = any(key.startswith(("stuck:", "capped:")) for key in pull["posts"])
        if not (has_said_why_not or pull["issue"] in user.closed):
            yield from (
                f"#{pull['number']}: {it} got no answer" for it in unanswered(pull, reviews)
            )


def unanswered(pull, reviews):
    asked = {f"review-{review}" for number, review in reviews if number == pull["number"]}
    return asked - set(_answered(pull))


def nothing_is_left_to_send(repo, forge):
    before = len(forge.writes())
    repo.run("vc", "sync")
    yield from (f"a further sync sent {it}" for it in forge.writes()[before:])


def token_is_on_no_disk(repo):
    """Look in the checkout, its git objects, the database, the logs and the home."""
    token = repo.env["VC_FORGE_TOKEN"].encode()
    if token in objects_in(repo.path):
        yield "the token is in a git object"
    for file in repo.scratch.rglob("*"):
        if file.is_file() and token in file.read_bytes():
            yield f"the token is in {file.relative_to(repo.scratch)}"


def _answered(pull):
    """Count the feedback that is named in keys such as `answers:PULL:RUN:review-7:review-9`."""
    keys = (key.split(":") for key in pull["posts"] if key.startswith("answers:"))
    return Counter(name for key in keys for name in key[3:])
