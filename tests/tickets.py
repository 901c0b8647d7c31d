"""A small run of support tickets on planted subjects, for the tests of the workbench."""

import shutil
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from hdptopics import Run

SUBJECTS = {
    "parcel": "parcel courier delivery tracking customs doorstep depot van",
    "invoice": "invoice refund charged payment receipt discount billing tax",
    "password": "password login locked username reset authenticator session signin",
    "printer": "printer toner cartridge jammed paper firmware ink tray",
}
NEWS = "flood basement water leak damp pipe plumber ceiling"
TAGS = '</script><b class="theirs">bold</b><img src="picture.png">'
EACH = 60
MIXED = 12

_home = TemporaryDirectory(prefix="hdptopics-tests-")


def tickets(subjects, each, day="2025-03-03", seed=0):
    rng = np.random.default_rng(seed)
    texts = [" ".join(rng.choice(words.split(), 5)) for _ in range(each) for words in subjects]
    days = np.datetime64(day) + np.arange(len(texts)) * 6 // len(texts)
    return pd.DataFrame(
        {
            "message": texts,
            "opened": days.astype(str),
            "office": rng.choice(["North", "South", TAGS], len(texts)),
        }
    )


def week():
    """Rows take the subjects in turn. The last ones are unsure, as they have a word of each subject."""
    plain = tickets(SUBJECTS.values(), EACH)
    plain.loc[0, "message"] += f" zeppelins {TAGS}"
    mixed = plain.tail(MIXED).assign(
        message=[
            " ".join(words.split()[(n + k * (n // 8)) % 8] for k, words in enumerate(SUBJECTS.values()))
            for n in range(MIXED)
        ]
    )
    return pd.concat([plain, mixed], ignore_index=True)


@cache
def _fitted():
    out = Path(_home.name, "run")
    Run.fit(
        week(), out=out, text="message", date="opened", group="office", encoder="none", n_topics=len(SUBJECTS)
    )
    return out


def fresh_run(folder):
    return Run(shutil.copytree(_fitted(), folder))


def ids(run):
    """Each subject's topic."""
    return dict(zip(SUBJECTS, (row.topic for row in run.page(offset=4, limit=4).rows), strict=True))
