"""Count the tokens and cost of a call of Claude Code."""

import json

from executor.agents.pricing import BYTES_A_TOKEN, cost_of
from executor.configuration.settings import Prices
from storage.ledger.calls import Usage
from storage.model import Json

INPUT_KINDS = ("inputTokens", "cacheReadInputTokens", "cacheCreationInputTokens")
ASSUMED_PRICES = Prices(input=5, cached_input=0.5, output=25)


class Meter:
    def __init__(self, counted: Usage) -> None:
        self._counted = counted
        self._result: Json = {}
        self._requests: dict[str, Json] = {}  # each block of a message repeats its usage
        self._bytes_written = 0

    def on_event(self, event: Json) -> None:
        match event:
            case {"type": "result"}:
                self._result = event
            case {"type": "assistant", "message": {"id": name, "usage": dict(usage)} as message}:
                self._requests[name] = usage
                self._bytes_written += len(json.dumps(message.get("content")))

    @property
    def is_estimate(self) -> bool:
        return bool(self._requests) and not self._result

    def usage(self) -> Usage:
        """Return the session's usage so far. On a resume, older versions give only this call's."""
        if self.is_estimate:
            return self._estimate().after(self._counted)
        models = (self._result.get("modelUsage") or {}).values()
        usage = Usage(
            sum(model.get(kind, 0) for model in models for kind in INPUT_KINDS) or None,
            sum(model.get("outputTokens", 0) for model in models) or None,
            self._result.get("total_cost_usd"),
        )
        written_now = self._result.get("usage", {}).get("output_tokens", 0)
        if (usage.output_tokens or 0) >= (self._counted.output_tokens or 0) + written_now:
            return usage
        return usage.after(self._counted)

    def _estimate(self) -> Usage:
        """Estimate the usage. The stream has no prices, and counts output only as it begins."""

        def total(kind: str) -> int:
            return sum(usage.get(f"{kind}_tokens") or 0 for usage in self._requests.values())

        fresh, cached = total("input") + total("cache_creation_input"), total("cache_read_input")
        output = max(total("output"), self._bytes_written // BYTES_A_TOKEN)
        cost = cost_of(ASSUMED_PRICES, fresh=fresh, cached=cached, output=output)
        return Usage(fresh + cached, total("output"), cost)
