from tests.executor.agents.support import talk  # noqa: F401
