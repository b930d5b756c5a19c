import numpy as np
import pytest


@pytest.fixture
def run():
    """Twelve epochs. The validation loss is lowest at the fifth, and accuracy at the sixth."""
    epoch = np.arange(1, 13)
    return {
        "loss": (1 / epoch).tolist(),
        "accuracy": (1 - 0.5 / epoch).tolist(),
        "val_loss": (1 / epoch + epoch / 25).tolist(),
        "val_accuracy": (0.9 - 0.5 / epoch - epoch / 72).tolist(),
    }
