import numpy as np
import pytest

from hdptopics.errors import InputError
from hdptopics.findings import Topics
from hdptopics.findings.similarity import plane


def topics_of(weights, labels=None, ids=None, **tree):
    """Topics from one {word: count} for each."""
    words = sorted({word for topic in weights for word in topic})
    components = np.array([[topic.get(word, 0) + 0.01 for word in words] for topic in weights])
    return Topics(components, ids or range(len(weights)), components.sum(axis=1), words, labels, **tree)


def test_relevance_matches_its_definition():
    components = np.random.default_rng(0).gamma(1, 50, (4, 60)) + 2
    topics = Topics(components, range(4), components.sum(axis=1), [str(n) for n in range(60)])
    phi, corpus = components[2] / components[2].sum(), components.sum(axis=0) / components.sum()
    expected = np.argsort(-(0.6 * np.log(phi) + 0.4 * np.log(phi / corpus)))[:10]
    assert topics.words[2] == [str(n) for n in expected]


def test_a_word_that_all_topics_use_is_frequent_but_not_distinctive():
    topics = topics_of([{"thing": 100, f"own{n}": 80, f"also{n}": 40} for n in range(6)])
    assert topics.ranked("probability")[0][0] == "thing"
    assert topics.ranked("relevance")[0][0] == topics.ranked("frex")[0][0] == "own0"
    with pytest.raises(InputError, match="relevance, frex, probability"):
        topics.ranked("lift")


def test_a_small_topic_is_not_padded_with_words_that_it_never_uses():
    topics = topics_of([{"cat": 9, "dog": 5}, {f"w{n}": 10 for n in range(30)}])
    assert topics.words[0] == ["cat", "dog"]


def test_labels_skip_echoes_of_a_word():
    topics = topics_of([{"tax": 90, "taxes": 80, "new york": 70, "york": 60, "policy": 50}, {"other": 9}])
    assert topics.labels[0] == "tax, new york, policy"


def test_labels_differ_even_when_topics_do_not_and_the_oldest_keeps_the_best():
    same = {"red": 50, "green": 40, "blue": 30, "pink": 20}
    labels = topics_of([same] * 5, ids=[9, 2, 4, 5, 6], labels={6: "Colours"}).labels
    assert labels[2] == "red, green, blue"
    assert labels[6] == "Colours"
    assert len({frozenset(label.split(", ")) for label in labels.values()}) == 5


def test_the_table_is_ordered_by_share_and_keeps_ids():
    table = topics_of([{"small": 10}, {"large": 90}], ids=[7, 3]).table()
    assert [(row["id"], row["label"]) for row in table] == [(3, "large"), (7, "small")]
    assert [row["share"] for row in table] == pytest.approx([0.9, 0.1], abs=0.001)


def test_themes_are_the_trees_branches_and_are_named_by_what_they_share():
    rng = np.random.default_rng(0)
    family = rng.permutation(np.repeat(np.arange(6), [3, 3, 4, 4, 5, 6]))
    topics = topics_of(
        [
            {f"family{f}-{n}": rng.integers(10, 30) for n in range(8)} | {f"own{k}-{n}": 40 for n in range(8)}
            for k, f in enumerate(family)
        ],
        branches=[np.flatnonzero(family == f) for f in range(6)],
    )
    assert sorted(sorted(theme.topics) for theme in topics.themes) == sorted(
        np.flatnonzero(family == f).tolist() for f in range(6)
    )
    assert all(theme.name.startswith(f"family{family[theme.topics[0]]}") for theme in topics.themes)
    assert sum(theme.share for theme in topics.themes) == pytest.approx(1)


@pytest.mark.parametrize("count", [1, 2, 20, 500])
def test_every_topic_has_one_theme_and_a_place(count):
    components = np.random.default_rng(0).gamma(0.05, 100, (count, 800)) + 0.01
    words, branches = [f"w{n}" for n in range(800)], np.array_split(np.arange(count), min(count, 14))
    topics = Topics(components, range(count), components.sum(axis=1), words, branches=branches)
    assert sorted(topic for theme in topics.themes for topic in theme.topics) == list(range(count))
    assert len({theme.name for theme in topics.themes}) == len(branches)
    assert np.isfinite(plane(topics.similarity)).sum() == 2 * count


def test_a_phrase_gives_way_to_the_users_label_and_to_an_older_topics():
    phrases = {0: "Late parcel", 1: "late parcel", 2: "Refund"}
    labels = topics_of(
        [{"van": 9}, {"depot": 9}, {"money": 9}, {"tax": 9}], {3: "refund"}, phrases=phrases
    ).labels
    assert labels == {0: "Late parcel", 1: "depot", 2: "money", 3: "refund"}


def test_exported_topics_show_the_same():
    components = np.random.default_rng(0).gamma(0.05, 100, (6, 30_000)) + 0.01
    words, branches = [f"w{n}" for n in range(30_000)], [[0, 5], [1, 2, 3, 4]]
    topics = Topics(components, range(6), components.sum(axis=1), words, {1: "Mine"}, {2: "Phrase"}, branches)
    again = Topics.restore(*topics.export(), {1: "Mine"})
    assert (again.labels, again.words) == (topics.labels, topics.words)
    assert [theme[:2] for theme in again.themes] == [theme[:2] for theme in topics.themes]
