"""The plan: every model that a diagnosis will score, in sweeps that share their fits."""

from dataclasses import dataclass
from typing import Any

from biasvar._engine.failures import ModelError
from biasvar._engine.stopping import stops_early
from biasvar._engine.study import Study
from biasvar._inputs import Estimator
from biasvar.diagnosis.anatomy import Anatomy, Steps, chain, changed
from biasvar.diagnosis.families import families
from biasvar.diagnosis.hyperparameters import model_settings, search_over
from biasvar.diagnosis.remedies import Change, Ending, added_steps
from biasvar.diagnosis.settings import parts_of
from biasvar.diagnosis.settings.rules import Setting, is_number
from biasvar.diagnosis.stages import Stage


@dataclass(frozen=True)
class Candidate:
    """One model to score. Of the candidates for one `remedy`, the best becomes a trial."""

    remedy: str
    details: tuple[str, ...]
    model: Estimator
    value: Any  # of its sweep's parameter
    steps: Steps = ()  # those after the shared ones, for a blend to reuse

    @property
    def name(self) -> str:
        return self.remedy + (f" ({', '.join(self.details)})" if self.details else "")


@dataclass(frozen=True)
class Sweep:
    """Candidates that differ in one parameter of `rest`, which follows the `shared` steps."""

    change: Change
    candidates: tuple[Candidate, ...]
    study: Study  # with the shared steps done
    shared: Steps
    rest: Estimator
    param: str | None
    current: float | None = None  # the model's own value, where a curve can pass through it


@dataclass(frozen=True)
class Plan:
    """The sweeps, smallest change first, and the reasons for any that could not be planned."""

    sweeps: tuple[Sweep, ...]
    skipped: tuple[str, ...] = ()


def make_plan(model: Estimator, study: Study, converged: bool = True) -> Plan:
    """Fit the model's preparation on each split, and choose what to try on what comes out."""
    anatomy, raw = Anatomy.of(model), Stage.of(study)
    outer = prepared = raw.after(anatomy.outer)
    others, skipped = list[Sweep](), list[str]()
    try:
        prepared = outer.after(anatomy.preparation[len(outer.steps) :])
        expanded = prepared.after(anatomy.expansion)
        others += [
            _of_ending(ending, Change.STEP, expanded, study)
            for ending in added_steps(anatomy, expanded.features)
        ]
        clean = prepared.cleaned(anatomy.last)
        others += [
            _of_ending(ending, Change.FAMILY, clean, study)
            for ending in families(clean.features, clean.target())
        ]
    except ModelError as refusal:
        skipped.append(f"other families of model: {refusal}")
    settings = model_settings(model, prepared.features, converged)
    own = [_of_setting(setting, model, outer, study) for setting in settings]
    return Plan((*own, *others), tuple(skipped))


def _of_setting(setting: Setting, model: Estimator, outer: Stage, study: Study) -> Sweep:
    search, short = search_over(model, setting.param), setting.param.rpartition("__")[2]
    param, start = search.param if search else setting.param, changed(model, setting.needs)
    candidates = []
    for remedy, values in zip(setting.names, (setting.simpler, setting.richer), strict=True):
        for value in values:
            given = search.pinned(setting.param, value) if search else value
            candidate = changed(start, {param: given})
            candidates.append(Candidate(remedy, (_detail(short, value),), candidate, given))
    shared, rest = (), start
    if outer.steps and not stops_early(model):
        later = start[next(i for i, step in enumerate(model) if step is outer.steps[-1]) + 1 :]
        if param in later.get_params():  # and not a hyperparameter of the shared steps
            study, shared, rest = outer.study, outer.steps, later
    current = setting.current if is_number(setting.current) else None
    return Sweep(Change.SETTING, tuple(candidates), study, shared, rest, param, current)


def _of_ending(ending: Ending, change: Change, stage: Stage, study: Study) -> Sweep:
    # A stopping set is cut before any step is fitted, so such a model can share none.
    study, fitted = (study, 0) if stops_early(ending.steps[-1]) else (stage.study, stage.fitted)
    swept, candidates = ending.steps[ending.swept], []
    weighted = ("class weights",) if change is Change.FAMILY and stage.features.balanced else ()
    for value in ending.values:
        steps, details = list(ending.steps), list[str]()
        if ending.param:
            steps[ending.swept] = changed(swept, {ending.param: value})
            details.append(_detail(ending.param, value))
        model = chain(*stage.steps, *steps)
        own = (*stage.steps[fitted:], *steps)
        candidates.append(Candidate(ending.name, (*details, *weighted), model, value, own))
    rest = chain(*stage.steps[fitted:], *ending.steps)
    prefix = next(prefix for prefix, part in parts_of(rest).items() if part is swept)
    param = ending.param and prefix + ending.param
    return Sweep(change, tuple(candidates), study, stage.steps[:fitted], rest, param)


def _detail(param: str, value: Any) -> str:
    return f"{param}={value:g}" if isinstance(value, float) else f"{param}={value}"
