"""What would become of a discovery, worked out without filing anything."""

from executor.agents.calling import Conversation
from executor.agents.report import Discovery
from executor.agents.roster import Roster
from executor.discovery.decision import decide
from executor.discovery.matching import CANDIDATES, Judge, find_matches
from executor.errors import ExecutorError, UsageError
from executor.landing.target import find_target
from executor.outcome import Halt
from executor.project import Project
from executor.sandbox.lifecycle import open_sandbox
from executor.supervisor.judgement import Judgement
from storage import times
from storage.ledger.discoveries import Fate
from storage.model import Json
from storage.tracker import similarity
from storage.tracker.ids import random_digits


def dedup(project: Project, title: str, description: str, judge: Judge | None = None) -> Json:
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
    roster = Roster(project.settings)
    agent = roster.supervisor_for(roster.default)
    if agent is None:
        raise UsageError("Judging needs a supervisor. Name one under [supervisor] in vc.toml.")

    def judge(prompt: str) -> Judgement:
        name, tip = f"judge-{random_digits(6)}", find_target(project).tip()
        try:
            with open_sandbox(project, name, tip, setup=None) as sandbox:
                return Conversation(agent, sandbox, None, {}).consult("judge", prompt, Judgement)
        except Halt as halt:
            raise ExecutorError(f"The supervisor did not judge. {halt.ending.detail}") from halt

    return judge
