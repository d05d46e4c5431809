"""Which issues a round reads. One that has not changed costs no request beyond the list."""

from collections.abc import Mapping, Sequence

from executor.forge.model import ForgeIssue
from executor.sync.inbound import fields, links, status
from executor.sync.inbound.mirroring import UNLISTED
from storage import times
from storage.database import Connection
from storage.ledger.forge import mirrors
from storage.ledger.forge.mirrors import Hold, LastReading, Mirror

# Some changes, such as one blocker swapped for another, need not show in the list. So each round
# also reads the issue that has gone unread for longest. Two would take over 5% of an allowance.
RECHECKS, RECHECK_AFTER = 1, times.HOUR // 6
SETTLED_AFTER = 2 * times.SECOND
NEVER = LastReading("", 0)


class Schedule:
    def __init__(self, db: Connection, listed: Sequence[ForgeIssue]) -> None:
        self.listed = {it.url: it for it in sorted(listed, key=lambda it: it.number)}
        self.mirrors = {it.url: it for it in mirrors.every(db)}
        self.last = mirrors.last_readings(db)
        self._now = times.now()
        left = [url for url in self.mirrors if url not in self.listed]  # first: they stop runs
        due = {url: self._is_due(db, url) for url in (*left, *self.listed)}
        self.due = [url for url in due if due[url]]
        self.due += self._stalest([it for url, it in self.mirrors.items() if not due[url]])

    def has_changed(self, url: str) -> bool:
        now = fingerprint(self.listed[url], self.mirrors.get(url))
        return now != self.last.get(url, NEVER).fingerprint

    def after(self, db: Connection, warnings: Mapping[str, str], failed: set[str]) -> None:
        """Record the reading of each address in `warnings`, and forget what is no longer ours."""
        known = {it.url: it for it in mirrors.every(db)}
        last = {url: it for url, it in self.last.items() if url in known or url in self.listed}
        for url, warning in warnings.items():
            remote, seen = self.listed.get(url), ""
            # A second change within the same second would not show, so that is read once more.
            if remote and url not in failed and remote.updated_at < self._now - SETTLED_AFTER:
                seen = fingerprint(remote, known.get(url))
            last[url] = LastReading(seen, self._now, warning)
        mirrors.save_readings(db, last)

    def _is_due(self, db: Connection, url: str) -> bool:
        """Besides what changed, that is whatever waits for, or is, an issue without the label."""
        mirror = self.mirrors.get(url)
        if url in self.listed:
            return self.has_changed(url) or bool(mirror and links.has_open_gate(db, mirror.issue))
        assert mirror
        is_set_aside = mirror.hold is Hold.UNLABELLED and not status.is_finished(mirror.issue)
        return links.is_awaited(db, mirror.issue) if is_set_aside else mirror.hold not in UNLISTED

    def _stalest(self, unread: Sequence[Mirror]) -> list[str]:
        ages = {
            it.url: self._now - self.last.get(it.url, NEVER).at
            for it in unread
            if it.hold not in (Hold.CLOSED, Hold.GONE) and not status.is_finished(it.issue)
        }
        oldest = sorted(ages, key=ages.__getitem__, reverse=True)[:RECHECKS]
        return [url for url in oldest if ages[url] > RECHECK_AFTER]


def fingerprint(remote: ForgeIssue, mirror: Mirror | None) -> str:
    """The mirror's state is part of it, since git may bring back an older issue file."""
    return fields.digest(remote, mirror and (mirror.hold, sorted(mirror.digests.items())))
