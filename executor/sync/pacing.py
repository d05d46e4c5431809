"""When to sync next: one interval, and one back-off for every kind of failure."""

from executor.configuration.secrets import redact
from executor.forge.errors import ForgeUnavailable
from storage.ledger.forge.health import Health
from storage.times import SECOND

INTERVAL = 60 * SECOND
PAUSE_SECONDS = (15, 30, 60, 120, 300, 600)  # after the first failure in a row, the second...
LONGEST_PAUSE = 3660 * SECOND  # allowances are hourly, so a later time comes from a wrong clock


def after_success(now: int) -> Health:
    return Health(synced_at=now, due_at=now + INTERVAL)


def after_failure(before: Health, fault: Exception, now: int) -> Health:
    failures = before.failures + 1
    named = (fault.retry_at or 0) if isinstance(fault, ForgeUnavailable) else 0
    due_at = named if named > now else now + PAUSE_SECONDS[:failures][-1] * SECOND
    due_at = min(due_at, now + LONGEST_PAUSE)
    return Health(before.synced_at, due_at, failures, redact(str(fault)), named > now)


def may_sync(health: Health, now: int, *, asked: bool = False, urgent: bool = False) -> bool:
    """A request skips the interval, and an urgent one the back-off. None skips a rate limit."""
    if not now < health.due_at <= now + LONGEST_PAUSE:  # or the clock was set back
        return True
    return not health.is_rate_limited and (urgent or (asked and not health.failures))
