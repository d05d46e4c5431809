import pytest

from tests.support.machines import Team


@pytest.fixture
def team(tmp_path, commands, postgres):
    team = Team(tmp_path, commands, postgres.url_of_new_database(migrated=True))
    yield team
    team.close()


@pytest.fixture
def north(team):
    return team.clone("north")


@pytest.fixture
def south(team):
    return team.clone("south")
