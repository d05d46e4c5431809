"""Filing a run's discoveries, inside the transaction that ends the run."""

from dataclasses import dataclass, field

from executor import backlog
from executor.agents.report import Discovery
from executor.backlog import ACTOR, DISCOVERED_BLOCKER, NO_AUTO_CLAIM
from executor.discovery.decision import Decision, decide
from storage import model
from storage.database import Connection
from storage.ledger import discoveries
from storage.ledger.discoveries import FILING_FATES, Fate, Sighting
from storage.ledger.runs import Run
from storage.model import BLOCKS, DISCOVERED_FROM, PARENT_CHILD, RELATED, Issue
from storage.tracker import changes, dependencies, ids, lookup

UNASKED_GENERATIONS = 2
_NEVER_COMING = {
    Fate.REJECTED: "was turned down as {id}",
    Fate.REPEATED: "has been fixed for this issue already, as {id}",
}


@dataclass
class Filing:
    """The discoveries of one run. `source_waits` is False when its issue is about to close."""

    db: Connection
    run: Run
    source_waits: bool
    sightings: list[Sighting] = field(default_factory=list)
    dead_ends: list[str] = field(default_factory=list)  # what the issue would wait for in vain

    def file(self, found: Discovery) -> None:
        fate, match = decision = decide(self.db, _title(found), self.run)
        if fate in FILING_FATES:
            match = self._create(found, decision)
        elif fate is Fate.DUPLICATE and match:
            match = self._note_on(match, found)
        assert match is not None
        self.record(found, fate, match.id)
        awaited = self.source_waits and found.relation != "related" and fate is not Fate.FIXED
        if awaited and (obstacle := self._wait_for(match, fate, found)):
            self.dead_ends.append(f'The {found.relation} "{match.title}" {obstacle}.')

    def record(self, found: Discovery, fate: Fate, issue_id: str | None = None) -> None:
        place = (self.run.id, len(self.sightings))
        words = (found.title, found.description, found.relation)
        self.sightings.append(Sighting(*place, *words, self._generation(), fate, issue_id))
        discoveries.record(self.db, self.sightings[-1])

    def _generation(self) -> int:
        origin = discoveries.origin_of(self.db, self.run.issue_id)
        return origin.generation + 1 if origin else 1

    def _create(self, found: Discovery, decision: Decision) -> Issue:
        db, source_id = self.db, self.run.issue_id
        unasked = found.relation != "related" and self._generation() <= UNASKED_GENERATIONS
        is_child = found.relation == "subtask"
        kind = model.keyword(found.type)
        issue = changes.create(
            db,
            _title(found),
            actor=ACTOR,
            issue_id=ids.new_child_id(db, source_id) if is_child else None,
            description=_description(found),
            issue_type=kind if kind in ("bug", "feature", "chore") else "task",
            priority=found.priority,
            labels=[] if unasked else [NO_AUTO_CLAIM],
        )
        edge = PARENT_CHILD if is_child else DISCOVERED_FROM
        issue = dependencies.add(db, issue, source_id, edge, actor=ACTOR)
        if decision.match and decision.match.id != source_id:
            issue = dependencies.add(db, issue, decision.match.id, RELATED, actor=ACTOR)
        return issue

    def _note_on(self, match: Issue, found: Discovery) -> Issue:
        source_id = self.run.issue_id
        note = f"Found again while working on {source_id}.\n\n{_description(found)}".strip()
        if match.id == source_id or any(note == said.get("text") for said in match.comments):
            return match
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
