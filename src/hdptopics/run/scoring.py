"""Place rows among the subtopics, code them as topics, and store what follows from that."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa

from hdptopics.blocks.documents import UNDECIDED, Documents
from hdptopics.findings import CodedRows, Summary, WordSample
from hdptopics.run import sheets
from hdptopics.run.documents import DIGITS, RANKS
from hdptopics.run.parts import packed
from hdptopics.run.record import Outline, Part
from hdptopics.run.state import State
from hdptopics.run.views import findings
from hdptopics.tree import Coding, Placement, Tree

if TYPE_CHECKING:
    from hdptopics.models.topic_model import TopicModel

log = logging.getLogger("hdptopics")


def keep_model(state: State, model: "TopicModel") -> None:
    """Store a changed model, and apart from it all that readers need, so that they never load it."""
    found, tree = model.findings_from(Summary(), {}, None), model.tree_
    known = len(state.outline.events) if "tree" in state.store.stamps else 0
    changed = {topic for event in tree.events[known:] for topic in (event.topic, *event.parents)}
    stability = state.by_id("stability")
    state.put_by_id("stability", {topic: stability[topic] for topic in stability.keys() - changed})
    state.put_model(model)
    state.put_arrays("tree", *tree.export())
    state.put_arrays("topics", *found.topics.export())
    state.put_by_id("names", tree.names)
    state.put_by_id("coherence", word_sample(state).coherence(found.topics.words))
    procedure = replace(found.procedure, from_texts=bool(state.record.roles.text))
    state.put_json("procedure", procedure.export())
    outline = Outline(
        successors=tree.lineage.successors().tolist(),
        events=[event._asdict() for event in tree.events],
        joins=tree.joins(),
        most_topics=tree.most_topics,
        update=model.n_updates_,
        encoder=model.encoder_,
        rounds=[row._asdict() for row in model.history_],
    )
    state.put_json("outline", outline._asdict())


def word_sample(state: State) -> WordSample:
    if "sample" not in state.store.stamps:
        return WordSample.empty()
    return state.kept("sample", ["sample"], lambda: WordSample.restore(*state.arrays("sample")))


def stored_documents(
    state: State, model: "TopicModel", places: np.ndarray | None = None
) -> Iterator[Documents]:
    """The rows at these rising places, or else all, a part at a time. Nothing is encoded again."""
    for part, own in state.by_part(np.arange(state.record.rows) if places is None else places):
        yield state.rows(part)[own].documents(model, state.vectors(part)[own])


class Placed(NamedTuple):
    """What the model makes of a part's rows. It holds until they are placed again, whatever the tree."""

    documents: Documents
    placement: Placement
    update: int

    @classmethod
    def of(cls, model: "TopicModel", documents: Documents) -> "Placed":
        return cls(documents, model.place(documents), model.n_updates_)

    def keep(self, state: State, part: Part) -> None:
        shares, coded = (
            self.placement.shares,
            pa.array(self.documents.status, pa.string()).dictionary_encode(),
        )
        codes, names = np.array(coded.indices, np.int8), coded.dictionary.to_pylist()
        arrays = {name: getattr(shares, name) for name in ("data", "indices", "indptr")}
        arrays |= {"familiarity": self.placement.familiarity, "status": codes}
        arrays |= {"taught": self.documents.decisions.astype(np.int32)}
        meta = {"shape": shares.shape, "statuses": names, "update": self.update}
        state.put_arrays(part.item("placement"), arrays, meta)
        state.record.subtopics = max(state.record.subtopics, shares.shape[1])
        state.record.statuses[str(part.first)] = dict(zip(names, np.bincount(codes).tolist(), strict=True))


def place_again(state: State, model: "TopicModel") -> None:
    for part, documents in zip(state.record.parts, stored_documents(state, model), strict=True):
        Placed.of(model, documents).keep(state, part)


def coded_rows(state: State, part: Part) -> CodedRows:
    rows, coding = state.rows(part), state.coding(part)
    groups = rows.column(rows.roles.group) if rows.roles.group else None
    dates = rows.dates() if rows.roles.date else None
    return CodedRows(
        coding, np.arange(part.rows) + part.first + 1, dates, groups, rows.weights(), part.update
    )


def code(state: State, parts: list[Part], *, remember: bool = False) -> Summary:
    """Store the results of these parts under today's tree, and summarise them.

    To `remember` each part costs memory, and spares a series of moves the parts that they do not touch.
    """
    summary = Summary()
    for part in parts:
        make, items = partial(_coded, state, part), ["tree", *map(part.item, ("rows", "placement"))]
        decided = state.decisions[part.span].tobytes()
        table, own = state.kept(part.item("coded"), items, make, decided) if remember else make()
        state.store.put(part.item("results"), table)
        summary += own
    return summary


def _coded(state: State, part: Part) -> tuple[memoryview, Summary]:
    rows, (arrays, meta) = coded_rows(state, part), state.arrays(part.item("placement"))
    status = pa.DictionaryArray.from_arrays(arrays["status"], pa.array(meta["statuses"], pa.string()))
    table = results(rows.coding, status, meta["update"], rows.numbers)
    table = table.append_column("decided", pa.array(state.decisions[part.span] != UNDECIDED))
    return packed(table, rows.coding.ids.tolist()), Summary.of(rows)


def results(coding: Coding, status: pa.Array, update: int, numbers: np.ndarray) -> pa.Table:
    """Each row's topic and its runners-up, as ids, and the rest that is known of it."""
    left, rows, none = np.array(coding.shares, np.float32), np.arange(len(numbers)), coding.topic < 0
    columns, best = {}, np.searchsorted(coding.ids, coding.topic)
    for rank in RANKS:
        share = left[rows, best].round(DIGITS)
        blank = none | (share <= 0)
        columns[rank] = pa.array(coding.ids[best], pa.int32(), mask=blank)
        columns[f"{rank}_share"] = pa.array(share, mask=blank)
        left[rows, best] = 0
        best = left.argmax(axis=1)
    columns["status"], columns["update"] = status, np.full(len(rows), update, np.int32)
    columns["row"], columns["subtopic"] = (
        numbers,
        pa.array(coding.subtopic, pa.int32(), mask=coding.subtopic < 0),
    )
    columns["confidence"] = pa.array(coding.confidence.astype(np.float32).round(DIGITS), mask=none)
    return pa.table(columns | {"unsure": coding.unsure, "typicality": coding.typicality.astype(np.float32)})


def codes_alike(before: Tree, after: Tree, subtopics: int) -> bool:
    """Whether rows that were placed among the first `subtopics` have the same shares under both trees."""
    from scipy.sparse import csr_array, identity

    each = Placement(csr_array(identity(subtopics, np.float32)), np.ones(subtopics, np.float32))
    old, new = before.code(each), after.code(each)
    kept = np.isin(new.ids, old.ids)
    return np.array_equal(new.ids[kept], old.ids) and np.allclose(new.shares[:, kept], old.shares)


def finish(state: State, summary: Summary | None = None) -> None:
    """End a step after which rows have other topics. With no `summary` of all rows, code them all again."""
    state.put_arrays("summary", *(summary or code(state, state.record.parts)).export())
    state.put_json("record", state.record.export())
    if state.json("effects", []):
        state.put_json("effects", [])
        log.info("The rows' topics have changed, so the effects are withdrawn. Run `effects` again.")
    tabulate(state)
    sheets.remember(state)


def tabulate(state: State) -> None:
    state.put_json("table", findings(state, quoting=False).topic_records())
