"""What a client does when the forge misbehaves, and what it spends when nothing has changed."""

import time
from email.utils import formatdate

import pytest

from executor.forge import wire
from executor.forge.address import Address
from executor.forge.errors import ForgeUnavailable, RequestRefused
from executor.forge.github import GitHub, api_root
from executor.forge.model import Check
from storage import times
from tests.support.forge.bed import LABEL
from tests.support.forge.client import client_of
from tests.support.forge.github.bed import GitHubBed
from tests.support.forge.github.server import serve_github
from tests.support.forge.proxy import Answer, Proxy


@pytest.fixture
def github(tmp_path):
    with serve_github(tmp_path / "github") as server:
        yield GitHubBed(server, "shop", tmp_path)


@pytest.fixture
def client(github):
    github.issue("Tax")
    return client_of(github)


def client_at(server):
    return GitHub(Address("github", server.url, "me/shop"), lambda: "the-token")


def test_an_unchanged_list_is_free_and_one_that_outgrows_a_full_page_is_whole(github, client):
    for number in range(100):
        github.comment(1, f"Comment {number}")
    first = client.comments(1)
    github.proxy.requests.clear()

    assert client.comments(1) == first
    assert github.proxy.charged() == []
    github.comment(1, "One more")
    assert len(client.comments(1)) == 101


@pytest.mark.parametrize("status", [502, None])
def test_a_read_is_repeated_but_never_a_write(github, client, status):
    with github.proxy.failing("^GET", status, times=1):
        assert client.labels() == [LABEL]
    with github.proxy.failing("^POST", status, carried_out=True), pytest.raises(ForgeUnavailable):
        client.add_comment(1, "Taken")

    assert len(github.comments(1)) == 1


def test_a_silent_forge_is_asked_once(github, client, monkeypatch):
    monkeypatch.setattr(wire, "SECONDS", 0.3)

    with github.proxy.failing(hangs=True) as hit:
        with pytest.raises(ForgeUnavailable, match="did not answer"):
            client.labels()
        assert hit.wait(30)

    assert len(github.proxy.requests) == 1


def test_the_last_tenth_of_the_allowance_is_left_to_the_user(github, client):
    github.server.remaining["core"] = 500
    client.labels()

    with pytest.raises(ForgeUnavailable, match="kept for you") as caught:
        client.issue(1)

    assert caught.value.retry_at == github.server.reset_at * times.SECOND
    assert github.server.remaining["core"] == 499


@pytest.mark.parametrize(
    ("status", "message", "retry_after", "seconds"),
    [
        (429, "Slow down", "120", 120),
        (429, "Slow down", "a date", 600),
        (429, "Slow down", "soon", 60),
        (429, "Slow down", "999999", 3600),
        (403, "You have exceeded a secondary rate limit", None, 60),
        (503, "Back soon", "300", 300),
    ],
)
def test_a_limit_says_when_to_ask_again(github, client, status, message, retry_after, seconds):
    if retry_after == "a date":
        retry_after = formatdate(time.time() + seconds, usegmt=True)
    fault = github.proxy.failing(
        "", status, retry_after and {"retry-after": retry_after}, message=message
    )

    with fault, pytest.raises(ForgeUnavailable) as caught:
        client.labels()

    assert (caught.value.retry_at - times.now()) / times.SECOND == pytest.approx(seconds, abs=20)
    assert len(github.proxy.requests) == 1


@pytest.mark.parametrize(
    ("pattern", "message", "error"),
    [
        ("^POST", "Unable to create comment because issue is locked.", RequestRefused),
        ("^POST", "Resource not accessible by personal access token", ForgeUnavailable),
        ("", "Your address is not on the allow list", ForgeUnavailable),
    ],
)
def test_a_403_is_about_one_item_or_about_the_token(github, client, pattern, message, error):
    with github.proxy.failing(pattern, 403, message=message), pytest.raises(error, match=message):
        client.add_comment(1, "Taken")


@pytest.mark.parametrize(
    "body", [b"<html>Sign in</html>", b'{"message": "hello"}', b"[{}]", b"\xff"]
)
def test_a_server_that_is_no_forge_is_named_as_the_cause(body):
    with (
        Proxy(lambda _: Answer(200, body)) as server,
        pytest.raises(ForgeUnavailable, match="`url`"),
    ):
        client_at(server).labels()


def test_the_token_follows_no_link_or_redirect_to_another_server():
    with Proxy(lambda _: Answer.of(200, [])) as other:
        answers = {
            "1": Answer.of(200, [{"name": "vc"}], {"link": f'<{other.url}/next>; rel="next"'}),
            "2": Answer(302, headers={"location": f"{other.url}/moved"}),
            None: Answer(307, headers={"location": f"{other.url}/write"}),
        }
        with Proxy(lambda request: answers[request.query.get("page")]) as server:
            assert client_at(server).labels() == ["vc"]
            with pytest.raises(ForgeUnavailable, match="has moved"):
                client_at(server).close_issue(1)

    assert [(it.path, it.headers.get("authorization")) for it in other.requests] == [
        ("/moved", None)
    ]


def test_of_a_huge_log_the_end_is_kept(monkeypatch):
    monkeypatch.setattr(wire, "MOST_BYTES", 15)
    with Proxy(lambda _: Answer(200, b"." * 500_000 + b"assert 19 == 20")) as server:
        log = client_at(server).failure_log(Check(7, "ci", "failed", "", "/runs/1/job/7"))

    assert log == "assert 19 == 20"


def test_a_log_that_cannot_be_had_holds_nothing_up(github, client):
    github.job(head := github.push("main", {"price.py": ""}), "assert 19 == 20")
    [check] = client.checks(head)

    with github.server.elsewhere.failing("/logs/", 500):
        assert client.failure_log(check) == check.summary


def test_an_issue_that_was_transferred_is_gone(github, client):
    moved = github.show(1) | {"html_url": f"{github.url}/olive/other/issues/9", "number": 9}
    here = {"full_name": "me/shop"}
    with Proxy(lambda it: Answer.of(200, moved if "issues" in it.path else here)) as server:
        assert client_at(server).issue(1) is None


def test_where_each_github_has_its_api():
    assert api_root("https://github.com") == "https://api.github.com"
    assert api_root("https://acme.ghe.com") == "https://api.acme.ghe.com"
    assert api_root("https://git.acme.example") == "https://git.acme.example/api/v3"
