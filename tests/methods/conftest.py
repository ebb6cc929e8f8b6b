import numpy as np
import pytest


@pytest.fixture
def labels():
    return np.repeat(np.arange(5), [4, 5, 6, 7, 8])


@pytest.fixture
def faces(labels):
    """Thirty 12×8 pictures of five made-up people, who are easy to tell apart."""
    random = np.random.default_rng(0)
    return random.uniform(40, 200, (5, 12, 8))[labels] + random.normal(0, 8, (30, 12, 8))
