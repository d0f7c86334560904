"""Five jobs, each written for gnsim, for its peers and by hand.

Every program gets ready and returns two functions: the one to time, and one that reads off the result.
The user's functions are the same in all of them.
"""

import heapq
import random
from collections import deque

import simpy
import snakes.nets as snakes

import gnsim

RINGS = {"ring": (100, 100, 1_000), "sparse": (10_000, 10, 10_000)}  # places, tokens, steps
TICKS = BACKLOG = 100_000
SLEEPERS, LONGEST_SLEEP, HORIZON = 200, 10_000, 1_500_000


def may_pass(token):
    return token["n"] >= 0


def add_one(token):
    return {"n": token["n"] + 1}


def is_first(token):
    return token["n"] % 3 == 0


def is_second(token):
    return token["n"] % 3 == 1


def chances():
    """Arrivals and completions have a stream each, so the order in which a program asks does not matter."""
    arrival, completion = random.Random(1).random, random.Random(2).random
    return (lambda _: arrival() < 0.3), (lambda _: completion() < 0.35)


def sleeps():
    streams = [random.Random(n).random for n in range(SLEEPERS)]
    return lambda token: 1 + int(streams[token["id"]]() * LONGEST_SLEEP)


def run_until(env, steps):
    env.run(until=steps + 0.5)


# ring and sparse: the result is each token's place and count


def ring_gnsim(size, tokens, steps, record=False):
    net = gnsim.Net(
        "ring",
        transitions=[
            gnsim.Transition(f"Z{i}", {f"L{i}": {f"L{(i + 1) % size}": may_pass}}) for i in range(size)
        ],
        places=[gnsim.Place(f"L{i}", on_arrival=add_one) for i in range(size)],
        tokens=[gnsim.Token("α", f"L{i}", {"n": 0}) for i in range(0, size, size // tokens)],
    )
    sim = gnsim.Simulation(net, record=record)
    return lambda: sim.run(steps), lambda: [(i, token["n"]) for i in range(size) for token in sim[f"L{i}"]]


def ring_places(size, tokens):
    return [deque([{"n": 0}] if i % (size // tokens) == 0 else []) for i in range(size)]


def ring_result(places):
    return [(i, token["n"]) for i, place in enumerate(places) for token in place]


def ring_lean(size, tokens, steps):
    env, places = simpy.Environment(), ring_places(size, tokens)

    def travel(token, at):
        timeout = env.timeout
        while True:
            yield timeout(1)
            if may_pass(token):
                places[at].popleft()
                at = (at + 1) % size
                token.update(add_one(token))
                places[at].append(token)

    for at, place in enumerate(places):
        for token in place:
            env.process(travel(token, at))
    return lambda: run_until(env, steps), lambda: ring_result(places)


def ring_stores(size, tokens, steps):
    env = simpy.Environment()
    stores = [simpy.Store(env) for _ in range(size)]
    in_hand = [[] for _ in range(size)]

    def transition(at):
        while True:
            token = yield stores[at].get()
            in_hand[at].append(token)
            yield env.timeout(1)
            while not may_pass(token):
                yield env.timeout(1)
            in_hand[at].pop().update(add_one(token))
            stores[(at + 1) % size].put(token)

    for at, place in enumerate(ring_places(size, tokens)):
        stores[at].items += place
        env.process(transition(at))
    return lambda: run_until(env, steps), lambda: ring_result(in_hand)


def ring_snakes(size, tokens, steps):
    net = snakes.PetriNet("ring")
    net.globals["may_pass"], net.globals["add_one"] = may_pass, add_one
    occupied = list(range(0, size, size // tokens))
    for i in range(size):
        net.add_place(snakes.Place(f"L{i}", [0] if i % (size // tokens) == 0 else []))
    for i in range(size):
        net.add_transition(snakes.Transition(f"Z{i}", snakes.Expression("may_pass({'n': n})")))
        net.add_input(f"L{i}", f"Z{i}", snakes.Variable("n"))
        net.add_output(f"L{(i + 1) % size}", f"Z{i}", snakes.Expression("add_one({'n': n})['n']"))
    transitions = [net.transition(f"Z{i}") for i in range(size)]

    def run():
        for step in range(steps):
            enabled = [(z, z.modes()) for z in (transitions[(i + step) % size] for i in occupied)]
            for z, modes in enabled:
                z.fire(modes[0])

    return run, lambda: [(i, n) for i in range(size) for n in net.place(f"L{i}")]


def ring_by_hand(size, tokens, steps):
    travellers = [[at, place[0]] for at, place in enumerate(ring_places(size, tokens)) if place]

    def run():
        for _ in range(steps):
            for traveller in travellers:
                token = traveller[1]
                if may_pass(token):
                    traveller[0] = (traveller[0] + 1) % size
                    token.update(add_one(token))

    return run, lambda: sorted((at, token["n"]) for at, token in travellers)


# queue: the result is how many were served, and how many are still there


def queue_gnsim(record=False):
    arrives, completes = chances()
    net = gnsim.Net(
        "queue",
        transitions=[
            gnsim.Transition("finish", {"server": {"served": completes}}),
            gnsim.Transition("begin", {"queue": {"server": True}}),
        ],
        places=[gnsim.Place("server", capacity=1), gnsim.Place("served", leave=True)],
        tokens=[gnsim.Source("customer", "queue", when=arrives, enters=1)],
    )
    sim = gnsim.Simulation(net, record=record)

    def result():
        return sim.outcome.left["served"] + len(sim["served"]), len(sim["queue"]) + len(sim["server"])

    return lambda: sim.run(TICKS), result


def queue_lean():
    arrives, completes = chances()
    env, waiting, server, served = simpy.Environment(), deque(), [], [0]

    def clock():
        timeout = env.timeout
        while True:
            yield timeout(1)
            if server and completes(server[0]):
                server.pop()
                served[0] += 1
            if waiting and not server:
                server.append(waiting.popleft())
            if arrives(None):
                waiting.append({})

    env.process(clock())
    return lambda: run_until(env, TICKS), lambda: (served[0], len(waiting) + len(server))


def queue_stores():
    arrives, completes = chances()
    env, counts = simpy.Environment(), [0, 0]
    waiting = simpy.Store(env)

    def arrivals():
        while True:
            yield env.timeout(1)
            if arrives(None):
                counts[0] += 1
                waiting.put({"came": env.now})

    def server():
        while True:
            customer = yield waiting.get()
            yield env.timeout(2 if customer["came"] == env.now else 1)  # the way to the server takes a tick
            while not completes(customer):
                yield env.timeout(1)
            counts[1] += 1

    env.process(arrivals())
    env.process(server())
    return lambda: run_until(env, TICKS), lambda: (counts[1], counts[0] - counts[1])


def queue_snakes():
    arrives, completes = chances()
    net = snakes.PetriNet("queue")
    for name, marking in (("queue", []), ("server", []), ("free", [0]), ("served", [])):
        net.add_place(snakes.Place(name, marking))
    for name, inputs, outputs in (
        ("begin", "queue free", "server"),
        ("finish", "server", "free served"),
        ("come", "", "queue"),
    ):
        net.add_transition(snakes.Transition(name))
        for place in inputs.split():
            net.add_input(place, name, snakes.Value(0))
        for place in outputs.split():
            net.add_output(place, name, snakes.Value(0))
    begin, finish, come, mode = *map(net.transition, ("begin", "finish", "come")), snakes.Substitution()

    def run():
        for _ in range(TICKS):
            if finish.enabled(mode) and completes(None):
                finish.fire(mode)
            if begin.enabled(mode):
                begin.fire(mode)
            if arrives(None):
                come.fire(mode)

    def count(place):
        return len(net.place(place).tokens)

    return run, lambda: (count("served"), count("queue") + count("server"))


def queue_by_hand():
    arrives, completes = chances()
    result = []

    def run():
        waiting, server, served = deque(), None, 0
        for _ in range(TICKS):
            if server is not None and completes(server):
                server, served = None, served + 1
            if waiting and server is None:
                server = waiting.popleft()
            if arrives(None):
                waiting.append({})
        result.extend((served, len(waiting) + (server is not None)))

    return run, lambda: tuple(result)


# backlog: the result is the sum of the numbers in each output


def backlog_gnsim(record=False):
    net = gnsim.Net(
        "backlog",
        transitions=[gnsim.Transition("Z", {"in": {"a": is_first, "b": is_second, "c": True}}, split=False)],
        tokens=[gnsim.Token("α", "in", {"n": n}) for n in range(BACKLOG)],
    )
    sim = gnsim.Simulation(net, record=record)
    return lambda: sim.run(BACKLOG), lambda: sums(sim[name] for name in "abc")


def sums(outputs):
    return [sum(token["n"] for token in output) for output in outputs]


def backlog_lean():
    env, backlog, (a, b, c) = simpy.Environment(), deque({"n": n} for n in range(BACKLOG)), ([], [], [])

    def router():
        timeout = env.timeout
        while backlog:
            yield timeout(1)
            token = backlog.popleft()
            (a if is_first(token) else b if is_second(token) else c).append(token)

    env.process(router())
    return env.run, lambda: sums((a, b, c))


def backlog_stores():
    env = simpy.Environment()
    backlog, a, b, c = (simpy.Store(env) for _ in range(4))
    backlog.items += ({"n": n} for n in range(BACKLOG))

    def router():
        while True:
            token = yield backlog.get()
            yield env.timeout(1)
            (a if is_first(token) else b if is_second(token) else c).put(token)

    env.process(router())
    return env.run, lambda: sums(store.items for store in (a, b, c))


def backlog_snakes():
    net = snakes.PetriNet("backlog")
    net.globals["is_first"], net.globals["is_second"] = is_first, is_second
    net.add_place(snakes.Place("in", range(BACKLOG)))
    for name, guard in (("a", "is_first({'n': n})"), ("b", "is_second({'n': n})"), ("c", "True")):
        net.add_place(snakes.Place(name))
        net.add_transition(snakes.Transition(f"to_{name}", snakes.Expression(guard)))
        net.add_input("in", f"to_{name}", snakes.Variable("n"))
        net.add_output(name, f"to_{name}", snakes.Variable("n"))
    transitions = [net.transition(f"to_{name}") for name in "abc"]

    def run():
        for n in range(BACKLOG):  # naming the token spares SNAKES a search of the whole place
            mode = snakes.Substitution(n=n)
            next(z for z in transitions if z.enabled(mode)).fire(mode)

    return run, lambda: [sum(net.place(name)) for name in "abc"]


def backlog_by_hand():
    backlog, (a, b, c) = deque({"n": n} for n in range(BACKLOG)), ([], [], [])

    def run():
        while backlog:
            token = backlog.popleft()
            (a if is_first(token) else b if is_second(token) else c).append(token)

    return run, lambda: sums((a, b, c))


# delays: tokens sleep for long random times, and the result is how often each woke


def sleepers():
    return [{"id": i, "n": 0} for i in range(SLEEPERS)]


def delays_gnsim(record=False):
    net = gnsim.Net(
        "delays",
        transitions=[gnsim.Transition("wake", {"bed": {"bed": True}}, tokens_per_step=None)],
        places=[gnsim.Place("bed", on_loop=add_one, delay=sleeps())],
        tokens=[gnsim.Token("α", "bed", chars) for chars in sleepers()],
    )
    sim = gnsim.Simulation(net, record=record)
    return lambda: sim.run(HORIZON), lambda: wakings(sim["bed"])


def wakings(tokens):
    return sorted((token["id"], token["n"]) for token in tokens)


def delays_lean():
    env, sleep, tokens = simpy.Environment(), sleeps(), sleepers()

    def sleeper(token):
        timeout = env.timeout
        while True:
            yield timeout(sleep(token))
            token.update(add_one(token))

    for token in tokens:
        env.process(sleeper(token))
    return lambda: run_until(env, HORIZON), lambda: wakings(tokens)


def delays_stores():
    env, sleep, tokens = simpy.Environment(), sleeps(), sleepers()
    bed = simpy.Store(env)
    bed.items += tokens

    def sleeper():
        while True:
            token = yield bed.get()
            yield env.timeout(sleep(token))
            token.update(add_one(token))
            bed.put(token)

    for _ in tokens:
        env.process(sleeper())
    return lambda: run_until(env, HORIZON), lambda: wakings(tokens)


def delays_snakes():
    """SNAKES has no clock, so the driver keeps the calendar."""
    sleep, net = sleeps(), snakes.PetriNet("delays")
    calendar = sorted((sleep(token), token["id"], 0) for token in sleepers())
    net.globals["add_one"] = add_one
    net.add_place(snakes.Place("bed", [(i, 0) for i in range(SLEEPERS)]))
    net.add_transition(snakes.Transition("wake"))
    net.add_input("bed", "wake", snakes.Tuple([snakes.Variable("i"), snakes.Variable("n")]))
    net.add_output("bed", "wake", snakes.Expression("(i, add_one({'n': n})['n'])"))
    wake = net.transition("wake")

    def run():
        while calendar[0][0] <= HORIZON:
            time, i, n = calendar[0]
            wake.fire(snakes.Substitution(i=i, n=n))
            heapq.heapreplace(calendar, (time + sleep({"id": i}), i, n + 1))

    return run, lambda: sorted(net.place("bed"))


def delays_by_hand():
    sleep, tokens = sleeps(), sleepers()
    calendar = sorted((sleep(token), token["id"]) for token in tokens)

    def run():
        while calendar[0][0] <= HORIZON:
            time, i = calendar[0]
            token = tokens[i]
            token.update(add_one(token))
            heapq.heapreplace(calendar, (time + sleep(token), i))

    return run, lambda: wakings(tokens)
