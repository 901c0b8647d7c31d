from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from scored import coded, days

from hdptopics.errors import InputError
from hdptopics.findings import Findings, Summary, Topics
from hdptopics.findings.effects import effects
from hdptopics.findings.figures import available, effects_figure, image

LABEL = r"<b> $5 or $\frac"
TOPICS = Topics(np.eye(2) + 0.01, [3, 7], np.ones(2), ["bus", "rent"], {7: LABEL})
GROUPS = ["north", "south"] * 20
ROWS = coded(np.eye(2)[[0, 1, 1, 1] * 10], [3, 7], dates=np.repeat(days("2020", "2023"), 10), groups=GROUPS)
FINDINGS = Findings(TOPICS, Summary.of(ROWS))


def drawn(name):
    if name == "effects":
        return effects_figure(effects([ROWS], pd.DataFrame({"x": GROUPS}), "x", labels=TOPICS.labels))
    return FINDINGS.figure(name)


@pytest.mark.parametrize("name", ["topics", "trends", "groups", "effects"])
def test_a_label_stays_text(name):
    assert LABEL in ElementTree.fromstring(image(drawn(name), "svg")).itertext()


def test_figures_show_the_tables_numbers():
    assert [bar.get_width() for bar in drawn("topics").axes[0].patches] == [0.75, 0.25]
    assert drawn("trends").axes[0].lines[0].get_ydata().tolist() == [0.7, 0.8, 0.7, 0.8]
    assert drawn("groups").axes[1].collections[1].get_offsets()[:, 0].tolist() == [1, 0]
    assert sorted(drawn("effects").axes[0].collections[1].get_offsets()[:, 0]) == pytest.approx([-50, 50])


@pytest.mark.parametrize(("format", "start"), [("pdf", b"%PDF"), ("png", b"\x89PNG")])
def test_other_formats(format, start):
    assert image(drawn("topics"), format).startswith(start)


def test_a_figure_needs_its_column():
    assert available(Findings(TOPICS)) == ["topics"]
    with pytest.raises(InputError, match="Trends need dates"):
        Findings(TOPICS).figure("trends")
