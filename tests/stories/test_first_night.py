"""What a newcomer meets between `vc init` and the first landing."""

import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir

import pytest

from executor.cli import accept, live
from executor.concurrency.cancel import CancelToken
from tests.support.executing import drain, pause, while_paused
from tests.support.in_process import environment_of
from tests.support.repo import wait_until

IDLE_AGENT = ("--agent-command", "true")


def checks(repo, *flags, **options):
    return {it["check"]: it for it in repo.vc("doctor", *flags, **options)["checks"]}


@pytest.fixture
def logged_out_codex(repo):
    script = '#!/bin/sh\ncase "$*" in --v*) echo 99.0 ;; --h*) echo "  login " ;; *) exit 1 ;; esac'
    programs = repo.only_on_path("git")
    (programs / "codex").write_text(script)
    (programs / "codex").chmod(0o755)
    repo.env["PATH"] = str(programs)


def test_init_names_the_env_files_that_sandboxes_will_lack_and_copies_none_unasked(repo):
    repo.commit({".gitignore": ".env*\n!.env.example\n", ".env.example": "", "api/app.py": ""})
    repo.write({".env.local": "KEY=1", "api/.env": "KEY=2", ".env/pyvenv.cfg": ""})

    said = repo.run("vc", "init").stdout

    assert "Sandboxes will lack .env.local, api/.env, which git ignores" in said
    assert "vc doctor" in said
    config = (repo.path / "vc.toml").read_text()
    assert '\n# copy = [".env.local", "api/.env"]' in config
    repo.write({"vc.toml": config.replace("# copy", "copy")})
    assert repo.vc("init")["uncopied"] == []


def test_the_doctor_names_a_slow_step_before_waiting_for_it(repo):
    repo.write({"vc.toml": '[sandbox]\nsetup = "echo installing"\n'})

    with repo.start("vc", "doctor", *IDLE_AGENT, "--gate", pause(repo)) as doctor:
        with while_paused(repo):
            trying = (line.split() for line in doctor.stdout if line.startswith("trying"))
            assert next(trying) == ["trying", "set-up", "echo", "installing"]
            assert next(trying)[1] == "gates"
        assert "All is well." in doctor.stdout.read()


def test_a_gate_that_writes_to_the_checkout_is_not_blamed_on_the_code(repo):
    found = checks(repo, *IDLE_AGENT, "--gate", f"mkdir {repo.path}/.cache", status=None)

    if found["confinement"]["status"] != "ok":
        pytest.skip("bubblewrap cannot run here")
    assert "Aim that tool at a folder of the sandbox" in found["gates"]["cure"]


def test_turborepo_is_told_to_keep_its_cache_in_the_sandbox(repo):
    gate = 'test "$TURBO_CACHE_DIR" = "$TMPDIR/turbo"'

    assert checks(repo, *IDLE_AGENT, "--gate", gate)["gates"]["status"] == "ok"


@pytest.mark.parametrize(("minor", "warned"), [(7, True), (sys.version_info.minor, False)])
def test_an_inactive_environment_with_another_python_is_pointed_out(repo, minor, warned):
    repo.commit({"app.py": "", "vc.toml": '[sandbox]\nsetup = "true || python3 -m venv .venv"\n'})
    repo.write({"venv/pyvenv.cfg": "", f"venv/lib/python3.{minor}/site-packages/six.py": ""})

    for command in (["doctor"], ["execute", "--dry-run"]):
        said = repo.run("vc", *command, *IDLE_AGENT, "--no-gates").stdout

        assert (f"Your venv/ has python3.{minor}, but set-up will use" in said) == warned


@pytest.mark.usefixtures("logged_out_codex")
def test_codex_needs_no_login_for_a_provider_of_the_users_own(repo):
    assert "codex login" in checks(repo, "--no-gates", status=1)["login"]["cure"]

    (repo.home / ".codex").mkdir()
    (repo.home / ".codex/config.toml").write_text('model_provider = "azure"\n')

    assert "uses azure" in checks(repo, "--no-gates")["login"]["detail"]


@pytest.mark.usefixtures("logged_out_codex")
def test_the_cure_for_an_unknown_cost_works_as_it_is_printed(repo):
    preview = ("execute", "--dry-run", "--no-gates", "--max-cost", "10")
    refusal = repo.run("vc", *preview, status=2).stderr

    assert "under [agents.codex]" in refusal
    repo.write({"vc.toml": f"[agents.codex]\n{refusal.split('`')[1]}\n"})

    assert repo.vc(*preview)["limits"]["max_cost"] == 10


def test_an_active_environment_is_recognised_on_a_python_that_does_not_name_its_base(repo):
    repo.commit({"app.py": "", "vc.toml": '[sandbox]\nsetup = "true || python3 -m venv .venv"\n'})
    as_3_7 = "import sys; del sys._base_executable; sys.version_info = (3, 7)"
    script = f'#!/bin/sh\nexec {sys.executable} -Ic "{as_3_7}\n$2"\n'
    repo.write({"venv/pyvenv.cfg": "", "venv/lib/python3.7/six.py": "", "venv/bin/python3": script})
    (repo.path / "venv/bin/python3").chmod(0o755)
    repo.env["PATH"] = f"{repo.path}/venv/bin:{repo.env['PATH']}"

    assert "python" not in checks(repo, *IDLE_AGENT, "--no-gates")


def test_a_squashed_landing_no_longer_counts_as_waiting_before_anything_has_run_again(repo):
    repo.create("Squashed")
    repo.create("Still waiting")
    drain(repo)
    tip = repo.git("rev-parse", "vc/landed")
    repo.commit({"teammate.txt": ""})
    repo.git("merge", "--squash", "vc/landed^")
    repo.git("commit", "-qm", "The first of the night")

    report = repo.vc("report")

    assert [it["accepted"] for it in (*report["accepted"], *report["landed"])] == [True, False]
    assert (report["to_accept"], repo.vc("status")["landings_waiting"]) == (1, 1)
    assert repo.git("rev-parse", "vc/landed") == tip


@pytest.mark.parametrize(("prefix", "written"), [("shop", "shop"), ("no", '"no"'), ("20", '"20"')])
def test_the_prefix_is_quoted_only_where_yaml_needs_it_so_formatters_agree(repo, prefix, written):
    repo.run("bd", "init", "--prefix", prefix)

    assert (repo.path / ".beads/config.yaml").read_text() == f"issue-prefix: {written}\n"


@pytest.mark.parametrize("committed", [False, True])
def test_accepting_points_to_an_issue_file_that_is_yet_to_be_committed(repo, committed):
    repo.create("One")
    drain(repo)
    if committed:
        repo.run("bd", "sync")

    assert ("`bd sync` commits it" in repo.run("vc", "accept").stdout) != committed


def test_accepting_gives_signs_of_life_while_it_tests_a_replay(repo, monkeypatch, capfd):
    repo.create("One")
    drain(repo)
    repo.commit({"teammate.txt": ""})
    monkeypatch.setattr(live, "SIGN_OF_LIFE_SECONDS", 0.1)

    def let_the_gate_go_after_a_sign():
        with while_paused(repo):
            wait_until(lambda: "Still in gates after" in capfd.readouterr().out)

    with environment_of(repo), chdir(repo.path), ThreadPoolExecutor() as thread:
        watcher = thread.submit(let_the_gate_go_after_a_sign)
        monkeypatch.setattr(CancelToken, "listen_for_signals", lambda _: None)  # they are pytest's
        accept.accept(gate=[pause(repo)])
        watcher.result()

    assert repo.git("rev-parse", "main") == repo.git("rev-parse", "vc/landed")
