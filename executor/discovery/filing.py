"""Filing a run's discoveries, inside the transaction that ends the run."""

from dataclasses import dataclass, field

from executor import backlog
from executor.agents.report import Discovery
from executor.backlog import ACTOR, DISCOVERED_BLOCKER, NO_AUTO_CLAIM
from executor.configuration.settings import DiscoverySettings
from executor.discovery import budget
from executor.discovery.decision import Decision, decide
from executor.discovery.matching import Match
from storage import model
from storage.database import Connection
from storage.ledger import discoveries, issue_snapshots
from storage.ledger.discoveries import FILING_FATES, DiscoveryRow, Fate
from storage.ledger.runs import Run
from storage.model import BLOCKS, DISCOVERED_FROM, PARENT_CHILD, RELATED, Issue
from storage.sandbox_marker import PROPOSED_TYPES
from storage.tracker import changes, dependencies, ids, lookup
from storage.tracker.hold_labels import AUTO_CLAIM

POSSIBLE_DUPLICATE = "possible-duplicate"
SEEN_AGAIN = "Found again"
_NEVER_COMING = {
    Fate.REJECTED: "was turned down as {id}",
    Fate.REPEATED: "has been fixed for this issue already, as {id}",
}


@dataclass
class Filing:
    """The discoveries of one run. `source_waits` is False when its issue is about to close."""

    db: Connection
    run: Run
    limits: DiscoverySettings
    source_waits: bool
    sightings: list[DiscoveryRow] = field(default_factory=list)
    dead_ends: list[str] = field(default_factory=list)  # what the issue would wait for in vain

    def file(self, found: Discovery, match: Match) -> None:
        """File the discovery, or note it on the issue that it matches, and record its fate."""
        fate, issue = decision = self._decide(found, match)
        if fate in FILING_FATES:
            if limit := budget.exceeded(
                self.db, self.limits, found.relation, self._generation(), self.sightings
            ):
                self.record(found, Fate.OVER_LIMIT, reason=limit)
                self._note_dead_end(found, f"is over {limit}")
                return
            issue = self._create(found, decision)
        assert issue is not None
        if fate is Fate.DUPLICATE:
            issue = self._note_on(issue, found)
        self.record(found, fate, issue.id)
        if self._is_awaited(found) and fate is not Fate.FIXED:
            self._note_dead_end(found, self._wait_for(issue, fate, found))

    def record(
        self, found: Discovery, fate: Fate, issue_id: str | None = None, reason: str | None = None
    ) -> None:
        key = (self.run.id, len(self.sightings))
        text = (found.title, found.description, found.relation)
        self.sightings.append(DiscoveryRow(*key, *text, self._generation(), fate, issue_id, reason))
        discoveries.record(self.db, self.sightings[-1])

    def _decide(self, found: Discovery, match: Match) -> Decision:
        run = self.run
        other = match.issue_id if match.earlier is None else self.sightings[match.earlier].issue_id
        # Parts resemble their whole and each other, and any finding resembles its source.
        expected = other == run.issue_id or (found.relation == "subtask" and not match.issue_id)
        if expected and not match.sure:
            other = None
        title = _title(found)
        return decide(self.db, title, other, sure=match.sure, since=run.started_at, by=run.issue_id)

    def _is_awaited(self, found: Discovery) -> bool:
        return self.source_waits and found.relation != "related"

    def _note_dead_end(self, found: Discovery, obstacle: str | None) -> None:
        if obstacle and self._is_awaited(found):
            self.dead_ends.append(f'The {found.relation} "{_title(found)}" {obstacle}.')

    def _generation(self) -> int:
        origin = discoveries.origin_of(self.db, self.run.issue_id)
        return origin.generation + 1 if origin else 1

    def _create(self, found: Discovery, decision: Decision) -> Issue:
        db, source = self.db, lookup.get(self.db, self.run.issue_id)
        is_child, kind = found.relation == "subtask", model.keyword(found.type)
        labels = [POSSIBLE_DUPLICATE] if decision.fate is Fate.POSSIBLE_DUPLICATE else []
        if found.relation == "related" or self._generation() > self.limits.unasked_generations:
            labels.append(NO_AUTO_CLAIM)
        elif is_child and (snapshot := issue_snapshots.of(db, self.run.id)) and snapshot.was_named:
            labels.append(AUTO_CLAIM)  # whoever asked for the whole has asked for its parts
        most_urgent = 0 if found.relation == "blocker" else source.priority
        issue = changes.create(
            db,
            _title(found),
            actor=ACTOR,
            issue_id=ids.new_child_id(db, source.id) if is_child else None,
            description=_description(found),
            issue_type=kind if kind in PROPOSED_TYPES else "task",
            priority=max(found.priority, most_urgent),
            labels=labels,
        )
        edge = PARENT_CHILD if is_child else DISCOVERED_FROM
        issue = dependencies.add(db, issue, source.id, edge, actor=ACTOR)
        if decision.match and decision.match.id != source.id:
            issue = dependencies.add(db, issue, decision.match.id, RELATED, actor=ACTOR)
        return issue

    def _note_on(self, match: Issue, found: Discovery) -> Issue:
        """Comment on the matching issue, unless an earlier attempt has said the same."""
        text = f"while working on {self.run.issue_id}: {_title(found)}\n\n{_description(found)}"
        said = [str(comment.get("text")) for comment in match.comments]
        if match.id == self.run.issue_id or any(it.endswith(text.strip()) for it in said):
            return match
        number = 2 + sum(it.startswith(SEEN_AGAIN) for it in said)
        note = f"{SEEN_AGAIN} (sighting {number}) {text.strip()}"
        return changes.comment(self.db, match, note, author=ACTOR)

    def _wait_for(self, awaited: Issue, fate: Fate, found: Discovery) -> str | None:
        """Make the source wait for this issue, and say why that would be in vain, if so."""
        db, source = self.db, lookup.get(self.db, self.run.issue_id)
        if fate in _NEVER_COMING:
            return _NEVER_COMING[fate].format(id=awaited.id)
        if source.id not in awaited.depends_on(PARENT_CHILD):  # a parent waits for its children
            linked = dependencies.edge_type(source, awaited.id)
            if linked == PARENT_CHILD or dependencies.waits_for(db, awaited.id, source.id):
                return f"is {awaited.id}, which cannot be finished before this issue"
            if linked not in (None, BLOCKS):
                source = dependencies.remove(db, source, awaited.id)
            dependencies.add(db, source, awaited.id, BLOCKS, actor=ACTOR)
        if why := backlog.why_not_ours(db, awaited):
            return f"is {awaited.id}, which vc will not take: it is {why}"
        if found.relation == "blocker":
            changes.relabel(db, awaited, add=[DISCOVERED_BLOCKER])
        return None


def _title(found: Discovery) -> str:
    title = " ".join(found.title.split())
    return title.encode()[: model.MAX_TITLE_BYTES].decode(errors="ignore")


def _description(found: Discovery) -> str:
    was_cut = len(found.title.encode()) > model.MAX_TITLE_BYTES
    return f"{found.title}\n\n{found.description}" if was_cut else found.description
