"""What a strict command finds in its home, and what it can leave there."""

import json
from contextlib import ExitStack

import pytest

from executor.project import open_project
from executor.sandbox.bubblewrap import why_unavailable
from executor.sandbox.lifecycle import open_sandbox
from executor.sandbox.sandbox import shell
from executor.sandbox.strict.agent_files import AGENT_FILES
from tests.support.in_process import environment_of

pytestmark = pytest.mark.skipif(bool(why_unavailable()), reason="needs bubblewrap")


@pytest.fixture
def strict(repo):
    """Give a function that runs a script in a new strict sandbox, and returns what it printed."""

    def run(script, agent=None, **sandbox_settings):
        with ExitStack() as stack:
            stack.enter_context(environment_of(repo))
            flags = {"confine": "strict", "sandbox": sandbox_settings}
            project = open_project(flags, start=repo.path)
            tip = repo.git("rev-parse", "HEAD")
            sandbox = stack.enter_context(open_sandbox(project, "home", tip, None))
            log = sandbox.new_log("script")
            log.unlink(missing_ok=True)
            sandbox.run(shell(f"exec 2>/dev/null; {script}"), log=log, timeout=60, agent=agent)
            return log.read_text()

    return run


def put(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)
    return file


def test_each_agent_has_its_own_login_and_sessions_and_a_gate_has_none(repo, strict):
    for kind, files in AGENT_FILES.items():
        put(repo.home / files.login, f"login-{kind}\n")
        put(repo.home / files.sessions / "users", "session-of-the-user\n")
    look = f"grep -rhE '^(login|session)-' ~ {repo.path}/.git | sort -u"

    for kind, files in AGENT_FILES.items():
        said = strict(f"echo session-{kind} > ~/{files.sessions}/ours; {look}", kind)
        assert said == f"login-{kind}\nsession-{kind}\n"

    assert strict(look, "claude") == "login-claude\nsession-claude\n"
    assert strict(f"{look}; echo end") == "end\n"


def test_an_agent_changes_its_token_but_no_setting(repo, strict):
    login = put(repo.home / ".claude/.credentials.json", '{"accessToken": "old"}')
    settings = put(repo.home / ".claude/settings.json", "{}\n")
    state = put(repo.home / ".claude.json", '{"userID": "me", "projects": {"/private": {}}}')
    before = state.read_text()

    strict(
        """echo '{"accessToken": "new"}' > ~/.claude/.credentials.json
        for file in .claude/settings.json .claude/CLAUDE.md .claude.json; do
            echo planted > ~/$file
        done""",
        "claude",
    )

    assert json.loads(login.read_text()) == {"accessToken": "new"}
    assert (settings.read_text(), state.read_text()) == ("{}\n", before)
    later = strict("cat ~/.claude/settings.json ~/.claude/CLAUDE.md ~/.claude.json", "claude")
    assert later == '{}\n{"userID": "me", "projects": {}, "githubRepoPaths": {}}'


def test_caches_stay_warm_and_are_not_the_users(repo, strict):
    repo.env["PIP_CACHE_DIR"] = str(repo.home / "pip")
    users = put(repo.home / ".npm/package", "the user's\n")

    strict('echo ours >> ~/.npm/package; echo wheel > "${PIP_CACHE_DIR:-$HOME/.cache}/wheel"')

    assert strict("cat ~/.npm/package ~/.cache/wheel") == "ours\nwheel\n"
    assert users.read_text() == "the user's\n"
    assert not list(repo.home.rglob("wheel"))


def test_a_link_left_in_a_cache_does_not_steer_a_later_mount(repo, strict):
    put(repo.home / ".cache/tools/browser/program", "")
    strict("ln -s /etc ~/.cache/tools")

    assert strict("echo started", readable=["~/.cache/tools/browser"]) == "started\n"


def test_a_registrys_token_is_there_only_if_the_user_says_so(repo, strict):
    mirror, token = "registry=https://npm.test/\n", "//npm.test/:_authToken=dummy"
    put(repo.home / ".npmrc", mirror + token)

    assert strict("cat ~/.npmrc") == mirror
    assert strict("cat ~/.npmrc", readable=["~/.npmrc"]) == mirror + token


def test_a_read_only_home_needs_no_place_for_every_cache(repo, strict):
    put(repo.home / "notes", "mine\n")

    assert strict("cat ~/notes", readable=["~"]) == "mine\n"
