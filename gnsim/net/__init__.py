"""What a model is: frozen parts, and the net that validates them."""

from gnsim.net.charts import Chart, Plot, Series
from gnsim.net.conditions import And, Condition, Or
from gnsim.net.matrix import IndexMatrix
from gnsim.net.net import Net
from gnsim.net.parts import Place, Source, Token, Transition
from gnsim.net.predicates import W

__all__ = [
    "And",
    "Chart",
    "Condition",
    "IndexMatrix",
    "Net",
    "Or",
    "Place",
    "Plot",
    "Series",
    "Source",
    "Token",
    "Transition",
    "W",
]
