import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
from reports import report_of
from scored import days, findings_of, summarise

from hdptopics.report import render
from hdptopics.report.bundle import bundle
from hdptopics.report.topics import LONGEST_TEXT


def data_of(report):
    return json.loads(re.search(r'id="data">(.*?)</script>', report.html, re.DOTALL)[1])


def test_a_report_can_be_written_without_text_names_or_rare_words():
    assert re.search(r"private\d", report_of(3).html)
    without = report_of(3, text=False)
    assert not re.search(r"private\d|secret\d", without.html)
    assert data_of(without)["vocabularies"] == {}


def test_three_hundred_topics_with_long_examples_are_a_small_file():
    assert len(report_of(300, padding=100).html.encode()) < 4_000_000


def test_an_example_is_whole_up_to_a_limit_and_then_says_what_is_left_out():
    texts = ["a" * LONGEST_TEXT, "b" * (LONGEST_TEXT + 7)]
    (topic,) = data_of(render(findings_of(summarise([[1.0], [0.9]]), texts)))["topics"]
    assert [(len(each["text"]), each["cut"]) for each in topic["examples"]] == [
        (LONGEST_TEXT, 0),
        (LONGEST_TEXT, 7),
    ]


def test_a_stray_date_is_counted_but_not_drawn():
    dates = np.append(days("2024-01-01", "2024-12-31"), np.datetime64("1924-05-05"))
    trend = data_of(render(findings_of(summarise(np.ones((len(dates), 1)), dates=dates))))["trend"]
    assert (trend["slots"], trend["strays"]) == (list(range(12)), 1)


def test_the_page_is_saved_as_utf8(tmp_path):
    report = report_of(1, extra="नमस्ते")
    report.save(tmp_path / "report.html")
    assert (tmp_path / "report.html").read_bytes().decode() == report.html


def test_no_heavy_library_is_imported():
    code = "import sys, hdptopics.report; print({'pandas', 'sklearn', 'numba'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_module_is_bundled_once_and_before_those_that_need_it(tmp_path):
    for name, source in {
        "main.js": 'import { a } from "./a.js";\nimport { b } from "./b.js";\nsecond(a, b);\n',
        "a.js": 'import { b } from "./b.js";\nexport const a = first(b);\n',
        "b.js": "export function b() {}\n",
    }.items():
        Path(tmp_path, name).write_text(source)
    script = bundle(tmp_path / "main.js")
    assert re.findall(r"function b|first|second|import|export", script) == ["function b", "first", "second"]
