"""This library's estimators."""

from biasvar.diagnosis.settings.rules import FEW_FACTORS, Kind, degree, layers, penalty

KINDS = {
    "biasvar.models.gradient._Descent": Kind((penalty("l2"),)),
    "biasvar.models.polynomial.Polynomial": Kind((degree, penalty("penalty"))),
    "biasvar.nn.estimators._NetworkEstimator": Kind((penalty("l2", FEW_FACTORS), layers("hidden"))),
}
