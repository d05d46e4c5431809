"""Convert times: RFC 3339 text in files and JSON, microseconds since 1970 in the database."""

import time
from datetime import UTC, datetime, timedelta

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MICROSECOND = timedelta(microseconds=1)
SECOND = 1_000_000
HOUR = 3600 * SECOND
DAY = 24 * HOUR


def now() -> int:
    return time.time_ns() // 1000


def parse(text: str) -> int:
    """Parse any ISO 8601 time. One without a zone is UTC."""
    moment = datetime.fromisoformat(text.upper())
    return ((moment if moment.tzinfo else moment.replace(tzinfo=UTC)) - EPOCH) // MICROSECOND


def format_utc(micros: int) -> str:
    return (EPOCH + micros * MICROSECOND).isoformat().replace("+00:00", "Z")


def format_local(micros: int, pattern: str = "%Y-%m-%d %H:%M") -> str:
    return (EPOCH + micros * MICROSECOND).astimezone().strftime(pattern)
