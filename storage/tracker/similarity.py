"""Score how alike issues are: TF-IDF cosine, with the title counted three times.

The full-text index picks a shortlist by the query's rarest words, and only that is scored.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from storage import dialects
from storage.database import Connection, Database
from storage.model import TOMBSTONE, Issue
from storage.tracker import change_log, lookup

FLOOR = 0.2  # on real trackers, no duplicate among the ten nearest scored less
TITLE_WEIGHT = 3
MAX_DESCRIPTION = 2000
SHORTLIST = 100
MOST_WORDS, MOST_POSTINGS = 40, 40_000  # what one look-up may ask of the index
# A large tracker would show that these say nothing, but a small one cannot.
_STOP_WORDS = {"a", "an", "and", "for", "in", "is", "it", "of", "on", "the", "to", "with"}
_EVERY_ISSUE = ""  # counted like a word that they all have

Wording = tuple[str, str]  # a title and a description


class Near(NamedTuple):
    issue: Issue
    score: float


def wording_of(issue: Issue) -> Wording:
    return issue.title, issue.text("description")


def update_index(database: Database) -> None:
    """Update the word index. Call it outside any transaction, before `nearest` or `between`."""
    change_log.catch_up(database, "similarity_index", dialects.of(database).WORD_TABLES, _index)


def nearest(db: Connection, wording: Wording, limit: int = 10) -> list[Near]:
    """Return the most similar issues, open and closed, best first."""
    words = _words(wording)
    shortlist = dialects.of(db).shortlist(db, _distinctive_words(db, words), max(SHORTLIST, limit))
    scores = _cosines(db, words, [their_words.split() for _, their_words in shortlist])
    best = sorted(zip(scores, (row[0] for row in shortlist), strict=True), reverse=True)[:limit]
    issues = lookup.find_all(db, [issue_id for _, issue_id in best])
    return [Near(issues[issue_id], score) for score, issue_id in best if issue_id in issues]


def between(db: Connection, wording: Wording, others: Sequence[Wording]) -> list[float]:
    """Score this text against each of the others, none of which need be filed."""
    return _cosines(db, _words(wording), [_words(other) for other in others])


def _words(wording: Wording) -> list[str]:
    title, description = wording
    text = f"{title} " * TITLE_WEIGHT + description[:MAX_DESCRIPTION]
    return [word for word in re.findall(r"[^\W_]+", text.casefold()) if word not in _STOP_WORDS]


def _distinctive_words(db: Connection, words: list[str]) -> dict[str, float]:
    """Return the highest-weighted words of a text, as many as can be looked up quickly."""
    spread = _document_counts(db, words)
    weights = _weights(words, _idf(spread))
    chosen: list[str] = []
    room = MOST_POSTINGS
    for word in sorted(weights, key=weights.__getitem__, reverse=True):
        if spread[word] and (spread[word] <= room or not chosen):
            chosen.append(word)
            room -= spread[word]
    return {word: weights[word] for word in chosen[:MOST_WORDS]}


def _cosines(db: Connection, words: list[str], others: list[list[str]]) -> list[float]:
    idf = _idf(_document_counts(db, set(words).union(*others)))
    own = _weights(words, idf)
    own_length = math.hypot(*own.values())
    scores = []
    for theirs in (_weights(other, idf) for other in others):
        product = sum(own[word] * theirs[word] for word in own.keys() & theirs.keys())
        scores.append(product and product / own_length / math.hypot(*theirs.values()))
    return scores


def _weights(words: list[str], idf: dict[str, float]) -> dict[str, float]:
    return {word: (1 + math.log(times)) * idf[word] for word, times in Counter(words).items()}


def _idf(spread: dict[str, int]) -> dict[str, float]:
    total = spread[_EVERY_ISSUE]
    return {word: 1 + math.log((1 + total) / (1 + issues)) for word, issues in spread.items()}


def _document_counts(db: Connection, words: Iterable[str]) -> dict[str, int]:
    """Count the issues in which each word occurs."""
    spread = dict.fromkeys([_EVERY_ISSUE, *words], 0)
    found = db.rows("SELECT word, issues FROM search_spread WHERE word IN :all", all=list(spread))
    return spread | {row[0]: row[1] for row in found}


def _index(db: Connection, issues: list[Issue]) -> None:
    dialect = dialects.of(db)
    old = dialect.take_words(db, [issue.id for issue in issues])
    new = {issue.id: _words(wording_of(issue)) for issue in issues if issue.status != TOMBSTONE}
    dialect.store_words(db, new)
    change = _counted(new.values())
    change.subtract(_counted(map(str.split, old)))
    spread = {word: issues + change[word] for word, issues in _document_counts(db, change).items()}
    db.run("DELETE FROM search_spread WHERE word IN :all", all=list(spread))
    db.insert("search_spread", ("word", "issues"), spread.items())


def _counted(texts: Iterable[list[str]]) -> Counter[str]:
    return Counter(word for words in texts for word in {_EVERY_ISSUE, *words})
