import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def houses():
    """Whole-number prices that curve with size, which a linear model must underfit."""
    rng = np.random.default_rng(0)
    size, city = rng.uniform(-2, 2, 80).round(2), rng.choice(["Bonn", "Köln", "Ulm"], 80)
    price = 300 + 50 * size**2 + 20 * (city == "Ulm") + rng.normal(0, 10, 80)
    return pd.DataFrame({"size": size, "city": city, "price": price.round().astype(int)})


@pytest.fixture
def save(tmp_path):
    def save(frame, name="houses.csv"):
        frame.to_csv(tmp_path / name, index=False)
        return tmp_path / name

    return save
