import json
import re
import subprocess
import sys

import numpy as np
from scored import days, summarise

from hdptopics.findings import Topics
from hdptopics.report import render
from hdptopics.report.content import group_profiles
from hdptopics.report.passages import passages

ONE_TOPIC = Topics(np.array([[9.0, 8, 7, 6, 5]]), [0], np.array([35]), [f"w{n}" for n in range(5)])


def data_of(report):
    return json.loads(re.search(r'id="data">(.*?)</script>', report.html, re.DOTALL)[1])


def test_a_report_can_be_written_without_documents_text_or_names(report_of):
    assert re.search(r"private\d", report_of(3).html)
    assert not re.search(r"private\d|secret\d", report_of(3, text=False).html)


def test_three_hundred_topics_with_long_examples_are_a_small_file(report_of):
    assert len(report_of(300, padding=300).html.encode()) < 3_000_000


def test_the_methods_paragraph_words_the_settings(report_of):
    prose = " ".join(
        report_of(3, settings={"method": "meanfield", "random_state": 0, "stem": True}).html.split()
    )
    for phrase in ("to 72 documents", "mean-field", "seed was 0.", "were stemmed.", "had 3 topics"):
        assert phrase in prose


def test_a_long_example_shows_its_telling_part():
    text = "preamble " * 120 + "w0 and w1" + " coda" * 200

    def marks(passage):
        return [(*match.span(), int(match[1])) for match in re.finditer(r"w(\d)", passage)]

    pieces = passages(ONE_TOPIC, summarise([[1.0]], texts=[text]), marks)[0][0]["pieces"]
    assert pieces[1:4] == ["w0", " and ", "w1"]
    assert pieces[0].startswith("…preamble")
    assert pieces[-1].endswith("coda…")


def test_a_stray_date_is_counted_but_not_drawn():
    dates = np.append(days("2024-01-01", "2024-12-31"), np.datetime64("1924-05-05"))
    report = render(ONE_TOPIC, summarise(np.ones((len(dates), 1)), dates=dates))
    assert data_of(report)["trend"]["slots"] == list(range(12))
    assert "Not drawn: 1 document dated" in report.html


def test_the_page_is_saved_as_utf8(report_of, tmp_path):
    report = report_of(1, extra="नमस्ते")
    report.save(tmp_path / "report.html")
    assert (tmp_path / "report.html").read_bytes().decode() == report.html


def test_no_heavy_library_is_imported():
    code = "import sys, hdptopics.report; print({'pandas', 'sklearn', 'numba'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_only_a_real_difference_sets_a_group_apart():
    rng = np.random.default_rng(0)
    topics = Topics(np.eye(60) + 0.1, range(60), np.ones(60), [f"w{n}" for n in range(60)])
    shares, groups = rng.dirichlet(np.full(60, 0.05), 4000), np.arange(4000) % 20
    shares[groups == 0] = 0.9 * shares[groups == 0] + 0.1 * np.eye(60)[7]
    planted, *alike = group_profiles(summarise(shares, groups=groups).groups, topics)
    assert [topic for topic, _, _ in planted["topics"]] == [7]
    assert sum(bool(group["topics"]) for group in alike) <= 1
