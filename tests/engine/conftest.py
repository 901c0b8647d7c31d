import copy

import pytest
from engine.support import small_model


@pytest.fixture(params=["predictive", "meanfield"])
def method(request):
    return request.param


@pytest.fixture
def model(method):
    """A model of `SMALL`, which the test may change."""
    return copy.deepcopy(small_model(method))
