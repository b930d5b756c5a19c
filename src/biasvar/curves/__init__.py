"""Training and validation error against a hyperparameter or the size of the training set."""

from biasvar.curves.observed import learning_curve, validation_curve
from biasvar.curves.result import SIZE, Curve
from biasvar.curves.simulated import world_curve

__all__ = ["SIZE", "Curve", "learning_curve", "validation_curve", "world_curve"]
