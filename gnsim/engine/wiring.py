"""Resolving a net, once, into the program that the step walks."""

from collections import Counter
from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import Any

from gnsim.engine import program as parts
from gnsim.engine.calls import Call, Length, Test
from gnsim.engine.clock import Clock
from gnsim.engine.failures import as_time
from gnsim.engine.predicates import Junction, Negation, Remembered, Timeout
from gnsim.engine.program import UNLIMITED, Arc, Feed, Program, Rule, Site, Type
from gnsim.engine.state import State
from gnsim.engine.tokens import LiveToken, Origin
from gnsim.errors import GNError
from gnsim.net import Condition, Net, Or, Place, Source, Token, Transition, W
from gnsim.net.functions import Function, Scoped, arity, unscoped
from gnsim.net.net import by_priority

Ask = Callable[[W, LiveToken], bool]


def program_of(net: Net) -> Program:
    """Return the net's program, which is made at the first call."""
    known: dict[str, Program] = vars(net)
    if "_program" not in known:
        known["_program"] = wire(net)
    return known["_program"]


def wire(net: Net) -> Program:
    """Return a program that no other run shares."""
    return _Wiring(net).program


def feed_of(token: Token | Source, program: Program, origin: Origin | None = None) -> Feed:
    """Return a token, or the fixed part of a source, as the engine takes it."""
    chars: Any = token.chars
    return Feed(
        str(token.name),
        origin or Origin(token.place, program.numbers[token.place], frozenset(), False),
        token.priority,
        token.history or 0,
        {} if callable(chars) else chars._chars,
        float(program.net.start if token.enters is None else token.enters),
    )


@cache
def _bit(number: int) -> int:
    return 1 << number  # shared among the rows, since those of a wide matrix are long numbers


class _Wiring:
    def __init__(self, net: Net) -> None:
        self.net = net
        self.program = program = Program(net, Clock(net.start, net.time_step, net.duration))
        self._arcs = 0
        transitions = sorted(net.transitions, key=lambda z: -z.priority)
        inputs = [name for z in transitions for name in by_priority(net, z.inputs)]
        names = dict.fromkeys([*inputs, *(place.name for place in net.places)])
        program.numbers = {name: number for number, name in enumerate(names)}
        program.sites = self.sites = [
            self._site(number, net.place(name)) for number, name in enumerate(names)
        ]
        program.exits = [site.index for site in self.sites if site.leave]
        program.joins = [site.index for site in self.sites if site.merge_by]
        for index, z in enumerate(transitions):
            self._transition(index, z)
        for site in self.sites:
            site.settles = bool(site.delay or site.timeouts or site.order_by)
        for site in self.sites:
            for arc in site.row.arcs:
                arc.needs = _needs(arc, self.sites[arc.origin.index])
        self._origins: dict[str, Origin] = {}
        program.feeds = [self._feed(index, token) for index, token in enumerate(net.tokens)]
        program.has_subnets = bool(net.subnets)
        priorities = {token.priority for token in net.tokens} or {0}
        program.priority = priorities.pop() if len(priorities) == 1 else None
        in_quiet_steps = [call for call in program.calls if call.is_predicate] + [
            s.on_loop for s in self.sites
        ]
        program.order_can_be_seen = any(feed.when for feed in program.feeds) or any(
            call.takes_state and call.source is not None for call in in_quiet_steps if call
        )

    def _call(self, function: Any, role: str, name: str, subjects: int = 1) -> Any:
        """Return the call of a function of so many subjects, and perhaps the state; None if it is no function."""
        if not callable(function):
            return None
        source, takes_state = unscoped(function), arity(function)[0] > subjects
        adapted = source if subjects == 1 else lambda given, *state: source(*given, *state)
        call = Call(len(self.program.calls), f"{role} {name}", source, adapted, takes_state)
        call.scope = function.scope if isinstance(function, Scoped) else None
        self.program.calls.append(call)
        return call

    def _length(self, given: Any, role: str, name: str, any_length: bool = False) -> Any:
        if given is None:
            return None
        return Length(
            0.0 if callable(given) else as_time(given),
            self._call(given, role, name),
            not (self.net.rounds or any_length),
        )

    def _site(self, index: int, place: Place) -> Site:
        site = Site(index, place)
        for role in ("on_loop", "on_arrival", "merge_by", "order_by"):
            if (function := getattr(place, role)) is not None:
                setattr(site, role, self._call(function, f"{role} of place", place.name))
        site.on_split = self._call(place.on_split, "on_split of place", place.name, subjects=2)
        merge = partial(_merge_by_name, place.merge) if isinstance(place.merge, Mapping) else place.merge
        site.merge = self._call(merge, "the merge in place", place.name)
        site.delay = self._length(place.delay, "delay of place", place.name)
        site.merges, site.leave, site.token_name = place.merges, place.leave, place.token_name
        site.keep = None if place.keep is None else frozenset(place.keep)
        if place.capacity is not None:
            site.capacity = place.capacity
            # Whatever comes to a merging place leaves one token there, so only a capacity of 0 can close it.
            site.bounded = place.merge_by is not None or not place.merges or place.capacity == 0
        return site

    def _transition(self, index: int, z: Transition) -> None:
        inputs = [self.program.numbers[name] for name in z.inputs]
        has_rule = any(
            x is not None for x in (z.condition, z.capacities, z.start, z.active_for, z.next_start)
        )
        limits = z.arc_capacities()
        for number in inputs:
            site = self.sites[number]
            site.transition, site.transition_index = z, index
            site.gate = len(self.program.rules) if has_rule else -1
            self._row(site, z, limits)
        if has_rule:
            clock = self.program.clock
            rule = Rule(
                z, self._type(z.type), inputs, clock.first if z.start is None else clock.tick_at(z.start)
            )
            rule.active_for = self._length(z.active_for, "active_for of transition", z.name)
            rule.next_start = self._call(z.next_start, "next_start of transition", z.name)
            self.program.rules.append(rule)

    def _type(self, condition: Condition) -> Type:
        places = [self.program.numbers[term] for term in condition.terms if isinstance(term, str)]
        nested = [self._type(term) for term in condition.terms if isinstance(term, Condition)]
        return Type(isinstance(condition, Or), places, nested)

    def _row(self, site: Site, z: Transition, limits: dict[tuple[str, str], int]) -> None:
        row, cells, came_from = site.row, z.row(site.name), frozenset([site.name])
        uses = Counter(w for cell in cells.values() if cell is not True for w in cell.atoms())
        atoms: dict[W, Test] = {}
        arcs = []
        for number, column in enumerate(by_priority(self.net, cells)):
            cell, target = cells[column], self.sites[self.program.numbers[column]]
            where = f"{z.name}, predicate {site.name} → {column}"
            if cell is True:
                test = None
            elif uses[cell] == 1:
                test = self._atom(cell, site, where, _bit(4 * number) * (parts.YES | parts.NO))
            else:
                test = self._test(cell, site, atoms, 4 * len(cells), where)
            origin = Origin(column, target.index, came_from, target is not site)
            arc = Arc(self._arcs, origin, test, _bit(4 * number))
            self._arcs += 1
            arc.capacity = limits.get((site.name, column), UNLIMITED)
            arc.needs_room = target.bounded and target is not site
            arc.can_close = arc.needs_room or arc.capacity != UNLIMITED
            arc.gate = -1 if arc.capacity == UNLIMITED else site.gate
            arc.books = arc.can_close or (target.bounded and target.merge_by is not None)
            arcs.append(arc)
            row.yeses |= arc.yes
            row.loop |= arc.yes * (target is site)
            row.feeds_full_join |= arc.needs_room and target.merge_by is not None
        row.arcs, row.remembers, row.frees_room = tuple(arcs), bool(atoms), site.bounded
        row.only_times_out = bool(site.timeouts) and not (row.predicates or atoms or row.feeds_full_join)
        row.may_split, row.asks_closed, row.takes_first = bool(z.split), z.split is True, z.split is False
        row.allowance = z.tokens_per_step or UNLIMITED
        if len(row.arcs) == 1 and not (row.asks_closed or row.feeds_full_join):
            row.outlet = arc.target if arc.needs_room and arc.capacity == UNLIMITED else -1
        can_close = [arc.can_close for arc in row.arcs]
        row.may_block = row.only_times_out or (any(can_close) if row.asks_closed else all(can_close))

    def _test(self, w: W, site: Site, atoms: dict[W, Test], first_bit: int, where: str) -> Test:
        if w.operands:
            operands = [self._test(operand, site, atoms, first_bit, where) for operand in w.operands]
            return Negation(operands[0]) if w.operator == "not" else Junction(operands, w.operator == "or")
        if w not in atoms:
            bit = first_bit + 2 * len(atoms)
            atoms[w] = Remembered(self._atom(w, site, where, 3 * _bit(bit)), _bit(bit), _bit(bit + 1))
        return atoms[w]

    def _atom(self, w: W, site: Site, where: str, asked: int) -> Test:
        if w.length is not None:
            site.timeouts.append(self._length(w.length, "after of transition", where))
            return Timeout(len(site.timeouts) - 1)
        call: Call = self._call(
            partial(_undecided, w) if w.function is None else w.function, "transition", where
        )
        call.source = None if w.function is None else call.source
        call.is_predicate, call.asked, call.steady = True, asked, None if w.steady is None else bool(w.steady)
        site.row.predicates.append(call)
        return call

    def _feed(self, index: int, token: Token | Source) -> Feed:
        feed = feed_of(token, self.program, self._origins.get(token.place))
        feed.index, self._origins[token.place] = index, feed.origin
        if isinstance(token, Source):
            feed.limit = UNLIMITED if token.limit is None else token.limit
            feed.count = 0 if callable(token.count) else token.count
            feed.each_step = token.every is None and (
                self.program.clock.exact or feed.first >= self.net.start
            )
            every = self.net.time_step if token.every is None else token.every
            feed.every = self._length(every, "every of source", token.name, any_length=True)
            feed.makes_chars = self._call(token.chars, "chars of source", token.name)
            feed.makes_count = self._call(token.count, "count of source", token.name)
            feed.when = self._call(token.when, "when of source", token.name)
        return feed


def _needs(arc: Arc, target: Site) -> int:
    needs = parts.MERGE * target.merges | parts.SETTLE * target.settles
    if not arc.origin.fresh:
        return needs | parts.ON_LOOP * (target.on_loop is not None)
    receives = any(x is not None for x in (target.token_name, target.on_arrival, target.keep))
    return needs | parts.ONWARD | parts.RECEIVE * receives


def _merge_by_name(functions: Mapping[str, Function], tokens: Any) -> dict[str, Any]:
    """Give each named characteristic the result for the values of the parts that have it."""
    values = {name: [token[name] for token in tokens if name in token] for name in functions}
    return {name: function(values[name]) for name, function in functions.items() if values[name]}


def _undecided(w: W, token: LiveToken, state: State) -> Any:
    if state._ask is None:
        raise GNError(
            f"W({w.text!r}) is only described, so it cannot be decided. Give it a function, "
            'W("…", lambda token: …), answer it yourself with `gnsim step`, or use --assume.'
        )
    return state._ask(w, token)
