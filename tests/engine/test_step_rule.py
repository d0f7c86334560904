"""A hand-worked trace for each rule of a step."""

import pytest
from small_nets import after, one_transition, trace

from gnsim import And, GNError, Net, Or, Place, RunError, Simulation, Source, Token, Transition, W

A_TO_B = {"a": {"b": True}}
FORK = {"a": {"b": True, "c": True}}
INTO_M = {"a": {"m": True}, "b": {"m": True}}


def is_named(name):
    return W(f"it is {name}", lambda token: token.name == name)


# Activate


def test_a_condition_needs_ready_tokens():
    net = one_transition(
        INTO_M, ["x@a", Token("y", "b", enters=1)], [Place("b", delay=2)], condition=And("a", "b")
    )
    assert trace(net, 3) == ["a:x b:y", "a:x b:y", "m:xy"]


def test_a_condition_only_activates():
    matrix = {**INTO_M, "c": {"m": True}}
    assert trace(one_transition(matrix, ["x@a", "z@c"], condition=Or(And("a", "b"), "c")), 1) == ["m:xz"]


def test_an_activation_lasts_without_another_check():
    tokens = ["x@a", "y@a", "z@a", "k@b"]
    net = one_transition(INTO_M, tokens, condition=And("a", "b"), active_for=2)
    assert trace(net, 3) == ["a:yz m:xk", "a:z m:xky", "a:z m:xky"]


def test_start_and_next_start():
    net = one_transition(A_TO_B, ["x@a", "y@a"], start=1, next_start=lambda state: state.time + 2)
    assert trace(net, 5) == ["a:xy", "a:y b:x", "a:y b:x", "a:y b:x", "b:xy"]


def test_next_start_none_is_never():
    sim = after(one_transition(A_TO_B, ["x@a", "y@a"], next_start=lambda state: None))
    assert [(stay.token.name, stay.reason) for stay in sim.outcome.waiting] == [("y", "not its time")]


def test_arc_capacities_are_refilled_at_each_activation():
    net = one_transition(
        A_TO_B, ["x@a", "y@a", "z@a"], capacities={"a": {"b": 2}}, active_for=2, tokens_per_step=None
    )
    assert trace(net, 3) == ["a:z b:xy", "a:z b:xy", "b:xyz"]


def test_leaving_tokens_take_no_room_and_merge_with_nothing():
    net = one_transition(A_TO_B, ["x@a", "y@a"], [Place("b", leave=True, capacity=1, merge=True)])
    assert trace(net, 3) == ["a:y b:x", "b:y", ""]
    assert after(net).outcome.left == {"b": 2}


# Choose


def test_priorities_of_tokens_inputs_and_columns():
    assert trace(one_transition(A_TO_B, ["x@a", Token("y", "a", priority=1)]), 2) == ["a:x b:y", "b:yx"]
    assert trace(one_transition(INTO_M, ["x@a", "y@b"], [Place("b", priority=1)]), 1) == ["m:yx"]
    assert trace(one_transition(FORK, ["x@a"], [Place("c", priority=1)], split=False), 1) == ["c:x"]


@pytest.mark.parametrize(("priority", "expected"), [(0, "a:x c:y"), (1, "b:x c:y")])
def test_a_slot_is_free_in_the_same_step_only_if_its_transition_goes_first(priority, expected):
    transitions = [Transition("Y", A_TO_B), Transition("Z", {"b": {"c": True}}, priority=priority)]
    net = Net(
        "n",
        transitions=transitions,
        places=[Place("b", capacity=1)],
        tokens=[Token("x", "a"), Token("y", "b")],
    )
    assert trace(net, 1) == [expected]


def test_a_delay_of_three_shows_the_token_for_three_ticks():
    assert trace(one_transition(A_TO_B, ["x@a"], [Place("a", delay=3)]), 3) == ["a:x", "a:x", "b:x"]


def test_three_steps_of_a_tenth_meet_three_tenths():
    net = one_transition(
        A_TO_B, ["x@a", Token("y", "a", enters=0.3)], [Place("a", delay=0.3)], {"time_step": 0.1}
    )
    assert trace(net, 3) == ["a:x", "a:x", "a:y b:x"]
    assert after(net, 3).time == 0.3


@pytest.mark.parametrize(
    ("split", "free", "one_closed"),
    [(False, "b:x", "c:x"), (True, "b:x c:x", "a:x"), ("open", "b:x c:x", "c:x")],
)
def test_the_ways_to_split(split, free, one_closed):
    assert trace(one_transition(FORK, ["x@a"], split=split), 1) == [free]
    assert trace(one_transition(FORK, ["x@a"], [Place("b", capacity=0)], split=split), 1) == [one_closed]


def test_two_open_ways_without_split_stop_the_run_and_explain():
    with pytest.raises(
        RunError, match=r"(?s)Step 1, transition Z: token x .* b and to c.*split=False.*\"open\""
    ):
        after(one_transition(FORK, ["x@a"]))
    assert trace(one_transition(FORK, ["x@a"], [Place("b", capacity=0)]), 1) == ["c:x"]


@pytest.mark.parametrize(("split", "asked"), [(None, 0), (False, 0), ("open", 0), (True, 1)])
def test_only_split_true_asks_closed_columns(split, asked):
    calls = []
    matrix = {"a": {"b": lambda token: calls.append(1) or False, "c": True}}
    assert trace(one_transition(matrix, ["x@a"], [Place("b", capacity=0)], split=split), 1) == ["c:x"]
    assert len(calls) == asked


def test_a_random_w_and_its_negation_disagree():
    coin = W("heads", lambda token, state: state.rng.random() < 0.5)
    sim = after(one_transition({"a": {"b": coin, "c": ~coin}}, ["x@a"] * 200, tokens_per_step=None), 1)
    assert len(sim["b"]) + len(sim["c"]) == 200
    assert 60 < len(sim["b"]) < 140


def test_combined_predicates_short_circuit():
    yes, boom = W("yes", lambda token: True), W("boom", lambda token: 1 / 0)
    assert trace(one_transition({"a": {"b": yes | boom, "c": ~yes & boom}}, ["x@a"]), 1) == ["b:x"]


def test_a_waiting_token_keeps_its_position_and_holds_up_nobody():
    net = one_transition({"a": {"b": ~is_named("x")}}, ["x@a", "y@a", "z@a", "w@a"], tokens_per_step=2)
    assert trace(net, 2) == ["a:xw b:yz", "a:x b:yzw"]


def test_a_loop_needs_no_room_and_queues_with_the_arrivals():
    matrix = {"b": {"a": True}, "a": {"a": True}}
    assert trace(one_transition(matrix, ["x@a", "y@a", "z@b"]), 1) == ["a:yzx"]
    assert trace(one_transition(matrix, ["x@a", "y@a", "z@b"], [Place("a", capacity=2)]), 1) == ["a:yx b:z"]


def test_a_full_join_is_open_to_a_partner():
    tokens = [Token("x", "b", {"k": 1}), Token("y", "a", {"k": 2}), Token("z", "a", {"k": 1})]
    net = one_transition(A_TO_B, tokens, [Place("b", capacity=1, merge_by=lambda chars: chars["k"])])
    assert trace(net, 1) == ["a:y b:x"]


def test_a_queue_behind_full_outputs_is_not_asked():
    calls = []
    net = one_transition(
        {"a": {"b": lambda t: not calls.append(1)}}, ["x@a"] * 1000, [Place("b", capacity=1)]
    )
    after(net, 50)
    assert len(calls) == 1


def test_a_queue_before_a_full_join_is_searched_once_and_a_late_partner_still_gets_in():
    calls = []
    join = Place("b", capacity=1, merge_by=lambda chars: calls.append(1) or chars["k"])
    tokens = [Token("x", "a", {"k": k}) for k in range(500)] + [
        Token("y", "a", {"k": 0, "late": 1}, enters=50)
    ]
    sim = after(one_transition(A_TO_B, tokens, [join]), 51)
    assert "late" in sim["b"][0]
    assert len(calls) < 3 * 500


# Arrive


def test_the_part_that_loops_keeps_the_id():
    sim = after(one_transition({"a": {"b": True, "a": True}}, [Token("x", "a", priority=3)], split=True), 1)
    (stayed,), (sent,) = sim["a"], sim["b"]
    assert (stayed.id, stayed.came_from, stayed.fresh) == (1, {"a"}, False)
    assert (sent.id, sent.name, sent.priority, sent.came_from, sent.fresh) == (2, "x", 3, {"a"}, True)


def test_merging_orders_stayers_loops_and_arrivals():
    seen = []

    def merge(tokens):
        seen.append("".join(token.name for token in tokens))
        return {"count": len(tokens)}

    tokens = [Token(name, place, {"last": name, name: 1}) for name, place in ("pa", "qb", "lm", "sm")]
    sim = after(one_transition({**INTO_M, "m": {"m": is_named("l")}}, tokens, [Place("m", merge=merge)]), 1)
    (united,) = sim["m"]
    assert seen == ["slpq"]
    assert (united.name, united.id, united.came_from, united.fresh) == ("s", 4, {"a", "b", "m"}, True)
    assert dict(united) == {"last": "q", "s": 1, "l": 1, "p": 1, "q": 1, "count": 4}


def test_the_functions_of_an_arrival_come_in_order():
    calls = []

    def note(role, result=None):
        return lambda subject: calls.append((role, getattr(subject, "name", None))) or result

    place = Place(
        "m",
        on_loop=note("on_loop", {"junk": 1}),
        merge=note("merge"),
        token_name="u",
        on_arrival=note("on_arrival", {"kept": 2}),
        keep=["kept"],
        delay=lambda token: calls.append(("delay", dict(token))) or 1,
    )
    sim = Simulation(one_transition({"a": {"m": True}, "m": {"m": True}}, ["x@a", "r@m"], [place]))
    calls.clear()
    sim.step()
    assert calls == [("on_loop", "r"), ("merge", None), ("on_arrival", "u"), ("delay", {"kept": 2})]


def test_a_join_unites_equal_keys_and_refuses_a_disagreement():
    def net(**options):
        tokens = [Token(n, p, {"k": k, "v": n}) for n, p, k in (("x", "a", 1), ("y", "a", 2), ("z", "b", 2))]
        return one_transition(INTO_M, tokens, [Place("m", merge_by=lambda chars: chars["k"], **options)])

    with pytest.raises(RunError, match="disagree on 'v': 'z' and 'y'"):
        after(net())
    assert [token["v"] for token in after(net(merge=lambda tokens: {"v": "both"}))["m"]] == ["x", "both"]


def test_functions_see_the_start_of_the_step():
    def look(token, state):
        return {"saw": (state.time, len(state["a"]), len(state["b"]))}

    sim = after(
        one_transition(A_TO_B, ["x@a", "y@a"], [Place("b", on_arrival=look)], tokens_per_step=None), 1
    )
    assert [token["saw"] for token in sim["b"]] == [(0, 2, 0)] * 2


def test_a_parameter_with_a_default_is_not_state():
    assert trace(one_transition({"a": {"b": lambda token, k=3: k == 3}}, ["x@a"]), 1) == ["b:x"]


@pytest.mark.parametrize(("history", "expected"), [(1, [9]), (3, [7, 8, 9]), (None, list(range(10)))])
def test_history(history, expected):
    counting = Place("a", on_loop=lambda token: {"n": token["n"] + 1})
    (token,) = after(
        one_transition({"a": {"a": True}}, [Token("x", "a", {"n": 0}, history=history)], [counting]), 9
    )["a"]
    assert token.history("n") == expected
    assert token.initial == {"n": 0}


# Commit


def test_a_failing_step_changes_nothing_and_shows_the_users_line():
    broken = [True]

    def stamp(token):
        return {"n": token["totl"] if broken and token.name == "y" else 1}

    tokens = [Token(name, "a", {"total": 5}) for name in "xy"]
    places = [Place("c", on_arrival=stamp, capacity=2)]
    sim = Simulation(
        one_transition(FORK, tokens, places, split=True, tokens_per_step=None, capacities={"a": {"b": 2}})
    )
    before = sim.marking
    with pytest.raises(RunError) as raised:
        sim.step()
    for part in (
        "Step 1",
        "on_arrival of place c",
        "token y",
        "It has: 'total'",
        "Did you mean 'total'",
        'token["totl"]',
    ):
        assert part in str(raised.value)
    assert (sim.marking, sim.steps) == (before, 0)
    broken.clear()
    sim.step()
    assert [token.id for token in (*sim["b"], *sim["c"])] == [1, 2, 3, 4]


@pytest.mark.parametrize(
    ("cell", "places", "message"),
    [
        (lambda token: 1, [], "returned 1, but must return True or False"),
        (lambda token: None, [], "(?s)Is a return missing.*lambda token: None"),
        (lambda token: token.urgent, [], r'token\["urgent"\]'),
        (lambda state: state.rng.random() < 1, [], "the state is the second"),
        (W("it rains"), [], "'it rains'.* only described"),
        (True, [Place("b", on_arrival=lambda token: 5)], "must return a dict"),
        (True, [Place("b", delay=lambda token: -1)], "a number from 0 up"),
        (True, [Place("b", merge_by=lambda chars: [1])], "cannot be a key"),
        (lambda token, state: bool(state["B"]), [], "Did you mean 'b'"),
    ],
)
def test_wrong_answers_of_functions(cell, places, message):
    with pytest.raises(RunError, match=message):
        after(one_transition({"a": {"b": cell}}, ["x@a"], places))


# Admit


def test_tokens_wait_outside_a_full_place_and_go_before_new_ones():
    net = one_transition(A_TO_B, [Token("z", "a", enters=1), "x@a", "y@a"], [Place("a", capacity=1)])
    assert trace(net, 3) == ["a:y b:x", "a:z b:xy", "b:xyz"]


def test_a_source_may_be_due_several_times_in_a_step():
    net = one_transition({"a": {"b": False}}, [Source("s", "a", every=0.5, limit=4)])
    assert trace(net, 3) == ["a:sss", "a:ssss", "a:ssss"]


def test_a_source_sees_the_new_clock_and_entering_is_no_move():
    source = Source("s", "b", lambda state: {"at": state.time}, when=lambda state: state.time % 2 == 0)
    sim = after(one_transition(A_TO_B, [source], [Place("b", merge=True, on_arrival=lambda token: 1 / 0)]), 4)
    assert [(token["at"], token.came_from) for token in sim["b"]] == [(0, set()), (2, set()), (4, set())]


def test_the_moves_stand_when_a_source_fails():
    sim = Simulation(one_transition(A_TO_B, ["x@a", Source("s", "a", lambda state: 1 / 0, enters=1)]))
    with pytest.raises(GNError, match="chars of source s"):
        sim.step()
    assert (sim.steps, len(sim["b"])) == (1, 1)
