"""Each command's result as lines for a person to read."""

import shutil
import sys
from collections.abc import Iterator
from datetime import datetime
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from hdptopics.cli.terminal import Result

EXAMPLES = 2  # for each alert
LONGEST = 200  # characters of an example
MOST_EFFECTS = 30


def fitted(result: Result) -> Iterator[str]:
    yield from _table(result["topics"])
    yield ""
    yield from _repeats(result)
    yield f"{_count(len(result['topics']), 'topic')}. {_account(result)}"
    yield f"Open {Path(result['folder'], 'report.html')}. Your rows are in documents.csv beside it."


def updated(result: Result) -> Iterator[str]:
    yield from _repeats(result)
    if not result["rows"]:
        yield "There are no new rows, so nothing has changed."
        return
    yield f"Update {result['update']}: {_count(len(result['topics']), 'topic')}. {_account(result)}"
    if not result["changes"]:
        yield "No topic is new, growing or quiet."
    if result["refinements"]:
        steps = "; ".join(f"{step['topic']} {step['description']}" for step in result["refinements"])
        yield _fitted(f"The model refined itself, which is not news: {steps}.", "; ")
    for alert in result["changes"]:
        yield ""
        yield from _alert(alert)


def alerted(result: Result) -> Iterator[str]:
    if not result["alerts"]:
        yield "No update has brought news."
    for (update, date, source), alerts in groupby(result["alerts"], itemgetter("update", "date", "source")):
        yield f"Update {update}, {date}, {source}"
        for alert in alerts:
            yield from _alert(alert)
        yield ""


def applied(result: Result) -> Iterator[str]:
    yield f"Wrote {result['out']}. {_account(result)}"


def saved(result: Result) -> Iterator[str]:
    yield f"Wrote {_count(result['rows'], 'row')} to {result['out']}."


def listed(result: Result) -> Iterator[str]:
    yield from _table(result["topics"])


def paged(result: Result) -> Iterator[str]:
    if result["rows"]:
        yield "    row  topic  confidence  text"
    for row in result["rows"]:
        coded = f"{'':19}" if row["topic"] is None else f"{row['topic']:>5}  {row['confidence']:10.2f}  "
        yield f"{row['row']:>7}  {coded}{row['text'] or '(' + row['status'] + ')'}"
    shown = f"{len(result['rows']):,} of " if len(result["rows"]) < result["total"] else ""
    yield f"{shown}{_count(result['total'], 'row')}."


def coded(result: Result) -> Iterator[str]:
    if "topics" in result:
        yield from _table(result["topics"])
    if "out" in result:
        yield f"Wrote {_count(result['categories'], 'name')} to {result['out']}."


def corrected(result: Result) -> Iterator[str]:
    if not result["corrected"]:
        yield "No row has a topic there other than the one that it was given, so nothing has changed."
        return
    yield from _table(result["topics"])
    yield ""
    yield f"Corrected {_count(result['corrected'], 'row')}. {_count(result['moved'], 'other row')} moved."


def evaluated(result: Result) -> Iterator[str]:
    yield _account(result)
    yield f"Score       {result['score']:9.3f}  log-likelihood per word; higher is better"
    yield f"Perplexity  {result['perplexity']:9.1f}  lower is better"
    yield f"Coherence   {result['coherence']:9.3f}  mean NPMI of the topics' words, from -1 to 1"


def estimated(result: Result) -> Iterator[str]:
    clear = [row for row in result["effects"] if row["significant"]]
    if clear:
        yield "  id  points  95% interval    topic, and what is compared"
    for row in clear[:MOST_EFFECTS]:
        effect, low, high = (100 * row[name] for name in ("effect", "low", "high"))
        versus = f" against {row['baseline']}" if row["baseline"] else ""
        figures = f"{effect:+6.1f}  {low:+5.1f} to {high:+5.1f}"
        yield f"{row['topic']:>4}  {figures}  {row['label']}: {row['level']}{versus}"
    yield (
        f"{len(clear):,} of {_count(len(result['effects']), 'effect')} stand out, with false discoveries "
        f"held to 5%. All are in {Path(result['folder'], 'effects.csv')}."
    )


def drawn(result: Result) -> Iterator[str]:
    yield f"Wrote {', '.join(result['figures'])}."


def reported(result: Result) -> Iterator[str]:
    if result["rescored_rows"]:
        yield f"Scored {_count(result['rescored_rows'], 'row')} again."
    yield f"Wrote {result['report']}{'' if result['text'] else ', without any document text'}."


def recalled(result: Result) -> Iterator[str]:
    for entry in result["history"]:
        time = f"{datetime.fromisoformat(entry['time']).astimezone():%Y-%m-%d %H:%M}"
        yield f"{entry['step']:>4}  {time}  {entry['action']}{' (undone)' * entry['undone']}"


def undone(result: Result) -> Iterator[str]:
    held = f"{_count(len(result['topics']), 'topic')} and {_count(result['rows'], 'row')}"
    yield f"Took back the {result['undone']}. The run has {held}."


def _table(topics: list[Result]) -> Iterator[str]:
    """With weights, the share of rows is weighted, and the count is not."""
    stable = any("stability" in topic for topic in topics)
    yield f"  id     rows  of rows  of words  {'stability  ' * stable}topic"
    for topic in topics:
        counts = (
            f"{topic.get('documents', 0):>7,}  {topic.get('document_share', 0):7.1%}  {topic['share']:8.1%}"
        )
        stability = "" if topic.get("stability") is None else f"{topic['stability']:.2f}"
        yield _fitted(f"{topic['id']:>4}  {counts}  {f'{stability:>9}  ' * stable}{_described(topic)}")
        yield from _examples(topic.get("examples", []), 6)


def _described(topic: Result) -> str:
    """A label that only repeats the first words is left out."""
    repeats = set(topic["label"].split(", ")) <= set(topic["words"].split(", ")) and ", " in topic["label"]
    return topic["words"] if repeats else f"[{topic['label']}] {topic['words']}"


def _alert(alert: Result) -> Iterator[str]:
    yield f"{alert['kind']:<8} {alert['topic']} {alert['label']}: {alert['description']}"
    yield _fitted(f"{'':<9}{alert['words']}")
    yield from _examples(alert["examples"][:EXAMPLES], 9)


def _examples(examples: list[Result], indent: int) -> Iterator[str]:
    for example in examples:
        text = example["text"][:LONGEST] + ("..." if len(example["text"]) > LONGEST else "")
        yield f"{'':<{indent}}> " + (f"{example['id']}: {text}" if text else f"row {example['id']}")


def _fitted(items: str, between: str = ", ") -> str:
    """A line of items, less those that would wrap on a terminal."""
    width = shutil.get_terminal_size().columns
    if not sys.stdout.isatty() or len(items) < width:
        return items
    return items[:width].rpartition(between)[0] or items


def _repeats(result: Result) -> Iterator[str]:
    if result["repeated_rows"]:
        yield f"Skipped {_count(result['repeated_rows'], 'row')} that the run has already."


def _account(result: Result) -> str:
    unsure = f" {result['unsure']:,} {'is' if result['unsure'] == 1 else 'are'} unsure." * bool(
        result["unsure"]
    )
    left_out = ", ".join(f"{rows:,} {status}" for status, rows in result["status"].items() if status != "ok")
    if not left_out:
        return f"{_count(result['rows'], 'row')}, all with topics.{unsure}"
    return f"{_count(result['rows'], 'row')}: {result['status']['ok']:,} with topics, {left_out}.{unsure}"


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
