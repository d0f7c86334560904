"""Split, then join: an order is made in two workshops at their own pace, and its parts must find each other."""

from pydantic import PositiveInt

from gnsim import Chart, LiveToken, Net, Place, Source, State, Transition, W, model

COMPLETE = W("the frame and the wheels are both there", lambda token: "frame" in token and "wheels" in token)


@model
def build(orders: PositiveInt = 8, every: PositiveInt = 2, slowest: PositiveInt = 7) -> Net:
    """A bicycle works: split, then join by order number.

    orders: how many bicycles are ordered
    every: the hours between two orders
    slowest: the most hours that a part takes
    """

    def new_order(state: State) -> dict[str, float]:
        return {"order": int(state.time // every) + 1, "placed": state.time}

    def workshop(name: str, part: str) -> Place:
        def make(token: LiveToken) -> dict[str, str]:
            return {part: f"{part} of order {token['order']}"}

        def hours(_: LiveToken, state: State) -> int:
            return int(state.rng.integers(1, slowest + 1))

        return Place(name, on_arrival=make, delay=hours, description=f"making the {part}")

    return Net(
        "assembly",
        description="Each order splits into a frame and wheels. Parts overtake each other, and join by order number.",
        transitions=[
            Transition(
                "Z1",
                {"orders": {"welding": True, "spoking": True}},
                split=True,
                description="Share out the work",
            ),
            Transition(
                "Z2",
                {"welding": {"bench": True}, "spoking": {"bench": True}},
                tokens_per_step=None,
                description="Bring finished parts to the bench",
            ),
            Transition(
                "Z3",
                {"bench": {"shipped": COMPLETE}},
                tokens_per_step=None,
                description="Ship whole bicycles",
            ),
        ],
        places=[
            workshop("welding", "frame"),
            workshop("spoking", "wheels"),
            Place("bench", merge_by=lambda chars: chars["order"], description="a part waits for its partner"),
            Place(
                "shipped",
                on_arrival=lambda token, state: {"lead_time": state.time - token["placed"]},
                description="sent to the customer",
            ),
        ],
        tokens=[Source("ω", "orders", new_order, every=every, limit=orders, description="an order")],
        charts=[
            Chart("Work in hand", places=["welding", "spoking", "bench"]),
            Chart("Lead time", ["lead_time"]),
        ],
        measures={"lead time": lambda state: sum(t["lead_time"] for t in state["shipped"]) / orders},
    )
