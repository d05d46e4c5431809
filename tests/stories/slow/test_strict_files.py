"""What a strictly confined command sees, under real bubblewrap, with dummy secrets."""

import os
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from executor.concurrency.cancel import LinkedCancelToken
from executor.configuration import secrets
from executor.errors import UsageError
from executor.process.running import KillReason
from executor.sandbox.bubblewrap import why_unavailable
from executor.sandbox.lifecycle import open_sandbox
from executor.sandbox.sandbox import shell
from executor.sandbox.strict import mounts
from executor.sandbox.strict.programs import scripts_in
from tests.support.executing import answering, sandbox_processes
from tests.support.in_process import open_context

pytestmark = [
    pytest.mark.usefixtures("users_shell"),
    pytest.mark.skipif(bool(why_unavailable()), reason="bubblewrap cannot run here"),
]
AS_AGENT = {"agent": "script", "env": {"VC_PHASE": "work"}}


@contextmanager
def strict(repo, agent="true", **settings):
    context, _ = open_context(repo, agent, confine="strict", sandbox=settings)
    with open_sandbox(context.project, "box", repo.git("rev-parse", "HEAD"), None) as sandbox:
        yield sandbox


def output(sandbox, script, **options):
    log = sandbox.new_log("test")
    ended = sandbox.run(shell(script), log=log, timeout=60, **options)
    assert ended.status == 0, log.read_text()
    return log.read_text()


def readable(sandbox, paths, **options):
    script = "".join(f"cat '{it}' >/dev/null 2>&1 && echo '{it}'\n" for it in paths) + "true"
    return list(map(Path, output(sandbox, script, **options).splitlines()))


def put(file, text="dummy", mode=0o644):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)
    file.chmod(mode)
    return file


def program(file, script):
    return put(file, f"#!/bin/sh\n{script}\n", 0o755)


def add_to_path(*folders):
    os.environ["PATH"] = os.pathsep.join([*map(str, folders), os.environ["PATH"]])


def test_the_home_other_projects_and_the_checkout_are_absent(repo):
    repo.commit({".gitignore": ".env\n"})
    names = (".ssh/id", ".aws/credentials", ".local/share/keyrings/login", "other/main.py")
    hidden = [put(repo.home / name) for name in names]
    hidden += [put(repo.path / name) for name in (".env", ".git/token", ".beads/.env")]
    hidden += [put(repo.scratch / "beside/file"), put(repo.path / ".beads/runs/other/01.log")]
    with strict(repo) as sandbox:
        own = sandbox.path / "README.md"
        assert readable(sandbox, [*hidden, own]) == [own]
        assert readable(sandbox, [*hidden, repo.issue_file], **AS_AGENT) == [repo.issue_file]
        output(sandbox, f"echo x > ~/.bashrc && touch /tmp/x && ! touch {repo.path}/new")
        output(sandbox, "test ! -e ~/.bashrc -a ! -e /tmp/x && ! touch ../../new /usr/new")
    assert not (repo.home / ".bashrc").exists()


def test_toolchains_under_the_home_work_and_what_lies_beside_them_is_absent(repo):
    home = repo.home
    program(home / ".pyenv/shims/one", 'exec ~/.pyenv/versions/1/bin/one "$@"')
    program(home / ".pyenv/versions/1/bin/one", "echo pyenv")
    program(home / ".cargo/bin/two", "cat ~/.rustup/settings.toml")
    put(home / ".rustup/settings.toml", "rustup\n")
    program(home / "tools/x/bin/three", "cat ~/tools/x/lib/data")
    put(home / "tools/x/lib/data", "linked\n")
    program(home / "four", "echo home")
    program(home / "dotfiles/five", "echo dotfiles")
    (home / ".local/bin").mkdir(parents=True)
    (home / ".local/bin/three").symlink_to("../../tools/x/bin/three")
    (home / ".local/bin/loop").symlink_to("loop")
    (home / ".local/bin/five").symlink_to(home / "dotfiles/five")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", home / "env"], check=True)
    put(home / "bin/six", f"#!{home}/env/bin/python\nimport json; print('venv')", 0o755)
    add_to_path(home, *(home / it for it in (".pyenv/shims", ".cargo/bin", ".local/bin", "bin")))
    beside = (".cargo/credentials.toml", ".local/share/token", "dotfiles/netrc", "bin/.env", "key")
    hidden = [put(home / name) for name in (*beside, "tools/x/notes")]
    with strict(repo) as sandbox:
        said = output(sandbox, "one; two; three; four; five; six; ! touch ~/bin/new 2>/dev/null")
        assert said.split() == ["pyenv", "rustup", "linked", "home", "dotfiles", "venv"]
        assert readable(sandbox, hidden) == []


def test_a_home_behind_a_link_works(repo):
    program(repo.home / "bin/tool", "echo works")
    (link := repo.scratch / "link").symlink_to(repo.home)
    os.environ["HOME"] = str(link)
    add_to_path(link / "bin")
    with strict(repo) as sandbox:
        assert output(sandbox, "touch ~/file && tool") == "works\n"


def test_a_link_that_a_sandbox_made_shows_nothing_to_the_next_command(repo):
    key = program(repo.home / "private/key", "dummy")
    shared = repo.home / "shared"
    with strict(repo, writable=str(shared), readable=str(shared / "data")) as sandbox:
        output(sandbox, "mkdir .venv; ln -s ~/private .venv/bin; ln -s ~/private ~/shared/data")
        output(sandbox, f"! mv {sandbox.path} ../moved && ! mv $TMPDIR $TMPDIR.moved")
        assert readable(sandbox, [key, shared / "data/key"]) == []


def test_readable_and_writable_add_paths(repo):
    shown = [put(repo.home / "data/a"), put(repo.path / "local.ini")]
    with strict(repo, readable=["~/data", "local.ini", "/absent"], writable="~/out") as sandbox:
        assert readable(sandbox, shown) == shown
        output(sandbox, "echo kept > ~/out/file && ! touch ~/data/b")
    assert (repo.home / "out/file").read_text() == "kept\n"


@pytest.mark.parametrize("key", ["readable", "writable"])
@pytest.mark.parametrize("place", ["~", "..", "."])
def test_a_wide_path_still_leaves_the_repository_read_only(repo, key, place):
    file = put(repo.path / os.path.expanduser(place) / "file")
    with strict(repo, **{key: place}) as sandbox:
        assert readable(sandbox, [file]) == [file]
        output(sandbox, "touch new && git add new && git commit -qm New && ! git branch mine")


def test_a_writable_path_that_cannot_be_made_is_named(repo):
    put(repo.home / "file")
    refused = pytest.raises(UsageError, match=r"file/below cannot be made.*`writable`")
    with refused, strict(repo, writable="~/file/below") as sandbox:
        output(sandbox, "true")


def test_a_linked_sibling_is_readable_without_its_logins(repo):
    library = repo.path.parent / "library"
    manifest = put(library / "package.json", "{}")
    hidden = [put(library / ".env"), put(library / ".git/config")]
    repo.commit({"package.json": '{"dependencies": {"library": "file:../library"}}'})
    with strict(repo) as sandbox:
        assert readable(sandbox, [manifest, *hidden]) == [manifest]
        output(sandbox, "cat ../library/package.json && ! touch ../library/new")


def test_git_has_its_history_and_identity_but_no_login(repo, monkeypatch):
    monkeypatch.setattr(secrets, "_withheld", {"dummy-forge"})
    repo.git("remote", "add", "origin", "https://me:dummy-1@git.invalid/shop.git")
    repo.git("config", "http.https://git.invalid/.extraheader", "AUTHORIZATION: dummy-2")
    repo.git("config", "credential.helper", "!echo password=dummy-3")
    repo.git("config", "branch.main.description", "dummy-forge")
    repo.git("config", "--global", "github.token", "dummy-4")
    repo.git("config", "--global", "url.https://dummy-5@git.invalid/.insteadOf", "git:")
    repo.git("config", "--global", "user.name", 'Jo "J" \\ Doe')
    with strict(repo) as sandbox:
        assert "dummy" not in output(sandbox, f"git config -l; cat {repo.path}/.git/config")
        output(sandbox, "! grep -rs dummy- .. ~")
        said = output(sandbox, "git remote get-url origin; git config --global user.name; git log")
    assert said.startswith('https://git.invalid/shop.git\nJo "J" \\ Doe\ncommit ')


def test_git_reads_borrowed_objects_and_submodules(repo):
    library = repo.scratch / "library"
    repo.git("clone", "-q", repo.path, library)
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library, "library")
    repo.git("commit", "-qm", "Add a library")
    (repo.path / ".git/objects").rename(store := repo.scratch / "store")
    put(repo.path / ".git/objects/info/alternates", f"{store}\n")
    with strict(repo) as sandbox:
        said = output(sandbox, "git log -1 --format=%s; git -C library log -1 --format=%s")
    assert said == "Add a library\nStart\n"


def test_sockets_are_absent_even_in_a_folder_on_the_path(repo, monkeypatch):
    (folder := repo.home / "bin").mkdir()
    add_to_path(folder)
    places = (folder, repo.home, repo.path / ".git", repo.path / ".beads")
    for place in places:
        monkeypatch.chdir(place)
        with socket.socket(socket.AF_UNIX) as server:
            server.bind("s")
    with strict(repo) as sandbox:
        output(sandbox, " && ".join(f"test ! -S {it}/s" for it in places), **AS_AGENT)


def test_there_are_no_capabilities_and_no_other_processes(repo):
    with strict(repo) as sandbox:
        said = output(sandbox, "grep CapEff /proc/self/status; cat /proc/[0-9]*/comm")
    assert said.split()[:3] == ["CapEff:", "0" * 16, "bwrap"]
    assert set(said.split()[3:]) <= {"sh", "cat"}


def test_system_settings_that_not_everyone_may_read_are_hidden(repo, monkeypatch):
    etc = repo.scratch / "etc"
    files = [put(etc / "open"), put(etc / "a/shadow", mode=0o640), put(etc / "private/key")]
    (etc / "private").chmod(0o700)
    monkeypatch.setattr(mounts, "SYSTEM", (*mounts.SYSTEM, etc))
    monkeypatch.setattr(mounts, "SYSTEM_SETTINGS", (etc,))
    monkeypatch.setattr(mounts, "_private_settings", mounts._private_settings.__wrapped__)
    with strict(repo) as sandbox:
        assert readable(sandbox, files) == files[:1]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_stop_is_a_signal_first_and_leaves_no_process(repo, number):
    with strict(repo) as sandbox, answering(sandbox.path) as call:
        wind_up = f"trap '{call}; echo wound up; exit' {int(number)}"
        argv = shell(f"{wind_up}; setsid sleep 60 & touch ready; wait")
        stop = LinkedCancelToken(sandbox.project.stop, (sandbox.path / "ready").exists)
        log = sandbox.new_log("test")
        ended = sandbox.run(argv, log=log, timeout=60, stop=stop, stop_signal=number)
        assert ended.cut is KillReason.STOPPED
        assert log.read_text().endswith("wound up\n")
        assert not sandbox_processes(repo)


def test_a_relative_library_path_applies_only_inside(repo):
    with strict(repo, env={"LD_LIBRARY_PATH": "lib:/usr/lib"}) as sandbox:
        said = output(
            sandbox, "echo $LD_LIBRARY_PATH; tr '\\0' '\\n' < /proc/1/environ | grep ^LD_"
        )
    assert said.split() == ["lib:/usr/lib", "LD_LIBRARY_PATH=/usr/lib"]


@pytest.mark.parametrize(
    ("command", "is_shown"),
    [
        ("~/agent --fast", True),
        ('cd src && MODEL=x exec python3 -u "$HOME/agent"', True),
        ("true\ntimeout 5m sh ~/agent # it's mine", True),
        ("cat ~/agent", False),
        ("sh -c 'cat ~/agent'", False),
        ("echo x >> ~/agent", False),
        ("python3 read.py ~/agent", False),
        ("", False),
    ],
)
def test_only_a_script_that_a_command_runs_is_shown(repo, command, is_shown):
    script = put(repo.home / "agent")
    assert list(scripts_in(command)) == [script] * is_shown


@pytest.mark.parametrize(
    "line",
    ["ports = [0]", 'allow_hosts = ["https://a.test"]', 'allow_hosts = "a:70000"', 'readable = ""'],
)
def test_a_wrong_setting_is_named(repo, line):
    repo.write({"vc.toml": f"[sandbox]\n{line}\n"})
    with pytest.raises(UsageError, match=line.split()[0]):
        open_context(repo)
