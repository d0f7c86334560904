"""Resident tokens: each tank is one token that loops for ever, absorbs what arrives and sends batches on."""

from collections.abc import Sequence

from pydantic import PositiveInt

from gnsim import Chart, LiveToken, Net, Place, Source, Token, Transition, W, model


def pour_together(tokens: Sequence[LiveToken]) -> dict[str, int]:
    """Add up the litres."""
    return {"litres": sum(token["litres"] for token in tokens)}


def tank(
    name: str, inlet: str, outlet: str, batch: int, transition: str
) -> tuple[Transition, list[Place], Token]:
    """Return the parts of a tank that sends `batch` litres to `outlet` whenever it has them."""

    def has_batch(token: LiveToken) -> bool:
        return bool(token["litres"] >= batch)

    def drain(token: LiveToken) -> dict[str, int] | None:
        """Take out the batch that is being sent on."""
        return {"litres": token["litres"] - batch} if has_batch(token) else None

    matrix = {
        inlet: {name: True},
        name: {outlet: W(f"it holds {batch} litres or more", has_batch), name: True},
    }
    return (
        Transition(transition, matrix, split=True, description=f"Fill and drain the {name}"),
        [
            Place(name, on_loop=drain, merge=pour_together, description=f"ships {batch} litres at a time"),
            Place(
                outlet,
                on_arrival=lambda _: {"litres": batch},
                token_name="β",
                description=f"batches of {batch} litres",
            ),
        ],
        Token("τ", name, {"litres": 0}, description=f"the contents of the {name}"),
    )


@model
def build(deliveries: PositiveInt = 20, pumped: PositiveInt = 50, barrel: PositiveInt = 120) -> Net:
    """Two tanks in a row: resident tokens that absorb arrivals and ship batches.

    deliveries: how many deliveries of 10 to 40 litres come, one an hour
    pumped: the litres that the pump moves at a time
    barrel: the litres in a barrel
    """
    z1, buffer_places, buffer = tank("buffer", "inlet", "pipe", pumped, "Z1")
    z2, store_places, store = tank("store", "pipe", "barrels", barrel, "Z2")
    delivery = Source(
        "δ",
        "inlet",
        lambda state: {"litres": int(state.rng.integers(10, 41))},
        limit=deliveries,
        description="a delivery",
    )
    return Net(
        "tanks",
        description="Deliveries fill a buffer, a pump fills the store from it, and the store fills barrels.",
        transitions=[z1, z2],
        places=[*buffer_places, *store_places],
        tokens=[buffer, store, delivery],
        charts=[
            Chart("Litres in the buffer", ["litres"], at="buffer"),
            Chart("Litres in the store", ["litres"], at="store"),
        ],
        measures={"barrels": lambda state: len(state["barrels"])},
    )
