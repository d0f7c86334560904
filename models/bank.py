"""Sources, capacities, priorities and random service: customers queue for the tellers of a bank."""

from typing import Annotated

from pydantic import Field, PositiveInt

from gnsim import Chart, Net, Place, Source, State, Transition, model

Chance = Annotated[float, Field(ge=0, le=1)]


@model
def build(
    arrival: Chance = 0.25,
    business: Chance = 0.05,
    service: Annotated[float, Field(gt=0, le=1)] = 0.4,
    tellers: PositiveInt = 1,
    minutes: PositiveInt = 240,
) -> Net:
    """A queue at a bank: sources, capacities, priorities and random service.

    arrival: the chance in each minute that a private customer comes
    business: the same for business customers, who go first
    service: the chance in each minute that a teller finishes
    tellers: how many customers are served at once
    minutes: how long the bank is open
    """

    def customers(name: str, chance: float, priority: int, description: str) -> Source:
        def clock_in(state: State) -> dict[str, float]:
            return {"came": state.time}

        def comes(state: State) -> bool:
            return state.rng.random() < chance

        return Source(name, "queue", clock_in, when=comes, priority=priority, description=description)

    return Net(
        "bank",
        description="Customers come at random, queue, and are served for a random time.",
        transitions=[
            Transition(
                "Z1", {"queue": {"counter": True}}, tokens_per_step=None, description="Call the next customer"
            ),
            # Z2 goes first, so that a teller who finishes can call the next customer in the same minute.
            Transition(
                "Z2", {"counter": {"served": True}}, tokens_per_step=None, priority=1, description="Finish"
            ),
        ],
        places=[
            Place("queue", description="the waiting line"),
            Place(
                "counter",
                capacity=tellers,
                on_arrival=lambda token, state: {"waited": state.time - token["came"]},
                delay=lambda _, state: state.rng.geometric(service),
                description="with a teller",
            ),
            Place("served", leave=True, description="on the way out"),
        ],
        tokens=[
            customers("p", arrival, 0, "a private customer"),
            customers("B", business, 1, "a business customer"),
        ],
        duration=minutes,
        charts=[Chart("Customers", places=["queue", "counter"]), Chart("Minutes in the queue", ["waited"])],
    )
