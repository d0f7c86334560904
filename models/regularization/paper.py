"""The net of Surchev, Sotirov and Korneta (2013), in the paper's order: each transition, then its places.

A place that the paper keeps a token in "for the whole functioning of the GN" merges what arrives into that
token. Its predicates also ask that the news has just come, or it would send a copy on at every step.

What differs between the two kinds of network is in the `backend`: the module `mlp` or the module `rbf`.
"""

from types import ModuleType
from typing import Any

from gnsim import And, IndexMatrix, LiveToken, Or, Place, State, Transition, W, neural

Changes = dict[str, Any] | None
F, T = False, True

FRESH = W("it has just come", lambda token: token.fresh)


def just_from(place: str, news: str) -> W:
    """Return the predicate that a token from `place` has just merged into the one that loops."""
    return W(news, lambda token: place in token.came_from)


# Z1: preparing of data


def equal_lengths(token: LiveToken) -> bool:
    """Whether there are as many input vectors, i, as target vectors, m."""
    return len(token["data"].inputs) == len(token["data"].targets)


I_EQUALS_M = W("i = m", equal_lengths)
W4_2, W4_3 = FRESH & I_EQUALS_M, FRESH & ~I_EQUALS_M

# fmt: off
R1 = IndexMatrix(
    columns=     ["L2", "L3", "L4"],
    rows={"L1":  [F,    F,    T],
          "L4":  [W4_2, W4_3, T],
          "L20": [F,    F,    T]},
)
# fmt: on
Z1 = Transition("Z1", R1, condition=Or("L1", "L4", "L20"), split=True, description="Preparing of data")


def places_of_z1(backend: ModuleType) -> list[Place]:
    """Return L1 to L4."""

    def prepare(token: LiveToken, state: State) -> Changes:
        """Set a test part aside and scale the rest."""
        if "L1" not in token.came_from or not equal_lengths(token):
            return None
        rest, test = neural.split_test(token["data"], state.rng)
        scaling = neural.fit_scaling(rest, shift_targets=backend.SHIFTS_TARGETS)
        scaled = scaling.apply(rest)
        return {
            "scaled": scaled,
            "test": test,
            "scaling": scaling,
            "data_round": 1,
            **backend.split(scaled, state),
        }

    return [
        Place("L1", description="input and target vectors"),
        Place(
            "L2",
            keep=["training", "validation", "scaling", "data_round"],
            description="data fit for training",
        ),
        Place("L3", description="inputs and targets of unequal length"),
        Place("L4", merge=True, on_arrival=prepare, description="the data"),
    ]


# Z2: training of neural network

NEW_ETA = just_from("L14", "a new msereg has come")
COUNTED = just_from("L11", "an iteration has been counted")
LAST_ITERATION = W("I_cu = I_max", lambda token: token["iteration"] >= token["max_iterations"])
GOAL_REACHED = W("msereg ≤ M_min", lambda token: token["msereg"] <= token["goal"])
W10_9, W10_12 = COUNTED & LAST_ITERATION, COUNTED & ~LAST_ITERATION
W11_9, W11_10 = NEW_ETA & GOAL_REACHED, NEW_ETA & ~GOAL_REACHED
W12_8 = W("weights and biases are computed", lambda token: token.fresh)
COMPLETE = W(
    "the data and γ of one round are there", lambda token: token.get("data_round", 0) == token.get("round")
)
W13_12 = FRESH & COMPLETE  # after a correction the new γ comes two steps before the new data

# The paper prints row L7 all False, and then no training ever starts. Its text unites γ in L13.
# fmt: off
R2 = IndexMatrix(
    columns=     ["L8",  "L9",  "L10",  "L11", "L12",  "L13"],
    rows={"L2":  [F,     F,     F,      F,     F,      T],
          "L5":  [F,     F,     F,      F,     F,      T],
          "L6":  [F,     F,     T,      T,     F,      F],
          "L7":  [F,     F,     F,      F,     F,      T],
          "L10": [F,     W10_9, T,      F,     W10_12, F],
          "L11": [F,     W11_9, W11_10, T,     F,      F],
          "L12": [W12_8, F,     F,      F,     T,      F],
          "L13": [F,     F,     F,      F,     W13_12, T],
          "L14": [F,     F,     F,      T,     F,      F],
          "L22": [F,     F,     T,      T,     F,      T]},
)
# fmt: on
Z2 = Transition(
    "Z2",
    R2,
    condition=Or(And("L2", "L5", "L7"), "L6", "L10", "L11", "L12", "L13", "L14", "L22"),
    split=True,
    description="Training of neural network",
)


def count_iteration(token: LiveToken) -> Changes:
    """I_cu becomes I_cu + 1."""
    return {"iteration": token["iteration"] + 1} if "L11" in token.came_from else None


def places_of_z2(backend: ModuleType) -> list[Place]:
    """Return L5 to L13."""
    needed = ["structure", "training", "validation", "scaling", "gamma", "round", *backend.CARRIED]
    return [
        Place("L5", description="structure of the network"),
        Place("L6", description="I_max and M_min"),
        Place("L7", description="performance parameter"),
        Place(
            "L8",
            token_name="ζ′",
            keep=["structure", "training", "weights", "gamma", "round", "updates", *backend.FOR_MPE],
            description="data for the performance function",
        ),
        Place("L9", token_name="η", keep=["msereg", "mpe"], description="training is over"),
        Place(
            "L10",
            merge=True,
            token_name="δ′",
            on_arrival=count_iteration,
            keep=["max_iterations", "iteration", "msereg", "mpe"],
            description="number of iterations",
        ),
        Place(
            "L11",
            merge=True,
            token_name="δ″",
            keep=["goal", "msereg", "mpe"],
            description="goal of the training",
        ),
        Place(
            "L12",
            merge=True,
            token_name="ζ″",
            on_arrival=backend.train,
            keep=[*needed, "weights", "updates"],
            description="weights and biases",
        ),
        Place(
            "L13",
            merge=True,
            token_name="ζ",
            keep=[*needed, "data_round"],
            description="all that training needs",
        ),
    ]


# Z3: computing mean square error with regularization

W15_14 = just_from("L17", "msereg is computed")  # msw comes a step before mse
W16_15 = W("msw is computed", lambda token: token.fresh)
W17_15 = W("mse is computed", lambda token: token.fresh)
W18_17 = W("the output a is computed", lambda token: token.fresh)

# fmt: off
R3 = IndexMatrix(
    columns=     ["L14",  "L15",  "L16", "L17",  "L18"],
    rows={"L8":  [F,      F,      T,     F,      T],
          "L15": [W15_14, T,      F,     F,      F],
          "L16": [F,      W16_15, T,     F,      F],
          "L17": [F,      W17_15, F,     T,      F],
          "L18": [F,      F,      F,     W18_17, T]},
)
# fmt: on
Z3 = Transition(
    "Z3",
    R3,
    condition=Or(And("L16", "L17"), "L8", "L15", "L18"),
    split=True,
    description="Computing mean square error with regularization",
)


def compute_msw(token: LiveToken) -> Changes:
    """Eq. (7): msw is the mean of the squared weights and biases."""
    return {"msw": neural.msw(token["weights"])}


def compute_output(token: LiveToken) -> Changes:
    """Eq. (5): a is the network's output for each input vector."""
    return {"a": token["structure"].forward(token["weights"], token["training"].inputs)}


def compute_mse(token: LiveToken) -> Changes:
    """Eq. (4): mse is the mean of (t − a)²."""
    return {"mse": float(((token["training"].targets - token["a"]) ** 2).mean())}


def places_of_z3(backend: ModuleType) -> list[Place]:
    """Return L14 to L18."""

    def compute_msereg(token: LiveToken) -> Changes:
        """Eq. (6): msereg = γ·mse + (1 − γ)·msw."""
        if "L17" not in token.came_from:
            return None
        return {
            "msereg": neural.msereg(token["mse"], token["msw"], token["gamma"]),
            **backend.estimate(token),
        }

    passed_on = ["gamma", "msw", "round", "updates", *backend.FOR_MPE]
    return [
        Place("L14", token_name="η", keep=["msereg", "mpe"], description="the performance"),
        Place(
            "L15",
            merge=True,
            token_name="θ",
            on_arrival=compute_msereg,
            keep=[*passed_on, "mse", "msereg", "mpe"],
            description="mean square error with regularization",
        ),
        Place(
            "L16",
            merge=True,
            token_name="ζ′₁",
            on_arrival=compute_msw,
            keep=passed_on,
            description="mean square weights",
        ),
        Place(
            "L17",
            merge=True,
            token_name="ζ′₂₁",
            on_arrival=compute_mse,
            keep=["mse"],
            description="mean square error",
        ),
        Place(
            "L18",
            merge=True,
            token_name="ζ′₂",
            on_arrival=compute_output,
            keep=["training", "a"],
            description="output data",
        ),
    ]


# Z4: correction, if overfit

JUDGED = just_from("L9", "the network has been judged")
OVERFIT = W("it is overfit", lambda token: token["overfit"])
CORRECTIONS_LEFT = W("K_cu < K_max", lambda token: token["corrections"] < token["max_corrections"])
W23_20 = W23_22 = JUDGED & OVERFIT & CORRECTIONS_LEFT
W23_21 = JUDGED & (~OVERFIT | ~CORRECTIONS_LEFT)

# fmt: off
R4 = IndexMatrix(
    columns=     ["L20",  "L21",  "L22",  "L23"],
    rows={"L9":  [F,      F,      F,      T],
          "L19": [F,      F,      F,      T],
          "L23": [W23_20, W23_21, W23_22, T]},
)
# fmt: on
Z4 = Transition("Z4", R4, condition=Or("L9", "L19", "L23"), split=True, description="Correction, if overfit")


def places_of_z4(backend: ModuleType) -> list[Place]:
    """Return L19 to L23."""

    def judge(token: LiveToken, state: State) -> Changes:
        """Count the corrections K_cu, and tell whether the network in L12 is overfit."""
        if "L9" not in token.came_from:
            return None
        zeta, theta = state["L12"][0], state["L15"][0]
        this = {name: theta[name] for name in ("round", "updates", "gamma", "mse", "msw", "msereg")}
        this |= backend.judge(token, zeta, theta)
        changes = {
            "overfit": this["overfit"],
            "corrections": len(token["rounds"]),
            "rounds": (*token["rounds"], this),
        }
        if not this["overfit"] or "best" not in token or this[backend.SCORE] < token["best"][backend.SCORE]:
            changes["best"] = {
                **this,
                "network": neural.Network(zeta["structure"], zeta["weights"], zeta["scaling"]),
            }
        return changes

    def correct_data(token: LiveToken, state: State) -> Changes:
        """Prepare the data for another round."""
        return {"data_round": len(token["rounds"]) + 1, **backend.split(state["L4"][0]["scaled"], state)}

    def correct_training(token: LiveToken) -> Changes:
        """Regularize more strongly, and reset I_cu."""
        return {**backend.stronger(token["rounds"][-1]), "iteration": 0, "round": len(token["rounds"]) + 1}

    def deliver(token: LiveToken, state: State) -> Changes:
        """Take the network that passed, or else the best one seen, and measure its error on the test part."""
        best = token["best"]
        return {"test_mse": best["network"].mse(state["L4"][0]["test"]), **best}

    results = [
        "network",
        "mse",
        "msw",
        "msereg",
        "gamma",
        "corrections",
        "overfit",
        "test_mse",
        "round",
        "rounds",
    ]
    return [
        Place("L19", description="K_s and K_max"),
        Place(
            "L20",
            token_name="η",
            on_arrival=correct_data,
            keep=["training", "validation", "data_round"],
            description="correction of the data",
        ),
        Place(
            "L21",
            token_name="η",
            on_arrival=deliver,
            keep=[*results, "validation_mse", "lambda", "mpe"],
            description="the trained network",
        ),
        Place(
            "L22",
            token_name="η",
            on_arrival=correct_training,
            keep=["gamma", "lambda", "iteration", "round"],
            description="correction of the training",
        ),
        Place("L23", merge=True, on_arrival=judge, description="number of corrections"),
    ]
