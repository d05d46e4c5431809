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
    "status",
]


def main():
    with scratch_repo() as repo:
        print(f"The backlog's routes at {SIZE:,} issues: least wall time of {ROUNDS} requests")
        write_tracker(repo, SIZE)
        dashboard = Dashboard(repo)
        for request in REQUESTS:
            least = min(_seconds(dashboard, request) for _ in range(ROUNDS))
            row(request, f"{least * 1000:.0f} ms")
        least = min(_seconds_after_a_change(dashboard) for _ in range(ROUNDS))
        row(f"{REQUESTS[0]}, after a change", f"{least * 1000:.0f} ms")
        dashboard.log()


def _seconds_after_a_change(dashboard):
    dashboard.post("issues/shop-000010/comment", message="A change")
    return _seconds(dashboard, REQUESTS[0])


def _seconds(dashboard, request):
    started = time.perf_counter()
    dashboard.get(request)
    return time.perf_counter() - started
