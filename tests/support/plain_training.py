"""What the regularization net does for an MLP, as a plain loop over the same numerics."""

import numpy as np

from gnsim import neural


def train(data, seed, training="lm", updates=25):
    """Return the weights of the last round, and the number of corrections."""
    rng = np.random.default_rng(seed)
    rest, _ = neural.split_test(neural.load_data(data, rng=rng), rng)
    scaled = neural.fit_scaling(rest).apply(rest)
    mlp = neural.MLP(scaled.inputs.shape[1], 20, scaled.targets.shape[1])
    for corrections, gamma in enumerate((1, 0.99, 0.9, 0.7, 0.5, 0.3, 0.15)):
        part, validation = neural.split_validation(scaled, rng)
        weights, mu = mlp.initial_weights(rng), neural.INITIAL_MU
        for _ in range(updates):
            if training == "lm":
                weights, mu = neural.levenberg_marquardt(mlp, weights, part.inputs, part.targets, gamma, mu)
            else:
                weights = neural.gradient_descent(mlp, weights, part.inputs, part.targets, gamma)
            mse = mlp.mse(weights, part.inputs, part.targets)
            if neural.msereg(mse, neural.msw(weights), gamma) <= 1e-6:
                break
        if mlp.mse(weights, validation.inputs, validation.targets) <= 1.5 * mse:
            return weights, corrections
    return weights, corrections
