"""Any other class. A familiar name is moved both ways, with no claim about what it means."""

from dataclasses import replace

from biasvar.diagnosis.settings import rules
from biasvar.diagnosis.settings.rules import Kind, Params, Rule, Setting, Shape


def _neutral(rule: Rule, *moves: str) -> Rule:
    def renamed(params: Params, shape: Shape) -> Setting | None:
        setting = rule(params, shape)
        return setting and replace(setting, names=(f"{moves[0]} value", f"{moves[1]} value"))

    return renamed


_FALLING = (
    *map(rules.penalty, ("alpha", "penalty", "l2", "weight_decay", "optimizer__weight_decay")),
    rules.neighbours,
)
_RISING = (
    rules.inverse_penalty("C"),
    rules.rbf_gamma,
    rules.depth("max_depth", 6),
    *map(rules.rounds, ("epochs", "max_epochs")),
    *map(rules.layers, ("hidden", "hidden_layer_sizes")),
)

UNKNOWN = Kind(
    (
        *(_neutral(rule, "higher", "lower") for rule in _FALLING),
        *(_neutral(rule, "lower", "higher") for rule in _RISING),
    )
)
