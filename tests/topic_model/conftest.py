import pytest
from topic_model.support import ENCODERS, planted_model


@pytest.fixture(params=ENCODERS)
def encoder(request):
    return request.param


@pytest.fixture
def model(encoder):
    return planted_model(encoder)
