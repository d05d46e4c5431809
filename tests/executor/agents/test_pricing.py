import os
from unittest import mock

import pytest

from executor.agents.registry import KINDS
from executor.configuration.settings import AgentSettings

PRICES = {"input": 1, "output": 2}


@pytest.mark.parametrize(
    ("kind", "variable", "prices", "billing", "knows_cost"),
    [
        ("claude", "ANTHROPIC_API_KEY", None, "API key (ANTHROPIC_API_KEY)", True),
        ("claude", "CODEX_API_KEY", None, "subscription login", True),
        ("codex", "CODEX_API_KEY", None, "API key (CODEX_API_KEY)", False),
        ("codex", "GEMINI_API_KEY", PRICES, "its own login or provider", True),
        ("gemini", "GEMINI_API_KEY", PRICES, "API key (GEMINI_API_KEY)", True),
        ("opencode", "ANTHROPIC_API_KEY", None, "set by the agent", False),
        ("command", "ANTHROPIC_API_KEY", None, "set by the agent", True),
    ],
)
def test_an_agent_says_who_pays_and_whether_it_can_count(
    kind, variable, prices, billing, knows_cost
):
    with mock.patch.dict(os.environ, {variable: "dummy"}, clear=True):
        agent = KINDS[kind]("it", AgentSettings(kind=kind, command="it", prices=prices))

    assert (agent.billing, agent.knows_cost) == (billing, knows_cost)


def test_prices_that_would_be_ignored_are_refused():
    with pytest.raises(ValueError, match="gives its own cost"):
        AgentSettings(kind="claude", prices=PRICES)
