"""Mutual exclusion, and a deadlock that the outcome explains: the dining philosophers.

A predicate cannot guard a fork, because two neighbours would both see it free at the start of a step. A
capacity can: to take a fork, a philosopher splits off a claim into the fork's place, which holds only one.
"""

from typing import Annotated

from pydantic import Field, PositiveInt

from gnsim import Chart, Net, Place, State, Token, Transition, W, model

FINISHED = W("its holder has finished", lambda claim, state: len(state[f"thinks {claim['seat']}"]) > 0)


@model
def build(
    seats: Annotated[int, Field(ge=2)] = 3,
    left_handed: bool = False,
    hunger: Annotated[float, Field(gt=0, le=1)] = 0.3,
    minutes: PositiveInt = 300,
) -> Net:
    """The dining philosophers: mutual exclusion, and a deadlock.

    seats: how many philosophers, and forks
    left_handed: the last one takes the forks in the other order, which prevents the deadlock
    hunger: the chance in each minute that a thinker gets hungry
    minutes: how long the dinner may last
    """
    table = range(1, seats + 1)
    rows: dict[int, dict[str, dict[str, bool | W]]] = {fork: {} for fork in table}
    places = []
    for seat in table:
        first, second = seat, seat % seats + 1
        if left_handed and seat == seats:
            first, second = second, first
        thinks, hungry, eats = f"thinks {seat}", f"hungry {seat}", f"eats {seat}"
        rows[first][thinks] = {hungry: True, f"fork {first}": True}
        rows[second][hungry] = {eats: True, f"fork {second}": True}
        rows[first][eats] = {thinks: True}
        rows[seat][f"fork {seat}"] = {f"put down {seat}": FINISHED}
        places += [
            Place(thinks, delay=lambda _, state: state.rng.geometric(hunger), description="has no fork"),
            Place(hungry, description="has one fork"),
            Place(eats, delay=2, description="has both forks"),
            # Tried first, so that a fork which is put down can be taken in the same step.
            Place(f"fork {seat}", capacity=1, priority=1, token_name="ψ", description="the fork is in use"),
            Place(f"put down {seat}", leave=True, description="the fork is free again"),
        ]

    def verdict(state: State) -> list[str]:
        stuck = all(state[f"hungry {seat}"] for seat in table)
        return [
            "Deadlock: each holds one fork and waits for a neighbour's." if stuck else "There is no deadlock."
        ]

    return Net(
        "philosophers",
        description="Each philosopher needs both forks beside the plate, and takes them one at a time.",
        transitions=[Transition(f"Z{i}", rows[i], split=True, description=f"Fork {i}") for i in table],
        places=places,
        tokens=[Token(f"P{i}", f"thinks {i}", {"seat": i}, description=f"philosopher {i}") for i in table],
        duration=minutes,
        report=verdict,
        charts=[Chart("Who eats", places=[f"eats {i}" for i in table])],
    )
