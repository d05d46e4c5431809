import pytest

from tests.support.in_process import environment_of


@pytest.fixture
def users_shell(repo):
    """Give this process the repository's environment, for tests that run vc inside it."""
    with environment_of(repo):
        yield
