"""What is green in the checkout is green in a sandbox, or vc names the difference."""

import os
import shutil
from pathlib import Path

import pytest

from executor.errors import ExecutorError
from executor.gates.baseline import recheck_baseline
from executor.gates.detect.catalogue import MANIFESTS
from executor.sandbox import surroundings
from executor.sandbox.bubblewrap import why_unavailable
from executor.sandbox.lifecycle import open_sandbox
from executor.sandbox.setup import set_up
from tests.support.executing import drain, endings
from tests.support.in_process import open_context

pytestmark = pytest.mark.usefixtures("users_shell")
needs_bubblewrap = pytest.mark.skipif(bool(why_unavailable()), reason="bubblewrap cannot run")

DEVELOPERS_PATH = os.environ["PATH"]
LANDED = ("landed", None)
BIND_A_SOCKET = """\
import socket
def test_a_server_with_a_long_name_takes_a_client(tmp_path):
    with socket.socket(socket.AF_UNIX) as server:
        server.bind(str(tmp_path / "app.sock"))
"""


@pytest.mark.parametrize("confine", ["auto", "none"])
def test_a_socket_fits_in_pytests_temp_folder_which_goes_with_the_sandbox(repo, confine):
    repo.commit({"test_socket.py": BIND_A_SOCKET})
    repo.create("One")

    gate = "python -Bm pytest -qp no:cacheprovider"
    drain(repo, "echo $TMPDIR > temp", "--confine", confine, gate=gate)

    assert endings(repo) == [LANDED]
    assert not Path(repo.git("show", "vc/landed:temp")).exists()


def test_doctor_shows_a_gates_output_without_colour_codes(repo):
    coloured = r"\033[1;31mFAIL\033(B\033[m \033]8;;file:///a\033\\a.js\033]8;;\007\033[2K"
    repo.commit({"check.sh": f"printf '{coloured}'; exit 1"})

    report = repo.vc("doctor", "--gate", "sh check.sh", "--agent-command", "true", status=1)

    [gates] = (it for it in report["checks"] if it["check"] == "gates")
    assert gates["problem"].endswith(":\nFAIL a.js")


def failure_of(repo, gate, **settings):
    context, _ = open_context(repo, gate=gate, **settings)
    tip = repo.git("rev-parse", "HEAD")
    return recheck_baseline(context.project, context.plan, tip, compare=True)


def beside_a_sandbox(repo, setup=None):
    """Return the text of each file, and the target of each link, that is put beside a worktree."""
    project = open_context(repo)[0].project
    with open_sandbox(project, "one", repo.git("rev-parse", "HEAD"), setup) as sandbox:
        found = (it for it in sandbox.path.parent.iterdir() if it.is_symlink() or it.is_file())
        return {
            it.name: it.readlink() if it.is_symlink() else it.read_text()
            for it in found
            if it.name not in (".gitignore", ".vc-sandbox.json")
        }


def test_the_siblings_that_manifests_depend_on_are_linked_and_no_others(repo):
    needed = {
        "package.json": '{"dependencies": {"a": "file:../npm"}}',
        "crates/x/Cargo.toml": 'a = { path = "../../../cargo" }',
        "go.mod": "replace example.com/a => ../go",
        "go.work": "use (\r\n\t../work\r\n)",
        "requirements-dev.txt": "\ufeff-e ../pip",
        "Gemfile": "gem 'a', path: '../gem'",
        "App/App.csproj": r'<ProjectReference Include="..\..\dotnet\A\A.csproj" />',
        "pom.xml": "<relativePath>../maven/pom.xml</relativePath>",
        "CMakeLists.txt": "add_subdirectory(${CMAKE_SOURCE_DIR}/../cmake a)",
    }
    not_needed = {
        "web/package.json": '{"main": "../inside", "scripts": {"a": "cp -r dist ../../script"}}',
        "tsconfig.json": '{"compilerOptions": {"outDir": "../output/static"}}',
        "mix.exs": '{:a, path: "../absent"}, {:b, path: "../own"}',
    }
    repo.commit(needed | not_needed)
    linked = ["npm", "cargo", "go", "work", "pip", "gem", "dotnet", "maven", "cmake", "indirect"]
    others = ["inside", "script", "output", "own"]
    repo.write({f"../{name}/Cargo.toml": "" for name in linked + others})
    repo.write({"../cargo/Cargo.toml": 'b = { path = "../indirect" }'})

    found = beside_a_sandbox(repo, setup="mkdir ../own")

    assert found == {name: repo.scratch / name for name in linked}


def test_the_manifests_of_every_detected_toolchain_are_searched_for_siblings():
    unsearched = {it for it in MANIFESTS if not surroundings.MANIFEST_NAME.match(it)}

    assert unsearched == {"manage.py"}  # it marks a project, and lists no dependencies


def test_a_second_set_up_restores_the_surroundings_without_reading_the_checkout_again(repo):
    tip = repo.commit({"go.mod": "replace a => ../lib"})
    repo.write({"../lib/go.mod": "module a", ".nvmrc": "20"})

    with open_sandbox(open_context(repo)[0].project, "one", tip, None) as sandbox:
        link, pin = sandbox.path.with_name("lib"), sandbox.path.with_name(".nvmrc")
        link.unlink()
        pin.write_text("an agent's")
        repo.write({"go.mod": "", ".nvmrc": "22"})
        set_up(sandbox, None, tip)

        assert (link.readlink(), pin.read_text()) == (repo.scratch / "lib", "20")


@pytest.mark.parametrize(
    ("setup", "teardown", "is_linked"),
    [
        ("rm -rf ../lib/", None, False),
        ("true", "rm -rf ../lib/*", False),
        ("sh ./prepare.sh", None, False),
        ("cp ../lib/go.mod copied && mkdir ../lib-cache", None, True),
    ],
)
def test_no_set_up_or_teardown_writes_through_a_siblings_link(repo, setup, teardown, is_linked):
    repo.commit({"go.mod": "replace a => ../lib", "prepare.sh": 'cp -R .beads "../lib"\ntrue\n'})
    config = 'confine = "none"\n' + (f'[sandbox]\nteardown = "{teardown}"' if teardown else "")
    repo.write({"../lib/go.mod": "module a", "vc.toml": config})

    assert ("lib" in beside_a_sandbox(repo, setup)) == is_linked
    assert os.listdir(repo.scratch / "lib") == ["go.mod"]


def test_a_temp_root_that_is_a_link_is_avoided_or_refused(repo, monkeypatch):
    root, elsewhere = repo.scratch / "temp", repo.scratch / "elsewhere"
    monkeypatch.setattr("executor.sandbox.temp_folder.temp_root", lambda: root)
    project, tip = open_context(repo)[0].project, repo.git("rev-parse", "HEAD")
    elsewhere.mkdir()

    with open_sandbox(project, "one", tip, None) as sandbox:
        shutil.rmtree(root)  # as a reboot does
        root.symlink_to(elsewhere)
        with pytest.raises(ExecutorError, match="is a link or is not yours"):
            sandbox.run_script("true", log=sandbox.new_log("gate"), timeout=60)
    with open_sandbox(project, "two", tip, None) as sandbox:
        assert sandbox.scratch.parent == sandbox.path.parent
        assert os.listdir(elsewhere) == []


@needs_bubblewrap
def test_a_sibling_can_be_read_and_not_written(repo):
    repo.commit({"go.mod": "replace a => ../lib"})
    repo.write({"../lib/go.mod": "module a"})

    assert failure_of(repo, "grep module ../lib/go.mod && ! touch ../lib/new") is None
    assert os.listdir(repo.scratch / "lib") == ["go.mod"]


def test_version_files_that_a_commit_lacks_are_found_above_the_worktree(repo):
    repo.commit({".nvmrc": "20"})
    repo.write({".tool-versions": "ruby 3.3", "../.tool-versions": "ruby 2.7"})

    assert beside_a_sandbox(repo) == {".tool-versions": "ruby 3.3"}


@pytest.mark.parametrize(("file", "is_named"), [("./.venv/lib/six.py", True), ("./app.py", False)])
def test_a_linter_that_reads_the_installed_packages_is_named(repo, file, is_named):
    failure = failure_of(repo, f"echo {file}:1:80: E501 line too long; false")

    assert ("exclude `.venv`" in failure.difference) == is_named


def test_mise_trusts_a_sandbox_only_if_it_trusts_the_checkout(repo):
    if not (mise := shutil.which("mise", path=DEVELOPERS_PATH)):
        pytest.skip("mise is not installed")
    (repo.scratch / "mise").mkdir()
    (repo.scratch / "mise/mise").symlink_to(mise)
    repo.env |= {"PATH": f"{repo.scratch}/mise:{repo.env['PATH']}", "MISE_OFFLINE": "1"}
    os.environ.update(repo.env)
    repo.commit({"mise.toml": '[env]\nAPP_MODE = "test"\n'})
    gate = "unset CI; mise exec -- printenv APP_MODE"  # in CI, mise trusts everything

    assert "`mise trust`" in failure_of(repo, gate).difference
    repo.run("mise", "trust")
    assert failure_of(repo, gate) is None


@pytest.mark.parametrize(
    ("check", "named"),
    [
        ('[ "$APP_MODE" = test ] && [ -n "$SDK" ]', 'pass_env = ["APP_MODE", "SDK"]'),
        ('[ -n "$API_TOKEN" ]', 'pass_env = ["API_TOKEN"]'),
        ("printenv | grep -q ^API_TOKE.=", "It passes with API_TOKEN"),  # as a library reads it
        ('[ "$API_TOKEN" = dummy ]', "It may need API_TOKEN,"),
        ('[ "$API_TOKEN" = dummy ] || { echo API_TOKEN is not set; false; }', '["API_TOKEN"]'),
        ('[ "$DB_URL" = db:5 ] || { echo Connection refused; false; }', '["DB_URL"]'),
        ('[ -e "$LOAD_PATH/check.sh" ]', "LOAD_PATH, which your shell aims at your checkout"),
        ('[ -z "$CI" ]', "without `CI=1`"),
        ("test -e forgotten", "uncommitted changes to forgotten. Commit"),
        ("cat ../fixtures/data", "/fixtures/data, which is outside the repository"),
        pytest.param("test -e ../fixtures", "fails at a sandbox's path", marks=needs_bubblewrap),
    ],
)
def test_the_difference_that_fails_a_gate_is_named(repo, check, named):
    repo.commit({"check.sh": check})
    repo.write({"forgotten": "", "../fixtures/data": ""})
    os.environ.update(APP_MODE="test", API_TOKEN="dummy", DB_URL="db:5")
    os.environ.update(SDK=str(repo.home), LOAD_PATH=str(repo.path))
    repo.run("sh", "check.sh", env=dict(os.environ))

    assert named in failure_of(repo, "sh check.sh").difference


def test_without_bubblewrap_a_missing_path_outside_is_still_named(repo, monkeypatch):
    monkeypatch.setattr("executor.gates.differences.candidates.why_unavailable", lambda: "absent")
    repo.write({"../fixtures/data": ""})

    failure = failure_of(repo, "cat $(dirname $PWD)/fixtures/data", confine="none")

    assert failure.difference.startswith(f"It needs {repo.scratch}/fixtures/data")


def test_trials_get_no_secret_and_change_nothing(repo):
    harm = "echo $API_TOKEN $DB_URL >> ~/seen; rm README.md; touch new ../lib/new; git tag new"
    repo.commit({"check.sh": f"({harm}) 2> /dev/null; false"})
    repo.write({"../lib/old": ""})
    os.environ.update(API_TOKEN="dummy", DB_URL="db:5")
    before = repo.git("status", "--porcelain")

    assert "dummy" not in failure_of(repo, "sh check.sh").difference
    assert set((repo.home / "seen").read_text().split()) == {"placeholder"}
    assert repo.git("status", "--porcelain") == before
    assert os.listdir(repo.scratch / "lib") == ["old"]


@pytest.mark.parametrize(
    ("reader", "output", "sandbox", "is_named"),
    [
        ("app/client.py", "1 failed", {}, True),
        ("app/client.py", "$PWD/app/client.py:3: 401", {}, True),
        ("app/client.py", "app/sums.py:3: 1 != 2", {}, False),
        ("app/client.py", "1 failed", {"env": {"API_TOKEN": ""}}, False),
        (".github/workflows/release.yml", "1 failed", {}, False),
    ],
)
def test_a_secret_is_suspected_only_if_the_failing_code_may_read_it(
    repo, reader, output, sandbox, is_named
):
    repo.commit({reader: "API_TOKEN", "app/sums.py": "", "check.sh": f'echo "{output}"; false'})
    os.environ.update(API_TOKEN="dummy", OTHER_TOKEN="dummy")

    difference = failure_of(repo, "sh check.sh", sandbox=sandbox).difference

    assert bool(difference) == ('`pass_env = ["API_TOKEN"]`' in difference) == is_named


@pytest.mark.parametrize(
    "error",
    [
        "NameError: name VERBOSE is not defined",
        pytest.param("Cannot find module ../utils", marks=needs_bubblewrap),
    ],
)
def test_broken_code_is_not_excused_by_a_name_that_the_shell_or_a_neighbour_has(repo, error):
    repo.commit({"check.sh": f"echo {error}; false"})
    repo.write({"../utils/notes": ""})
    os.environ.update(VERBOSE="1")

    assert failure_of(repo, "sh check.sh").difference == ""


def test_a_difference_stops_the_executor_with_no_issue_filed_and_no_agent_started(repo):
    repo.create("One")
    repo.env["SOME_SDK"] = str(repo.home)

    done = drain(repo, gate="printenv | grep -q ^SOME_SD.=", status=1)

    assert 'pass_env = ["SOME_SDK"]' in " ".join((done.stdout + done.stderr).split())
    assert (repo.runs(), repo.bd("list", "-l", "baseline-failure")) == ([], [])
