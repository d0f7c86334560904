"""The agenda against a plain list."""

import math
import random

from gnsim.engine.agenda import Agenda


def test_items_come_due_in_order_whatever_is_added_and_cancelled():
    dice, popped = random.Random(0), 0
    for ticks in (3, 30, 300):
        agenda, listed = Agenda(), []
        for _ in range(3000):
            action = dice.random()
            if action < 0.5 or not listed:
                listed.append((dice.choice([*map(float, range(ticks)), math.inf]), object()))
                agenda.add(*listed[-1])
            elif action < 0.9:
                agenda.cancel(*listed.pop(dice.randrange(len(listed))))
            elif (first := agenda.first) < math.inf:
                assert agenda.pop() == [item for tick, item in listed if tick == first]
                listed, popped = [entry for entry in listed if entry[0] != first], popped + 1
            assert agenda.first == min((tick for tick, _ in listed), default=math.inf)
    assert popped > 300


def test_cancelled_items_are_let_go_while_another_stays_due():
    agenda = Agenda()
    agenda.add(1.0, "stays")
    for number in range(1000):
        agenda.add(1.0, item := [number])
        agenda.cancel(1.0, item)
    assert len(agenda.due[1.0]) <= 3
    assert agenda.pop() == ["stays"]
