"""The check against GitHub's description passes the stand-in, and finds what is wrong."""

import json

import httpx
import pytest
from graphql import is_introspection_type, is_object_type

from tests.support.forge.bed import OWNER, STRANGER, WRITER
from tests.support.forge.github import shapes
from tests.support.forge.github.bed import GitHubBed
from tests.support.forge.github.queries import SCHEMA
from tests.support.forge.github.routing import ROUTES
from tests.support.forge.github.server import GRAPHQL, REST, serve_github
from tests.support.forge.proxy import Answer, Request

COMMENT = shapes.comment(user=shapes.user(OWNER), body="Hi", issue_url=shapes.UNUSED)
COMMENTS = "issues/1/comments"


def without(item, name):
    return {key: value for key, value in item.items() if key != name}


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "answer", "departure"),
    [
        ("POST", COMMENTS, {"body": "Hi"}, 201, COMMENT | {"user": None}, None),
        ("GET", "issues/1/dependencies", {}, 200, [], "no such route"),
        ("PUT", COMMENTS, {"body": "Hi"}, 201, COMMENT, "no such route"),
        ("GET", "issues/one/comments", {}, 200, [], "'one' is not of type 'integer'"),
        ("GET", "issues?limit=50", {}, 200, [], "no parameter limit"),
        ("GET", "issues?state=merged", {}, 200, [], "'merged' is not one of"),
        ("GET", "issues?since=2026-01-01T00:00:00", {}, 200, [], "is not a 'date-time'"),
        ("POST", COMMENTS, {}, 201, COMMENT, "'body' is a required property"),
        ("POST", COMMENTS, {"body": "Hi", "to": "me"}, 201, COMMENT, "'to' was unexpected"),
        ("POST", COMMENTS, {"body": "Hi"}, 200, COMMENT, "never answers 200"),
        ("GET", COMMENTS, {}, 200, [without(COMMENT, "id")], "'id' is a required property"),
        ("GET", COMMENTS, {}, 200, [COMMENT | {"id": None}], "None is not of type 'integer'"),
        ("GET", COMMENTS, {}, 200, [COMMENT | {"poster": "me"}], "'poster' was unexpected"),
        ("GET", COMMENTS, {}, 200, [COMMENT | {"user": "me"}], "is not of type 'object'"),
    ],
)
def test_departures_are_found(description, method, path, body, status, answer, departure):
    request = Request(method, f"{REST}/repos/me/shop/{path}", {}, json.dumps(body))

    found = description.departures(request, Answer.of(status, answer))

    assert [departure in it for it in found] == ([True] if departure else [])


def test_a_departure_fails_the_test_that_caused_it(description, tmp_path):
    with (  # noqa: PT012
        pytest.raises(AssertionError, match="GitHub has no parameter type"),
        serve_github(tmp_path / "github", description) as server,
    ):
        github = GitHubBed(server, "shop", tmp_path)
        route = f"{github.url}{REST}/repos/{github.repo}/labels?type=issues"
        httpx.get(route, headers={"authorization": f"Bearer {github.token}"})


def test_a_query_is_checked_against_the_published_schema(description):
    request = Request("POST", GRAPHQL, {}, json.dumps({"query": "{ viewer { username } }"}))

    [departure] = description.departures(request, Answer.of(200, {}))

    assert "Cannot query field 'username' on type 'User'" in departure


def test_the_stand_ins_schema_is_part_of_the_published_one(description):
    kinds = [it for it in SCHEMA.type_map.values() if is_object_type(it)]
    for kind in (it for it in kinds if not is_introspection_type(it)):
        for name, ours in kind.fields.items():
            theirs = description.graphql.type_map[kind.name].fields[name]
            assert str(ours.type) == str(theirs.type)
            assert all(str(it.type) == str(theirs.args[key].type) for key, it in ours.args.items())


def test_every_route_that_reads_answers_as_described(github):
    github.push("main", {"README.md": "A shop\n"})
    head = github.push("tax", {"price.py": "TAX = 0\n"})
    issue, part = github.issue("Add tax", by=STRANGER), github.issue("Round")
    github.add_sub_issue(issue, part)
    github.block(issue, part)
    github.edit(issue, title="Add VAT", type="Bug")
    github.comment(issue, "Soon")
    github.close(part)
    pull = github.open_pull("tax", by=OWNER)
    github.review(pull, comments=[("price.py", 1, "Twenty")])
    github.status(head, "pending")
    github.job(head, "1 failed")
    [run] = github.api("GET", f"commits/{head}/check-runs")["check_runs"]
    values = {"owner": OWNER, "repo": "shop", "username": WRITER, "ref": head}
    values |= {"issue_number": issue, "pull_number": pull}
    values |= {"job_id": run["id"], "check_run_id": run["id"], "run_id": run["id"] + 1}

    for template in (it for it in ROUTES if "GET" in ROUTES[it]):
        answer = github.ask("GET", template.format(**values))
        assert answer.status == 302 or (answer.status == 200 and answer.json()), template
    assert github.server.problems == []


def test_pages_and_etags_count_against_the_allowance_as_on_github(github):
    for title in "abc":
        github.issue(title)
    route = f"{github.url}{REST}/repos/{github.repo}/issues?per_page=2"
    github.server.remaining["core"] = 2

    with httpx.Client(headers={"authorization": f"Bearer {github.token}"}) as client:
        first = client.get(route)
        unchanged = client.get(route, headers={"if-none-match": first.headers["etag"]})
        second = client.get(first.links["next"]["url"])
        refused = client.get(route)

    assert [it["title"] for it in first.json() + second.json()] == ["c", "b", "a"]
    assert "next" not in second.links
    answers = (first, unchanged, second, refused)
    left = [(it.status_code, it.headers["x-ratelimit-remaining"]) for it in answers]
    assert left == [(200, "1"), (304, "1"), (200, "0"), (403, "0")]
