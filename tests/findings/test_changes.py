import json

import numpy as np
import pytest
from scored import summarise

from hdptopics.findings import Change, Summary
from hdptopics.findings.changes import BASELINE_ROWS, baseline, compare, refinements
from hdptopics.tree import Event

WEIGHTS = 1 / np.arange(1, 41)


def batch(size, update, factors=None, concentration=0.3, seed=None):
    weights = WEIGHTS * [(factors or {}).get(topic, 1) + 1e-9 for topic in range(40)]
    rng = np.random.default_rng(update if seed is None else seed)
    return summarise(rng.dirichlet(concentration * weights / weights.sum(), size), update=update)


def feed(days, size=300, events=()):
    """The alerts of each day, given the factors by which topics are commoner on each."""
    batches, alerts = [batch(2000, 0, days[0])], []
    for update, factors in enumerate(days[1:], 1):
        batches.append(batch(size, update, factors))
        alerts += compare(sum(batches[-15:-1], Summary()), batches[-1], events, alerts)
    return [(alert.update, alert.kind, alert.topic) for alert in alerts]


def kinds(changes):
    return [(change.kind, change.topic) for change in changes]


@pytest.mark.parametrize(("size", "concentration"), [(4, 0.1), (10, 0.2), (100, 0.1), (100, 10), (500, 0.2)])
def test_batches_like_the_past_seldom_raise_an_alarm(size, concentration):
    past = batch(2000, 0, concentration=concentration)
    alarms = [compare(past, batch(size, 1, None, concentration, seed), []) for seed in range(1, 101)]
    assert sum(map(bool, alarms)) <= 2


def test_growth_and_silence_are_found_and_the_greatest_is_first():
    new = batch(500, 1, {9: 4, 20: 20, 2: 0})
    changes = compare(batch(2000, 0), new, [])
    assert kinds(changes) == [("growing", 20), ("quiet", 2), ("growing", 9)]
    assert changes[1].before == pytest.approx(WEIGHTS[2] / WEIGHTS.sum(), rel=0.2)
    assert changes[1].sentence().startswith("0 documents, 0.0% of the new ones, ")
    assert changes[0].documents == pytest.approx(500 * changes[0].after, rel=0.1)
    assert changes[0].examples == new.candidates.rows(20)
    assert [Change(**record) for record in json.loads(json.dumps([c._asdict() for c in changes]))] == changes


def test_a_small_batch_is_neither_silence_nor_growth():
    assert compare(batch(2000, 0), batch(10, 1, {2: 0}), []) == []
    assert compare(batch(4000, 0, {39: 0}), summarise(np.eye(40)[[39, 39, 0, 1]], update=1), []) == []


def test_a_lasting_rise_or_fall_is_announced_once():
    assert feed([{}] * 3 + [{9: 6}] * 20) == [(3, "growing", 9)]
    assert feed([{}] * 3 + [{1: 0}] * 20) == [(3, "quiet", 1)]


def test_a_new_story_is_not_then_growing_nor_quiet_when_it_ends():
    days = [{9: 0}] * 2 + [{9: 4}, {9: 8}, {9: 8}, {9: 8}] + [{9: 0}] * 20
    assert feed(days, events=[Event("born", 9, (), 1.0, 2)]) == [(2, "new", 9)]


def test_a_story_that_flares_again_long_after_is_news_again():
    days = [{}] * 2 + [{20: 20}] + [{}] * 16 + [{20: 20}]
    assert feed(days) == [(2, "growing", 20), (19, "growing", 20)]


def test_a_part_split_from_an_announced_topic_is_not_announced_again():
    days = [{8: 0, 9: 0}] * 2 + [{8: 0, 9: 6}, {8: 5, 9: 1}]
    events = [Event("born", 9, (), 1.0, 2), Event("split", 8, (9,), 1.0, 3)]
    assert feed(days, events=events) == [(2, "new", 9)]


def test_a_topic_that_swings_from_day_to_day_is_not_news_each_time():
    rng = np.random.default_rng(0)
    days = [dict(enumerate(rng.gamma(2, 0.5, 40))) for _ in range(40)]
    assert len([alert for alert in feed(days) if alert[0] > 10]) < 15


def test_a_birth_that_earlier_rows_had_too_is_no_news():
    assert compare(batch(2000, 0), batch(300, 1), [Event("born", 3, (), 1.0, 1)]) == []


def test_splits_and_merges_are_refinements():
    events = [Event("merged", 1, (1, 2), 0, 1), Event("split", 3, (0,), 0, 1), Event("born", 4, (), 0, 1)]
    assert [(r.topic, r.sentence()) for r in refinements(events)] == [
        (1, "took in topic 2"),
        (3, "split from topic 0"),
    ]


def test_the_baseline_is_bounded_recent_and_spread_over_a_large_file():
    assert baseline([]).tolist() == []
    assert baseline([3, 0, 2]).tolist() == [0, 1, 2, 3, 4]
    rows = baseline([100_000, 100])
    assert len(np.unique(rows)) == BASELINE_ROWS
    assert np.histogram(rows, [0, 50_000, 100_000, 100_100])[0].tolist() == [1950, 1950, 100]
    assert baseline([1000] * 100).min() == 86_000
    assert baseline([10] * 1000).tolist() == list(range(6000, 10_000))
