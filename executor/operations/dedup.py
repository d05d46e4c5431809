"""`vc dedup`: work out what would become of a discovery, without filing it."""

from executor.agents.report import Discovery
from executor.discovery.decision import decide
from executor.discovery.matching import CANDIDATES, Judge, find_matches
from executor.errors import UsageError
from executor.operations.ask_supervisor import consulting, require_supervisor
from executor.project import Project
from executor.project.store import Store
from executor.supervisor.judgement import Judgement
from storage import times
from storage.ledger.discoveries import Fate
from storage.model import Json
from storage.tracker import similarity


def dedup(project: Store, title: str, description: str, judge: Judge | None = None) -> Json:
    if not title.strip():
        raise UsageError("The title is empty. Give one with --title.")
    found = Discovery.model_construct(title=title, description=description)
    [match] = find_matches(project.session.database, [found], judge or (lambda _: None))
    with project.reading() as db:
        fate, issue = decide(db, title, match.issue_id, sure=match.sure, since=times.now())
        nearest = similarity.nearest(db, (title, description), CANDIDATES)
    return {
        "decision": "new" if fate is Fate.FILED else fate,
        "duplicate_of": issue.id if issue else None,
        "candidates": [
            {"id": it.id, "score": round(score, 3), "status": it.status, "title": it.title}
            for it, score in nearest
        ],
    }


def supervisor_as_judge(project: Project) -> Judge:
    agent = require_supervisor(project, "Judging")

    def judge(prompt: str) -> Judgement:
        failure = "The supervisor did not judge."
        with consulting(project, agent, "judge", if_it_fails=failure) as conversation:
            return conversation.consult("judge", prompt, Judgement)

    return judge
