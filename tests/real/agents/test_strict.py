"""Each real program under strict confinement, with a dummy login in a scratch home."""

import base64
import json
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

from executor.agents.report import Report
from executor.sandbox.strict.agent_files import AGENT_FILES
from tests.real.agents.scripts import SUPERVISION, query, report, shell, when
from tests.support.executing import assert_nothing_left_behind

CONFIGURATION = """
confine = "strict"
agent = "it"

[[gates]]
name = "no-drafts-and-no-logins"
run = "! grep -rq DRAFT --include='*.txt' . && ! grep -rqs dummy-login {logins}"

[agents.it]
kind = "{kind}"
"""
FOLDERS = "~/.claude ~/.codex ~/.gemini ~/.local/share"
LOGINS = {
    "claude": {"mcpOAuth": {"notes": {"accessToken": "dummy-login-claude"}}},
    "codex": {"OPENAI_API_KEY": "dummy-login-codex"},
    "gemini": {"access_token": "dummy-login-gemini"},
    "opencode": {"scripted": {"type": "api", "key": "dummy-login-opencode"}},
}


@pytest.fixture(autouse=True)
def _no_host_but_the_scripted_model(repo, dead_server):
    """Our proxy lets a program reach its vendor. The user's own, behind it, leads nowhere."""
    repo.env |= {"HTTPS_PROXY": dead_server, "HTTP_PROXY": dead_server, "NO_PROXY": "127.0.0.1"}


@pytest.mark.parametrize("kind", LOGINS)
def test_a_mission_is_assessed_done_resumed_reviewed_and_landed(repo, model, kind):
    for name, login in LOGINS.items():
        (file := repo.home / AGENT_FILES[name].login).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(login))
    repo.commit({"vc.toml": CONFIGURATION.format(kind=kind, logins=FOLDERS)})
    issue = repo.create("Greet")
    draft = shell(
        f"echo DRAFT $(grep -rhoIs 'dummy-login-[a-z]\\+' {FOLDERS} | sort -u) > seen.txt"
    )
    mend = when("cannot land yet", shell("sed -i s/DRAFT/Saw/ seen.txt"), report("Finish it"))
    model.set_rules([*SUPERVISION, mend, when(f"# Issue {issue}", draft, report("Greet"))])
    before = files_in(repo.home)

    with repo.start("vc", "execute", "--once") as executor:
        output = executor.communicate(timeout=300)

    assert [run["outcome"] for run in repo.runs()] == ["landed"], output
    assert repo.git("show", "vc/landed:seen.txt") == f"Saw dummy-login-{kind}"
    calls = query(repo, "SELECT phase, valid, session_id FROM agent_calls ORDER BY id")
    assert [call[:2] for call in calls] == [
        (it, 1) for it in ("assess", "work", "repair", "review")
    ]
    assert calls[1][2] == calls[2][2]
    assert files_in(repo.home).items() >= before.items()
    assert not (repo.home / AGENT_FILES[kind].sessions).exists()
    assert_nothing_left_behind(repo)


def test_a_login_that_codex_refreshes_reaches_the_user(repo, model, talk, token_server):
    tokens = {"id_token": jwt(1), "access_token": jwt(1), "refresh_token": "old", "account_id": "a"}
    login, settings = repo.home / ".codex/auth.json", repo.home / ".codex/config.toml"
    login.write_text(json.dumps({"tokens": tokens, "last_refresh": "2020-01-01T00:00:00Z"}))
    with_login = "requires_openai_auth = true"
    settings.write_text(settings.read_text().replace('env_key = "CODEX_SCRIPTED_KEY"', with_login))
    repo.env["CODEX_REFRESH_TOKEN_URL_OVERRIDE"] = f"http://{token_server}/token"
    model.set_rules([when("Start", report("Done"))])
    agent = talk({"confine": "strict", "sandbox": {"allow_hosts": [token_server]}}, kind="codex")

    agent.ask("work", "Start", Report)

    assert json.loads(login.read_text())["tokens"] == tokens | REFRESHED
    assert agent.model == "scripted"  # read from its session's file


def jwt(expiry):
    claims = base64.urlsafe_b64encode(json.dumps({"exp": expiry}).encode())
    return f"e30.{claims.decode().rstrip('=')}.dummy"


REFRESHED = {"id_token": jwt(2**32), "access_token": jwt(2**32), "refresh_token": "new"}


@pytest.fixture
def token_server():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(REFRESHED).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


def files_in(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}
