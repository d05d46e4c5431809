"""Who pays for an agent, and what its tokens cost."""

import os

from executor.configuration.settings import Prices

ITS_OWN_AFFAIR = "its own affair"
BYTES_A_TOKEN = 4


def billing_route(routes: dict[str, str], otherwise: str) -> str:
    """`routes` says what each variable means, in the order in which the program heeds them."""
    named = (f"{route} ({name})" for name, route in routes.items() if os.environ.get(name))
    return next(named, otherwise)


def cost_of(prices: Prices | None, *, fresh: int, cached: int, output: int) -> float | None:
    if prices is None:
        return None
    cached_price = prices.input if prices.cached_input is None else prices.cached_input
    return (fresh * prices.input + cached * cached_price + output * prices.output) / 1e6
