"""Fits a model of any library, and gives each of its parts what that part needs."""

from collections.abc import Sequence
from dataclasses import replace

from sklearn.base import is_classifier

from biasvar._engine import routing, stopping
from biasvar._engine.estimators import CATBOOST, is_pipeline, lineage, parts
from biasvar._engine.examples import Examples
from biasvar._engine.failures import model_errors
from biasvar._inputs import Estimator, Matrix

CATBOOST_LOGGING = {"verbose", "silent", "logging_level"}


def fit(model: Estimator, examples: Examples) -> None:
    """Fit a private copy of a model in place, on private copies of the examples."""
    steps, last = steps_of(model)
    for part in parts(model):
        if CATBOOST in lineage(part):
            _quieten(part)
    for booster in stopping.stoppers(model):
        if booster is not last:
            stopping.let_stop_itself(booster, examples.in_time, examples.groups is not None)
    if stopping.needs_stopping_set(last):
        # Held out first, so that no step has learned from it and no sampler has added to it.
        kept, held = stopping.hold_out(examples, is_classifier(last))
        kept, X_held = fit_steps(steps, kept, held.X)
        arguments = stopping.stopping_arguments(last, kept, replace(held, X=X_held))
        routing.call(last, "fit", kept, **arguments)
    elif examples.weights is None and examples.groups is None:
        routing.call(model, "fit", examples)
    else:
        routing.call(last, "fit", fit_steps(steps, examples)[0])


def steps_of(model: Estimator) -> tuple[list[Estimator], Estimator]:
    """A pipeline's transformers and samplers, and its predictor. Any other model is all last."""
    if not is_pipeline(model):
        return [], model
    *head, last = (step for _, step in model.steps)
    steps, last = steps_of(last)
    return [step for step in head if step not in (None, "passthrough")] + steps, last


def fit_steps(
    steps: Sequence[Estimator], examples: Examples, X_new: Matrix = None
) -> tuple[Examples, Matrix]:
    """Fit steps in place. The examples come out as the next step would see them, as does X_new."""
    for step in steps:
        if hasattr(step, "fit_resample"):  # a sampler acts on the training examples alone
            with model_errors():
                examples = Examples(*step.fit_resample(examples.X, examples.y))
            continue
        if hasattr(step, "fit_transform"):
            X = routing.call(step, "fit_transform", examples)
        else:
            routing.call(step, "fit", examples)
            X = _transform(step, examples.X)
        examples, X_new = replace(examples, X=X), None if X_new is None else _transform(step, X_new)
    return examples, X_new


def _transform(step: Estimator, X: Matrix) -> Matrix:
    with model_errors():
        return step.transform(X)


def _quieten(catboost: Estimator) -> None:
    """Unless asked to, print no line a round and write no folder of logs."""
    params = catboost.get_params()
    if not CATBOOST_LOGGING & params.keys():
        catboost.set_params(verbose=False)
    if not {"allow_writing_files", "train_dir"} & params.keys():
        catboost.set_params(allow_writing_files=False)
