"""Each command's result as lines for a person to read."""

import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from hdptopics.cli.terminal import Result

EXAMPLES = 2  # for each change
LONGEST = 200  # characters of an example


def fitted(result: Result) -> Iterator[str]:
    yield from _table(result["topics"])
    yield ""
    yield f"{_count(len(result['topics']), 'topic')}. {_account(result)}"
    yield f"Open {Path(result['folder'], 'report.html')}. Your rows are in documents.csv beside it."


def updated(result: Result) -> Iterator[str]:
    if result["repeated_rows"]:
        yield f"Skipped {_count(result['repeated_rows'], 'row')} whose id and text the run has already."
    if not result["rows"]:
        yield "There are no new rows, so nothing has changed."
        return
    yield f"Update {result['update']}: {_count(len(result['topics']), 'topic')}. {_account(result)}"
    if not result["changes"]:
        yield "No topic is new, growing, split, merged or quiet."
    for change in result["changes"]:
        yield ""
        yield f"{change['kind']:<8} {change['topic']} {change['label']}: {change['description']}"
        yield _fitted(f"{'':<9}{change['words']}")
        yield from _examples(change["examples"][:EXAMPLES], 9)


def applied(result: Result) -> Iterator[str]:
    yield f"Wrote {result['out']}. {_account(result)}"


def listed(result: Result) -> Iterator[str]:
    yield from _table(result["topics"])


def evaluated(result: Result) -> Iterator[str]:
    yield _account(result)
    yield f"Score       {result['score']:9.3f}  log-likelihood per word; higher is better"
    yield f"Perplexity  {result['perplexity']:9.1f}  lower is better"
    yield f"Coherence   {result['coherence']:9.3f}  mean NPMI of the topics' words, from -1 to 1"


def reported(result: Result) -> Iterator[str]:
    if result["rescored_rows"]:
        yield f"Scored {_count(result['rescored_rows'], 'row')} again."
    yield f"Wrote {result['report']}{'' if result['text'] else ', without any document text'}."


def undone(result: Result) -> Iterator[str]:
    held = f"{_count(len(result['topics']), 'topic')} and {_count(result['rows'], 'row')}"
    yield f"Took back the {result['undone']}. The run has {held}."


def _table(topics: list[Result]) -> Iterator[str]:
    yield "  id   share  words"
    for topic in topics:
        # An automatic label is made of the same words.
        own = not set(topic["label"].split(", ")) <= set(topic["words"].split(", "))
        name = f"[{topic['label']}] " if own else ""
        yield _fitted(f"{topic['id']:>4}  {topic['share']:6.1%}  {name}{topic['words']}")
        yield from _examples(topic.get("examples", []), 14)


def _examples(examples: list[Result], indent: int) -> Iterator[str]:
    for example in examples:
        text = example["text"][:LONGEST] + ("..." if len(example["text"]) > LONGEST else "")
        yield f"{'':<{indent}}> " + (f"{example['id']}: {text}" if text else f"row {example['id']}")


def _fitted(words: str) -> str:
    """A line of words, less those that would wrap on a terminal."""
    width = shutil.get_terminal_size().columns
    if not sys.stdout.isatty() or len(words) < width:
        return words
    return words[:width].rpartition(", ")[0] or words


def _account(result: Result) -> str:
    left_out = ", ".join(f"{rows:,} {status}" for status, rows in result["status"].items() if status != "ok")
    if not left_out:
        return f"{_count(result['rows'], 'row')}, all with topics."
    return f"{_count(result['rows'], 'row')}: {result['status']['ok']:,} with topics, {left_out}."


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
