"""Put the findings, the template, the styles and the scripts into one page."""

from base64 import b64encode
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from hashlib import sha256
from html import escape
from importlib.resources import files
from os import PathLike
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from hdptopics import __version__
from hdptopics.core import storage
from hdptopics.findings import Change, Summary, Topics
from hdptopics.findings.lineage import Event
from hdptopics.report import content
from hdptopics.report.passages import Marks, passages

STYLES = ("base.css", "views.css", "charts.css", "print.css")
SCRIPTS = ("dom.js", "charts.js", "topic.js", "map.js", "timeline.js", "search.js", "router.js")


@dataclass(frozen=True)
class Report:
    """A finished page. As the last value in a notebook cell, it is shown there."""

    html: str = field(repr=False)

    def save(self, path: str | PathLike[str]) -> None:
        with storage.atomic(Path(path)) as temporary:
            temporary.write_bytes(self.html.encode(errors="replace"))

    def _repr_html_(self) -> str:
        # The frame keeps the page's styles and scripts apart from the notebook's.
        frame = 'title="Topic report" sandbox="allow-scripts" style="width:100%;height:760px;border:0"'
        return f'<iframe {frame} srcdoc="{escape(self.html)}"></iframe>'


def render(
    topics: Topics,
    summary: Summary | None = None,
    *,
    title: str = "Topics",
    events: Iterable[Event] = (),
    history: Sequence[Any] = (),
    changes: Iterable[Change] = (),
    settings: Mapping[str, Any] | None = None,
    notes: Iterable[str] = (),
    marks: Marks | None = None,
    text: bool = True,
) -> Report:
    """Write the report of a model and, with a summary, of the documents that it has scored.

    `history` has the model's `documents`, `topics` and `score` in each round. `marks` finds the modelled
    words in a text. With `text=False`, no document's text or name is in the page.
    """
    summary = summary or Summary()
    examples = passages(topics, summary, marks) if text else {}
    data: dict[str, Any] = {
        "topics": content.topic_records(topics, summary, list(events), examples),
        "themes": [theme._asdict() for theme in topics.themes],
        "trend": content.trend_record(summary.trend(), topics),
        "groups": content.group_records(summary.by_group(), topics),
        "history": content.learning_curve(history),
    }
    style, script = _asset(STYLES), _asset(SCRIPTS)
    page = _template().render(
        data=data,
        topics={record["id"]: record for record in data["topics"]},
        profiles=content.group_profiles(summary.groups, topics),
        changes=[change for change in changes if change.topic in topics.shares],
        summary=summary,
        vocabulary=sum(map(bool, topics.vocabulary)),
        title=title,
        settings=dict(settings or {}),
        notes=list(notes),
        text=text,
        version=__version__,
        style=style,
        script=script,
        policy=f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}; "
        "base-uri 'none'; form-action 'none'",
    )
    return Report(page)


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader(__package__, "templates"),
        autoescape=True,
        undefined=StrictUndefined,
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    environment.filters["percent"] = lambda share: f"{share:.1%}" if not 0 < share < 0.0005 else "<0.1%"
    environment.filters["counted"] = lambda n, noun: f"{n:,} {noun}{'' if n == 1 else 's'}"
    return environment.get_template("page.html")


def _asset(names: Iterable[str]) -> str:
    return "\n".join((files(__package__) / "assets" / name).read_text(encoding="utf-8") for name in names)


def _digest(source: str) -> str:
    """How a Content-Security-Policy names the one inline script or style that may run."""
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"
