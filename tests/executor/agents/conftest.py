from tests.executor.agents.talking import talk  # noqa: F401
