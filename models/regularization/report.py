"""What a run of the net tells its user: progress, charts and the closing report."""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Any

import numpy as np

from gnsim import Chart, LiveToken, Plot, Series, State, neural

_MOST_DOTS = 400
_COLUMNS = {"round": "round", "updates": "updates", "lambda": "λ", "gamma": "γ", "mse": "mse", "msw": "msw"}
_COLUMNS |= {"msereg": "msereg", "validation_mse": "validation", "mpe": "MPE"}


def status(state: State) -> str:
    """Return how far training has got."""
    if not state["L15"] or "msereg" not in (theta := state["L15"][0]):
        return "preparing"
    return f"round {theta['round']}, update {theta['updates']}, γ {theta['gamma']:.4g}, msereg {theta['msereg']:.4g}"


def report(state: State, remarks: Sequence[str] = ()) -> list[Any]:
    """Return a row for each round, the test error, and why training stopped."""
    if state["L3"]:
        data = state["L3"][0]["data"]
        return [f"Nothing was trained: there are {len(data.inputs)} inputs but {len(data.targets)} targets."]
    if not state["L4"] or not state["L23"]:
        return ["Training has not begun."]
    data, epsilon = state["L4"][0]["data"], state["L23"][0]
    rows = [
        {title: entry[name] for name, title in _COLUMNS.items() if name in entry}
        | {"verdict": "overfit" if entry["overfit"] else "not overfit"}
        for entry in epsilon["rounds"]
    ]
    columns = f"{', '.join(data.input_names)} → {', '.join(data.target_names)}"
    lines = [
        f"Data: {data.name}, {len(data.inputs):,} rows, {columns}.",
        *data.notes,
        *remarks,
        *([rows] if rows else []),
    ]
    if not state["L21"]:
        return [*lines, f"Training is not finished: {status(state)}."]
    result = state["L21"][0]
    count = f"{result['corrections']} correction{'s' * (result['corrections'] != 1)}"
    ending = (
        f"it is still overfit after the {count} allowed; the result is the best seen, of round {result['round']}"
        if result["overfit"]
        else f"the network is not overfit after {count}"
    )
    units = "in the data's units" + ("; the table is in scaled units" if data.scalable else "")
    test = state["L4"][0]["test"].targets
    unseen, baseline = len(test), float(((test - data.targets.mean(axis=0)) ** 2).mean())
    comparison = f"Always predicting the mean would give {baseline:.4g}."
    if "lambda" in result and result["test_mse"] > baseline:
        comparison += " A dead node pulls the output to 0, so subtract the targets' mean or lower fault_rate."
    setting = f"γ = {result['gamma']:.4g}"
    if "lambda" in result:
        setting = f"λ = {result['lambda']:.5g} for a fault rate of {state['L12'][0]['fault_rate']:g}"
    return [
        *lines,
        f"Result: {result['network'].structure}, {setting}.",
        f"Test error: mse {result['test_mse']:.4g} on {unseen:,} unseen rows, {units}.",
        comparison,
        f"Training stopped because {ending}.",
    ]


def measure(name: str) -> Callable[[State], float]:
    """Return the function that reads a characteristic of the result."""
    return lambda state: float(state["L21"][0][name]) if state["L21"] else float("nan")


def charts(rbf: bool, data: neural.Dataset) -> list[Chart | Plot]:
    """Return the errors against time, the fit, and the learning curves or the MPE curve."""
    target = data.target_names[0]
    axes = (data.input_names[0], target) if len(data.input_names) == 1 else (target, f"predicted {target}")
    errors = Chart("Errors", ["mse", "msw", "mpe" if rbf else "msereg"], log=True)
    fit = Plot("Fit", "L12", _fit, x_label=axes[0], y_label=axes[1])
    if rbf:
        return [
            errors,
            fit,
            Plot("MPE curve", "L15", _mpe_curve, x_label="λ", y_label="MPE", log_x=True, log=True),
        ]
    return [
        errors,
        fit,
        Plot("Learning curves", "L15", _learning_curves, x_label="update", y_label="mse", log=True),
    ]


def _fit(zetas: Sequence[LiveToken]) -> list[Series]:
    """The network now, beside the one that the first round ended with."""
    now = zetas[-1]
    scaling = now["scaling"]

    def dots(label: str, data: neural.Dataset) -> tuple[str, neural.Array, neural.Array]:
        rows = slice(None, None, -(-len(data.inputs) // _MOST_DOTS))
        return (
            label,
            scaling.inputs.invert(data.inputs[rows]),
            scaling.targets.invert(data.targets[rows])[:, 0],
        )

    def predict(zeta: LiveToken, x: neural.Array) -> neural.Array:
        network = neural.Network(zeta["structure"], zeta["weights"], scaling)
        return network.predict(x).reshape(len(x), -1)[:, 0]

    first = next(zeta for zeta in reversed(zetas) if zeta["round"] == 1)
    shown = [("before regularization", first), ("after", now)] if now is not first else [("network", now)]
    if len(scaling.input_names) > 1:
        # No curve can be drawn. Each network is shown on its own round's validation rows, which it has not seen.
        part = "validation" if "validation" in now else "training"
        series = []
        for name, zeta in shown:
            _, x, y = dots(part, zeta[part])
            series.append(Series(f"{name} ({part})", y, predict(zeta, x), dots=True))
        return [Series("perfect", [y.min(), y.max()], [y.min(), y.max()]), *series]
    parts = [dots(name, now[name]) for name in ("training", "validation") if name in now]
    every_x = np.concatenate([x for _, x, _ in parts])
    grid = np.linspace(every_x.min(), every_x.max(), 160)
    curves = [Series(name, grid, predict(zeta, grid)) for name, zeta in shown]
    return [*(Series(label, x[:, 0], y, dots=True) for label, x, y in parts), *curves]


def _computed(thetas: Sequence[LiveToken]) -> list[LiveToken]:
    return [theta for theta in thetas if "L17" in theta.came_from]


def _learning_curves(thetas: Sequence[LiveToken]) -> list[Series]:
    rounds = (list(group) for _, group in groupby(_computed(thetas), lambda theta: theta["round"]))
    return [
        Series(
            f"round {run[0]['round']}, γ = {run[0]['gamma']:.3g}",
            [t["updates"] for t in run],
            [t["mse"] for t in run],
        )
        for run in rounds
    ]


def _mpe_curve(thetas: Sequence[LiveToken]) -> list[Series]:
    curve, walked = thetas[-1]["path"].curve(thetas[-1]["fault_rate"]), _computed(thetas)
    return [
        Series("on the whole grid", curve.lambdas, curve.mpe),
        Series(
            "visited", [theta["lambda"] for theta in walked], [theta["mpe"] for theta in walked], dots=True
        ),
    ]
