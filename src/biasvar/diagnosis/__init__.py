"""Diagnose a model on a table: try the remedies, give a verdict, forecast, and warn."""

from biasvar.diagnosis.procedure import diagnose
from biasvar.diagnosis.result import Diagnosis, Trial

__all__ = ["Diagnosis", "Trial", "diagnose"]
