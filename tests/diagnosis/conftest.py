import numpy as np
import pytest
from sklearn.model_selection import cross_val_score


@pytest.fixture
def replay():
    """Runs every trial's code, and holds its error to what scikit-learn measures for the result."""

    def check(diagnosis, model, X, y, cv, scoring="neg_mean_squared_error", top=0, rel=1e-5):
        assert diagnosis.trials
        for trial in diagnosis.trials:
            names = {"model": model}
            exec(trial.code, names)
            assert "\n" not in trial.code
            assert type(names["model"]) is type(trial.model)
            for built in (names["model"], trial.model)[: 1 + (trial is diagnosis.trials[0])]:
                scores = cross_val_score(built, X, y, cv=cv, scoring=scoring, error_score="raise")
                error = top - np.mean(scores)
                assert error == pytest.approx(trial.validation_error, rel=rel), trial.code
            assert trial.gain == pytest.approx(diagnosis.validation_error - error, abs=rel * error)

    return check
