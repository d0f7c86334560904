"""Phase 2: where each ready token goes."""

from gnsim.engine import failures
from gnsim.engine.places import LivePlace
from gnsim.engine.plan import Plan, new_passage
from gnsim.engine.program import FULL, SPLIT, USED_UP, Arc, Row
from gnsim.engine.run import Run
from gnsim.engine.tokens import LiveToken, new_token


def choose(run: Run, plan: Plan) -> None:
    """Try the ready tokens of each input of each active transition."""
    for place in run.active:
        if not place.ready:
            run.stirred = run.many_awake
        elif place.outlet is not None and place.outlet.room <= 0:  # the first token stands for all
            plan.refused = place.front[0], FULL, plan.refused
        elif (more := _try(run, plan, place.row, place.front[0], place.allowance)) and place.ready > 1:
            _try_behind(run, plan, place.row, place.chunks, more)


def _try_behind(run: Run, plan: Plan, row: Row, queue: list[list[LiveToken]], allowance: int) -> None:
    """Try the tokens behind the first of a queue, until so many have moved."""
    first = queue[0][0]
    for chunk in queue:
        for token in chunk:
            if token is not first and not (allowance := _try(run, plan, row, token, allowance)):
                return


def _try(run: Run, plan: Plan, row: Row, token: LiveToken, allowance: int) -> int:
    """Try a token. Return how many more may move, or 0 if those behind it need no try."""
    answers = ways = 0
    for arc in row.arcs:
        if arc.can_close and (obstacle := _obstacle(run, plan, arc, token)):
            answers |= obstacle
            if not row.asks_closed:
                continue
        if arc.predicate is None or arc.predicate.holds(token, run.state):
            answers |= arc.yes
            way = arc
            ways += 1
            if row.takes_first:
                break
        else:
            answers |= arc.no
    if row.remembers:
        answers |= run.state._forget_answers()
    if not ways or (row.asks_closed and _must_wait(row, answers)):
        plan.refused = token, answers, plan.refused
        return 0 if row.may_block and _is_last_try(run, plan, token, answers, allowance) else allowance
    if ways == 1:
        _send(run, plan, way, token, answers)
    else:
        _split(run, plan, row, token, answers)
    if row.frees_room and not answers & row.loop:
        _book_departure(run, plan, run.places[row.index], token)
    return allowance - 1


def _must_wait(row: Row, answers: int) -> bool:
    """Whether a column that holds is closed."""
    return (answers & row.yeses) * (FULL | USED_UP) & answers != 0


def _is_last_try(run: Run, plan: Plan, token: LiveToken, answers: int, allowance: int) -> bool:
    """Whether a refusal settles the queue behind it, once the tokens whose time is up have been tried."""
    place = run.places[token._origin.index]
    if _blocks_all(run, plan, place, token, answers):
        return True
    if place.waiters is None or min(token._timeouts) <= plan.now:
        return False
    _try_behind(run, plan, place.row, [[token], place.waiters.overdue_behind(token, plan.now)], allowance)
    return True


def _obstacle(run: Run, plan: Plan, arc: Arc, token: LiveToken) -> int:
    """Return the bit that says why the column is closed to the token, or 0 if it is open."""
    if arc.gate >= 0:
        used = run.planned_gates[arc.gate].used
        if (used.get(arc.index, 0) if used else 0) >= arc.capacity:
            return arc.yes * USED_UP
        if not arc.needs_room:
            return 0
    target = run.places[arc.target]
    if target.join is None:
        return 0 if target.room > 0 else arc.full
    return 0 if target.join.has_room(target.join.key(token, run.state, plan)) else arc.full


def _blocks_all(run: Run, plan: Plan, place: LivePlace, token: LiveToken, answers: int) -> bool:
    """Whether the columns that are closed to this token stop every token behind it too."""
    row, all_closed = place.row, True
    for arc in row.arcs:
        join, is_full = run.places[arc.target].join, answers & arc.full != 0
        if is_full and join is not None:  # still open to a token whose partner is there
            # What a join has learnt must not decide which functions are asked, or a fork would draw otherwise.
            asks_nobody = not (row.asks_closed and row.predicates)
            is_full = asks_nobody and join.refuses_all(token, place, run.state, plan)
        if not is_full and not answers & arc.yes * USED_UP:
            all_closed = False
        elif row.asks_closed and arc.predicate is None:
            return True
    return all_closed


def _send(run: Run, plan: Plan, arc: Arc, token: LiveToken, answers: int) -> None:
    """Plan the passage of a token, or of one part of it."""
    passage = new_passage(token, answers, new_token(token._chars, token._identity, arc.origin, token._past))
    if plan.passages:
        plan.passages.append(passage)
    else:
        plan.passages = plan.landings = [passage]
    plan.needs |= arc.needs
    if arc.books:
        _book_arrival(run, plan, arc, token)


def _split(run: Run, plan: Plan, row: Row, token: LiveToken, answers: int) -> None:
    """Send a part into each column that holds."""
    first = len(plan.passages)
    for arc in row.arcs:
        if answers & arc.yes:
            _send(run, plan, arc, token, answers)
    passages = plan.passages[first:]
    if not row.may_split:
        run.state._calling = None
        transition = run.program.sites[row.index].transition
        raise failures.ambiguity(plan.ended, transition, [p.part for p in passages], token)
    plan.needs |= SPLIT
    if not plan.splits:
        plan.splits = []
    plan.splits.append(passages)


def _book_departure(run: Run, plan: Plan, place: LivePlace, token: LiveToken) -> None:
    """Count the room that a token makes by going."""
    if place.join is not None:
        place.join.book_departure(place.join.key(token, run.state, plan))
    elif place.site.capacity:
        place.room += 1


def _book_arrival(run: Run, plan: Plan, arc: Arc, token: LiveToken) -> None:
    """Count a passage against the capacities of its arc and its target."""
    if arc.gate >= 0:
        gate = run.planned_gates[arc.gate]
        used = gate.used = gate.used or {}
        used[arc.index] = used.get(arc.index, 0) + 1
    target = run.places[arc.target]
    if target.join is not None and target.site.bounded:
        target.join.book_arrival(target.join.key(token, run.state, plan))
    elif arc.needs_room:
        target.room -= 1
