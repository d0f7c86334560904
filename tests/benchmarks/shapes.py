"""Time nets of other shapes than the five workloads, and the calls round a run: python tests/benchmarks/shapes.py

With an earlier release first on PYTHONPATH, it times that one, and passes over what that one lacks.
"""

import random
import timeit
from functools import partial

import simpy
from engine import compare, measure

import gnsim
from gnsim import And, Net, Place, Simulation, Source, Token, Transition


def run(net, steps=None, statistics=False):
    sim = Simulation(net)
    if statistics:
        gnsim.Statistics(sim)
    return lambda: sim.run(steps), lambda: sim


def ring(size, step=1, **options):
    return Net(
        "ring",
        transitions=[
            Transition(f"Z{i}", {f"L{i}": {f"L{(i + 1) % size}": lambda t: t["n"] >= 0}}, **options)
            for i in range(size)
        ],
        places=[Place(f"L{i}", on_arrival=lambda t: {"n": t["n"] + 1}) for i in range(size)],
        tokens=[Token("α", f"L{i}", {"n": 0}) for i in range(0, size, step)],
    )


def line(n, places=(), priority=lambda: 0, **options):
    tokens = [
        Token("α", "a", {"k": k // 2}, priority=priority()) for k in random.Random(2).sample(range(n), n)
    ]
    transitions = [
        Transition("Y", {"a": {"b": True}}, **options),
        Transition("Z", {"b": {"c": False}}, start=1e9),
    ]
    return Net("line", transitions=transitions, places=places, tokens=tokens)


def merges(n):
    total = Place("tank", merge=lambda tokens: {"q": sum(token["q"] for token in tokens)})
    matrix = {"in": {"tank": True}, "tank": {"tank": True, "out": lambda token: token["q"] % 5 == 0}}
    places = [total, Place("out", leave=True)]
    sources = [Source("δ", "in", {"q": 1})]
    return run(Net("n", transitions=[Transition("Z", matrix, split=True)], places=places, tokens=sources), n)


def conditions(n):
    z = Transition(
        "Z", {"a": {"c": True}, "b": {"c": True}}, condition=And("a", "b"), capacities={"a": {"c": 1}}
    )
    sources = [Source("α", "a", every=2), Source("β", "b", every=2, enters=1)]
    return run(Net("n", transitions=[z], places=[Place("c", leave=True)], tokens=sources), n)


def history(n):
    counting = Place("a", on_loop=lambda token: {"n": token["n"] + 1, "same": 0})
    tokens = [Token("α", "a", {"n": 0}, history=None)]
    return run(
        Net(
            "n",
            transitions=[Transition("Z", {"a": {"a": True}})],
            places=[counting],
            tokens=tokens,
            duration=n,
        )
    )


def waiting(n):
    places = [Place("a", delay=lambda token: 30)]
    matrix = {"a": {"a": True}, "b": {"c": lambda token, state: len(state["a"]) > 5}}
    return run(
        Net(
            "n",
            transitions=[Transition("Z", matrix)],
            places=places,
            tokens=[Token("α", "a"), Token("β", "b")],
        ),
        n,
    )


def delays_in_simpy(n):
    """The random delays without gnsim, to show what the machine adds once a job outgrows its cache."""
    env, draws, woken = simpy.Environment(), random.Random(0), []

    def sleeper(token):
        yield env.timeout(draws.randrange(n))
        woken.append(token)

    for k in range(n):
        env.process(sleeper({"k": k}))
    env.run(until=1e-9)
    return env.run, lambda: woken


SHAPES = {
    "places": lambda n: run(ring(n // 10), 100),
    "steps": lambda n: run(ring(10, 10), 10 * n),
    "merges": merges,
    "joins": lambda n: run(line(n, [Place("b", merge_by=lambda chars: chars["k"])]), n),
    "conditions": conditions,
    "priorities": lambda n: run(line(n, priority=random.Random(3).random), n),
    "random delays": lambda n: run(line(n, [Place("a", delay=lambda _, s: int(s.rng.integers(n)))]), n),
    "the same in lean SimPy": delays_in_simpy,
    "all moving at once": lambda n: run(line(n, tokens_per_step=None), 1),
    "a predicate that waits": waiting,
    "the bank": lambda n: run(gnsim.load("bank", minutes=n)),
    "the bank, with statistics": lambda n: run(gnsim.load("bank", minutes=n), statistics=True),
}


def microseconds(call):
    return min(timeit.repeat(call, number=2000, repeat=5)) / 2000 * 1e6


def main():
    is_new = hasattr(gnsim, "Subnet")
    print("| Shape | Seconds to set up 100,000 | To run | 10,000 against 1,000 | 100,000 against 10,000 |")
    print("|---|---|---|---|---|")
    for title, shape in (SHAPES | {"a whole history": history} if is_new else SHAPES).items():
        small, middle, large = compare({n: partial(shape, n) for n in (1000, 10_000, 100_000)})[0].values()
        set_up = measure(lambda shape=shape: (partial(shape, 100_000), lambda: None))[0]
        ratios = f"{middle / small:.1f} | {large / middle:.1f}"
        print(f"| {title} | {set_up:.3f} | {large:.3f} | {ratios} |", flush=True)
    print(f"\n| `step()` | {microseconds(Simulation(ring(2, 2)).step):.1f} µs |")
    for kind, item in (("numbers", 1.5), ("tuples", (1, "a")), ("dicts", {"a": 1}), ("lists", [1])):
        chars = Token("α", "a", {"log": [item] * 1000}).chars
        print(f"| Reading a list of 1,000 {kind} | {microseconds(lambda chars=chars: chars['log']):.1f} µs |")
    if is_new:
        flat = ring(100)
        nested = Net(
            "outer", transitions=[gnsim.Subnet("u", Net("n", transitions=[gnsim.Subnet("v", flat, {})]), {})]
        )
        alone, within = compare({net: partial(run, net, 1000) for net in (flat, nested)})[0].values()
        print(f"| A ring two sub-nets deep, against the flat one | {within / alone:.2f} times as long |")
        built = timeit.timeit(lambda: Simulation(gnsim.load("plant", stations=1000)), number=1)
        print(f"| Building 1,000 copies of a unit | {built:.2f} s |")


if __name__ == "__main__":
    main()
