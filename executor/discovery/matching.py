"""Matching discoveries to issues: similarity makes a shortlist, and only a judge confirms."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from pydantic import BaseModel, TypeAdapter

from executor.agents.report import Discovery
from executor.discovery.decision import with_equal_title
from executor.supervisor.judgement import Item, Judgement, Ruling, judgement_prompt
from storage.database import Connection, Database
from storage.tracker import similarity

CANDIDATES = 10
MOST_JUDGED = 30  # more than one run may file

Judge = Callable[[str], Judgement | None]


class Match(BaseModel):
    """An issue, or an earlier discovery of the same report. With neither, the discovery is new."""

    issue_id: str | None = None
    earlier: int | None = None
    sure: bool = False


MATCHES = TypeAdapter(list[Match])


class _Candidate(NamedTuple):
    score: float
    item: Item
    match: Match


def find_matches(
    database: Database, found: Sequence[Discovery], judge: Judge, source_id: str | None = None
) -> list[Match]:
    """Match the discoveries made on an issue, in at most one call of the judge.

    Equal titles are left to the filing.
    """
    similarity.update_index(database)
    with database.transaction(write=False) as db:
        shortlists = [_shortlist(db, found, at, source_id) for at in range(len(found))]
    doubtful = [(number, each) for number, each in enumerate(shortlists, 1) if each][:MOST_JUDGED]
    cases = {
        number: (_as_item(number, found[number - 1]), [candidate.item for candidate in shortlist])
        for number, shortlist in doubtful
    }
    judgement = judge(judgement_prompt(cases)) if cases else None
    rulings = {ruling.report: ruling for ruling in judgement.rulings} if judgement else {}
    return [_match(each, rulings.get(number)) for number, each in enumerate(shortlists, 1)]


def _shortlist(
    db: Connection, found: Sequence[Discovery], position: int, source_id: str | None
) -> list[_Candidate]:
    """Return the candidates, best first, or none if there is nothing to ask a judge about."""
    if with_equal_title(db, found[position].title):
        return []
    *earlier, wording = [(each.title, each.description) for each in found[: position + 1]]
    candidates = [
        _Candidate(score, Item.of(it), Match(issue_id=it.id))
        for it, score in similarity.nearest(db, wording, CANDIDATES)
    ]
    candidates += [
        _Candidate(score, _as_item(index + 1, found[index]), Match(earlier=index))
        for index, score in enumerate(similarity.between(db, wording, earlier))
    ]
    close = [candidate for candidate in candidates if candidate.score >= similarity.FLOOR]
    if all(_is_expected(candidate.match, found, position, source_id) for candidate in close):
        return []
    return sorted(close, key=lambda candidate: -candidate.score)[:CANDIDATES]


def _is_expected(
    match: Match, found: Sequence[Discovery], position: int, source_id: str | None
) -> bool:
    """Whether the likeness says nothing: a finding resembles its source, and parts each other."""
    if match.earlier is None:
        return match.issue_id == source_id
    return found[match.earlier].relation == found[position].relation == "subtask"


def _match(shortlist: list[_Candidate], ruling: Ruling | None) -> Match:
    if not shortlist or (ruling and ruling.verdict == "new"):
        return Match()
    for candidate in shortlist:
        if ruling and candidate.item.name.lower() == ruling.of.strip("[] ").lower():
            return candidate.match.model_copy(update={"sure": ruling.verdict == "duplicate"})
    return shortlist[0].match


def _as_item(number: int, found: Discovery) -> Item:
    return Item(f"report {number}", found.title, found.description)
