"""The queue's rules, played out in any order. A commit is the text of the changes that it holds."""

from dataclasses import dataclass, field

from hypothesis import given, settings
from hypothesis import strategies as st

from executor.landing.queue import LEAST_PATIENCE, Action, Move, next_move, patience
from storage.ledger.queue import Entry, Stage

NAMES = "abcdef"
names = st.sets(st.sampled_from(NAMES))
pairs = st.sets(st.frozensets(st.sampled_from(NAMES), min_size=1, max_size=2), max_size=3)


@dataclass
class World:
    breaking: set  # a tree that holds all of one of these sets fails the gates
    clashing: set
    gate_jobs: int
    tip: str = "."
    queue: list = field(default_factory=list)
    gated: list = field(default_factory=list)
    given_back: dict = field(default_factory=dict)
    to_review: set = field(default_factory=set)
    bad: set = field(default_factory=set)  # the reviewer rejects these
    endless: set = field(default_factory=set)  # the reviews of these never end
    is_overdue: bool = False
    overtaken: list = field(default_factory=list)  # out of the queue, and still in review

    def passes(self, commit):
        return not any(changes <= set(commit) for changes in self.breaking)

    def clashes(self, name, onto):
        return any(
            name in pair and pair - {name} and pair <= {name, *onto} for pair in self.clashing
        )

    def end_review(self, own):
        """Return the entries that take its place."""
        if own.run_id in self.endless:
            return [own]
        self.to_review.remove(own.run_id)  # raises if it is reviewed twice
        return [] if own.run_id in self.bad else [own._replace(stage=Stage.PASSED)]

    def rejoin(self):
        ending = [it for it in self.overtaken if it.run_id not in self.endless]
        for own in ending:
            self.overtaken.remove(own)
            self.queue += self.end_review(own)

    def step(self, place):
        ahead, own = self.queue[:place], self.queue[place]
        if own.stage == Stage.IN_REVIEW:
            self.queue[place : place + 1] = self.end_review(own)
            return
        action, onto = next_move(
            ahead, own, lambda: self.tip, self.gate_jobs, is_overdue=self.is_overdue
        )
        if action is Action.OVERTAKE:
            [slow] = [it for it in ahead if (it.run_id, it.stage) == (onto, Stage.IN_REVIEW)]
            self.queue.remove(slow)
            self.overtaken.append(slow)
        elif action is Action.WAIT_FOR_GATES:
            assert sum(it.stage == Stage.STACKED for it in ahead) >= self.gate_jobs
        elif action is Action.STACK and self.clashes(own.run_id, onto):
            self.queue[place] = Entry(own.run_id, Stage.FAILED, onto, None)
        elif action is Action.STACK:
            self.queue[place] = Entry(own.run_id, Stage.STACKED, onto, onto + own.run_id)
        elif action is Action.GATE:
            self.gated.append(own.commit_id)
            passed = Stage.IN_REVIEW if own.run_id in self.to_review else Stage.PASSED
            stage = passed if self.passes(own.commit_id) else Stage.FAILED
            self.queue[place] = own._replace(stage=stage)
        elif action is Action.LAND:
            assert own.commit_id == self.tip + own.run_id
            assert own.commit_id in self.gated
            assert self.passes(own.commit_id)
            assert own.run_id not in self.to_review | self.bad
            self.tip = self.queue.pop(place).commit_id
        elif action is Action.GIVE_BACK:
            self.given_back[self.queue.pop(place).run_id] = self.tip

    def play(self, schedule):
        self.follow(schedule)
        for _ in range(4 * len(NAMES)):  # the head alone must always be able to get on
            self.rejoin()
            if self.queue:
                self.step(0)
        assert self.queue == []

    def follow(self, schedule):
        arriving = list(NAMES)
        for event in schedule:
            if event == "join" and arriving:
                self.queue.append(Entry(arriving.pop(0)))
            elif event == "base":
                self.tip = "." + self.tip
            elif event == "rejoin":
                self.rejoin()
            elif event == "clock":
                self.is_overdue = not self.is_overdue
            elif self.queue and event == "die":
                self.queue.pop(len(self.queue) // 2)
            elif self.queue and isinstance(event, int):
                self.step(event % len(self.queue))
        self.queue += map(Entry, arriving)


def schedules(*events):
    return st.lists(
        st.sampled_from(["join", *events, *range(6), *range(3)]), min_size=20, max_size=120
    )


@settings(max_examples=200)
@given(pairs, pairs, st.integers(1, 6), schedules())
def test_the_outcome_is_that_of_landing_one_at_a_time(breaking, clashing, gate_jobs, schedule):
    world, serial = World(breaking, clashing, gate_jobs), "."
    for name in NAMES:
        if not world.clashes(name, serial) and world.passes(serial + name):
            serial += name

    world.play(schedule)

    assert world.tip == serial


@settings(max_examples=200)
@given(pairs, pairs, st.integers(1, 6), schedules("die", "base"))
def test_whatever_happens_only_a_change_at_fault_is_blamed(breaking, clashing, gate_jobs, schedule):
    world = World(breaking, clashing, gate_jobs)

    world.play(schedule)

    for name, tip in world.given_back.items():
        assert world.clashes(name, tip) or not world.passes(tip + name)


@given(names, st.integers(1, 6), schedules())
def test_changes_that_pass_are_gated_once_each(reviewed, gate_jobs, schedule):
    world = World(set(), set(), gate_jobs, to_review=reviewed)

    world.play(schedule)

    assert sorted(commit[-1] for commit in world.gated) == list(NAMES)


@given(pairs, pairs, names, st.integers(1, 3), schedules("base", "clock", "rejoin"))
def test_with_reviews_each_change_lands_or_has_a_fault_of_its_own(
    breaking, clashing, bad, gate_jobs, schedule
):
    world = World(breaking, clashing, gate_jobs, to_review=set(NAMES), bad=bad)

    world.play(schedule)

    for name in set(NAMES) - bad - set(world.tip):
        tip = world.given_back[name]
        assert world.clashes(name, tip) or not world.passes(tip + name)


@given(names, names, st.integers(1, 3), schedules("base", "clock", "rejoin"))
def test_a_review_that_never_ends_keeps_nothing_else_from_landing(
    endless, bad, gate_jobs, schedule
):
    world = World(set(), set(), gate_jobs, to_review=set(NAMES), bad=bad, endless=endless)
    world.follow(schedule)

    world.is_overdue = True
    for turn in range(200):
        world.rejoin()
        for place in reversed(range(len(world.queue))) if turn % 2 else [0]:
            if place < len(world.queue):
                world.step(place)

    assert set(world.tip) - {"."} == set(NAMES) - endless - bad


@given(pairs, schedules("base"))
def test_with_one_gate_job_every_change_is_gated_while_all_reviews_go_on(breaking, schedule):
    world = World(breaking, set(), 1, to_review=set(NAMES), endless=set(NAMES))
    world.follow(schedule)

    for turn in range(200):
        if world.queue:
            world.step(turn % len(world.queue))

    assert {it.stage for it in world.queue} <= {Stage.IN_REVIEW, Stage.FAILED}


def test_nothing_is_stacked_on_a_failure_that_waits_behind_a_review():
    ahead = [Entry("a", Stage.IN_REVIEW, ".", ".a"), Entry("b", Stage.FAILED, ".a", ".ab")]

    assert next_move(ahead, Entry("c"), lambda: ".", 1) == Move(Action.STACK, ".a")


def test_patience_is_the_time_that_gating_the_queue_again_would_take():
    assert patience(8, 60, 1) == 480
    assert patience(8, 60, 3) == 180
    assert patience(8, 0.1, 1) == LEAST_PATIENCE
