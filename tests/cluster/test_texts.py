"""`TopicModel` on worker processes gives what it gives on one machine."""

import numpy as np
import pandas as pd
import pytest
from topic_model.support import ENCODERS, SURVEY, TEXTS, survey_model

from hdptopics import TopicModel

bag = pytest.importorskip("dask.bag")
dataframe = pytest.importorskip("dask.dataframe")


@pytest.mark.parametrize("encoder", ENCODERS)
def test_bags_and_series(client, encoder):
    model = TopicModel(encoder=encoder).fit(bag.from_sequence(SURVEY, npartitions=5))
    assert sum(map(len, model.last_documents())) == len(SURVEY)
    model.partial_fit(bag.from_sequence(TEXTS, npartitions=3))
    local, rows = survey_model(encoder).partial_fit(TEXTS), [*SURVEY, None]
    for each in (model, local):
        each.correct(SURVEY[:1], ["Mine"])
    series = dataframe.from_pandas(pd.Series(rows), npartitions=3)
    assert np.array_equal(np.asarray(model.transform(series)), model.transform(rows))
    assert np.array_equal(model.predict(series), local.predict(rows))
    assert model.events_ == local.events_
