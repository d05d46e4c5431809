"""Read from the forge all that one issue's update needs, so that the update makes no request."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from executor.forge import text
from executor.forge.model import Comment, ForgeIssue, History, Links
from executor.forge.protocol import ForgeClient
from executor.project.store import Store
from executor.sync.inbound import trust
from executor.sync.inbound.trust import Objection
from executor.sync.outbound.status import OFFERED
from storage.ledger.forge import pulls
from storage.ledger.forge.mirrors import Hold, Mirror

NO_LINKS = Links((), ())


@dataclass(frozen=True)
class Reading:
    url: str
    remote: ForgeIssue | None = None  # None unless it is open and has the label
    objection: Objection | None = None
    history: History | None = None  # None if it has not changed since it was last judged
    links: Links = NO_LINKS
    comments: Sequence[Comment] = ()  # of people with write access
    own_comments: Sequence[Comment] = ()
    is_our_copy: bool = False  # we filed it from a local issue
    turned_down: str = ""  # a pull request of an earlier database's, closed without being merged


class Reader:
    """Serves one round, in which each person's access is asked for once."""

    def __init__(self, project: Store, client: ForgeClient, label: str) -> None:
        self._project, self._client, self._label = project, client, label
        self._can_write, self._login = cache(client.can_write), cache(client.login)

    def listed(self, remote: ForgeIssue, mirror: Mirror | None, *, has_changed: bool) -> Reading:
        history = objection = None
        if has_changed:
            history = self._client.history(remote, self._label)
            objection = trust.objection_to(remote, history, mirror, self._label, self._can_write)
        if objection and objection.hold is Hold.UNTRUSTED and not mirror:
            return Reading(remote.url, objection=objection)
        comments = self._client.comments(remote.number)
        own = [it for it in comments if text.is_ours(it, self._login())]
        return Reading(
            remote.url,
            remote,
            objection,
            history,
            self._client.links(remote.number),
            [it for it in comments if it not in own and self._can_write(it.author)],
            own,
            text.is_ours(remote, self._login()),
            "" if mirror else self._turned_down(own),
        )

    def _turned_down(self, own: Sequence[Comment]) -> str:
        offer = re.search(rf"{re.escape(OFFERED)} \S+/(\d+)", "\n".join(it.body for it in own))
        pull = self._client.pull_request(int(offer[1])) if offer else None
        return pull.url if pull and pull.state == "closed" else ""

    def unlisted(self, mirror: Mirror) -> Reading | None:
        """Return None if there is nothing to do about it yet."""
        objection = trust.why_unlisted(mirror.url, self._client.issue(mirror.number), self._label)
        if not objection or (objection.hold is Hold.CLOSED and self._awaits_its_merge(mirror)):
            return None
        return Reading(mirror.url, objection=objection)

    def _awaits_its_merge(self, mirror: Mirror) -> bool:
        """Whether our pull request closed it. Its dependants must wait until that is fetched."""
        with self._project.reading() as db:
            offered = pulls.open_runs(db, mirror.issue.id)
        found = (self._client.pull_request(pulls.number_of(run)) for run in offered)
        return any(pull and pull.state == "merged" for pull in found)
