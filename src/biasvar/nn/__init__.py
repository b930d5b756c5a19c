"""Small neural networks in NumPy, with scikit-learn's interface."""

from biasvar.nn.estimators import NetworkClassifier, NetworkRegressor
from biasvar.nn.gan import GAN
from biasvar.nn.training import DivergenceError

__all__ = ["GAN", "DivergenceError", "NetworkClassifier", "NetworkRegressor"]
