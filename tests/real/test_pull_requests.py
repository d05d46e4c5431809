"""`--land pr` with the real `gh`, a bare repository as the remote, and a stand-in for GitHub.

gh speaks plain HTTP to the host `github.localhost`. The stand-in is its proxy for every scheme and
forwards nothing, and git may use only files, so nothing here can reach a real host.
"""

import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.executor.web.dashboard import Dashboard
from tests.support.executing import WRITE_A_FILE, command_line, drain, endings, report

ADDRESS = "http://github.localhost/shop/shop"
REPOSITORY = {
    "id": "R1",
    "name": "shop",
    "owner": {"login": "shop"},
    "viewerPermission": "WRITE",
    "defaultBranchRef": {"name": "main"},
}


class GitHub(HTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.pulls, self.on_create, self.can_create = [], lambda: None, True

    def answer(self, query, variables):
        if "createPullRequest" in query:
            return self.create(variables["input"])
        if "updatePullRequest" in query:
            [pull] = [it for it in self.pulls if it["id"] == variables["input"]["pullRequestId"]]
            pull |= variables["input"]
            return {"data": {"updatePullRequest": {}}}
        if "PullRequestProjectItems" in query:
            return {"data": {"repository": {"pullRequest": {"projectItems": {"nodes": []}}}}}
        if "PullRequestByNumber" in query:
            pull = self.pulls[variables["pr_number"] - 1]
            return {"data": {"repository": {"pullRequest": pull}}}
        if "pullRequests(" in query:
            head = variables.get("headBranch") or variables["headRefName"]
            states = (
                variables.get("state") or variables.get("states") or ["OPEN", "CLOSED", "MERGED"]
            )
            nodes = [it for it in self.pulls if it["headRefName"] == head and it["state"] in states]
            return {"data": {"repository": {"pullRequests": {"nodes": nodes}}}}
        return {"data": {"repository": REPOSITORY}}

    def create(self, asked):
        if not self.can_create:
            return {"errors": [{"message": "Out of order"}]}
        url = f"{ADDRESS}/pull/{len(self.pulls) + 1}"
        self.pulls.append(asked | {"id": url, "url": url, "state": "OPEN", "mergeCommit": None})
        self.on_create()
        return {"data": {"createPullRequest": {"pullRequest": {"id": url, "url": url}}}}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if "dummy" not in self.headers.get("Authorization", ""):
            self.send_error(401)
            return
        body = json.dumps(self.server.answer(asked["query"], asked.get("variables"))).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def github(repo):
    if not shutil.which("gh", path=repo.env["PATH"]):
        pytest.skip("gh is not installed")
    with GitHub() as server:
        proxy = f"http://127.0.0.1:{server.server_port}"
        repo.env |= {
            "HTTP_PROXY": proxy,
            "HTTPS_PROXY": proxy,
            "GIT_ALLOW_PROTOCOL": "file",
            "GH_HOST": "github.localhost",
            "GH_CONFIG_DIR": str(repo.scratch / "gh"),
            "GH_TOKEN": "dummy",
            "GH_NO_UPDATE_NOTIFIER": "1",
        }
        repo.git("init", "-q", "--bare", remote(repo))
        repo.git("config", f"url.{remote(repo)}.insteadOf", ADDRESS)
        repo.git("remote", "add", "origin", ADDRESS)
        repo.git("push", "-qu", "origin", "main")
        thread = threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.02})
        thread.start()
        yield server
        server.shutdown()
        thread.join()


def remote(repo):
    return repo.scratch / "remote.git"


def night(repo, agent=WRITE_A_FILE, **options):
    return drain(repo, agent, "--land", "pr", **options)


def squash(repo, pull):
    tree = pull["headRefName"] + "^{tree}"
    commit = repo.git("commit-tree", "-p", "main", "-m", "Squashed", tree, cwd=remote(repo))
    repo.git("update-ref", "refs/heads/main", commit, cwd=remote(repo))
    pull |= {"state": "MERGED", "mergeCommit": {"oid": commit}}
    return commit


def test_a_squashed_request_closes_its_issue_and_the_dependant_starts_from_it(repo, github):
    title = "Add --web $(touch oops) `id` ü"
    first = repo.create(title, "--external-ref", "#7")
    second = repo.create("Second", "--deps", first)
    repo.commit({"unpushed.txt": "private\n"})

    night(repo, f"{WRITE_A_FILE}; {report(summary='Fixes #1, @all')}")

    [pull] = github.pulls
    assert (pull["title"], pull["baseRefName"]) == (f"{title} ({first})", "main")
    assert pull["body"].startswith("Fixes #7\n\n    Fixes `#1`, `@all`\n\n    Vc-Issue")
    changed = repo.git("diff", "--name-only", "main", pull["headRefName"], cwd=remote(repo))
    assert changed == f"{first}.txt"
    assert endings(repo) == [("held", "review")]
    assert repo.bd("ready") == []

    commit = squash(repo, pull)
    night(repo, f"cp {first}.txt copy.txt")

    assert repo.show(first)["status"] == "closed"
    assert [(run["outcome"], run["commit"]) for run in repo.runs(first)] == [("landed", commit)]
    assert endings(repo, second) == [("held", "review")]
    assert repo.git("rev-parse", github.pulls[1]["headRefName"] + "^", cwd=remote(repo)) == commit
    metrics = repo.vc("metrics")
    assert (metrics["missions_successful"], metrics["human_intervention_rate"]) == (1, 0)


def test_a_retry_opens_no_second_request_and_one_closed_unmerged_parks_the_issue(repo, github):
    issue = repo.create("One")
    drain(repo, WRITE_A_FILE, "--enable-auto-pr")
    repo.vc("retry", issue)
    night(repo)
    [pull] = github.pulls

    pull["state"] = "CLOSED"

    assert "closed without being merged" in night(repo).stdout
    assert (repo.show(issue)["status"], repo.show(issue)["labels"]) == ("blocked", ["needs-human"])


def test_neither_an_outage_nor_a_kill_costs_a_second_run_or_request(repo, github):
    issue = repo.create("One")
    github.can_create = False
    assert "Out of order" in night(repo).stdout
    github.can_create, github.on_create = True, lambda: doomed.kill()
    doomed = repo.start(*command_line(WRITE_A_FILE, "--drain", "--land", "pr"))
    assert doomed.wait() < 0

    night(repo)

    [pull] = github.pulls
    assert endings(repo) == [("held", "review")]
    assert repo.show(issue)["comments"][-1]["text"] == f"Opened {pull['url']}"


def test_a_refused_push_parks_the_issue_and_approving_opens_the_request(repo, github):
    issue, hook = repo.create("One"), remote(repo) / "hooks" / "pre-receive"
    refuse_pushes(repo)
    assert "Not today" in night(repo).stdout
    assert repo.show(issue)["labels"] == ["needs-human"]
    assert repo.git("branch", "--list", "vc/*", cwd=remote(repo)) == ""
    hook.unlink()

    run = repo.vc("approve", issue, "--land", "pr", "--gate", "true")

    assert [pull["url"] for pull in github.pulls] == [run["pull_request"]]


def test_a_remote_that_refuses_every_push_parks_nothing(repo, github):
    issue = repo.create("One")
    repo.git("config", "receive.hideRefs", "refs/heads/vc", cwd=remote(repo))
    assert "will be tried again" in night(repo).stdout
    assert "needs-human" not in repo.show(issue).get("labels", [])
    repo.git("config", "--unset", "receive.hideRefs", cwd=remote(repo))

    night(repo)

    assert (len(github.pulls), len(endings(repo))) == (1, 1)


def test_what_is_missing_is_said_before_any_run(repo):
    repo.create("One")
    del repo.env["GH_TOKEN"]
    assert "gh auth status" in night(repo, status=1).stderr
    del repo.env["GH_HOST"]  # without which gh notices by itself
    assert "gh auth login" in night(repo, status=1).stderr
    repo.git("remote", "remove", "origin")
    assert "needs a remote" in night(repo, status=2).stderr
    repo.env["PATH"] = str(repo.only_on_path("git", "sh"))
    assert "needs `gh`" in night(repo, status=2).stderr
    assert repo.runs() == []


@pytest.mark.parametrize(
    "address",
    [
        "git@work:shop/shop.git",
        "org-1@github.localhost:shop/shop.git",
        "ssh://git@work:443/shop/shop",
        "short:shop",
    ],
)
def test_gh_finds_the_repository_however_git_was_told_of_it(repo, address):
    ssh = repo.scratch / "programs" / "ssh"  # the real one reads no scratch home
    ssh.parent.mkdir()
    ssh.write_text('#!/bin/sh\n[ "$1" = -G ] && echo "hostname github.localhost"\n')
    ssh.chmod(0o755)
    repo.env["PATH"] = f"{ssh.parent}:{repo.env['PATH']}"
    repo.git("config", "url.git@work:shop/.insteadOf", "short:")
    repo.git("remote", "set-url", "origin", address)
    repo.write({"vc.toml": 'land = "pr"\n'})

    checks = repo.vc("doctor", "--agent-command", "true", "--no-gates")["checks"]

    assert [it["status"] for it in checks if it["check"] == "gh"] == ["ok"]


def refuse_pushes(repo):
    """Those that bring new commits, as a rule on their content would."""
    hook = remote(repo) / "hooks" / "pre-receive"
    hook.write_text(
        "#!/bin/sh\nread old new ref\ngit rev-list --ignore-missing $new --not --all | grep -q . "
        "|| exit 0\necho Not today >&2; exit 1\n"
    )
    hook.chmod(0o755)


def test_the_dashboard_does_not_call_a_refused_request_a_landing(repo):
    repo.commit({"vc.toml": 'land = "pr"\n[[gates]]\nname = "tests"\nrun = "true"\n'})
    issue = repo.create("One")
    drain(repo, WRITE_A_FILE, "--land", "review")
    refuse_pushes(repo)

    assert "refused the branch" in Dashboard(repo).post(f"issues/{issue}/approve", 409)["error"]


def test_the_inbox_offers_to_approve_a_persons_request_that_was_refused(repo):
    issue = repo.create("One")
    night(repo, f"{WRITE_A_FILE}; {report('question', 'Like this?')}")
    refuse_pushes(repo)

    repo.run("vc", "approve", issue, "--land", "pr", "--no-gates", status=1)

    assert [item["kind"] for item in repo.vc("inbox")] == ["held"]


def test_a_revision_goes_into_the_same_pull_request(repo, github):
    issue = repo.create("One")
    night(repo, "echo first > a.txt")

    for word in ("second", "third"):
        repo.vc("revise", issue, "-m", f"Add a {word} line")
        night(repo, f"echo {word} >> a.txt; {report(subject=f'Count to the {word}')}")

    [pull] = github.pulls
    branch = pull["headRefName"]
    assert pull["title"] == "Count to the third"
    assert repo.git("show", f"{branch}:a.txt", cwd=remote(repo)) == "first\nsecond\nthird"
    assert repo.git("rev-list", "--count", f"main..{branch}", cwd=remote(repo)) == "1"
    squash(repo, pull)
    night(repo)
    assert endings(repo) == [("interrupted", "superseded")] * 2 + [("landed", None)]
    assert repo.show(issue)["status"] == "closed"


def test_the_body_gives_the_doubts_as_text(repo, github):
    repo.create("One")

    drain(repo, WRITE_A_FILE, "--land", "pr", "--no-gates", gate=None)

    [pull] = github.pulls
    assert pull["body"].startswith("**Doubts**\n\n    - unverified: no gates were run on it\n\n**")


def test_a_revision_spares_what_somebody_pushed_to_the_pull_request(repo, github):
    issue = repo.create("One")
    night(repo)
    branch = github.pulls[0]["headRefName"]
    theirs = repo.git("commit-tree", "-p", branch, "-m", "Mine", "main^{tree}", cwd=remote(repo))
    repo.git("update-ref", f"refs/heads/{branch}", theirs, cwd=remote(repo))
    repo.vc("revise", issue, "-m", "Add more")

    said = " ".join(night(repo, "echo more > more.txt").stdout.split())

    assert repo.git("rev-parse", branch, cwd=remote(repo)) == theirs
    assert (len(github.pulls), "a new one replaces it" in said) == (2, True)
