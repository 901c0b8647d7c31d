import json

import numpy as np
import pytest
from scored import Event, summarise

from hdptopics.findings import Change, Summary, compare

WEIGHTS = 1 / np.arange(1, 41)


def batch(size, seed, update=1, factors=None, concentration=1.0):
    weights = WEIGHTS * [(factors or {}).get(topic, 1) for topic in range(40)]
    shares = np.random.default_rng(seed).dirichlet(concentration * weights / weights.sum(), size)
    return summarise(shares, update=update)


def kinds(changes):
    return [(change.kind, change.topic) for change in changes]


@pytest.mark.parametrize(("size", "concentration"), [(1, 1), (10, 0.2), (100, 1), (100, 10), (500, 0.2)])
def test_batches_like_the_past_seldom_raise_an_alarm(size, concentration):
    past = batch(2000, 1000, 0, concentration=concentration)
    alarms = [compare(past, batch(size, seed, concentration=concentration), []) for seed in range(100)]
    assert sum(map(bool, alarms)) <= 5


def test_planted_growth_and_silence_are_found():
    changes = compare(batch(2000, 0, 0), batch(500, 1, factors={9: 4, 2: 1e-6}), [])
    assert kinds(changes) == [("growing", 9), ("quiet", 2)]
    assert changes[1].before == pytest.approx(WEIGHTS[2] / WEIGHTS.sum(), rel=0.2)
    assert changes[1].sentence().startswith("0.0% of the new documents, ")
    assert [Change(**record) for record in json.loads(json.dumps([c._asdict() for c in changes]))] == changes


def test_absence_from_a_small_batch_is_not_silence():
    assert compare(batch(2000, 0, 0), batch(10, 1, factors={2: 1e-6}), []) == []


def test_a_lasting_change_stops_being_news():
    past, announced = batch(20000, 0, 0), []
    for update in range(1, 9):
        new = batch(500, update, update, {9: 4})
        announced.append(("growing", 9) in kinds(compare(past, new, [])))
        past += new
    assert announced[0]
    assert not any(announced[4:])


def test_births_splits_and_merges_are_not_also_called_growing_or_quiet():
    past = summarise(np.tile([0.6, 0.1, 0.3], (2000, 1)))
    events = [Event("merged", 1, (1, 2)), Event("split", 3, (0,)), Event("born", 4, ())]
    past.follow(events, [0, 1, 3, 4], None)
    changes = compare(
        past, summarise(np.tile([0.2, 0.4, 0.3, 0.1], (500, 1)), [0, 1, 3, 4], update=1), events
    )
    assert [change[:3] for change in changes] == [("new", 4, []), ("split", 3, [0]), ("merged", 1, [2])]


def test_a_curation_is_a_change_without_shares():
    (change,) = compare(batch(10, 0), Summary(), [Event("split", 40, (3,))])
    assert change.sentence() == "split from topic 3"
