"""The state of a run: all that changes, and the two ways in which a place does."""

from collections import deque
from operator import attrgetter
from typing import Any, Final, final

from gnsim.engine.agenda import Agenda
from gnsim.engine.clock import NEVER
from gnsim.engine.joins import Join
from gnsim.engine.places import LivePlace
from gnsim.engine.plan import ACTIVE, NOT_ITS_TIME, NOTHING, Gate, Plan, new_plan
from gnsim.engine.prefetch import MANY_PLACES
from gnsim.engine.program import Feed, Program
from gnsim.engine.state import State
from gnsim.engine.tokens import LiveToken

FICKLE: Final = -2  # a source said no after reading the clock or drawing
FEW_PLACES: Final = 4  # so few are quicker passed over in each step than struck off the list and put back
BY_NUMBER: Final = attrgetter("index")


@final
class Inflow:
    """How far a source has got."""

    def __init__(self, feed: Feed, due: float) -> None:
        self.feed = feed
        self.due = due  # the tick of its next turn
        self.time = feed.first  # the same as a time, unrounded
        self.turns = 0
        self.standing = False  # it has a turn in each step, and has missed none
        self.last_turn = -1  # the step in which it was last due
        self.remaining = feed.limit  # negative for no limit
        self.owed = -1  # the tokens of this turn that a failure has kept it from making; -1 between turns
        self.declined = -1  # if its `when` then said no: the id of the next token to be made, or FICKLE


@final
class Run:
    """A marking, a clock, and what is still to come. `snapshots` copies it."""

    def __init__(self, program: Program, rng: Any, ask: Any) -> None:
        self.program = program
        self.clock = program.clock
        self.state = State(program, rng, ask)
        self.places = self.state._places
        for place in self.places:
            if place.row.outlet >= 0:
                place.outlet = self.places[place.row.outlet]
            if place.site.merge_by is not None:
                place.join = Join(place.site, place.site.merge_by)
        self.steps = 0
        self.next_id = 1
        self.arrivals = 0  # how often a token has been put into a place
        self.gates = [
            Gate(i, NOT_ITS_TIME, rule.start, NEVER, False, None) for i, rule in enumerate(program.rules)
        ]
        self.inflows: list[Inflow] = []  # the standing sources and those that are due, in the order listed
        self.calendar = Agenda()  # and the others
        self.outside: dict[int, deque[LiveToken]] = {}  # by place
        self.unfinished = False  # a token may be outside a place that has room, or overdue
        self.other_priorities = False
        self.edits: list[Any] = NOTHING  # since the last step
        self.last = new_plan(-1, self.clock.first, self.clock.first)

        # All the rest follows from the above, and spares a step from searching it.
        # The inputs that have a ready token or an active gate, and a few that had.
        self.awake: list[LivePlace] = []
        self.active = self.awake  # those of them whose transitions are active in this step
        self.stirred = False  # `awake` may be out of order
        self.many_awake = False  # enough to be worth striking off those that no longer are
        self.is_large = len(self.places) > MANY_PLACES
        self.leaving: list[LivePlace] = []
        self.sleepers = Agenda()
        self.next_admission = -NEVER
        self.planned_gates = self.gates.copy()
        self.proofs: Any = None  # or else its `Proofs`. A search has made them all beforehand
        self.proof_cost = 0  # of the dearest so far, in calls of a function
        self.busy = False  # in the middle of a step

    def add(self, token: LiveToken) -> None:
        """Put a token that has its turn into its place. The clock must already show the next step."""
        place = self.places[token._origin.index]
        if place.join is not None:
            place.join.add(token)
        if token._ready > self.state._now:
            place.asleep[token._turn] = token
            self.sleepers.add(token._ready, token)
            return
        if place.ready:
            place.insert(token)
            place.ready += 1
        else:
            place.front.append(token)
            place.ready = 1
            if not place.listed:
                self.enlist(place)
        if place.waiters is not None:
            place.waiters.add(token)

    def remove(self, token: LiveToken) -> None:
        """Take a token out of its place."""
        place = self.places[token._origin.index]
        if place.join is not None:
            place.join.remove(token)
        front = place.front
        if front and front[0] is token:
            del front[0]
            if place.ready > 1 and not front:
                place.drop_chunk(0)
        elif token._turn in place.asleep:
            del place.asleep[token._turn]
            self.sleepers.cancel(token._ready, token)
            return
        else:
            place.delete(token)
        place.ready -= 1
        if place.waiters is not None:
            place.waiters.remove(token)

    def wake(self) -> None:
        """Make ready the tokens whose delay is over."""
        token: LiveToken
        while self.sleepers.first <= self.state._now:
            for token in self.sleepers.pop():
                del self.places[token._origin.index].asleep[token._turn]
                self.add(token)

    def latest(self) -> Plan:
        """Return the plan of the last step. Steps that were slept through get theirs only here."""
        if self.last.ended < self.steps:
            self.last = new_plan(self.last.ended, self.last.then, self.state._now)
            self.last.ended = self.steps
        return self.last

    def enlist(self, place: LivePlace) -> None:
        """Have the steps look at a place, if they can take tokens from it."""
        place.listed = True
        if place.is_input:
            self.awake.append(place)
            self.stirred = True
        elif place.site.leave:
            self.leaving.append(place)
            if place.site.bounded:
                place.count_room()

    def tidy_awake(self) -> None:
        """Sort the awake places, and strike off those that no longer are."""
        awake, kept = self.awake, 0
        in_order, last, is_long = True, -1, len(awake) > FEW_PLACES
        for place in awake:
            if place.ready or not is_long or (place.gate >= 0 and self.gates[place.gate].status == ACTIVE):
                awake[kept] = place
                kept += 1
                in_order, last = in_order and last < place.index, place.index
            else:
                place.listed = False
        while len(awake) > kept:
            awake.pop()
        if not in_order:
            awake.sort(key=BY_NUMBER)
        self.stirred, self.many_awake = False, kept > FEW_PLACES

    def allow_other_priorities(self) -> None:
        """Prepare the queues for a token whose priority is not that of the net's."""
        self.other_priorities = True
        for place in self.places:
            place.in_turn = False

    def admit_again(self) -> None:
        """Have the next step admit whatever is due, overdue or waiting, though the calendar shows nothing."""
        self.unfinished, self.next_admission = True, -NEVER
        for inflow in self.inflows:
            inflow.standing = False

    def count_room(self) -> None:
        """Count the free room afresh, after anything but a step has changed the places."""
        for place in self.places:
            place.count_room()

    def all_inflows(self) -> list[Inflow]:
        """Return the sources that have a turn to come."""
        return self.inflows + [inflow for due in self.calendar.due.values() for inflow in due]
