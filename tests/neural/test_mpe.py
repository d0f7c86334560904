import itertools
import tracemalloc

import numpy as np
import pytest
from sklearn.metrics.pairwise import rbf_kernel

from gnsim.errors import DataError
from gnsim.neural import (
    LAMBDAS,
    RBF,
    choose_rbf,
    fault_regularizer,
    faulty_error,
    grid_centres,
    load_data,
    mpe_curve,
    noise_variance,
    rbf_path,
    regularization_path,
    sampled_faulty_error,
)

DATA = load_data("sinc", rng=np.random.default_rng(0))
PHI, Y = choose_rbf(DATA).features(DATA.inputs), DATA.targets[:, 0]


def direct(phi, y, p, lam, in_trace):
    """The weights and the MPE, equation by equation."""
    n, m = phi.shape
    h = phi.T @ phi / n
    r = np.diag(np.diag(h)) - h
    w = np.linalg.solve(h + lam * r, phi.T @ y / n)
    squares = np.sum((y - phi @ w) ** 2)
    faulty = (1 - p) * squares / n + p * np.mean(y**2) + (p - p * p) * w @ r @ w
    return w, faulty + 2 * squares / (n - m) / n * np.trace(np.linalg.solve(h + in_trace * r, h))


def test_features_match_scikit_learn():
    x, centres = np.random.default_rng(0).normal(size=(2, 9, 3))
    assert RBF(centres, 0.8).features(x) == pytest.approx(rbf_kernel(x, centres, gamma=1 / 0.8))


@pytest.mark.parametrize("p", [0, 0.05, 0.4])
def test_faulty_error_matches_all_patterns_and_a_sample_of_them(p):
    rng = np.random.default_rng(0)
    phi, y, w = rng.random((12, 6)), rng.normal(size=(12, 2)), rng.normal(size=(6, 2))
    patterns = np.array(list(itertools.product([0, 1], repeat=6)))
    chances = np.where(patterns, 1 - p, p).prod(axis=1)
    errors = np.array([np.mean((y - (phi * alive) @ w) ** 2) for alive in patterns])
    mean = chances @ errors
    standard_error = (chances @ (errors - mean) ** 2 / 10_000) ** 0.5
    assert faulty_error(phi, y, w, p) == pytest.approx(mean, rel=1e-12)
    assert sampled_faulty_error(phi, y, w, p, rng) == pytest.approx(mean, abs=4 * standard_error + 1e-12)


def test_regularizer_and_noise_by_hand():
    phi = [[1, 2], [0, 1], [1, 1]]
    assert fault_regularizer(phi).tolist() == [[0, -1], [-1, 0]]
    assert noise_variance(phi, [3, 3, 1], [1, 1]) == pytest.approx((0 + 4 + 1) / (3 - 2))


@pytest.mark.parametrize("printed", [False, True])
def test_curve_matches_direct_solves(printed):
    curve = mpe_curve(PHI, Y, 0.05, printed_trace=printed)
    expected = [direct(PHI, Y, 0.05, lam, 0.05 if printed else lam)[1] for lam in curve.lambdas]
    assert curve.lambdas == pytest.approx(np.logspace(-4, 0, 81))
    assert curve.mpe == pytest.approx(expected, rel=1e-9)
    assert curve.best == curve.lambdas[np.argmin(expected)]


def test_the_path_gives_the_curve_one_lambda_at_a_time():
    path = regularization_path(PHI, Y)
    assert [path.mpe(lam, 0.1) for lam in LAMBDAS] == mpe_curve(PHI, Y, 0.1).mpe.tolist()
    for lam in LAMBDAS[::20]:
        w = direct(PHI, Y, 0.1, lam, lam)[0]
        assert path.weights(lam)[:, 0] == pytest.approx(w, abs=1e-9)
        assert path.mse(lam) == pytest.approx(np.mean((Y - PHI @ w) ** 2))


def test_several_targets_average_their_curves():
    apart = mpe_curve(PHI, Y, 0.05).mpe + mpe_curve(PHI, Y**2, 0.05).mpe
    assert mpe_curve(PHI, np.c_[Y, Y**2], 0.05).mpe == pytest.approx(apart / 2)


def test_a_silent_node_changes_nothing():
    path = regularization_path(np.insert(PHI, 3, 0, axis=1), Y)
    assert path.silent == (3,)
    assert path.weights(0.05)[3] == 0
    assert path.curve(0.05).mpe == pytest.approx(mpe_curve(PHI, Y, 0.05).mpe)


def test_long_data_is_summed_in_blocks():
    x = np.random.default_rng(0).uniform(-1, 1, 150_000)
    rbf = RBF(grid_centres(-1, 1, 50), 0.02)
    phi = rbf.features(x)
    tracemalloc.start()
    path = rbf_path(rbf, x, np.sin(x))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < phi.nbytes / 2
    assert path.curve(0.05).mpe == pytest.approx(mpe_curve(phi, np.sin(x), 0.05).mpe)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: mpe_curve(PHI[:37], Y[:37], 0.05), "37 training row.* 37 RBF node"),
        (lambda: noise_variance(PHI[:37], Y[:37], np.ones(37)), "Too few rows"),
        (lambda: mpe_curve(PHI, Y[1:], 0.05), "200 rows of inputs but 199"),
        (lambda: mpe_curve(PHI, Y, 1), "fault_rate"),
        (lambda: mpe_curve(PHI, Y, -0.1), "fault_rate"),
        (lambda: mpe_curve(PHI, Y, 0, printed_trace=True), "fault_rate above 0"),
        (lambda: mpe_curve(PHI, Y, 0.05, lambdas=[0.5, 2]), "lambda .* not 2"),
        (lambda: mpe_curve(PHI, np.append(Y[1:], np.nan), 0.05), "y, row 200, column 1"),
        (lambda: mpe_curve(0 * PHI, Y, 0.05), "Every RBF node is silent"),
        (lambda: faulty_error(PHI, Y, np.ones(3), 0.05), "weights have shape"),
        (lambda: RBF([0, 1], 0), "width"),
        (lambda: RBF([0, 1], 1).features([[1, 2]]), "2 column"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(DataError, match=message):
        call()
