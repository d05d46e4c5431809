"""Count an ACP agent's tokens and cost. Programs differ in what their figures include."""

from typing import NamedTuple

from executor.agents.pricing import cost_of
from executor.configuration.settings import Prices
from storage.ledger.calls import Usage
from storage.model import Json


class Tokens(NamedTuple):
    fresh: int
    cached: int
    output: int


class Meter:
    def __init__(self, prices: Prices | None, counted: Usage, *, gives_totals: bool) -> None:
        self._prices, self._counted, self._gives_totals = prices, counted, gives_totals
        self._own_cost: float | None = None  # of the whole session
        self._tokens: Tokens | None = None
        self._contexts: list[int] = []

    def on_event(self, event: Json) -> None:
        match event:
            case {"sessionUpdate": "usage_update", "cost": {"currency": "USD", "amount": amount}}:
                self._own_cost = amount or None  # opencode says 0 when it does not know the price
            case {"sessionUpdate": "usage_update", "used": int(context)} if context:
                self._contexts.append(context)
            case {"type": "result", "usage": {"inputTokens": 0, "outputTokens": 0}}:
                pass  # how opencode reports a request that was cut off, whatever came before it
            case {"type": "result", "usage": dict(usage)}:
                self._tokens = _tokens_in(usage)
            case {"type": "result", "_meta": {"quota": {"token_count": dict(count)}}}:  # Gemini CLI
                self._tokens = Tokens(count["input_tokens"], 0, count["output_tokens"])

    @property
    def is_estimate(self) -> bool:
        return bool(self._prices and self._contexts and not (self._tokens or self._own_cost))

    def usage(self) -> Usage:
        """Return the session's usage so far."""
        if not (tokens := self._tokens or self._estimate()):
            return Usage(cost_usd=self._own_cost)
        cost = cost_of(self._prices, **tokens._asdict())
        usage = Usage(tokens.fresh + tokens.cached, tokens.output, cost)
        if not self._is_total(usage):
            usage = usage.after(self._counted)
        return usage._replace(cost_usd=self._own_cost or usage.cost_usd)

    def _is_total(self, usage: Usage) -> bool:
        """Whether this is the session's total, as the protocol asks. A total must have grown."""
        pairs = zip(usage[:2], self._counted[:2], strict=True)
        return self._gives_totals and all((now or 0) > (before or 0) for now, before in pairs)

    def _estimate(self) -> Tokens | None:
        """Estimate from context sizes. Each request sends it all, and only growth is uncached."""
        if not self._contexts:
            return None
        return Tokens(max(self._contexts), sum(self._contexts) - max(self._contexts), 0)


def _tokens_in(usage: Json) -> Tokens:
    """Split the usage into fresh, cached and output tokens.

    Gemini CLI counts cached tokens as input and opencode does not. The total shows which it is.
    """
    given, output = usage["inputTokens"], usage["outputTokens"]
    cached, written = usage.get("cachedReadTokens", 0), usage.get("cachedWriteTokens", 0)
    thought = usage.get("thoughtTokens", 0)
    is_among = usage["totalTokens"] - given - output in (0, thought) and cached <= given
    return Tokens(given - cached if is_among else given + written, cached, output + thought)
