"""Keep to a forge's rate limit, and leave a part of it for the user's own tools."""

from contextlib import suppress
from email.utils import parsedate_to_datetime

from executor.forge.errors import ForgeUnavailable
from executor.forge.wire import Answer
from storage import times

RESERVE = 0.1
USUAL_WAIT = 60 * times.SECOND  # what GitHub asks for when it names no time


class Allowance:
    """One budget of requests. GitHub counts REST and GraphQL apart."""

    def __init__(self) -> None:
        self._low_until = 0

    def require(self) -> None:
        """Raise if only the reserve is left."""
        if times.now() < self._low_until:
            raise ForgeUnavailable(
                f"Under {RESERVE:.0%} of the token's rate limit is left, and that is kept for you.",
                self._low_until,
            )

    def note(self, answer: Answer) -> None:
        """Take in what an answer says of the limit, and raise if the limit is why it failed."""
        limit, left, reset = (
            _number(answer.headers.get(f"x-ratelimit-{name}"))
            for name in ("limit", "remaining", "reset")
        )
        renewed_at = _soon(reset and reset * times.SECOND)
        if limit and left is not None and left < limit * RESERVE:
            self._low_until = renewed_at
        named = _retry_at(answer.headers.get("retry-after"))
        says_so = left == 0 or named or b"rate limit" in answer.content[:1000].lower()
        if answer.status == 429 or (answer.status == 403 and says_so):
            retry_at = named or (renewed_at if left == 0 else _soon(None))
            raise ForgeUnavailable("The token has reached the forge's rate limit.", retry_at)
        if answer.status >= 500 and named:
            raise ForgeUnavailable(f"The forge answered {answer.status}: not now.", named)


def _retry_at(header: str | None) -> int | None:
    if (seconds := _number(header)) is not None:
        return _soon(times.now() + seconds * times.SECOND)
    with suppress(ValueError):
        return _soon(int(parsedate_to_datetime(header or "").timestamp()) * times.SECOND)
    return None


def _soon(moment: int | None) -> int:
    """Bound a time that the forge named, so that a wrong clock cannot cost the whole night."""
    return min(moment, times.now() + times.HOUR) if moment else times.now() + USUAL_WAIT


def _number(header: str | None) -> int | None:
    return int(header) if header and header.isdecimal() else None
