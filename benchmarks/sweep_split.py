"""Lab 7's two sweeps against a depth-1 DecisionTreeClassifier."""

from functools import partial

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from benchmarks.timing import measure_cpu_seconds
from tests.labs import solved

TARGET_RATIO = 3
REPEATS = 5
CLASS_NAMES = np.array(["Adelie", "Chinstrap"], dtype=object)


def generate_problems(row_count):
    """Yield each problem's name, x and classes. The target applies to the first."""
    rng = np.random.default_rng(0)
    two_classes = rng.integers(2, size=row_count)
    five_classes = rng.integers(5, size=row_count)
    x = rng.normal(loc=two_classes)
    yield "two classes", x, two_classes
    yield "string labels", x, CLASS_NAMES[two_classes]
    yield "tied x (to 0.1)", x.round(1), two_classes
    yield "five classes", rng.normal(loc=five_classes), five_classes


def measure_speed_ratios(sweeps, x, classes):
    """Return the stump's CPU time over each sweep's, and verify their impurities."""
    stump = DecisionTreeClassifier(max_depth=1, min_samples_leaf=5)
    seconds = measure_cpu_seconds(partial(stump.fit, x[:, None], classes), REPEATS)
    nodes = stump.tree_
    impurity = np.average(nodes.impurity[1:], weights=nodes.n_node_samples[1:])
    calls = [partial(sweep, x, classes) for sweep in sweeps]
    np.testing.assert_allclose([call()[1] for call in calls], impurity, rtol=1e-5)
    return [seconds / measure_cpu_seconds(call, REPEATS) for call in calls]


def main():
    lab = solved(7)
    sweeps = lab.sweep_split, lab.sweep_split_fast
    print(f"Target: {TARGET_RATIO}x for sweep_split_fast on two classes.")
    print(f"{'rows':>9}  {'data':<16}{'sweep_split':>12}{'sweep_split_fast':>18}")
    for row_count in 100_000, 1_000_000:
        for name, x, classes in generate_problems(row_count):
            ratio, fast_ratio = measure_speed_ratios(sweeps, x, classes)
            print(f"{row_count:9,}  {name:<16}{ratio:11.1f}x{fast_ratio:17.1f}x")


if __name__ == "__main__":
    main()
