"""Routes for pull requests and their reviews."""

from tests.support.forge.github import issues, shapes
from tests.support.forge.github.routing import Refusal, found, route

PULL = "pulls/{pull_number}"
FROM_ISSUE = """id node_id url html_url number state locked title body user labels assignee
milestone created_at updated_at closed_at"""
VERDICTS = {"APPROVE": "APPROVED", "REQUEST_CHANGES": "CHANGES_REQUESTED", "COMMENT": "COMMENTED"}


def _pull(call, number):
    return found({key: it for key, it in call.repo.issues.items() if it.pull}, number)


def _summary(issue):
    return {name: issue.json[name] for name in FROM_ISSUE.split()} | issue.pull


@route("GET", "pulls")
def list_pulls(call):
    return [
        _summary(it)
        for it in issues.listed(call)
        if it.pull
        and call.query.get("base") in (None, it.pull["base"]["ref"])
        # A head without its owner filters nothing.
        and (":" not in (head := call.query.get("head", "")) or head == it.pull["head"]["label"])
    ]


@route("GET", PULL)
def show(call, number):
    issue = _pull(call, number)
    return {
        **_summary(issue),
        **shapes.each("additions changed_files comments commits deletions review_comments", 0),
        **shapes.each("mergeable merged_by", None),
        "mergeable_state": "unknown",
        "maintainer_can_modify": False,
        "merged": bool(issue.pull["merged_at"]),
    }


@route("POST", "pulls", 201)
def create(call):
    repo, base = call.repo, call.body["base"]
    owner, _, branch = call.body["head"].rpartition(":")
    source = call.server.repositories.get(f"{owner or repo.owner}/{repo.json['name']}")
    if not (source and source.commit(branch) and repo.commit(base)):
        raise Refusal(422, "Validation Failed: head or base is invalid")
    head = _side(source, branch)
    if repo.contains(base, head["sha"]):
        raise Refusal(422, f"No commits between {base} and {branch}")
    pulls = [it.pull for it in issues.listed(call) if it.pull]
    if any((it["head"]["label"], it["base"]["ref"]) == (head["label"], base) for it in pulls):
        raise Refusal(422, f"A pull request already exists for {head['label']}.")
    issue = repo.add_issue("pull", title=call.body["title"], body=call.text, user=call.user)
    issue.pull, issue.source = shapes.pull(head=head, base=_side(repo, base)), source
    issue.pull["merge_commit_sha"] = "f" * 40  # until the merge, it is that of a trial merge
    repo.fetch_head(issue)
    return show(call, issue.json["number"])


def _side(repo, branch):
    names = {"label": f"{repo.owner}:{branch}", "ref": branch, "sha": repo.commit(branch)}
    return names | {"repo": repo.json, "user": repo.json["owner"]}


@route("PATCH", PULL)
def edit(call, number):
    issues.edit(call, _pull(call, number).json["number"])
    return show(call, number)


@route("PUT", f"{PULL}/merge")
def merge(call, number):
    call.require_write()
    repo, issue = call.repo, _pull(call, number)
    base, head = issue.pull["base"]["ref"], issue.pull["head"]["sha"]
    if not (issue.is_open and (tree := repo.git("merge-tree", "--write-tree", base, head))):
        raise Refusal(405, "Pull Request is not mergeable")
    parents = ["-p", base, *(["-p", head] if call.body["merge_method"] == "merge" else [])]
    commit = repo.git("commit-tree", tree, *parents, "-m", f"{issue.json['title']} (#{number})")
    repo.git("update-ref", f"refs/heads/{base}", commit)
    repo.mark_merged(issue, commit, call.user)
    repo.follow_push(call.user)
    return {"merged": True, "message": "Pull Request successfully merged", "sha": commit}


@route("GET", f"{PULL}/reviews")
def reviews(call, number):
    return _pull(call, number).reviews


@route("POST", f"{PULL}/reviews")
def add_review(call, number):
    issue, state = _pull(call, number), VERDICTS.get(call.body.get("event"), "PENDING")
    if issue.json["user"] == call.user and state in ("APPROVED", "CHANGES_REQUESTED"):
        raise Refusal(422, "Can not approve or request changes on your own pull request")
    common = {"user": call.user, "commit_id": issue.pull["head"]["sha"]}
    review = shapes.review(state=state, body=call.text or "", **common)
    if state == "PENDING":
        del review["submitted_at"]
    common |= {"original_commit_id": common["commit_id"], "pull_request_review_id": review["id"]}
    issue.reviews.append(review)
    issue.review_comments += [
        shapes.review_comment(**it, original_line=it["line"], **common)
        for it in call.body.get("comments", [])
    ]
    issue.change()
    return review


@route("PUT", f"{PULL}/reviews/{{review_id}}/dismissals")
def dismiss(call, number, review_id):
    issue = _pull(call, number)
    review = found({it["id"]: it for it in issue.reviews}, review_id)
    review["state"] = "DISMISSED"
    issue.change()
    return review


@route("GET", f"{PULL}/comments")
def review_comments(call, number):
    return _pull(call, number).review_comments
