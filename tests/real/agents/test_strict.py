"""Each real program under strict confinement, with a dummy login in a scratch home."""

import json

import pytest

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


def files_in(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}
