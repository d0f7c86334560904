"""The net's characteristic functions for a multilayer perceptron. `rbf` has the same names."""

from collections.abc import Mapping
from typing import Any

from gnsim import LiveToken, State, neural

GAMMAS = (1.0, 0.99, 0.9, 0.7, 0.5, 0.3, 0.15)  # the values that corrections go through; then γ is halved

SHIFTS_TARGETS = True
CARRIED = ("training_function", "learning_rate", "mu")  # by ζ, beside what both kinds of network need
FOR_MPE = ()
SCORE = "validation_mse"  # the lower, the better the network


def split(scaled: neural.Dataset, state: State) -> dict[str, Any]:
    """L4 and L20: draw a training and a validation part."""
    training, validation = neural.split_validation(scaled, state.rng)
    return {"training": training, "validation": validation}


def train(token: LiveToken, state: State) -> dict[str, Any]:
    """Update the weights and biases once. A new round draws them afresh first."""
    mlp, data = token["structure"], token["training"]
    if "L13" in token.came_from:
        weights, mu, updates = mlp.initial_weights(state.rng), neural.INITIAL_MU, 0
    else:
        weights, mu, updates = token["weights"], token.get("mu"), token["updates"]
    problem = (mlp, weights, data.inputs, data.targets, token["gamma"])
    if token["training_function"] == "gd":  # eqs. (2) and (3)
        return {"weights": neural.gradient_descent(*problem, token["learning_rate"]), "updates": updates + 1}
    weights, mu = neural.levenberg_marquardt(*problem, mu)
    return {"weights": weights, "mu": mu, "updates": updates + 1}


def estimate(theta: LiveToken) -> dict[str, Any]:
    """L15: an MLP has nothing beyond msereg."""
    return {}


def judge(epsilon: LiveToken, zeta: LiveToken, theta: LiveToken) -> dict[str, Any]:
    """L23: the network is overfit if it does much worse on the validation part than on the training part."""
    error = zeta["structure"].mse(zeta["weights"], zeta["validation"].inputs, zeta["validation"].targets)
    return {"validation_mse": error, "overfit": error > epsilon["overfit_ratio"] * theta["mse"]}


def stronger(last_round: Mapping[str, Any]) -> dict[str, Any]:
    """L22: lower γ."""
    gamma = last_round["gamma"]
    return {"gamma": next((lower for lower in GAMMAS if lower < gamma), gamma / 2)}
