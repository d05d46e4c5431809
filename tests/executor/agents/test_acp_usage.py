"""Each token of an ACP agent is counted once, however the program adds them up."""

import pytest

from executor.agents.acp_usage import Meter
from executor.configuration.settings import Prices
from storage.ledger.calls import Usage

PRICES = Prices(input=10, cached_input=1, output=50)
NOTHING = Usage()


def usage_after(*events, counted=NOTHING, gives_totals=True):
    meter = Meter(PRICES, counted, gives_totals=gives_totals)
    for event in events:
        meter.on_event(event)
    return meter.usage().beyond(counted)


def result(given, output, total, **more):
    usage = {"inputTokens": given, "outputTokens": output, "totalTokens": total}
    return {"type": "result", "usage": usage | {f"{it}Tokens": more[it] for it in more}}


@pytest.mark.parametrize(
    "ending",
    [
        result(1000, 20, 1020, cachedRead=900),
        result(1000, 15, 1015, cachedRead=900, thought=5),
        result(1000, 15, 1020, cachedRead=900, thought=5),
        result(100, 20, 1020, cachedRead=900),
        result(60, 15, 1020, cachedRead=900, cachedWrite=40, thought=5),
        result(100, 20, 120, cachedRead=900),
    ],
)
def test_cached_tokens_are_priced_once_whether_among_the_input_or_beside_it(ending):
    assert usage_after(ending) == pytest.approx((1000, 20, 0.0029))


@pytest.mark.parametrize(
    ("gives_totals", "tokens", "times"), [(True, 300, 2), (True, 100, 1), (False, 300, 3)]
)
def test_a_resumed_call_counts_only_what_is_new(gives_totals, tokens, times):
    first, ending = Usage(100, 100, 0.006), result(tokens, tokens, 2 * tokens)

    usage = usage_after(ending, counted=first, gives_totals=gives_totals)

    assert usage == pytest.approx([times * amount for amount in first])


def test_no_tokens_at_all_mean_an_unknown_cost():
    assert usage_after(result(0, 0, 0)) == NOTHING


def test_a_call_with_no_result_is_estimated_from_the_sizes_of_its_requests():
    sizes = ({"sessionUpdate": "usage_update", "used": size} for size in (1000, 2000, 3000))

    assert usage_after(*sizes) == pytest.approx((6000, 0, 0.033))
