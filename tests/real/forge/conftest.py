"""A test that asks for `forge` runs on each host. `gitea` and `github` are one host alone."""

from itertools import count

import pytest

from tests.support.forge.gitea import GiteaBed, serve_gitea
from tests.support.forge.github.bed import GitHubBed
from tests.support.forge.github.description import Description
from tests.support.forge.github.server import serve_github

NUMBERS = count(1)


@pytest.fixture(scope="session")
def gitea_server(installed):
    with serve_gitea(installed("gitea/bin/gitea")) as server:
        yield server


@pytest.fixture
def gitea(gitea_server, tmp_path):
    return GiteaBed(gitea_server, f"shop{next(NUMBERS)}", tmp_path)


@pytest.fixture(scope="session")
def description(installed):
    return Description(installed("node_modules/@octokit"))


@pytest.fixture
def github(description, tmp_path):
    """The stand-in. The test fails if a request or an answer departs from GitHub's description."""
    with serve_github(tmp_path / "github", description) as server:
        yield GitHubBed(server, "shop", tmp_path)


@pytest.fixture(params=["gitea", "github"])
def forge(request):
    return request.getfixturevalue(request.param)
