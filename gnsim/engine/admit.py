"""Phase 5: tokens enter the net."""

from collections import deque
from itertools import islice
from operator import attrgetter
from typing import Final

from gnsim.engine import failures
from gnsim.engine.arrive import settle
from gnsim.engine.calls import take_back_things
from gnsim.engine.clock import NEVER, tidy_sum
from gnsim.engine.places import LivePlace
from gnsim.engine.plan import Plan
from gnsim.engine.program import UNLIMITED, Feed
from gnsim.engine.run import FICKLE, Inflow, Run
from gnsim.engine.tokens import Identity, LiveToken, first_past, new_token
from gnsim.net.values import Stored, freeze

MOST_AT_ONE_INSTANT: Final = 1_000_000
_AS_LISTED: Final = attrgetter("feed.index")
_BY_ID: Final = attrgetter("id")


def admit(run: Run, plan: Plan) -> None:
    """Let in what is due. If a function raises, what is left stays due."""
    if run.outside:
        _admit_waiting(run, plan)
    if run.calendar.first <= plan.then:
        _call_up(run, plan.then)
    state = run.state
    for inflow in run.inflows:
        while inflow.standing or inflow.due <= plan.then:
            when = inflow.feed.when
            state._volatile = None
            if when is None or inflow.owed >= 0 or when.holds(state, state):
                _make_tokens(run, plan, inflow)
            else:
                inflow.declined = run.next_id if state._volatile is None else FICKLE
            if inflow.standing or _stands_after_turn(run, inflow):
                inflow.last_turn = plan.ended
                break
    if run.unfinished:
        _put_on_calendar(run)
    if state._loans:
        take_back_things(state, run.steps)


def _call_up(run: Run, now: float) -> None:
    run.unfinished = True
    while run.calendar.first <= now:
        run.inflows.extend(run.calendar.pop())
    if len(run.inflows) > 1:
        run.inflows.sort(key=_AS_LISTED)


def _put_on_calendar(run: Run) -> None:
    inflows, run.inflows = run.inflows, []
    for inflow in inflows:
        if inflow.standing:
            run.inflows.append(inflow)
        else:
            run.calendar.add(inflow.due, inflow)
    run.unfinished, run.next_admission = False, -NEVER if run.inflows else run.calendar.first


def _make_tokens(run: Run, plan: Plan, inflow: Inflow) -> None:
    feed, state = inflow.feed, run.state
    if inflow.owed < 0:
        counter = feed.makes_count
        inflow.owed = feed.count if counter is None else failures.as_count(counter.on(state, state))
    while inflow.owed and inflow.remaining:
        chars = feed.chars
        if feed.makes_chars is not None:
            made = feed.makes_chars.on(state, state)
            chars = freeze(made if type(made) is dict else failures.as_chars(made))
        inflow.owed -= 1
        inflow.remaining -= 1
        enter(run, plan, feed, chars, False)
    inflow.owed = inflow.declined = -1
    if not inflow.remaining:
        inflow.standing, inflow.due, run.unfinished = False, NEVER, True


def _stands_after_turn(run: Run, inflow: Inflow) -> bool:
    """Count the turn of a source that is not standing, and return whether it now is."""
    if inflow.feed.each_step and inflow.remaining:  # it first makes up the turns that a failure has cost it
        inflow.last_turn = run.steps if inflow.last_turn < 0 else inflow.last_turn + 1
        inflow.standing = inflow.last_turn == run.steps
    else:
        inflow.last_turn = run.steps
        _reschedule(run, inflow)
    return inflow.standing


def _reschedule(run: Run, inflow: Inflow) -> None:
    feed, every = inflow.feed, inflow.feed.every
    if not inflow.remaining or every is None:
        inflow.due = NEVER
        return
    if every.call is None and not run.clock.exact:  # counted from the first, so that no error adds up
        inflow.turns += 1
        inflow.time = feed.first + inflow.turns * every.fixed
    else:
        inflow.owed = 0  # this turn is over, also if `every` fails
        time = tidy_sum(inflow.time, every.of(run.state, run.state))
        inflow.owed, inflow.time, inflow.turns = -1, time, inflow.turns + 1 if time == inflow.time else 0
        if inflow.turns >= MOST_AT_ONE_INSTANT:
            raise failures.endless_source(inflow.turns)
    inflow.due = run.clock.tick_at(inflow.time)


def enter(run: Run, plan: Plan, feed: Feed, chars: Stored, others_wait: bool) -> None:
    """Make a token, which enters or, if its place is full, waits outside."""
    identity = Identity(run.next_id, feed.name, feed.priority, chars, feed.depth)
    token = new_token(chars, identity, feed.origin, None if feed.depth == 1 else first_past(chars))
    run.next_id += 1
    place = run.places[feed.origin.index]
    if others_wait or (place.site.capacity != UNLIMITED and place.count() >= place.site.capacity):
        _keep_outside(run, plan, token)
        return
    try:
        _let_in(run, plan, place, token)
    except BaseException:  # its delay failed, and the token must not be lost
        _keep_outside(run, plan, token._twin())
        raise


def _keep_outside(run: Run, plan: Plan, token: LiveToken) -> None:
    if token._origin.index not in run.outside:
        run.outside[token._origin.index] = deque()
    run.outside[token._origin.index].append(token)
    if not plan.kept_outside:
        plan.kept_outside = []
    plan.kept_outside.append(token)


def _admit_waiting(run: Run, plan: Plan) -> None:
    fitting: list[LiveToken] = []
    for index, waiting in run.outside.items():
        place = run.places[index]
        capacity = place.site.capacity
        if capacity == UNLIMITED or place.count() < capacity:
            fitting.extend(islice(waiting, None if capacity == UNLIMITED else capacity - place.count()))
    if len(fitting) > 1:
        fitting.sort(key=_BY_ID)
    for token in fitting:
        _let_in(run, plan, run.places[token._origin.index], token._twin())
        waiting = run.outside[token._origin.index]
        waiting.popleft()
        if not waiting:
            del run.outside[token._origin.index]


def _let_in(run: Run, plan: Plan, place: LivePlace, token: LiveToken) -> None:
    if place.site.settles:
        settle(place.site, token, run.state, plan.then)
    token._turn = run.arrivals = run.arrivals + 1
    run.add(token)
    if place.site.bounded:
        place.count_room()
    if not plan.entered:
        plan.entered = [token]
    else:
        plan.entered.append(token)
