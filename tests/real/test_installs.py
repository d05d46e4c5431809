"""vc as its users get it: installed outside the checkout, with only what it declares."""

import os
import re
import subprocess
import sys
import venv

import pytest

from tests.executor.web.dashboard import Dashboard
from tests.support.executing import drain
from tests.support.repo import TREE, Repo

PIP = (sys.executable, "-I", "-m", "pip", "--quiet", "--disable-pip-version-check")
PROJECT = {
    "storage/__init__.py": "OWNER = 'the shop'\n",
    "migrations/__init__.py": "",
    "migrations/env.py": "raise SystemExit('these migrations belong to the shop')\n",
    "Makefile": "test:\n\tpython3 -Bc 'from storage import OWNER'\n",
    ".gitignore": "__pycache__/\n",
}


def wheel(folder):
    subprocess.run([*PIP, "wheel", "--no-deps", "--wheel-dir", folder, TREE], check=True)
    [built] = folder.glob("*.whl")
    return built


def git_url(folder):
    """A repository of the files as they are now, less those that git ignores."""
    source = Repo(folder / "vc.git", commands=folder)
    source.git("init", "-q", "--bare")
    source.git("--work-tree", TREE, "add", "--all")
    source.git("--work-tree", TREE, "commit", "-qm", "Release")
    return f"git+{source.path.as_uri()}"


@pytest.fixture(scope="module", params=[wheel, git_url])
def programs(request, tmp_path_factory):
    """A folder with `vc` and `bd` alone, as pipx puts on PATH."""
    folder = tmp_path_factory.mktemp(request.param.__name__)
    environment, exposed = folder / "environment", folder / "bin"
    venv.create(environment, symlinks=True)
    install = ("install", "--no-compile", "--constraint", TREE / "constraints.txt")
    subprocess.run([*PIP, "--python", environment, *install, request.param(folder)], check=True)
    exposed.mkdir()
    for name in ("vc", "bd"):
        (exposed / name).symlink_to(environment / "bin" / name)
    return exposed


@pytest.fixture
def shop(programs, tmp_path):
    """A project whose own packages, on PYTHONPATH, have the names of ours."""
    repo = Repo(tmp_path / "shop", programs)
    repo.env.pop("VC_DATABASE_URL", None)
    repo.env |= {"PATH": f"{programs}{os.pathsep}{os.defpath}", "PYTHONPATH": str(repo.path)}
    repo.git("init", "-q")
    repo.commit(PROJECT, "Start")
    yield repo
    repo.close()


def test_a_first_night_runs_from_init_to_the_dashboard(shop):
    assert shop.vc("init")["gates"] == {"test": "make test"}
    issue = shop.bd("create", "Add a price")["id"]

    drain(shop, "echo 'PRICE = 3' >> storage/__init__.py", gate=None)

    assert re.search(rf"Landed \(1\).*\n +{issue} +Add a price", shop.run("vc", "report").stdout)
    shop.run("vc", "accept")
    assert (shop.path / "storage/__init__.py").read_text().endswith("PRICE = 3\n")
    assert shop.bd("show", issue)[0]["status"] == "closed"

    dashboard = Dashboard(shop)
    page = dashboard.request("GET", "/")
    linked = re.findall(r'static/[^"]+', page.text)
    assert (page.status, "static/main.js" in linked) == (200, True)
    assert {dashboard.request("GET", f"/{path}").status for path in linked} == {200}


def test_the_files_that_gates_load_are_installed(programs):
    [installed] = programs.parent.glob("environment/lib/*/site-packages")
    files = (TREE / "executor/gates/results").rglob("*.*")
    names = [it.relative_to(TREE) for it in files if it.suffix != ".pyc"]

    assert {".cjs", ".sh"} <= {name.suffix for name in names}
    assert [name for name in names if not (installed / name).exists()] == []


def test_a_shared_database_without_the_extra_says_how_to_get_it(shop):
    shop.run("bd", "init")
    shop.env["VC_DATABASE_URL"] = f"postgresql:///shop?host={shop.scratch}"

    for command in (("vc", "status"), ("bd", "list")):
        refused = shop.run(*command, status=None)

        assert refused.returncode != 0
        assert "`postgres` extra" in refused.stderr
        assert "pipx install" in refused.stderr
