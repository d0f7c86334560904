"""A first net: one token goes round three places, and each holds it for its delay."""

from pydantic import PositiveInt

from gnsim import Chart, Net, Place, Token, Transition, model


@model
def build(
    red: PositiveInt = 5, green: PositiveInt = 4, amber: PositiveInt = 2, cycles: PositiveInt = 3
) -> Net:
    """A traffic light: a first net, with delays.

    red: how long the light is red
    green: how long it is green
    amber: how long it is amber
    cycles: how often it goes round
    """
    return Net(
        "traffic light",
        description="One token goes round the three colours. Each place holds it for its delay.",
        transitions=[
            Transition("Z1", {"red": {"green": True}}, description="Let the traffic go"),
            Transition("Z2", {"green": {"amber": True}}, description="Warn the traffic"),
            Transition("Z3", {"amber": {"red": True}}, description="Stop the traffic"),
        ],
        places=[
            Place("red", delay=red, description="cars wait"),
            Place("green", delay=green, description="cars pass"),
            Place("amber", delay=amber, description="cars brake"),
        ],
        tokens=[Token("α", "red", description="the lamp that is lit")],
        duration=cycles * (red + green + amber),
        charts=[Chart("The lamps", places=["red", "green", "amber"])],
    )
