import gc
import math
import os
import random
import signal
import threading
import tracemalloc
import weakref

import numpy as np
import pytest
from small_nets import after, one_transition, where

from gnsim import And, GNError, Net, Place, RunError, Simulation, Source, Token, Transition, W
from gnsim.engine.prefetch import MANY_PLACES

A_TO_B = {"a": {"b": True}}
LOOP = {"a": {"a": True}}
COUNTING = Place("a", on_loop=lambda token: {"n": token.get("n", 0) + 1})


def test_the_first_reason_that_applies_ends_the_run():
    def reason(**arguments):
        outcome = Simulation(one_transition(LOOP, ["x@a"], [COUNTING], {"duration": 3})).run(**arguments)
        return outcome.reason, outcome.steps

    assert reason(steps=3, until=lambda state: state.time == 3) == ("until", 3)
    assert reason(steps=3) == ("steps", 3)
    assert reason(steps=9) == reason() == ("duration", 3)
    assert reason(until=lambda state: True) == ("until", 0)


def test_the_step_that_shows_rest_is_not_counted_or_recorded():
    sim = after(one_transition(A_TO_B, ["x@a"]), record=True)
    assert (sim.outcome.reason, sim.steps, len(sim.records)) == ("rest", 1, 2)
    assert sim.run(5).steps == 6
    assert sim.run(at_most=5).steps == 6


def test_a_token_that_loops_unchanged_is_at_rest_once_it_is_no_longer_fresh():
    sim = after(one_transition({"b": {"a": True}, **LOOP}, ["x@b"]))
    assert (sim.steps, [stay.reason for stay in sim.outcome.waiting]) == (2, ["loops"])


def test_rest_waits_until_every_looping_token_has_had_its_turn():
    is_last = W("it is z", lambda token: token.name == "z")
    sim = after(one_transition({"a": {"a": ~is_last, "b": is_last}}, ["x@a", "y@a", "z@a"]))
    assert (sim.outcome.reason, len(sim["b"])) == ("rest", 1)


@pytest.mark.parametrize(
    "predicate", [lambda token, state: state.time >= 20_000, lambda token, state: state.rng.random() < 1e-4]
)
def test_a_net_that_reads_the_clock_or_draws_is_not_at_rest(predicate):
    assert len(after(one_transition({"a": {"b": predicate}}, ["x@a"] * 2))["b"]) == 2


def test_an_earlier_global_draw_adds_no_step():
    matrix = {"a": {"b": True}, "b": {"c": lambda token: False}}
    net = one_transition(matrix, ["x@a"], [Place("b", on_arrival=lambda token: {"r": random.random()})])
    sim = after(net, record=True)
    assert (sim.steps, len(sim.records), sim.last_record.step) == (1, 2, 1)


def test_idle_time_is_skipped_and_its_records_can_still_be_read():
    asked = []
    matrix = {"a": {"b": True}, "c": {"b": W("never", lambda token: bool(asked.append(1)), steady=True)}}
    sim = Simulation(one_transition(matrix, ["x@a", "y@c"], [Place("a", delay=10**12)]), record=True)
    assert sim.run(until=lambda state: state["b"]).steps == 10**12
    assert len(asked) < 5
    assert [stay.reason for stay in sim.records[10**9].stays] == ["delay", "predicate false"]
    assert where(sim.records.marking(10**12 - 1)) == "a:x c:y"


def test_a_run_without_a_horizon_says_how_to_set_one():
    with pytest.raises(RunError, match=r"1,000,000 steps.*run\(steps"):
        after(one_transition(A_TO_B, [Source("s", "a", every=5000)]))


def test_the_outcome_explains_who_waits_and_does_not_change_afterwards():
    net = one_transition(A_TO_B, ["x@a", "y@a", "z@a"], [Place("a", capacity=1), Place("b", capacity=1)])
    sim = Simulation(net)
    early = sim.run(0)
    assert str(sim.run()).splitlines() == [
        "Stopped after 1 step, at time 1: the net is at rest.",
        "  y waits at a: b is full.",
        "  z waits at a: the place is full, so it is still outside.",
    ]
    assert [stay.token.name for stay in early.waiting] == ["x", "y", "z"]


def test_ctrl_c_lets_the_step_finish():
    def interrupt(token):
        signal.raise_signal(signal.SIGINT)

    sim = Simulation(one_transition(A_TO_B, ["x@a", "y@a"], [Place("b", on_arrival=interrupt)]))
    with pytest.raises(KeyboardInterrupt):
        sim.run()
    assert (where(sim.marking), sim.outcome.reason) == ("a:y b:x", "interrupted")
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


@pytest.mark.parametrize("by_step", [False, True])
def test_memory_stays_flat_without_recording(by_step):
    places = [Place("a", delay=lambda token, state: int(state.rng.integers(1, 9))), Place("b", leave=True)]
    sim = Simulation(one_transition(A_TO_B, [Source("s", "a")], places, tokens_per_step=None))

    def held_after(steps):
        for _ in range(steps if by_step else 1):
            sim.step() if by_step else sim.run(steps)
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        early = held_after(500)
        assert held_after(5000) - early < 60_000
    finally:
        tracemalloc.stop()


def test_a_record_tells_what_happened_and_why():
    small = W("it is small", lambda token: token["n"] < 10)
    matrix = {
        "a": {"m": True, "n": True},
        "b": {"n": small},
        "c": {"full": True},
        "d": {"n": True},
        "e": {"n": True},
    }
    tokens = [
        Token("x", "a", {"n": 1}),
        "y@a",
        Token("p", "b", {"n": 20}),
        "q@c",
        "r@d",
        "s@e",
        "t@m",
        "u@full",
    ]
    places = [
        Place("m", merge=True, on_arrival=lambda token: {"twice": 2 * token["n"]}),
        Place("full", capacity=1),
        Place("e", delay=5),
    ]
    record = Simulation(one_transition(matrix, tokens, places, split=True, capacities={"d": {"n": 0}})).step()
    assert (record.step, record.time, record.active) == (1, 1, ("Z",))
    assert [(cell.source, cell.target, cell.value, cell.closed) for cell in record.cells] == [
        ("a", "m", True, None),
        ("a", "n", True, None),
        ("b", "n", False, None),
        ("c", "full", True, "place full"),
        ("d", "n", True, "arc used up"),
    ]
    assert [(move.source, move.target, move.result.name) for move in record.moves] == [
        ("a", "m", "t"),
        ("a", "n", "x"),
    ]
    assert [[part.id for part in split.parts] for split in record.splits] == [[1, 9]]
    assert [[part.name for part in merge.parts] for merge in record.merges] == [["t", "x"]]
    assert [change[1:] for change in record.changes] == [("n", None, 1, "merged"), ("twice", None, 2, "set")]
    assert {stay.token.name: stay.reason for stay in record.stays} == {
        "y": "another token went first",
        "p": "predicate false",
        "q": "place full",
        "r": "arc used up",
        "s": "delay",
    }


def test_a_record_names_the_condition_that_failed():
    net = one_transition({"a": {"m": True}, "b": {"m": True}}, ["x@a"], condition=And("a", "b"))
    record = Simulation(net).step()
    assert (record.active, record.stays[0].reason) == ((), "condition")
    assert "∧(a, b)" in record.stays[0].explanation


def test_records_must_be_asked_for():
    with pytest.raises(GNError, match="record=True"):
        after(one_transition(A_TO_B, ["x@a"])).records  # noqa: B018


def test_rest_waits_until_rotating_queues_have_lined_up_in_every_way():
    # a's two tokens and b's three show q and y at their heads together once in six steps.
    lined_up = W("q and y lead", lambda token, state: state["a"][0].name + state["b"][0].name == "qy")
    matrix = {"a": {"a": True}, "b": {"b": True}, "c": {"out": lined_up}}
    tokens = ["p@a", "q@a", "x@b", "y@b", "z@b", "t@c", "u@c", "v@c"]
    sim = after(one_transition(matrix, tokens))
    assert (sim.outcome.reason, len(sim["out"])) == ("rest", 3)


@pytest.mark.parametrize("start", [0, 10_000, 1_700_000_000])
def test_a_period_stays_a_whole_number_of_steps_however_late_it_is(start):
    stamp = Place("b", on_arrival=lambda _, state: {"at": state.time})
    clock = {"time_step": 1 / 60, "start": start if start > 10**5 else 0}
    net = one_transition(A_TO_B, ["x@a"] * 60, [stamp], clock, start=start, next_start=lambda s: s.time + 10)
    sim = Simulation(net)
    sim.run(until=lambda state: not state["a"])
    assert set(np.round(np.diff([token["at"] for token in sim["b"]]) * 60)) == {601}


def test_numbers_and_flags_may_come_in_any_type_that_says_the_same():
    places = [Place("a", capacity=math.inf), Place("b", capacity=2.0, merge=np.False_, leave=np.False_)]
    tokens = [Source("s", "a", limit=np.int64(3), count=3.0, history=math.inf)]
    options = {"split": np.True_, "tokens_per_step": math.inf, "capacities": {"a": {"b": 9.0}}}
    sim = Simulation(one_transition({"a": {"b": np.True_}}, tokens, places, **options), seed=np.int64(1))
    assert (sim.run(1e3).steps, where(sim.marking)) == (1000, "a:s b:ss")
    with pytest.raises(GNError, match="whole number"):
        sim.run(2.5)


@pytest.mark.parametrize("size", [20, MANY_PLACES + 1])
def test_prefetching_asks_no_function_and_minds_no_kind_of_row(size):
    asked = []
    no = W("no", lambda token: bool(asked.append(token.place)))
    cells = [True, ~no, lambda _: True, True, False]
    line = [Transition(f"Z{i}", {f"L{i}": {f"L{i + 1}": cells[i % 5]}}) for i in range(size)]
    places = [Place("L2", on_arrival=lambda token: asked.append(token.place))]
    sim = Simulation(
        Net("line", transitions=line, places=places, tokens=[Token("α", "L0"), Token("β", "L5")])
    )
    assert (sim.run().steps, where(sim.marking), asked) == (4, "L4:α L9:β", ["L1", "L6", "L2"])


def test_garbage_that_functions_make_is_collected_during_a_run():
    class Knot:
        def __init__(self):
            self.itself = self

    knots, most = weakref.WeakSet(), [0]

    def tie(_):
        knots.add(Knot())
        most[0] = max(most[0], len(knots))

    Simulation(
        one_transition({"a": {"b": True}, "b": {"a": True}}, ["x@a"], [Place("b", on_arrival=tie)])
    ).run(40_000)
    assert 0 < most[0] < 5000  # of 20,000


def test_runs_in_threads_leave_the_collector_and_the_signals_as_they_were():
    before, inside, leave = gc.get_threshold(), threading.Semaphore(0), [threading.Event(), threading.Event()]
    threads = []
    for event in leave:  # the first to begin is the first to end
        wait = Place("b", on_arrival=lambda _, event=event: inside.release() or (event.wait() and None))
        threads.append(threading.Thread(target=Simulation(one_transition(A_TO_B, ["x@a"], [wait])).run))
        threads[-1].start()
        inside.acquire()
    for event, thread in zip(leave, threads, strict=True):
        event.set()
        thread.join()
    assert (gc.get_threshold(), signal.getsignal(signal.SIGINT)) == (before, signal.default_int_handler)


def test_ctrl_c_stops_a_net_that_calls_no_function():
    sim = Simulation(one_transition({"a": {"b": True}, "b": {"a": True}}, ["x@a"] * 50, tokens_per_step=None))
    threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        sim.run(10**12)
    assert (len(sim["a"]) + len(sim["b"]), sim.outcome.reason) == (50, "interrupted")


def test_a_second_ctrl_c_abandons_the_step():
    def interrupt(token):
        signal.raise_signal(signal.SIGINT)
        signal.raise_signal(signal.SIGINT)

    sim = Simulation(one_transition(A_TO_B, ["x@a"], [Place("b", on_arrival=interrupt, capacity=1)]))
    with pytest.raises(KeyboardInterrupt):
        sim.step()
    assert (sim.steps, where(sim.marking)) == (0, "a:x")


def test_a_long_queue_stays_in_order_whatever_comes_and_goes():
    dice = random.Random(0)
    tokens = [Token("x", "a", {"n": n}, priority=dice.randrange(5)) for n in range(1000)]
    sim = after(one_transition({"a": {"b": lambda token: token["n"] % 3 == 0}}, tokens, tokens_per_step=7))
    order = [token.chars["n"] for token in sorted(tokens, key=lambda token: -token.priority)]
    assert [token["n"] for token in sim["b"]] == [n for n in order if n % 3 == 0]
    assert [sim.state["a"][index]["n"] for index in range(-666, 666)] == [n for n in order if n % 3] * 2


def test_a_long_queue_is_served_one_by_one_in_order_of_arrival():
    sim = Simulation(one_transition({"a": {"b": True}}, [Token("x", "a", {"n": n}) for n in range(300)]))
    assert sim.run().steps == 300
    assert [token["n"] for token in sim["b"]] == list(range(300))


def test_until_is_asked_while_all_tokens_sleep():
    matrix = {"a": {"bed": True}, "bed": {"up": True}}
    sim = Simulation(one_transition(matrix, [Token("x", "a")], [Place("bed", delay=100)]))
    assert sim.run(until=lambda state: state.time >= 30).steps == 30
