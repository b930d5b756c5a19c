"""Error split into bias, variance and noise, on a simulated world or on real data."""

from biasvar.decomposition.observed import decompose_data
from biasvar.decomposition.result import Decomposition
from biasvar.decomposition.simulated import decompose, predictions

__all__ = ["Decomposition", "decompose", "decompose_data", "predictions"]
