"""The regularization net's median test error over 100 seeds: python tests/benchmarks/accuracy.py DATA ..."""

import statistics
import sys

import gnsim


def errors(data, **parameters):
    """Yield for each seed the test mse with the targets scaled to [−1, 1], and whether a correction cured it."""
    net = gnsim.load("regularization", data=data, **parameters)
    for seed in range(100):
        sim = gnsim.Simulation(net, seed=seed)
        sim.run()
        (result,) = sim["L21"]
        radius = result["network"].scaling.targets.radius[0]
        yield result["test_mse"] / radius**2, result["corrections"] > 0 and not result["overfit"]


if __name__ == "__main__":
    print(
        "| Data | Without corrections | With | Seeds that are corrected and end not overfit |\n|---|---|---|---|"
    )
    for data in sys.argv[1:]:
        plain = statistics.median(error for error, _ in errors(data, max_corrections=0))
        regularized, cured = zip(*errors(data), strict=True)
        print(f"| {data} | {plain:.4f} | {statistics.median(regularized):.4f} | {sum(cured)} |")
