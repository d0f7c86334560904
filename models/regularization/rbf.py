"""The net's characteristic functions for an RBF network whose nodes may fail. `mlp` has the same names.

Each round solves for the weights at one λ of the grid. The mean prediction error (MPE) of Wang, Ji, Wei, Leung
and Sum judges them from the training data alone.
"""

from collections.abc import Mapping
from typing import Any

from gnsim import LiveToken, State, neural

SHIFTS_TARGETS = False  # a dead node gives 0, so a shift would change what a fault costs
FOR_MPE = ("path", "lambda", "fault_rate")
CARRIED = ("nodes", "width", *FOR_MPE)
SCORE = "mpe"


def at_lambda(lam: float) -> dict[str, Any]:
    """Return λ with the γ at which msereg is reported."""
    return {"lambda": float(lam), "gamma": float(1 / (1 + lam))}


def split(scaled: neural.Dataset, state: State) -> dict[str, Any]:
    """L4 and L20: the MPE needs no validation part, so the data passes unchanged."""
    return {"training": scaled}


def train(token: LiveToken) -> dict[str, Any]:
    """Solve for the weights at this λ. The first round places the nodes."""
    if "path" in token:
        rbf, path = token["structure"], token["path"]
    else:
        data = token["training"]
        rbf = neural.choose_rbf(data, token["nodes"], token["width"])
        path = neural.rbf_path(rbf, data.inputs, data.targets)
    return {"weights": path.weights(token["lambda"]), "structure": rbf, "path": path, "updates": 1}


def estimate(theta: LiveToken) -> dict[str, Any]:
    """L15: the MPE."""
    return {"mpe": theta["path"].mpe(theta["lambda"], theta["fault_rate"])}


def judge(epsilon: LiveToken, zeta: LiveToken, theta: LiveToken) -> dict[str, Any]:
    """L23: the network is overfit while a larger λ of the grid has a lower MPE."""
    # Not just the next λ: with few faults the curve can dip before its lowest point.
    best = zeta["path"].curve(zeta["fault_rate"]).best
    return {"lambda": theta["lambda"], "mpe": theta["mpe"], "overfit": best > theta["lambda"]}


def stronger(last_round: Mapping[str, Any]) -> dict[str, Any]:
    """L22: take the next λ."""
    return at_lambda(next(lam for lam in neural.LAMBDAS if lam > last_round["lambda"]))
