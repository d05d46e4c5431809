"""Look at one open pull request: reply to what has been dealt with, and send back what is new.

All that is new makes one round. One transaction records it and reopens the issue, so neither a
kill nor a second poller can start a round twice.
"""

from collections.abc import Sequence

from executor import backlog
from executor.forge.model import PullRequest
from executor.forge.protocol import ForgeClient
from executor.landing.fingerprint import fingerprint
from executor.operations.revise import send_back
from executor.outcome import last_work
from executor.run.context import ExecutorContext
from executor.run.finish.pull_request import replay_in
from executor.sync.feedback import head, replies
from executor.sync.feedback.head import Faults
from executor.sync.feedback.remarks import Remark, new_remarks
from storage import times
from storage.database import Connection
from storage.ledger import issue_snapshots, runs
from storage.ledger.events import EventKind
from storage.ledger.forge import feedback, mirrors
from storage.ledger.runs import Run
from storage.model import BLOCKED, OPEN
from storage.tracker import hold_labels, lookup

LONGEST_WAIT_FOR_CHECKS = 600 * times.SECOND
SETTLED_AFTER = 120 * times.SECOND  # a forge counts whole seconds, by its own clock


class Watch:
    """`run` is the last whose work went into the pull request, and `latest` the issue's last."""

    def __init__(
        self, context: ExecutorContext, client: ForgeClient, pull: PullRequest, run: Run, most: int
    ) -> None:
        self._project, self._target, self._client = context.project, context.target, client
        self._pull, self._most_rounds = pull, most
        with self._project.reading() as db:
            self._history = runs.of_issue(db, run.issue_id)
            self._issue = lookup.get(db, run.issue_id)
            self._handled = feedback.handled(db, pull.url)
        self._run = next(it for it in self._history if it.id == run.id)
        self._latest = last_work(self._history) or self._run

    def look(self) -> None:
        self._reply()
        if self._was_parked_elsewhere():
            self._take_an_answer()
            return
        if not self._is_ours_to_move():
            return
        remarks = self._new_remarks()
        is_retry = any(it.is_retry for it in remarks)
        if backlog.is_parked(self._issue) and not (is_retry or self._answers_the_agent(remarks)):
            return
        faults = self._faults()
        has_waited = times.now() - (self._run.ended_at or 0) > LONGEST_WAIT_FOR_CHECKS
        if not (remarks or (faults and (has_waited or not faults.is_early))):
            return
        if self._has_reached_the_cap() and not is_retry:
            self._ask_a_person()
        else:
            self._send_back(remarks, faults)

    def _was_parked_elsewhere(self) -> bool:
        """Whether an earlier database parked it, so that only our comments say what is awaited."""
        mirror, is_parked = mirrors.of(self._issue), backlog.is_parked(self._issue)
        is_untouched = self._latest.is_adopted and self._cap not in self._handled.keys
        return is_parked and is_untouched and mirror is not None and not mirror.hold

    def _take_an_answer(self) -> None:
        if remarks := self._new_remarks():
            comments = self._client.comments(self._pull.number)
            if replies.is_handed_back(comments, self._client.login(), remarks):
                self._send_back(remarks, self._faults())

    @property
    def _is_stuck(self) -> bool:
        """Whether a revision has ended with a question, or failed for good."""
        return bool(self._latest.parked) and backlog.is_parked(self._issue)

    @property
    def _cap(self) -> str:
        return f"cap-{len(self._handled.rounds)}"

    def _is_ours_to_move(self) -> bool:
        """Not during a revision, whose update comes first, or while something else holds it."""
        issue, is_between_runs = self._issue, self._latest == self._run
        if any(map(hold_labels.meaning_of, backlog.without_parking(issue))):
            return False
        if backlog.is_parked(issue):
            return self._is_stuck or (is_between_runs and self._cap in self._handled.keys)
        is_idle = not any(it.is_running for it in self._history)
        return issue.status in (OPEN, BLOCKED) and is_between_runs and is_idle

    def _answers_the_agent(self, remarks: Sequence[Remark]) -> bool:
        asked_at = (self._latest.ended_at or 0) - times.SECOND
        is_capped = self._cap in self._handled.keys
        return self._is_stuck and not is_capped and any(it.at > asked_at for it in remarks)

    def _has_reached_the_cap(self) -> bool:
        """The cap stops a pull request once at each multiple, so handing it back lifts it."""
        rounds, most = len(self._handled.rounds), self._most_rounds
        is_due = not most or (rounds > 0 and rounds % most == 0)
        is_new_round = self._run.is_awaiting_merge or self._is_stuck
        return is_due and is_new_round and self._cap not in self._handled.keys

    def _new_remarks(self) -> list[Remark]:
        pull, client = self._pull, self._client
        if (as_read := f"read-{pull.updated_at}") in self._handled.keys:
            return []
        comments = client.comments(pull.number)
        for run_id, keys in replies.answered_in(comments, client.login()).items():
            if not self._handled.keys.issuperset(keys):  # they are from before this database
                with self._project.writing() as db:
                    feedback.record(db, pull.url, keys, run_id)
                    feedback.mark_answered(db, pull.url, keys, run_id)
                    self._handled = feedback.handled(db, pull.url)
        remarks = new_remarks(client, pull.number, comments, self._handled.keys)
        if not remarks and times.now() - pull.updated_at > SETTLED_AFTER:
            with self._project.writing() as db:
                feedback.record(db, pull.url, [as_read])
        return remarks

    def _faults(self) -> Faults:
        """A commit goes back once for each kind of fault, however its checks flap."""
        keys = self._handled.keys
        is_replaced = self._key("head") in keys and self._has_changed()  # a forge lags a push
        if is_replaced or not self._run.is_awaiting_merge:
            return Faults()
        found = head.faults_of(self._project, self._target, self._client, self._pull)
        return found._replace(
            failed=() if self._key("checks") in keys else found.failed,
            why_replay="" if self._key("base") in keys else found.why_replay,
        )

    def _send_back(self, remarks: Sequence[Remark], faults: Faults) -> None:
        requests = [it.as_request(self._project.git) for it in remarks]
        keys = [it.key for it in remarks]
        if faults.failed:
            requests.append(head.as_request(self._client, faults.failed))
            keys.append(self._key("checks"))
        if faults.why_replay:
            keys.append(self._key("base"))
        with self._project.session.writing(export=False) as db:
            if self._is_overtaken(db):
                return
            feedback.record(db, self._pull.url, [*keys, self._key("head")], self._latest.id)
            for request in requests:
                send_back(self._project, db, self._run, request)
            if not requests:
                replay_in(db, self._run, faults.why_replay)
        message = f"{self._pull.url} goes back, for {replies.subjects(keys)}."
        self._project.log_event(EventKind.FORGE, message, self._run)

    def _ask_a_person(self) -> None:
        with self._project.session.writing(export=False) as db:
            if self._is_overtaken(db):
                return
            feedback.record(db, self._pull.url, [self._cap])
            why = replies.capped(db, self._pull, self._run, len(self._handled.rounds))
            parked = backlog.park(db, self._issue, why)
            issue_snapshots.accept_obstacles(db, self._run.id, parked)  # a merge still closes it
        self._project.log_event(EventKind.NEEDS_HUMAN, why, self._run)

    def _reply(self) -> None:
        keys, run = self._handled.unanswered, self._run
        if keys and run.id not in self._handled.rounds and not run.revised_at:
            has_changed = self._has_changed()
            with self._project.writing() as db:
                replies.updated(db, self._pull, run, keys, has_changed=has_changed)
        elif self._is_stuck and (key := f"stuck-{self._latest.id}") not in self._handled.keys:
            with self._project.writing() as db:
                feedback.record(db, self._pull.url, [key])
                replies.stuck(db, self._pull, self._latest)

    def _has_changed(self) -> bool:
        """Whether the run's change differs from the one before it, as far as git can tell."""
        git = self._project.git
        pushed = [it.saved_ref for it in self._history if it.pull_request == self._pull.url][-2:]
        commits = [commit for ref in pushed if ref and (commit := git.resolve(ref))]
        changes = [fingerprint(git, f"{it}^", it) for it in commits]
        return len(changes) < 2 or changes[0] != changes[1]

    def _is_overtaken(self, db: Connection) -> bool:
        """Whether a run or a person acted while the forge was read. The next round looks again."""
        now = (lookup.find(db, self._issue.id), runs.of_issue(db, self._issue.id))
        return now != (self._issue, self._history)

    def _key(self, kind: str) -> str:
        return f"{kind}-{self._pull.head[:12]}"
