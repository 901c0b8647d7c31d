"""A methods section, written from what was done."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from statistics import fmean
from typing import TYPE_CHECKING, Any, NamedTuple

from hdptopics import __version__

if TYPE_CHECKING:
    from hdptopics.findings.findings import Findings

MOST_LISTED = 12
RESAMPLED = 0.8  # the part of the rows that a refit learns from
REFERENCES = {
    "Blondel et al.": "Blondel, V. D., Guillaume, J.-L., Lambiotte, R. and Lefebvre, E. (2008). Fast "
    "unfolding of communities in large networks. Journal of Statistical Mechanics: Theory and "
    "Experiment, P10008.",
    "Bryant and Sudderth": "Bryant, M. and Sudderth, E. B. (2012). Truly nonparametric online variational "
    "inference for hierarchical Dirichlet processes. Advances in Neural Information Processing Systems 25.",
    "Sievert and Shirley": "Sievert, C. and Shirley, K. (2014). LDAvis: a method for visualizing and "
    "interpreting topics. Workshop on Interactive Language Learning, Visualization, and Interfaces, 63–70.",
    "Teh et al.": "Teh, Y. W., Jordan, M. I., Beal, M. J. and Blei, D. M. (2006). Hierarchical Dirichlet "
    "processes. Journal of the American Statistical Association, 101(476), 1566–1581.",
}


class HandEdit(NamedTuple):
    """A "merge" or "split" with its ids, or "regroup", "correct" or "codebook" with a count."""

    kind: str
    numbers: Sequence[int]

    def phrase(self) -> str:
        first = self.numbers[0]
        return {
            "merge": f"merged topics {_listed(map(str, self.numbers))}",
            "split": f"split topic {first}",
            "regroup": f"regrouped the subtopics into {_counted(first, 'topic')}",
            "correct": f"recoded {_counted(first, 'document')}",
            "codebook": f"added a codebook of {_counted(first, 'category', 'categories')}",
        }[self.kind]


@dataclass(frozen=True)
class Procedure:
    """How a model came to be."""

    settings: Mapping[str, Any] = field(default_factory=dict)  #: its parameters, as JSON values
    encoder: str | None = None  #: a description, if texts were encoded
    from_texts: bool = True  #: rather than from counts made elsewhere
    from_neighbours: bool = False  #: whether topics are communities of texts, or else the HDP's own
    vocabulary: int = 0
    subtopics: int = 0
    updates: int = 0
    edits: Sequence[HandEdit] = ()
    sources: Sequence[str] = ()
    weight: str | None = None  #: the name of the column of weights

    def export(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def restore(cls, meta: Mapping[str, Any]) -> "Procedure":
        return cls(**{**meta, "edits": [HandEdit(*edit) for edit in meta["edits"]]})


def paragraphs(findings: "Findings") -> list[str]:
    procedure = findings.procedure
    model = [*_data(findings), *_preparation(procedure), *_learning(procedure)]
    model += [*_number(findings), *_curation(findings)]
    return [" ".join(part) for part in (model, list(_measures(findings)), list(_settings(procedure))) if part]


def references(text: Sequence[str]) -> list[str]:
    return [work for authors, work in REFERENCES.items() if any(authors in paragraph for paragraph in text)]


def _data(findings: "Findings") -> Iterator[str]:
    summary, sources = findings.summary, findings.procedure.sources
    yield f"We found topics with hdptopics {__version__}."
    if summary.documents:
        origin = f" from {_listed(sources)}" if sources else ""
        yield f"The figures describe {_counted(summary.documents, 'document')}{origin}."
    if summary.unassigned:
        yield f"We left out {_counted(summary.unassigned, 'row')} with nothing to model."


def _preparation(procedure: Procedure) -> Iterator[str]:
    get = procedure.settings.get
    if procedure.from_texts:
        steps = {
            "split into words by our own tokenizer": get("tokenizer"),
            f"cleared of stop words (language: {get('language')})": get("language") not in (None, "none"),
            "cleared of repeated wording such as signatures": get("boilerplate"),
            "stemmed": get("stem"),
        }
        if done := [step for step, taken in steps.items() if taken]:
            yield f"Texts were {_listed(done)}."
        if get("phrases"):
            yield "Common phrases were treated as single words."
    if procedure.vocabulary:
        yield f"The vocabulary held {_counted(procedure.vocabulary, 'word')}."


def _learning(procedure: Procedure) -> Iterator[str]:
    if procedure.settings.get("method") == "meanfield":
        inference = "mean-field variational updates (Bryant and Sudderth, 2012)"
    else:
        inference = (
            "updates in which each document is analysed under topics estimated from other documents, a "
            "variant of the procedure of Bryant and Sudderth (2012)"
        )
    yield f"A hierarchical Dirichlet process (Teh et al., 2006) was fitted to word counts, by {inference}."
    if procedure.from_neighbours:
        meaning = f"its meaning, from {procedure.encoder}; " if procedure.encoder else ""
        yield (
            f"Each text was then made one vector, of {meaning}its words, weighted by tf-idf; and its shares "
            "in that model. Texts, or a sample of a large corpus, were linked to their nearest neighbours. "
            "Topics began as communities of that graph, by the Louvain method (Blondel et al., 2008), and "
            "were cut into subtopics. A text's shares follow from how near it is to the subtopics' means."
        )


def _number(findings: "Findings") -> Iterator[str]:
    procedure, get = findings.procedure, findings.procedure.settings.get
    if get("n_topics"):
        yield f"We set the number of topics to {get('n_topics')}."
    elif get("moves") is False and not procedure.from_neighbours:
        yield f"We set the number of topics to {get('initial_topics')}."
    elif len(findings.topics.ids) == get("max_topics"):
        yield f"The number of topics is at the limit of {get('max_topics')} that was set."
    elif get("resolution"):
        yield (
            f"The fit chose the number of topics, at resolution {get('resolution'):g} and up to a limit of "
            f"{get('max_topics')}."
        )
    if procedure.updates:
        fading = f", a document's weight halving with every {get('half_life')} later ones" * bool(
            get("half_life")
        )
        batches = _counted(procedure.updates, "further batch", "further batches")
        yield f"The model then learned from {batches}{fading}."


def _curation(findings: "Findings") -> Iterator[str]:
    procedure, topics = findings.procedure, findings.topics
    if procedure.edits:
        yield f"By hand, and in this order, we {'; '.join(edit.phrase() for edit in procedure.edits)}."
    parts = f", made of {procedure.subtopics:,} subtopics" * (procedure.subtopics > len(topics.ids))
    yield f"The final model had {_counted(len(topics.ids), 'topic')}{parts}."


def _measures(findings: "Findings") -> Iterator[str]:
    summary, column = findings.summary, findings.procedure.weight
    yield "Topics are described by their most relevant words (λ = 0.6; Sievert and Shirley, 2014)."
    if len(findings.topics.themes) > 1:
        yield f"For browsing, similar ones were grouped into {len(findings.topics.themes)} themes."
    if findings.coherence:
        mean = fmean(findings.coherence.values())
        yield f"Their mean coherence (NPMI of the top ten words, within the documents) was {mean:.2f}."
    if findings.stability:
        yield (
            f"On average, a topic recurred in {fmean(findings.stability.values()):.0%} of refits with other "
            f"seeds to random {RESAMPLED:.0%} samples of the documents."
        )
    if summary.documents:
        yield f"Each document is counted under its main topic; {summary.unsure:,} were marked unsure."
    if summary.weighted:
        yield f"Shares and counts are weighted{f' by the column {column!r}' if column else ''}."
    if len(summary.span) or len(summary.spellings.keys):
        yield (
            "A topic's share in a period or group is the mean of its shares in those documents. Intervals "
            "are 95% Wilson intervals on the effective sample size; they treat documents as independent and "
            "the topics as fixed."
        )


def _settings(procedure: Procedure) -> Iterator[str]:
    if given := [f"{name}={value!r}" for name, value in procedure.settings.items() if value is not None]:
        yield f"The settings were {', '.join(given)}."


def _counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def _listed(items: Iterable[str]) -> str:
    *first, last = items
    if len(first) >= MOST_LISTED:
        first, last = first[: MOST_LISTED - 1], f"{len(first) + 2 - MOST_LISTED:,} more"
    return f"{', '.join(first)} and {last}" if first else last
