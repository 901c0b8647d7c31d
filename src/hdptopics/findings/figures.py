"""Figures for a paper, as Matplotlib figures. They are a page wide, and read in grey as well."""

from collections.abc import Callable, Sequence
from io import BytesIO
from math import ceil
from textwrap import wrap
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from hdptopics.errors import InputError

if TYPE_CHECKING:
    from pandas import DataFrame

    from hdptopics.findings.findings import Findings

FORMATS = ("svg", "pdf", "png")
WIDTH, LINE = 6.5, 0.16  # inches
INK, FAINT = "#1f5a96", "#9a9a9a"
MOST_LINES = 25
MOST_PANELS = 12
PANELS_ACROSS = 4
TINY_GROUP = 10  # rows; the intervals of fewer would squeeze every other panel
LONGEST_LABEL = 42
STYLE: dict[Any, Any] = {
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "text.parse_math": False,  # a label's dollar signs are text
}


def available(findings: "Findings") -> list[str]:
    """The names of the figures that these findings have."""
    summary = findings.summary
    has = {"topics": True, "trends": len(summary.span), "groups": len(summary.spellings.keys)}
    return [name for name, known in has.items() if known]


def figure(findings: "Findings", name: str, topics: Sequence[int] | None = None) -> Figure:
    """The "topics", their "trends" or their "groups": of these ids, or else of the commonest."""
    if name not in available(findings):
        raise InputError(
            f"There is no figure {name!r}, only {', '.join(available(findings))}. "
            "Trends need dates, and groups need groups."
        )
    draw, most = _FIGURES[name]
    if topics is None:
        topics = [record["id"] for record in findings.topic_records()[:most]]
    if unknown := set(topics) - set(findings.topics.ids):
        raise InputError(f"There is no topic {min(unknown)}.")
    with rc_context(STYLE):
        return draw(findings, list(topics))


def effects_figure(effects: "DataFrame") -> Figure:
    """Each effect with its interval, a panel for each level. Of a long table, the first topics and levels."""
    if effects.empty:
        raise InputError("There are no effects to draw.")
    levels = sorted(effects["level"].unique()[:MOST_PANELS])
    shown = effects[effects["level"].isin(levels)]
    most = MOST_LINES if len(levels) <= PANELS_ACROSS else MOST_PANELS
    shown = shown[shown["topic"].isin(shown["topic"].unique()[:most])]
    order = shown.groupby("topic")["effect"].mean().sort_values(ascending=False).index
    by, baseline = shown.iloc[0][["by", "baseline"]]
    with rc_context(STYLE):
        page, panels = _grid(len(levels), 0.5 + LINE * len(order))
        for axes, level in zip(panels, levels, strict=True):
            rows = shown[shown["level"] == level]
            lines = order.get_indexer(rows["topic"])
            axes.axvline(0, color=FAINT, linewidth=0.6)
            axes.hlines(lines, 100 * rows["low"], 100 * rows["high"], INK, linewidth=1)
            filling = np.where(rows["significant"], INK, "white")
            axes.scatter(100 * rows["effect"], lines, 14, filling, edgecolors=INK, linewidths=0.8, zorder=3)
            axes.set_title(_title(level if baseline else f"{by}, {level}", 16 if baseline else 60))
            axes.xaxis.set_major_locator(MaxNLocator(3 if len(levels) > 1 else 7))
            _label_lines(axes, shown.groupby("topic")["label"].first()[order].tolist())
        measure = f"Difference in share from {baseline}" if baseline else "Change in share"
        page.supxlabel(
            f"{measure}, in percentage points, with 95% intervals.\n"
            "Filled: significant, with 5% false discoveries.",
            fontsize="medium",
        )
    return page


def image(page: Figure, format: str) -> bytes:
    """A figure as the content of a file."""
    if format not in FORMATS:
        raise InputError(f"A figure can be {', '.join(FORMATS)}; not {format!r}.")
    content = BytesIO()
    with rc_context({"svg.fonttype": "none", "pdf.fonttype": 42}):  # text stays text, as journals ask
        page.savefig(content, format=format, dpi=300)
    return content.getvalue()


def _topics(findings: "Findings", topics: list[int]) -> Figure:
    records = {record["id"]: record for record in findings.topic_records()}
    counted = bool(findings.summary.documents)
    page, (axes,) = _grid(1, 0.5 + LINE * len(topics))
    shares = [records[topic]["document_share" if counted else "share"] for topic in topics]
    bars = axes.barh(range(len(topics)), shares, 0.7, color=INK)
    if counted:
        axes.bar_label(bars, [f"{records[topic]['documents']:,}" for topic in topics], padding=2)
    _label_lines(axes, [records[topic]["label"] for topic in topics])
    axes.xaxis.set_major_formatter(_percent)
    axes.margins(x=0.08)
    part = f" ({len(topics)} of {len(records)} topics)" * (len(topics) < len(records))
    axes.set_xlabel(f"{_share(findings)} of {'documents, and their number' if counted else 'words'}{part}")
    return page


def _trends(findings: "Findings", topics: list[int]) -> Figure:
    trend = findings.trend()
    assert trend is not None
    shown = trend.without_strays()
    steps, names = np.array(trend.steps[shown]), trend.names[shown]
    ticks = np.unique(np.linspace(0, len(steps) - 1, 2 if len(names[0]) > 7 else 3).round().astype(int))
    page, panels = _grid(len(topics), 1.45)
    for axes, topic in zip(panels, topics, strict=True):
        share, low, high = (a[shown, trend.ids.index(topic)] for a in (trend.share, trend.low, trend.high))
        axes.fill_between(steps, low, high, color=INK, alpha=0.2, linewidth=0)
        axes.plot(steps, share, color=INK, linewidth=1, marker="o", markersize=1.5)
        axes.set_title(_title(findings.topics.labels[topic], 24))
        axes.set_xticks(
            steps[ticks], [names[tick] for tick in ticks], rotation=40, horizontalalignment="right"
        )
        axes.yaxis.set_major_formatter(_percent)
    # A period of a few rows has an interval that would flatten every line.
    highest = trend.share[shown][:, np.isin(trend.ids, topics)].max()
    panels[0].set_ylim(0, min(1, 1.3 * highest) or 1)
    page.supylabel(f"{_share(findings)} by {trend.period}, with 95% intervals", fontsize="medium")
    return page


def _groups(findings: "Findings", topics: list[int]) -> Figure:
    groups = findings.groups()
    assert groups is not None
    largest = np.sort(np.argsort(-groups.documents, kind="stable")[:MOST_PANELS])
    largest = largest[groups.documents[largest] >= min(TINY_GROUP, groups.documents.max())]
    columns = [groups.ids.index(topic) for topic in topics]
    page, panels = _grid(len(largest), 0.5 + LINE * len(topics))
    for axes, row in zip(panels, largest, strict=True):
        axes.hlines(range(len(topics)), groups.low[row, columns], groups.high[row, columns], INK, linewidth=1)
        axes.scatter(groups.share[row, columns], range(len(topics)), 14, INK)
        axes.set_title(f"{_title(groups.names[row], 16)}\nn = {groups.documents[row]:,}")
        axes.xaxis.set_major_formatter(_percent)
        axes.xaxis.set_major_locator(MaxNLocator(2, steps=[1, 2, 5]))
        _label_lines(axes, [findings.topics.labels[topic] for topic in topics])
    page.supxlabel(f"{_share(findings)} in each group, with 95% intervals", fontsize="medium")
    return page


_FIGURES: dict[str, tuple[Callable[["Findings", list[int]], Figure], int]] = {
    "topics": (_topics, MOST_LINES),
    "trends": (_trends, MOST_PANELS),
    "groups": (_groups, MOST_PANELS),
}


def _grid(count: int, height: float) -> tuple[Figure, list[Axes]]:
    """Panels of this height, with the same axes."""
    down = ceil(count / PANELS_ACROSS)
    across = ceil(count / down)
    page = Figure((WIDTH, 0.4 + height * down), layout="constrained")
    panels = page.subplots(down, across, sharex=True, sharey=True, squeeze=False).ravel().tolist()
    for number in range(count, len(panels)):
        panels[number].remove()
        panels[number - across].tick_params(labelbottom=True)
    return page, panels[:count]


def _label_lines(axes: Axes, labels: list[str]) -> None:
    axes.set_yticks(range(len(labels)), [_cut(label, LONGEST_LABEL) for label in labels], parse_math=False)
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.set_axisbelow(True)
    axes.grid(axis="y", color="#eeeeee", linewidth=0.5)


def _percent(share: float, _: float) -> str:
    return f"{100 * share:g}%"


def _share(findings: "Findings") -> str:
    return "Weighted share" if findings.summary.weighted else "Share"


def _title(text: str, width: int) -> str:
    return "\n".join(wrap(text, width, max_lines=2, placeholder="…"))


def _cut(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"
