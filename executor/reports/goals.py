"""Each measure's label, unit and goal."""

import operator
from typing import NamedTuple

from storage.model import Json

_COMPARISONS = {">=": operator.ge, "<": operator.lt}


class Measure(NamedTuple):
    key: str
    label: str
    unit: str  # count, rate, ratio, seconds or usd
    comparison: str | None = None
    goal: float | None = None

    def judged(self, value: float | None) -> Json:
        """Return the measure as JSON, with its value and whether that meets the goal."""
        met = None
        if self.comparison and self.goal is not None and value is not None:
            met = _COMPARISONS[self.comparison](value, self.goal)
        return self._asdict() | {"value": value, "met": met}


MEASURES = (
    Measure("missions_successful", "Successful missions", "count", ">=", 20),
    Measure("gate_pass_rate", "Gate pass rate", "rate", ">=", 0.9),
    Measure("human_intervention_rate", "Human intervention rate", "rate", "<", 0.1),
    Measure("longest_autonomous_run_s", "Longest autonomous run", "seconds", ">=", 24 * 3600),
    Measure("convergence", "Issues filed per issue closed", "ratio", "<", 1),
    Measure("missions_total", "Missions", "count"),
    Measure("runs_total", "Runs", "count"),
    Measure("first_try_pass_rate", "First-try pass rate", "rate"),
    Measure("lead_time_s", "Lead time (median)", "seconds"),
    Measure("cost_usd", "Cost", "usd"),
    Measure("cost_per_landed_usd", "Cost per landed issue", "usd"),
    Measure("strays_found", "Orphan processes ended", "count"),
)
