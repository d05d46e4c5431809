"""The queue's rules, played out in any order. A commit is the text of the changes that it holds."""

from dataclasses import dataclass, field

from hypothesis import given, settings
from hypothesis import strategies as st

from executor.landing.queue import Action, next_move
from storage.ledger.queue import Entry, Stage

NAMES = "abcdef"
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

    def passes(self, commit):
        return not any(changes <= set(commit) for changes in self.breaking)

    def clashes(self, name, onto):
        return any(
            name in pair and pair - {name} and pair <= {name, *onto} for pair in self.clashing
        )

    def step(self, place):
        own = self.queue[place]
        action, onto = next_move(self.queue[:place], own, lambda: self.tip, self.gate_jobs)
        if action is Action.STACK and self.clashes(own.run_id, onto):
            self.queue[place] = Entry(own.run_id, Stage.FAILED, onto, None)
        elif action is Action.STACK:
            self.queue[place] = Entry(own.run_id, Stage.STACKED, onto, onto + own.run_id)
        elif action is Action.GATE:
            self.gated.append(own.commit_id)
            stage = Stage.PASSED if self.passes(own.commit_id) else Stage.FAILED
            self.queue[place] = own._replace(stage=stage)
        elif action is Action.LAND:
            assert own.commit_id == self.tip + own.run_id
            assert own.commit_id in self.gated
            assert self.passes(own.commit_id)
            self.tip = self.queue.pop(place).commit_id
        elif action is Action.GIVE_BACK:
            self.given_back[self.queue.pop(place).run_id] = self.tip

    def play(self, schedule):
        arriving = list(NAMES)
        for event in schedule:
            if event == "join" and arriving:
                self.queue.append(Entry(arriving.pop(0)))
            elif event == "base":
                self.tip = "." + self.tip
            elif self.queue and event == "die":
                self.queue.pop(len(self.queue) // 2)
            elif self.queue and isinstance(event, int):
                self.step(event % len(self.queue))
        self.queue += map(Entry, arriving)
        for _ in range(3 * len(NAMES)):  # the head alone must always be able to get on
            if self.queue:
                self.step(0)
        assert self.queue == []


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


@given(st.integers(1, 6), schedules())
def test_changes_that_pass_are_gated_once_each(gate_jobs, schedule):
    world = World(set(), set(), gate_jobs)

    world.play(schedule)

    assert sorted(commit[-1] for commit in world.gated) == list(NAMES)
