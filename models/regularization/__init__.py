"""The Z1–Z4 net that trains a neural network with regularization. `paper` holds its matrices and places."""

import inspect
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveInt

from gnsim import Net, Source, State, Token, model, neural

from . import mlp, paper, rbf, report

Transfer = Literal["tansig", "logsig", "purelin"]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]

_RBF_ONLY = {"fault_rate", "width"}
_MLP_ONLY = {"gamma", "max_iterations", "goal", "overfit_ratio", "training", "learning_rate"}
_MLP_ONLY |= {"hidden_transfer", "output_transfer"}


@model
def build(
    data: Any = "sine",
    target: str | list[str] | None = None,
    inputs: str | list[str] | None = None,
    network: Literal["mlp", "rbf"] = "mlp",
    hidden: PositiveInt | None = None,
    max_corrections: NonNegativeInt | None = None,
    gamma: Annotated[float, Field(ge=0, le=1)] = 1.0,
    max_iterations: PositiveInt = 25,
    goal: Annotated[float, Field(ge=0)] = 1e-6,
    overfit_ratio: Positive = 1.5,
    training: Literal["lm", "gd"] = "lm",
    learning_rate: Positive = neural.LEARNING_RATE,
    hidden_transfer: Transfer = "tansig",
    output_transfer: Transfer = "purelin",
    fault_rate: Annotated[float, Field(ge=0, lt=1)] = 0.05,
    width: Positive | None = None,
) -> Net:
    """The published Z1–Z4 net: it trains a neural network, and regularizes it until it is not overfit.

    data: sine, sinc, nar, or a CSV, TSV or xlsx file; from Python also a DataFrame or (inputs, targets)
    target: the columns to predict; by default the last
    inputs: the columns to predict from; by default all others
    network: mlp, or rbf for a network whose nodes may fail
    hidden: hidden neurons G (by default 20), or RBF nodes (by default to suit the data)
    max_corrections: K_max; by default 6, or for rbf the length of the λ grid
    gamma: mlp: the first γ of msereg = γ·mse + (1 − γ)·msw
    max_iterations: mlp: I_max, the updates in a round
    goal: mlp: M_min, the msereg that ends a round early
    overfit_ratio: mlp: it is overfit if validation mse is above this times training mse
    training: mlp: lm for Levenberg–Marquardt, gd for gradient descent
    learning_rate: mlp: α of gradient descent
    hidden_transfer: mlp: tansig, logsig or purelin
    output_transfer: mlp: the same for the output layer
    fault_rate: rbf: the chance that a node is dead
    width: rbf: Δ; by default to suit the data
    """
    given = dict(locals())
    dataset = neural.load_data(data, target=target, inputs=inputs, rng=np.random.default_rng(0))
    about = "input and target vectors"
    alpha: Token | Source = Token("α", "L1", {"data": dataset}, description=about)
    if isinstance(data, str) and data in neural.BUILT_IN:  # drawn anew by each run, from its seed

        def draw(state: State) -> dict[str, Any]:
            """Drawn at random."""
            return {"data": neural.load_data(data, rng=state.rng)}

        alpha = Source("α", "L1", draw, limit=1, description=about)

    beta: dict[str, Any]
    if network == "mlp":
        sizes = len(dataset.input_names), hidden or 20, len(dataset.target_names)
        beta = {
            "structure": neural.MLP(*sizes, hidden_transfer, output_transfer),
            "training_function": training,
        }
        if training == "lm":
            neural.check_levenberg_marquardt(beta["structure"], neural.training_rows(dataset))
        else:
            beta["learning_rate"] = learning_rate
        strength, limits, most = {"gamma": gamma}, {"overfit_ratio": overfit_ratio}, len(mlp.GAMMAS) - 1
    else:
        beta = {"nodes": hidden, "width": width, "fault_rate": fault_rate}
        strength, limits, most = rbf.at_lambda(neural.LAMBDAS[0]), {}, len(neural.LAMBDAS)
        max_iterations = 1  # one solution is exact
    delta = {"max_iterations": max_iterations, "goal": goal, "iteration": 0}
    epsilon = {
        "corrections": 0,
        "max_corrections": most if max_corrections is None else max_corrections,
        "rounds": (),
    }

    remarks = [
        f"The parameter {name} has no effect with network={network}."
        for name, parameter in inspect.signature(build).parameters.items()
        if name in (_RBF_ONLY if network == "mlp" else _MLP_ONLY) and given[name] != parameter.default
    ]
    backend = mlp if network == "mlp" else rbf
    measures = ["test_mse", "corrections", *(["gamma"] if network == "mlp" else ["lambda", "mpe"])]
    return Net(
        "regularization",
        description="Z₂ and Z₃ train a neural network. While Z₄ finds it overfit, it is regularized and trained again.",
        transitions=[paper.Z1, paper.Z2, paper.Z3, paper.Z4],
        places=[
            *paper.places_of_z1(backend),
            *paper.places_of_z2(backend),
            *paper.places_of_z3(backend),
            *paper.places_of_z4(backend),
        ],
        tokens=[
            alpha,
            Token("β", "L5", beta, description="structure of the neural network"),
            Token("δ", "L6", delta, description="most iterations and least msereg"),
            Token("γ", "L7", {**strength, "round": 1}, description="performance parameter"),
            Token("ε", "L19", {**epsilon, **limits}, description="initial and most corrections"),
        ],
        charts=report.charts(network == "rbf", dataset),
        measures={name: report.measure(name) for name in measures},
        status=report.status,
        report=lambda state: report.report(state, remarks),
    )
