"""The step rule, written as naively as possible, for the engine to be compared with.

It shares no code with the engine: it counts time in fractions, looks at every token in every step, and finds
whether a place has room by carrying out the moves and counting.
"""

import copy
import inspect
from collections import Counter
from collections.abc import Mapping
from fractions import Fraction
from functools import cache
from itertools import count
from typing import NamedTuple

from gnsim import And, Source


class DisagreementError(Exception):
    """The parts of a join disagree on a value."""


class TwoWaysError(Exception):
    """A token could take two columns, and its transition does not say how to split."""


@cache
def exact(time):
    return Fraction(time).limit_denominator(10_000)


@cache
def wants_state(function):
    return sum(p.default is p.empty for p in inspect.signature(function).parameters.values()) == 2


def call(function, subject, state):
    return function(subject, state) if wants_state(function) else function(subject)


def by_priority(things, priority=lambda thing: thing.priority):
    return sorted(things, key=lambda thing: -priority(thing))


class Token(Mapping):
    """A token that is never changed once it is in a place."""

    __eq__, __hash__ = object.__eq__, object.__hash__

    def __init__(self, number, definition, chars):
        self.id, self.name, self.priority = number, definition.name, definition.priority
        self.place, self.depth, self.initial = definition.place, definition.history, dict(chars)
        self.values = {name: [value] for name, value in chars.items()}
        self.came_from = frozenset()
        self.ready_at = None

    def __getitem__(self, name):
        return self.values[name][-1]

    def __iter__(self):
        return iter(self.values)

    def __len__(self):
        return len(self.values)

    @property
    def fresh(self):
        return bool(self.came_from - {self.place})

    def history(self, name):
        return self.values[name][-self.depth :] if self.depth else self.values[name]

    def but(self, **attributes):
        other = copy.copy(self)
        vars(other).update(attributes)
        return other

    def changed(self, changes):
        new = {name: [*self.values.get(name, []), value] for name, value in (changes or {}).items()}
        return self.but(values=self.values | new)


class Move(NamedTuple):
    transition: str
    token: Token
    target: str


class Reference:
    """A run. It is also the `state` that functions see, so nothing in it changes until a step commits."""

    def __init__(self, net):
        self.net, self.steps, self.ids = net, 0, count()
        self.places = {place.name: [] for place in net.places}  # in order of arrival
        self.outside, self.left = [], Counter()
        self.due = [exact(net.start if t.enters is None else t.enters) for t in net.tokens]
        self.made = [0] * len(net.tokens)
        self.starts = {z.name: exact(net.start if z.start is None else z.start) for z in net.transitions}
        self.ends, self.used = {}, {}  # of the active transitions
        self.moves, self.active, self.parts = [], [], {}  # of the latest step
        self.admit()

    def __getitem__(self, place):
        return by_priority(self.places[place])

    @property
    def now(self):
        return exact(self.net.start) + self.steps * exact(self.net.time_step)

    @property
    def time(self):
        return float(self.now)

    @property
    def marking(self):
        return {place: self[place] for place in self.places}

    def length(self, given, *token):
        if callable(given):
            given = call(given, *token, self) if token else given(self)
        return exact(self.net.time_step if given is None else given)

    def ready(self, place):
        return [token for token in self[place] if self.now + exact(self.net.time_step) >= token.ready_at]

    def step(self):
        self.active = [z for z in by_priority(self.net.transitions) if self.activate(z)]
        self.moves = []
        for z in self.active:
            self.choose(z)
        parts = self.parts = self.split()
        after = {place.name: self.arrive(place, parts) for place in self.net.places}
        self.left.update(token.place for p in self.net.places if p.leave for token in self[p.name])
        self.places = after
        self.steps += 1
        self.admit()

    def activate(self, z):
        if z.name in self.ends and self.now >= self.ends[z.name]:
            del self.ends[z.name]
            if z.next_start:
                start = z.next_start(self)
                self.starts[z.name] = None if start is None else exact(start)
        start = self.starts[z.name]
        if z.name not in self.ends and start is not None and start <= self.now and self.holds(z.type):
            self.ends[z.name] = self.now + self.length(z.active_for)
            self.used[z.name] = Counter()
        return z.name in self.ends

    def holds(self, condition):
        if isinstance(condition, str):
            return bool(self.ready(condition))
        return (all if isinstance(condition, And) else any)(map(self.holds, condition.terms))

    def choose(self, z):
        inputs, columns = (
            by_priority(names, lambda name: self.net.place(name).priority) for names in (z.inputs, z.outputs)
        )
        for source in inputs:
            moved = 0
            for token in self.ready(source):
                if moved == z.tokens_per_step:
                    break
                targets = self.targets(z, token, columns)
                moved += bool(targets)
                for target in targets:
                    self.moves.append(Move(z.name, token, target))
                    self.used[z.name][source, target] += 1

    def targets(self, z, token, columns):
        true = [column for column in columns if self.value(z.predicates[token.place, column], token)]
        free = [column for column in true if self.is_open(z, token, column)]
        if z.split is True:
            return true if true == free else []
        if z.split is None and len(free) > 1:
            raise TwoWaysError
        return free if z.split == "open" else free[:1]

    def value(self, w, token):
        if isinstance(w, bool):
            return w
        if w.operator is None:
            return call(w.function, token, self)
        values = [self.value(operand, token) for operand in w.operands]
        return {"not": not values[0], "and": all(values), "or": any(values)}[w.operator]

    def is_open(self, z, token, column):
        if self.used[z.name][token.place, column] == z.arc_capacities().get((token.place, column)):
            return False
        place = self.net.place(column)
        if column == token.place or place.capacity is None:
            return True
        return len(self.groups(place, [*self.moves, Move(z.name, token, column)])) <= place.capacity

    def groups(self, place, moves):
        """The tokens of the place after these moves, in order of arrival, as (those that stayed, moves)."""
        gone = {move.token for move in moves}
        stayed = [] if place.leave else [token for token in self.places[place.name] if token not in gone]
        groups = {}
        for move in moves:
            if move.target == place.name:
                groups.setdefault(self.key(place, move.token), []).append(move)
        alone = [([token], []) for token in stayed if self.key(place, token) not in groups]
        return alone + [
            (by_priority(token for token in stayed if self.key(place, token) == key), came)
            for key, came in groups.items()
        ]

    @staticmethod
    def key(place, token):
        if place.merge_by:
            return place.merge_by(dict(token))
        return "all" if place.merge else token

    def split(self):
        """What each move makes of its token."""
        parts = {}
        for move in self.moves:
            token = move.token
            targets = [other.target for other in self.moves if other.token is token]
            heir = token.place if token.place in targets else targets[0]
            number = token.id if move.target == heir else next(self.ids)
            parts[move] = token.but(id=number, place=move.target, came_from=frozenset([token.place]))
        return parts

    def arrive(self, place, parts):
        tokens = []
        for stayed, moves in self.groups(place, self.moves):
            if not moves:
                tokens += stayed
                continue
            looped = [parts[move] for move in moves if not parts[move].fresh]
            arrived = [parts[move] for move in moves if parts[move].fresh]
            if place.on_loop:
                looped = [part.changed(call(place.on_loop, part, self)) for part in looped]
            token = self.unite(place, stayed + looped + arrived)
            token = token.but(came_from=frozenset(move.token.place for move in moves))
            if arrived:
                token = token.but(name=place.token_name or token.name)
                if place.on_arrival:
                    token = token.changed(call(place.on_arrival, token, self))
                if place.keep is not None:
                    token = token.but(values={k: v for k, v in token.values.items() if k in place.keep})
            end = self.now + exact(self.net.time_step)
            tokens.append(token.but(ready_at=end + self.length(place.delay, token)))
        return tokens

    def unite(self, place, parts):
        if len(parts) == 1:
            return parts[0]
        result = (call(place.merge, parts, self) if callable(place.merge) else None) or {}
        brought = {}
        for part in parts[1:]:
            earlier = {**parts[0], **brought}
            if place.merge_by and any(earlier.get(k, v) != v for k, v in part.items() if k not in result):
                raise DisagreementError
            brought.update(part)
        return parts[0].changed(brought | result)  # a merge adds at most one value to a history

    def admit(self):
        waiting, self.outside = self.outside, []
        for token in waiting:
            self.enter(token)
        for index, given in enumerate(self.net.tokens):
            source = isinstance(given, Source)
            while self.due[index] <= self.now and self.made[index] != (given.limit if source else 1):
                self.due[index] += self.length(given.every) if source else 0
                if not source or given.when is None or given.when(self):
                    self.made[index] += 1
                    chars = given.chars(self) if callable(given.chars) else given.chars
                    self.enter(Token(next(self.ids), given, chars))

    def enter(self, token):
        place = self.net.place(token.place)
        if place.capacity is not None and len(self.places[place.name]) >= place.capacity:
            self.outside.append(token)
        else:
            self.places[place.name].append(token.but(ready_at=self.now + self.length(place.delay, token)))
