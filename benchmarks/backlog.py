"""Time what the dashboard's backlog asks of a running `vc serve`."""

import time

from benchmarks.support import row, scratch_repo, write_tracker
from tests.executor.web.dashboard import Dashboard

SIZE, ROUNDS = 10_000, 5
REQUESTS = [
    "backlog?limit=50",
    "backlog?limit=50&state=waiting&offset=1000",
    "backlog?limit=50&q=ta",
    "issues/shop-000010",
]


def main():
    with scratch_repo() as repo:
        print(f"The backlog's routes at {SIZE:,} issues: least wall time of {ROUNDS} requests")
        write_tracker(repo, SIZE)
        dashboard = Dashboard(repo)
        for request in REQUESTS:
            least = min(_seconds(dashboard, request) for _ in range(ROUNDS))
            row(request, f"{least * 1000:.0f} ms")
        dashboard.log()


def _seconds(dashboard, request):
    started = time.perf_counter()
    dashboard.get(request)
    return time.perf_counter() - started
