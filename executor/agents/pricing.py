"""Work out how an agent is billed, and what its tokens cost."""

import os

from executor.configuration.settings import Prices

UNKNOWN_BILLING = "set by the agent"
BYTES_A_TOKEN = 4


def billing_route(routes: dict[str, str], otherwise: str) -> str:
    """Describe the first of `routes` whose variable is set. List them in the program's order."""
    named = (f"{route} ({name})" for name, route in routes.items() if os.environ.get(name))
    return next(named, otherwise)


def cost_of(prices: Prices | None, *, fresh: int, cached: int, output: int) -> float | None:
    if prices is None:
        return None
    cached_price = prices.input if prices.cached_input is None else prices.cached_input
    return (fresh * prices.input + cached * cached_price + output * prices.output) / 1e6
