"""Corners in which the engine once went wrong."""

import math
import os
import random
import subprocess
import sys

import pytest

from gnsim import Net, Place, RunError, Simulation, Source, Statistics, Token, Transition, after


def net(predicates, places=(), tokens=None, **options):
    tokens = [Token("α", "in")] if tokens is None else tokens
    return Net("net", transitions=[Transition("Z", predicates, **options)], places=places, tokens=tokens)


def test_tokens_leave_from_a_join():
    exit_ = Place("out", leave=True, merge_by=lambda chars: 0)
    tokens = [Token("α", "in"), Token("β", "in")]
    outcome = Simulation(net({"in": {"out": True}}, [exit_], tokens, tokens_per_step=None)).run()
    assert outcome.left == {"out": 1}


def test_tokens_leave_from_a_join_and_a_plain_place_in_one_step():
    exits = [Place("join", leave=True, merge_by=lambda chars: 0), Place("plain", leave=True)]
    outcome = Simulation(net({"in": {"join": True, "plain": True}}, exits, split=True)).run()
    assert outcome.left == {"join": 1, "plain": 1}


def test_records_of_skipped_time_replay_to_the_marking():
    sim = Simulation(net({"in": {"in": True}}), record=True)
    sim.run(steps=5_000)
    held = []
    for record in sim.records.eventful():
        for token in record.removed:
            held.remove(token)
        held += record.added
        assert tuple(held) == record.marking["in"]


def test_a_recorded_run_goes_on_after_rest_though_the_global_generator_was_used():
    sim = Simulation(net({"in": {"in": True}}), record=True)
    random.random()
    outcome = sim.run()
    assert (outcome.steps, [stay.reason for stay in outcome.waiting]) == (1, ["loops"])
    statistics = Statistics(sim)
    assert sim.step().marking == sim.marking
    assert statistics.as_dict()["Z.moves"] == 1


def test_the_step_that_showed_rest_uses_up_no_arc():
    sim = Simulation(net({"in": {"in": True, "out": True}}, split=False, capacities={"in": {"in": 1}}))
    random.random()
    assert sim.run().reason == "rest"
    sim.step()
    assert not sim["out"]


def test_the_step_that_brings_a_random_source_its_last_token_is_counted():
    answers = iter([False, False, True])
    source = Source("α", "out", when=lambda state: random.random() < 2 and next(answers), limit=1)
    sim = Simulation(net({"in": {"out": True}}, tokens=[source]), record=True)
    assert sim.run().steps == 2
    assert sim.records[-1].marking == sim.marking


@pytest.mark.parametrize("delay", [0, 1, lambda token: 1.0])
def test_loopers_rest_in_a_place_whose_delay_holds_nobody_back(delay):
    tokens = [Token("α", "in"), Token("β", "in")]
    sim = Simulation(net({"in": {"in": True}}, [Place("in", delay=delay)], tokens))
    assert sim.run(at_most=50).reason == "rest"


@pytest.mark.parametrize("enters", [0, 3])
def test_an_endless_delay_does_not_prevent_rest(enters):
    places, tokens = [Place("in", delay=math.inf)], [Token("α", "in", enters=enters)]
    outcome = Simulation(net({"in": {"out": True}}, places, tokens)).run()
    assert (outcome.reason, outcome.steps) == ("rest", enters)
    assert [stay.explanation for stay in outcome.waiting] == ["its delay never ends"]


def test_a_token_whose_delay_failed_on_entering_gets_in_when_the_run_goes_on():
    delays = iter([None, 1])
    places, tokens = [Place("in", delay=lambda token: next(delays))], [Token("α", "in", enters=1)]
    sim = Simulation(net({"in": {"out": True}}, places, tokens))
    with pytest.raises(RunError, match="delay of place in"):
        sim.run()
    assert sim.run().steps == 3
    assert len(sim["out"]) == 1


def test_ctrl_c_while_progress_is_shown_counts_as_an_interruption():
    def progress():
        raise KeyboardInterrupt

    sim = Simulation(net({"in": {"in": True}}))
    with pytest.raises(KeyboardInterrupt):
        sim.run(steps=10, progress=progress)
    assert sim.outcome.reason == "interrupted"


def test_tokens_that_merge_as_they_finish_are_counted_under_their_new_name():
    places, tokens = [Place("out", merge=True, token_name="done")], [Token("α", "in"), Token("β", "in")]
    sim = Simulation(net({"in": {"out": True}}, places, tokens))
    statistics = Statistics(sim)
    sim.run()
    assert statistics.tokens["finished"].to_dict() == {"done": 2}


DEEP = """
from gnsim import Net, Place, Simulation, Token, Transition

places = [Place("a", on_loop=lambda token: {"before": token})]
matrix = {"a": {"a": True}, "b": {"c": lambda token: False}}
tokens = [Token("α", "a"), *[Token("β", "b")] * 200]
sim = Simulation(Net("n", transitions=[Transition("Z", matrix)], places=places, tokens=tokens), record=True)
sim.run(300)
nest = None
for record in sim.records:
    nest = record, sim["a"], nest
del sim, record, nest
print("freed")
"""


def test_tokens_and_records_are_freed_safely_however_deep_they_lie():
    # Python's debugging allocator stops at a write outside an object, which compiled code could make.
    environment = os.environ | {"PYTHONMALLOC": "debug"}
    done = subprocess.run([sys.executable, "-P", "-c", DEEP], env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "freed\n"), done.stderr


def test_sources_make_up_the_turns_that_failures_have_cost_them():
    calls = iter(range(100))
    faulty = Source("α", "a", enters=1, when=lambda state: 1 / (next(calls) not in (1, 2)) > 0)
    sim = Simulation(net({"in": {"a": True, "b": True}}, tokens=[faulty, Source("β", "b", enters=1)]))
    sim.step()
    for _ in range(2):
        with pytest.raises(RunError, match="when of source α"):
            sim.step()
        assert (len(sim["a"]), len(sim["b"])) == (1, 1)
    sim = sim.fork()
    assert [token.name for token in sim.step().entered] == list("αααβββ")
    assert [token.name for token in sim.step().entered] == list("αβ")


def test_a_source_that_fails_at_the_end_of_a_sleep_leaves_each_step_recorded_once():
    values = iter([None, {}])
    tokens = [Token("α", "in"), Source("β", "out", lambda state: next(values), enters=50, limit=1)]
    sim = Simulation(net({"in": {"in": True, "out": False}}, [Place("in", delay=20)], tokens), record=True)
    with pytest.raises(RunError, match="Step 50, chars of source β"):
        sim.run(70)
    sim.run(20)
    assert [record.step for record in sim.records] == list(range(71))
    assert [record.step for record in sim.records if record.moves] == [20, 40, 60]
    assert [record.step for record in sim.records if record.entered] == [0, 51]


def test_an_edit_by_a_watcher_is_listed_once_though_all_tokens_sleep():
    sim = Simulation(net({"in": {"in": True}}, [Place("in", delay=20)]), record=True)
    sim.watch(lambda record, steps: record.step == 20 and sim.change(sim["in"][0], {"n": 1}))
    sim.run(50)
    assert [record.step for record in sim.records if record.edits] == [21]


@pytest.mark.parametrize("taken", range(3))
def test_a_join_finds_all_the_tokens_that_entered_it_with_one_key(taken):
    join = Place("join", merge_by=lambda chars: chars["k"], merge={"q": sum}, capacity=4)
    tokens = [Token("α", "join", {"k": 0, "q": q}) for q in (1, 2, 4)]
    tokens += [Token("β", "in", {"k": 1, "q": 0}), Token("γ", "in", {"k": 0, "q": 8})]
    sim = Simulation(net({"in": {"join": True}}, [join], tokens))
    sim.step()
    sim.take(sim["join"][taken])
    sim.step()
    assert {token["k"]: token["q"] for token in sim["join"]} == {1: 0, 0: 15 - 2**taken}


def test_a_merge_with_several_tokens_of_a_full_join_frees_their_room_in_that_step():
    join = Place("join", merge_by=lambda chars: chars["k"], capacity=3)
    tokens = [Token("α", "join", {"k": 0})] * 3 + [Token("β", "in", {"k": k}) for k in range(4)]
    sim = Simulation(net({"in": {"join": True}}, [join], tokens, tokens_per_step=None))
    sim.step()
    assert [token["k"] for token in sim["join"]] == [0, 1, 2]


def test_an_arc_that_is_used_up_is_named_before_the_full_place_behind_it():
    tokens = [Token("α", "in"), Token("β", "out")]
    sim = Simulation(
        net({"in": {"out": True}}, [Place("out", capacity=1)], tokens, capacities={"in": {"out": 0}})
    )
    assert [stay.reason for stay in sim.step().stays] == ["arc used up"]


def test_tokens_that_an_overdue_one_passes_are_not_told_that_it_went_first():
    z = Transition("Z", {"queue": {"gone": after(lambda token: token["patience"])}})
    tokens = [Token("α", "queue", {"patience": patience}) for patience in (9, 9, 1, 1, 9)]
    record = Simulation(Net("n", transitions=[z], tokens=tokens)).step()
    assert [move.token.id for move in record.moves] == [3]
    assert [(stay.token.id, stay.reason) for stay in record.stays] == [
        (1, "predicate false"),
        (2, "predicate false"),
        (4, "another token went first"),
        (5, "another token went first"),
    ]
