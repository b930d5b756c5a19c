"""Network training beside scikit-learn's MLP, at the same layers, batch size and epochs.

Both use Adam at the same rate on one thread, without a penalty. The peer is timed on the
double-precision arrays that users ordinarily hold, and again on single-precision copies.
"""

import time
import warnings

import numpy as np
from _timing import duration, header, row
from sklearn.datasets import load_digits, make_classification, make_friedman1
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.preprocessing import scale
from threadpoolctl import threadpool_limits

from biasvar.nn import NetworkClassifier, NetworkRegressor

SEEDS = range(3)
TOLERANCE = 0.02  # how far our mean test score (accuracy or R²) may fall below the peer's


def regression(rows):
    X, y = make_friedman1(rows + 2000, noise=1.0, random_state=0)
    return train_test_split(scale(X), scale(y), train_size=rows, random_state=0)


def classification(rows, features):
    X, y = make_classification(rows + 2000, features, n_informative=20, random_state=0)
    return train_test_split(scale(X), y, train_size=rows, random_state=0)


def digits():
    X, y = load_digits(return_X_y=True)
    return train_test_split(X / 16, y, train_size=1200, random_state=0)


def cases():
    """Yield the task, its data, and the hidden layers, batch size and epochs."""
    yield "regression", regression(200), (32,), 32, 300
    yield "regression", regression(2000), (64, 64), 32, 30
    yield "digits", digits(), (64,), 32, 50
    yield "digits", digits(), (128, 128), 200, 60
    yield "regression", regression(20_000), (100,), 200, 20
    yield "two classes", classification(20_000, 100), (256, 256), 32, 1
    yield "two classes", classification(20_000, 100), (256, 256), 200, 4


def run(model, X, X_test, y, y_test):
    """The seconds of processor time that a fit takes, and its test score."""
    start = time.process_time()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # the epochs are fixed on purpose
        model.fit(X, y)
    return time.process_time() - start, model.score(X_test, y_test)


def compare(task, data, hidden, batch_size, epochs):
    """Least times and mean scores for ours, the peer, and the peer in single precision."""
    network, mlp = (
        (NetworkRegressor, MLPRegressor)
        if task == "regression"
        else (NetworkClassifier, MLPClassifier)
    )
    single = [part.astype(np.float32) if part.dtype == float else part for part in data]
    results = []
    for seed in SEEDS:
        common = {"batch_size": batch_size, "random_state": seed}
        ours = network(hidden, epochs=epochs, **common)
        peer = mlp(
            hidden_layer_sizes=hidden, alpha=0, max_iter=epochs, n_iter_no_change=epochs, **common
        )
        results.append([run(ours, *data), run(peer, *data), run(peer, *single)])
        assert ours.n_epochs_ == peer.n_iter_ == epochs
    seconds, scores = np.transpose(results, (2, 0, 1))
    return seconds.min(axis=0), scores.mean(axis=0)


def main():
    header(
        *("task", "rows", "layers", "batch", "epochs", "score, ours", "score, MLP"),
        *("ours", "MLP", "speed-up", "against MLP in float32"),
    )
    for task, data, hidden, batch_size, epochs in cases():
        with threadpool_limits(1):
            (ours, peer, single), scores = compare(task, data, hidden, batch_size, epochs)
        row(
            *(task, f"{len(data[0]):,}", "×".join(map(str, hidden)), batch_size, epochs),
            *(f"{scores[0]:.3f}", f"{scores[1]:.3f}", duration(ours), duration(peer)),
            *(f"{peer / ours:.1f}×", f"{single / ours:.1f}×"),
        )
        assert scores[0] >= scores[1] - TOLERANCE, "the scores do not agree"


if __name__ == "__main__":
    main()
