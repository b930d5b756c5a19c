import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from biasvar.nn.layers import BatchNorm, Dropout
from biasvar.nn.network import Network, stack
from biasvar.nn.optimizers import Adam
from biasvar.nn.outputs import Sigmoid, Softmax


def test_dropout_keeps_the_expectation_and_predicts_with_every_unit():
    layer, A = Dropout(0.8, np.random.default_rng(0)), np.full((200, 500), 3.0)
    dropped = layer.forward(A.copy())
    assert_allclose(np.unique(dropped), [0, 3 / 0.8])
    assert dropped.mean() == pytest.approx(3, rel=0.01)
    assert not np.array_equal(dropped, layer.forward(A.copy()))
    assert_array_equal(layer.predict(A.copy()), A)


def test_batch_norm_standardises_each_unit_and_predicts_from_its_calibration():
    Z = np.random.default_rng(0).normal([[5], [-2]], [[3], [10]], (2, 50))
    layer = BatchNorm(2)
    trained = layer.forward(Z.copy())
    assert_allclose(trained.mean(axis=1), 0, atol=1e-12)
    assert_allclose(trained.std(axis=1), 1, atol=1e-5)
    layer.calibrate(Z)
    assert_allclose(layer.predict(Z[:, :1]), trained[:, :1])


def test_adam_follows_the_published_update():
    rng = np.random.default_rng(0)
    ours, expected, mean, square = np.zeros((4, 5))
    adam = Adam(ours, 0.01)
    for t in range(1, 300):
        gradient = rng.normal(size=5) * [1, 1e3, 1e-3, 1e-8, 0]
        mean, square = 0.9 * mean + 0.1 * gradient, 0.999 * square + 0.001 * gradient**2
        expected -= 0.01 * mean / (1 - 0.9**t) / (np.sqrt(square / (1 - 0.999**t)) + 1e-8)
        adam.step(gradient)
    assert_allclose(ours, expected)


def test_log_losses_are_exact_far_from_zero():
    assert Sigmoid().loss(np.array([[-1000.0]]), np.array([[1.0]])) == 1000
    assert Softmax().loss(np.array([[1000.0, 0, 0]]), np.array([[0, 1.0, 0]])) == 1000


def test_an_unpickled_network_still_shares_one_buffer():
    network = Network(stack((3, 4, 1), np.random.default_rng(0)))
    copy = pickle.loads(pickle.dumps(network))
    assert_array_equal(copy.parameters, network.parameters)
    copy.weights[:] = 0
    assert not any(layer.W.any() for layer in copy.dense)
    assert all(layer.b.all() for layer in copy.dense)
