"""Every derivative, against central differences in double precision."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from biasvar.nn.layers import BatchNorm, Dense, Dropout, Layer, ReLU, Tanh
from biasvar.nn.network import Network, stack
from biasvar.nn.outputs import Linear, Sigmoid, Softmax
from biasvar.nn.training import Penalty

LAYERS = {
    Dense: lambda rng: Dense(rng.normal(size=(3, 4)), rng.normal(size=(3, 1))),
    ReLU: lambda rng: ReLU(),
    Tanh: lambda rng: Tanh(),
    Dropout: lambda rng: Dropout(0.7, rng),
    BatchNorm: lambda rng: BatchNorm(4),
}


def assert_gradient(cost, array, gradient, step=1e-6):
    expected = np.empty_like(array)
    for index in np.ndindex(array.shape):
        value = array[index]
        array[index] = value + step
        above = cost()
        array[index] = value - step
        expected[index] = (above - cost()) / (2 * step)
        array[index] = value
    assert np.abs(expected).max() > 1e-3
    assert_allclose(gradient, expected, atol=1e-7, rtol=1e-5)


@pytest.mark.parametrize("kind", Layer.__subclasses__())
@pytest.mark.parametrize("seed", range(3))
def test_layer(kind, seed):
    rng = np.random.default_rng(seed)
    layer, A = LAYERS[kind](rng), rng.normal(size=(4, 6))
    for name in layer.parameters:
        getattr(layer, name)[:] = rng.normal(size=getattr(layer, name).shape)
    slope = rng.normal(size=layer.forward(A.copy()).shape)
    state = rng.bit_generator.state

    def cost():
        rng.bit_generator.state = state  # dropout draws the same mask each time
        return np.sum(slope * layer.forward(A.copy()))

    cost()
    assert_gradient(cost, A, layer.backward(slope.copy()))
    for name in layer.parameters:
        assert_gradient(cost, getattr(layer, name), getattr(layer, "d" + name))


@pytest.mark.parametrize(("output", "units"), [(Linear(), 1), (Sigmoid(), 1), (Softmax(), 3)])
@pytest.mark.parametrize("activation", ["relu", "tanh"])
@pytest.mark.parametrize(("keep_prob", "batch_norm"), [(1, False), (0.8, True)])
def test_whole_penalised_network(output, units, activation, keep_prob, batch_norm):
    rng = np.random.default_rng(0)
    network = Network(stack((3, 5, 4, units), rng, activation, keep_prob, batch_norm), float)
    X, Y = rng.normal(size=(7, 3)), np.eye(3)[np.arange(7) % 3, :units]
    penalty, state = Penalty(l1=0.03, l2=0.1, decay=0), rng.bit_generator.state

    def forward():
        rng.bit_generator.state = state
        return network.forward(X)

    def cost():
        return output.loss(forward(), Y) + penalty.cost(network.weights)

    by_input = network.input_gradient((output.predict(forward()) - Y) / len(Y))
    penalty.apply(network.weights, network.weight_gradient)
    assert_gradient(cost, network.parameters, network.gradient)
    assert_gradient(cost, X, by_input)
