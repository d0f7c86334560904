"""A change in place is refused or stays with the one who made it."""

import heapq
import threading
from collections import deque
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from small_nets import after, one_transition

from gnsim import GNError, Place, RunError, Simulation, Token


class Box:
    def __init__(self):
        self.items = [1]

    def __repr__(self):
        return f"Box({self.items})"


@pytest.mark.parametrize(
    ("make", "change"),
    [
        (lambda: [1], lambda value: value.append(2)),
        (lambda: [1], lambda value: heapq.heappush(value, 0)),
        (lambda: {"k": [1]}, lambda value: value["k"].append(2)),
        (lambda: ([1],), lambda value: value[0].clear()),
        (lambda: {"k": ([1],)}, lambda value: heapq.heappush(value["k"][0], 0)),
        (lambda: np.ones(2), lambda value: np.add.at(value, [0], 1)),
        (lambda: np.ones(10**5), lambda value: setattr(value, "shape", (2, -1))),
        (lambda: {1}, lambda value: value.add(2)),
        (lambda: np.ones(2), lambda value: value.fill(0)),
        (lambda: deque([1]), lambda value: value.append(2)),
        (lambda: [Box()], lambda value: value[0].items.append(2)),
        (lambda: pd.DataFrame({"k": [1]}), lambda value: value.insert(0, "new", 2)),
    ],
)
def test_a_change_in_place_reaches_nothing_else(make, change):
    places = [Place("b", on_arrival=lambda token: change(token["v"]) and None)]
    net = one_transition({"a": {"b": True, "c": True}}, [Token("x", "a", {"v": make()})], places, split=True)
    sim = Simulation(net, record=True)
    with suppress(RunError):
        sim.step()
    holders = [net.tokens[0].chars, *sim.records.marking(0)["a"], *sim["a"], *sim["c"]]
    assert {repr(holder["v"]).replace("FrozenSet(", "").strip(")") for holder in holders} == {
        repr(make()).strip(")")
    }


@pytest.mark.parametrize(
    "change",
    [
        lambda token: token["log"].append(1),
        lambda token: token.__setitem__("n", 1),
        lambda token: token["w"].fill(0),
    ],
)
def test_a_refusal_shows_the_right_way(change):
    tokens = [Token("x", "a", {"log": [], "w": np.ones(2)})]
    with pytest.raises(RunError, match=r'return \{"log": \[\*token\["log"\], entry\]\}'):
        after(one_transition({"a": {"b": True}}, tokens, [Place("b", on_arrival=change)]))


def test_a_value_that_a_function_returns_is_its_no_longer():
    buffer = np.zeros(1)

    def fill(token):
        buffer[0] += 1
        return {"v": buffer}

    sim = after(one_transition({"a": {"b": True}}, ["x@a", "y@a"], [Place("b", on_arrival=fill)]))
    assert [token["v"][0] for token in sim["b"]] == [1, 2]


def test_what_cannot_be_copied_is_refused():
    with pytest.raises(GNError, match="'lock' is a lock, which cannot be copied"):
        Token("x", "a", {"lock": threading.Lock()})
