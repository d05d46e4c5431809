"""A real npm project and a real Python project, set up and checked under strict confinement."""

import json
import os

import pytest

from benchmarks.setup import HERE, PROJECTS, QUIET
from executor.sandbox.environment import inherited
from tests.support.executing import WRITE_A_FILE, drain

# Whether pip keeps a download is up to the index, so it is only asked whether it has a cache.
USES_A_CACHE = {"npm": "npm cache ls | grep -c express", "pip": "pip cache dir"}


@pytest.mark.parametrize("name", PROJECTS)
def test_packages_come_through_the_proxy_into_the_projects_own_cache(repo, name):
    files, setup, gate = PROJECTS[name]
    repo.env = inherited() | repo.env | QUIET  # for the user's proxy and certificates
    repo.env["PATH"] += os.pathsep + os.environ["PATH"]
    contents = {file: (HERE / file).read_text() for file in files}
    settings = f'confine = "strict"\n[sandbox]\nsetup = {json.dumps(setup)}\nspares = false\n'
    repo.commit(contents | {".gitignore": ".venv\nnode_modules\n", "vc.toml": settings})
    repo.create("Add a file")

    drain(repo, WRITE_A_FILE, gate=f"{gate} && {USES_A_CACHE[name]}")

    assert [run["outcome"] for run in repo.runs()] == ["landed"]
    assert not any((repo.home / cache).exists() for cache in (".npm", ".cache"))
