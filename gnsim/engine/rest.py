"""Telling from a quiet step, in which tokens only wait or loop unchanged, how long nothing will change."""

from typing import Any, Final, final

from mypy_extensions import mypyc_attr

from gnsim.engine import failures, quiet
from gnsim.engine.calls import Call
from gnsim.engine.clock import NEVER
from gnsim.engine.places import LivePlace
from gnsim.engine.plan import ACTIVE, Plan
from gnsim.engine.run import FICKLE, Inflow, Run

PATIENCE: Final = 10_000  # quiet steps before a net rests though a function is not known to be steady
_WORTH_A_PROOF: Final = 200  # fewer calls are quicker made than a function's code is read


@final
@mypyc_attr(serializable=True)
class Calm:
    """Follows each unbroken series of quiet steps. It is plain data, with places, gates and functions by number."""

    def __init__(self) -> None:
        self.rests = False  # the verdict on the latest step
        self.doubt = ""  # with it, which function is not steady, if any
        self.instant_began = 0  # in exact time, the steps made when the clock last moved
        self._since = 0
        self._edited = -1
        self._continues = -1  # the series goes on if a step begins with this many made
        self._next_id = 0  # and no token has been made since
        self._turns: dict[int, int] = {}  # the steps in which each queue has rotated
        self._loopers_seen: set[tuple[int, ...]] = set()
        self._tried: set[int] = set()  # the gates that have had their chance
        self._asked: set[int] = set()
        self._no_chance: set[int] = set()
        self._is_quiet = False

    def note_edit(self, steps: int) -> None:
        """End the series, and distrust what sources have said so far."""
        self._continues, self._edited = -1, steps

    def has_followed(self, run: Run) -> bool:
        """Whether the series goes on with the run's next step."""
        return self._continues == run.steps and self._next_id == run.next_id

    def rotations(self) -> tuple[Any, ...]:
        """Return how far the queues have rotated in the series."""
        return (len(self._loopers_seen), *sorted(self._turns.items())) if self._turns else ()

    def lasts_until(self, run: Run, plan: Plan, seeks_rest: bool) -> float:
        """Return the first tick at which a step may differ from this one, and set `rests`."""
        self.rests = self._is_quiet = False
        resumes = run.calendar.first if run.clock.exact else run.next_admission
        resumes = min(resumes, run.sleepers.first)
        for passage in plan.passages:
            if not quiet.has_no_effect(run, plan, passage):
                return plan.then
        for gate in plan.gates:
            if gate.asked and gate.opens == NEVER and quiet.ends_by_chance(run, gate):
                return plan.then
        self._follow(run, plan)
        timeout = quiet.next_timeout(run, plan)
        rotating = quiet.rotating_places(run, plan) if plan.passages else []
        untried = self._untried(run, plan, rotating) if rotating else rotating
        for gate in plan.gates:
            resumes = min(resumes, quiet.next_event(run, gate, plan.now))
            if timeout == NEVER and quiet.tried_in_full(run, gate, untried):
                self._tried.add(gate.index)
        self._is_quiet = timeout == NEVER or (run.clock.exact and bool(untried or run.inflows))
        if seeks_rest and not untried and min(run.sleepers.first, timeout) == NEVER:
            self.rests = self._nothing_to_come(run, plan) and self._has_waited_enough(run, plan)
        if untried or not (
            self._instant_is_over(run, plan) if run.clock.exact else quiet.repeats(run, plan, rotating)
        ):
            return plan.then
        return min(resumes, timeout)

    def goes_on(self, run: Run, plan: Plan) -> None:
        """Note where the step that `lasts_until` has judged ends."""
        # A token that becomes ready has not been tried, so it begins a new series.
        may_wake = run.sleepers.first < NEVER and plan.then > plan.now
        self._continues = plan.ended if self._is_quiet and not may_wake else -1

    def would_repeat(self, run: Run, plan: Plan, steps: float) -> bool:
        """Whether the functions asked in this step would answer the same in so many more."""
        return self.would_agree(run, plan, quiet.asked_in(run, plan), steps)

    def would_agree(self, run: Run, plan: Plan, calls: list[Call], steps: float) -> bool:
        """Whether these functions would."""
        spared = steps * (1 + plan.size())
        is_worth_it = spared >= max(_WORTH_A_PROOF, run.proof_cost) * len(calls)
        for call in calls:
            if not call.steady:
                if not is_worth_it or run.proofs.doubt(call, plan.began):
                    return False
                run.proof_cost = run.proofs.cost
        return True

    def require_no_chance(self, run: Run) -> None:
        """Before exact time moves on, stop if a predicate that was just false might be true a moment later."""
        volatile = run.state._volatile
        if volatile is not None and volatile.is_predicate:
            raise _asked_too_late(run, volatile)
        for index in self._asked:
            if (index not in self._no_chance or index in run.state._dice) and run.proofs is not None:
                call = run.program.calls[index]
                if name := run.proofs.draws_from(call):
                    raise _asked_too_late(run, call, name)
                self._no_chance.add(index)

    def _follow(self, run: Run, plan: Plan) -> None:
        if not self.has_followed(run):
            self._since, self._next_id, self.doubt = plan.began, run.next_id, ""
            if self._turns or self._tried or self._asked:
                self._turns, self._loopers_seen, self._tried, self._asked = {}, set(), set(), set()
        for call in quiet.asked_in(run, plan):
            self._asked.add(call.index)

    def _untried(self, run: Run, plan: Plan, rotating: list[LivePlace]) -> list[LivePlace]:
        """Return the rotating queues in which not every token has had its turn."""
        for place in rotating:
            self._turns[place.site.index] = self._turns.get(place.site.index, 0) + 1
        if run.program.order_can_be_seen:  # then the queues must also have lined up in every way
            loopers = tuple([passage.token._identity.id for passage in plan.passages])
            if loopers not in self._loopers_seen:
                self._loopers_seen.add(loopers)
                return rotating
        return [place for place in rotating if self._turns[place.site.index] < place.count()]

    def _has_declined(self, run: Run, inflow: Inflow) -> bool:
        return self._edited < inflow.last_turn >= self._since and inflow.declined == run.next_id

    def _instant_is_over(self, run: Run, plan: Plan) -> bool:
        """In exact time, whether no source and no transition is still to be asked at this instant."""
        for inflow in run.inflows:  # those that are due in every step
            when = inflow.feed.when
            if when is not None and inflow.declined == FICKLE and plan.began > self._since:
                raise _asked_too_late(run, when)
            if when is None or inflow.last_turn < plan.began or not self._has_declined(run, inflow):
                return False
            self._asked.add(when.index)
        for gate in plan.gates:
            ends_now = gate.status == ACTIVE and not gate.lasts
            if ends_now and not gate.asked and run.program.rules[gate.index].next_start is not None:
                return False
        return True

    def _nothing_to_come(self, run: Run, plan: Plan) -> bool:
        """Whether every source and every activation has already been seen to bring nothing."""
        for inflow in run.inflows:
            if not self._has_declined(run, inflow):
                return False
        for due in run.calendar.due.values():
            for inflow in due:
                if not self._has_declined(run, inflow):
                    return False
        inflows = run.all_inflows()
        coming = [gate for gate in plan.gates if quiet.will_activate(run, gate)]
        if any(gate.index not in self._tried for gate in coming):
            return False
        rules = [run.program.rules[gate.index] for gate in coming]
        # What is asked only now and then may yet meet the queues in an order that it has not seen.
        if self._turns and run.program.order_can_be_seen and (inflows or any(r.next_start for r in rules)):
            return False
        self._asked.update([inflow.feed.when.index for inflow in inflows if inflow.feed.when is not None])
        return True

    def _has_waited_enough(self, run: Run, plan: Plan) -> bool:
        """Whether the functions of the series are steady, or else have had the patience that they get."""
        for index in sorted(self._asked) if not self.doubt and run.proofs is not None else []:
            call = run.program.calls[index]
            if why := run.proofs.doubt(call, self._since - 1):
                self.doubt = failures.doubt(call.where, call.source, why, call.is_predicate)
                break
        return not self.doubt or plan.began - self._since >= PATIENCE


def _asked_too_late(run: Run, call: Call, generator: str = "") -> Exception:
    run.state._calling, run.state._subject = call, None
    return failures.asked_too_late(generator)
