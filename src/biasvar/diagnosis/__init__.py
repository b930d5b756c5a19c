"""Diagnose a model on a dataset: try the remedies, give a verdict, forecast, and warn."""

from biasvar.diagnosis.evidence import Trial
from biasvar.diagnosis.procedure import diagnose
from biasvar.diagnosis.result import Diagnosis

__all__ = ["Diagnosis", "Trial", "diagnose"]
