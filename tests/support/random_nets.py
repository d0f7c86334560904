"""Small random nets that mix every feature of the step rule.

Their functions are pure and their values bounded, so two interpreters must agree whatever order they call them
in, and many of the nets come to rest.
"""

import random

from gnsim import And, IndexMatrix, Net, Or, Place, Source, Token, Transition, W


def random_net(seed, *, slow=False, clock=True, draws=False, hook=None):
    """Return the net of that seed.

    slow: delays and pauses last hundreds of steps.
    clock: predicates and characteristics may depend on the time.
    draws: they may also draw from `state.rng`.
    hook: called before each of the net's functions, with the name of the argument that it was given as.
    """
    return _Maker(seed, slow, clock, draws, hook or (lambda role: None)).net()


def n(token):
    return token.get("n", 0)


def k(chars):
    return chars.get("k", 0)


class _Maker(random.Random):
    def __new__(cls, *_):
        return super().__new__(cls)

    def __init__(self, seed, slow, clock, draws, hook):
        super().__init__(seed)
        self.slow, self.clock, self.draws, self.hook = slow, clock, draws, hook
        # Plain nets matter as much as rich ones, since the engine has shorter paths for them.
        self.richness = self.choice([0.3, 0.7, 1, 1.5])
        self.start = self.choice([0, 0, 5, -2, 0.7])
        self.time_step = self.choice([1, 1, 0.1, 0.25, 3])
        self.names = [f"L{i}" for i in range(self.randint(2, 7))]

    def pick(self, *options):
        return self.choice(options)

    def some(self, chance, **makers):
        """Keyword arguments, each present with that chance."""
        return {key: make() for key, make in makers.items() if self.random() < chance * self.richness}

    def hooked(self, role, function):
        if not callable(function):
            return function
        if function.__code__.co_argcount == 1:
            return lambda first: self.hook(role) or function(first)
        return lambda first, state: self.hook(role) or function(first, state)

    def tick(self, state):
        return round((state.time - self.start) / self.time_step)

    def length(self):
        steps = self.pick(0.5, 1, 1, 1.5, 2, 3, 5)
        return round(self.time_step * steps * (self.pick(1, 37, 101) if self.slow else 1), 6)

    def moment(self):
        return round(self.start + self.pick(-self.time_step, 0, self.length(), 2 * self.length()), 6)

    def priority(self):
        return self.pick(-1, 1, 1, 2.5)

    def fact(self):
        """A function from the state to a small number."""
        place = self.choice(self.names)
        facts = [lambda state: len(state[place]), lambda state: n(state[place][0]) if state[place] else 0]
        facts += [self.tick] * self.clock
        facts += [lambda state: int(state.rng.integers(6))] * 3 * self.draws
        return self.choice(facts)

    def atom(self):
        fact, place, bound = self.fact(), self.choice(self.names), self.randint(1, 3)
        function = self.pick(
            lambda token: n(token) < bound,
            lambda token: k(token) == bound % 2,
            lambda token: token.fresh,
            lambda token: place in token.came_from,
            lambda token: token.name == "a",
            lambda token: "n" in token and len(token.history("n")) <= bound,
            lambda token, state: fact(state) % 3 != bound % 3,
            lambda token, state: fact(state) >= bound,
        )
        return W("w", self.hooked("predicate", function))

    def row(self, width, exclusive, shared):
        a, b = self.choice(shared), self.atom()
        if exclusive:
            cells = self.pick([True], [a], [a, ~a], [a, ~a], [a & b, ~a, a & ~b]) + [False] * width
            return self.sample(cells[:width], width)
        return [
            self.pick(True, True, True, False, a, ~a, b, a | b, ~(a & b), b.function) for _ in range(width)
        ]

    def condition(self, inputs, depth=0):
        terms = self.sample(inputs, self.randint(1, len(inputs)))
        if depth < 2 and self.random() < 0.3:
            terms.append(self.condition(inputs, depth + 1))
        return self.pick(And, Or)(*terms)

    def active_for(self):
        length, fact = self.length(), self.fact()
        return self.hooked(
            "active_for", self.pick(length, length, lambda state: length * (1 + fact(state) % 2))
        )

    def next_start(self):
        pause, moment, fact = self.length(), self.moment(), self.fact()
        options = [lambda state: state.time + pause] * 3
        options += [lambda state: moment, lambda state: None if fact(state) % 3 == 2 else moment]
        return self.hooked("next_start", self.choice(options))

    def transition(self, name, inputs, outputs):
        split, shared = self.pick(None, False, True, "open"), [self.atom(), self.atom()]
        exclusive = self.random() < (0.95 if split is None else 0.3)
        rows = {row: self.row(len(outputs), exclusive, shared) for row in inputs}
        return Transition(
            name,
            IndexMatrix(columns=outputs, rows=rows),
            split=split,
            **self.some(
                0.3,
                condition=lambda: self.condition(inputs),
                capacities=lambda: {
                    i: {o: self.pick(None, None, 0, 1, 1, 2) for o in outputs} for i in inputs
                },
                priority=self.priority,
                active_for=self.active_for,
            ),
            **self.some(0.5, tokens_per_step=lambda: self.pick(2, 3, None, None)),
            **self.some(0.2, start=self.moment, next_start=self.next_start),
        )

    def change(self, role):
        fact = self.fact()
        function = self.pick(
            lambda token: None,
            lambda token: {"n": (n(token) + 1) % 4},
            lambda token: {"n": min(n(token) + 1, 3)},
            lambda token: {"k": (k(token) + 1) % 2},
            lambda token: {"note": (token.name, token.fresh, *sorted(token.came_from), n(token.initial))},
            lambda token, state: {"n": fact(state) % 4},
        )
        return self.hooked(role, function)

    def delay(self):
        length, fact = self.length(), self.fact()
        options = [0, length, length, lambda token: n(token) * length]
        return self.hooked("delay", self.pick(*options, lambda token, state: fact(state) % 3 * length))

    def merge(self):
        fact = self.fact()

        def settle(tokens):
            names = tuple(token.name for token in tokens[:3])
            return {"n": sum(map(n, tokens)) % 4, "k": k(tokens[-1]), "note": names}

        function = self.pick(settle, settle, lambda tokens, state: settle(tokens) | {"n": fact(state) % 4})
        return self.hooked("merge", function)

    def place(self, name, is_input):
        options = self.some(
            0.35,
            on_arrival=lambda: self.change("on_arrival"),
            on_loop=lambda: self.change("on_loop"),
            capacity=lambda: self.pick(0, 1, 1, 1, 2, 2, 2, 3, 3, 4),
            priority=self.priority,
            delay=self.delay,
        )
        options |= self.some(
            0.15, keep=lambda: self.pick([], ["k"], ["n", "k"]), token_name=lambda: self.choice("abc")
        )
        options |= self.some(0.2, merge=lambda: self.pick(True, True, self.merge(), lambda tokens: None))
        if self.some(0.2, merge_by=bool):
            options["merge_by"] = self.hooked("merge_by", k)
            if self.random() < 0.9:  # most joins would otherwise stop the run at once
                options["merge"] = self.merge()
        if not is_input and self.random() < 0.7:
            options |= {"leave": True, "delay": None}
        return Place(name, **options)

    def token(self, inputs):
        name, place = self.choice("abc"), self.choice(self.pick(inputs, inputs, inputs, self.names))
        chars, fact, other = {"n": self.randrange(4), "k": self.randrange(3)}, self.fact(), self.fact()
        options = self.some(
            0.3, priority=self.priority, enters=self.moment, history=lambda: self.pick(2, 3, None)
        )
        if self.random() < 0.75:
            return Token(name, place, chars, **options)
        options |= self.some(0.4, when=lambda: self.hooked("when", lambda state: fact(state) % 3 != 1))
        options |= self.some(0.7, every=self.length)
        if self.random() < 0.5:
            chars = self.hooked("chars", lambda state: {"n": other(state) % 4, "k": other(state) % 3})
        limit = self.pick(0, 2, 5, 9, 9 if self.slow or not self.clock else None)
        return Source(name, place, chars, limit=limit, **options)

    def net(self):
        count = self.randint(1, min(3, len(self.names) - 1))
        inputs = self.names[: self.randint(max(count, len(self.names) - 2), len(self.names))]
        outputs = self.names[self.randint(0, 1) :]
        self.shuffle(outputs)
        transitions = [self.transition(f"Z{i}", inputs[i::count], outputs[i::count]) for i in range(count)]
        return Net(
            "random",
            transitions=transitions,
            places=[self.place(name, name in inputs) for name in self.names],
            tokens=[self.token(inputs) for _ in range(self.randint(1, 8))],
            start=self.start,
            time_step=self.time_step,
        )
