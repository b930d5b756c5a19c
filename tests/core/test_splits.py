import numpy as np
import pytest
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.model_selection import GroupKFold, KFold

import biasvar as bv
from biasvar._engine.splits import make_splits, nested_order
from biasvar._inputs import check_data


def rows(seed, classify, grouped):
    rng = np.random.default_rng(seed)
    n = rng.integers(80, 200)
    y = np.sort(rng.choice(3, n, p=[0.6, 0.25, 0.15]))
    groups = rng.integers(20, size=n) if grouped else None
    return check_data(DummyClassifier() if classify else DummyRegressor(), np.arange(n), y, groups)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("classify", [False, True])
@pytest.mark.parametrize("grouped", [False, True])
def test_folds_validate_each_row_once_and_never_on_its_own_training(seed, classify, grouped):
    data = rows(seed, classify, grouped)
    splits, everything = make_splits(5, data, seed), list(range(len(data.y)))
    assert sorted(np.concatenate([held for _, held in splits])) == everything
    for train, held in splits:
        assert sorted([*train, *held]) == everything
        if grouped:
            assert not set(data.groups[train]) & set(data.groups[held])
        elif classify:
            assert (np.abs(np.bincount(data.y[held]) - np.bincount(data.y) / 5) < 1).all()


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("grouped", [False, True])
def test_prefixes_hold_every_class_and_groups_arrive_whole(seed, grouped):
    data = rows(seed, True, grouped)
    order = nested_order(np.arange(len(data.y)), data, np.random.default_rng(seed))
    assert sorted(order) == list(range(len(data.y)))
    assert set(data.y[order[:3]]) == {0, 1, 2}
    if grouped:
        assert np.count_nonzero(np.diff(data.groups[order[3:]])) < 20
    else:
        assert (
            np.abs(np.bincount(data.y[order[:40]]) - np.bincount(data.y) * 40 / len(order)) < 2
        ).all()


def test_a_splitter_may_not_ignore_groups():
    data = rows(0, False, True)
    assert len(make_splits(GroupKFold(4), data, 0)) == 4
    with pytest.raises(ValueError, match="one group in both"):
        make_splits(KFold(4).split(data.X), data, 0)


def test_an_unseeded_splitter_is_seeded_on_a_copy():
    data, splitter = rows(0, False, False), KFold(shuffle=True)
    assert (make_splits(splitter, data, 1)[0][1] == make_splits(splitter, data, 1)[0][1]).all()
    assert splitter.random_state is None


def test_split_rows_shuffles_and_partitions():
    parts = bv.split_rows(101, (0.7, 0.3), random_state=1)
    assert [len(part) for part in parts] == [71, 30]
    assert sorted(np.concatenate(parts)) == list(range(101))
    assert parts[1].min() < 50
    with pytest.raises(ValueError, match="sum to 1"):
        bv.split_rows(100, (70, 30))
    with pytest.raises(ValueError, match="too few"):
        bv.split_rows(2)
