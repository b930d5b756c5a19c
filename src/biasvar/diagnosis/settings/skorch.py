"""skorch, which passes `optimizer__*` on to PyTorch's optimizer."""

from functools import partial

from biasvar.diagnosis.settings.rules import FEW_FACTORS, Kind, defaulted, penalty, rounds

_DECAY = defaulted(partial(penalty, factors=FEW_FACTORS), ("optimizer__weight_decay",), 0)

KINDS = {"skorch.net.NeuralNet": Kind((rounds("max_epochs"), _DECAY), holds=())}
