import pytest

from tests.support.clocks import running_out_of_time
from tests.support.in_process import environment_of


@pytest.fixture
def users_shell(repo):
    """Give this process the repository's environment, for tests that run vc inside it."""
    with environment_of(repo):
        yield


@pytest.fixture
def overrun(repo, monkeypatch):
    """A shell command after which hours pass, and the time limit of whoever ran it with them."""
    return running_out_of_time(monkeypatch, repo.home)
