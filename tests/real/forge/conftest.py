"""A test that asks for `forge` runs on each host. `gitea` and `github` are one host alone."""

from itertools import count

import pytest

from tests.support.forge.gitea import GiteaBed, serve_gitea

NUMBERS = count(1)


@pytest.fixture(scope="session")
def gitea_server(installed):
    with serve_gitea(installed("gitea/bin/gitea")) as server:
        yield server


@pytest.fixture
def gitea(gitea_server, tmp_path):
    return GiteaBed(gitea_server, f"shop{next(NUMBERS)}", tmp_path)


@pytest.fixture(params=["gitea"])
def forge(request):
    return request.getfixturevalue(request.param)
