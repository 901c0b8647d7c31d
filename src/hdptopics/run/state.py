"""A run at one moment: the store's items as objects. Each imports what it needs when it is asked for."""

import json
import secrets
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hdptopics.run import layout
from hdptopics.run.record import Outline, Part, Record, Style, dumped
from hdptopics.run.results import Overview, Records, ranked
from hdptopics.run.store import Store

if TYPE_CHECKING:
    import numpy as np
    import pyarrow as pa

    from hdptopics.findings import Summary, Topics
    from hdptopics.models.topic_model import TopicModel
    from hdptopics.run.parts import Rows
    from hdptopics.tree import Coding, Tree

MOST_CALLED = 4

Cache = dict[str, tuple[Any, Any]]  #: for each slot, the stamps that a value was made from, and the value


class State:
    def __init__(self, root: Path, store: Store, cache: Cache) -> None:
        self.root, self.store, self._cache = root, store, cache

    def kept[T](self, slot: str, items: list[str], make: Callable[[], T], also: object = None) -> T:
        """What `make` gives, remembered between calls while these items, and `also`, stay the same."""
        stamps = [*map(self.store.stamps.get, items), also]
        found = self._cache.get(slot)
        if found is None or found[0] != stamps:
            found = self._cache[slot] = stamps, make()
        return found[1]

    @property
    def version(self) -> int:
        """A stamp of everything stored."""
        return zlib.crc32(dumped(sorted(self.store.stamps.items())))

    def json(self, name: str, default: Any = None) -> Any:
        return json.loads(self.store.get(name)) if default is None or name in self.store.stamps else default

    def put_json(self, name: str, value: Any) -> None:
        self.store.put(name, dumped(value), undoable=name != "style")

    def by_id(self, name: str) -> dict[int, Any]:
        """A mapping from topics' ids or rows' numbers. JSON's own keys would be text."""
        return dict(self.json(name, []))

    def put_by_id(self, name: str, values: Mapping[int, Any]) -> None:
        self.put_json(name, sorted(values.items()))

    def arrays(self, name: str) -> tuple[dict[str, "np.ndarray"], Any]:
        from safetensors.numpy import load

        arrays = load(self.store.get(name))
        return arrays, json.loads(arrays.pop("__meta__").tobytes())

    def put_arrays(self, name: str, arrays: Mapping[str, "np.ndarray"], meta: Any = None) -> None:
        import numpy as np
        from safetensors.numpy import save

        tensors = {key: np.asarray(array, order="C") for key, array in arrays.items()}
        self.store.put(name, save(tensors | {"__meta__": np.frombuffer(dumped(meta), np.uint8)}))

    @cached_property
    def record(self) -> Record:
        """A step changes it in place, and stores it at its end."""
        return Record.restore(self.json("record"))

    @property
    def style(self) -> Style:
        return Style(*self.json("style"))

    @property
    def table(self) -> Records:
        """The topics, commonest first."""
        return self.json("table")

    @property
    def labels(self) -> dict[int, str]:
        return {topic["id"]: topic["label"] for topic in self.table}

    def called(self, topics: Iterable[int | str]) -> str:
        """Topics as the history speaks of them: by their labels at the time, if they are few."""
        labels, outline, distinct = self.labels, self.outline, dict.fromkeys(topics)
        if len(distinct) > MOST_CALLED:
            return f"{len(distinct)} topics"
        *others, last = (f'"{t if isinstance(t, str) else labels[outline.resolve(t)]}"' for t in distinct)
        return f"{', '.join(others)} and {last}" if others else last

    def overview(self) -> Overview:
        record, outline = self.record, self.outline
        return Overview(
            title=self.style.title,
            rows=record.rows,
            status=self.statuses(record.parts),
            unsure=sum(topic.get("unsure", 0) for topic in self.table),
            decided=len(self.by_id("decisions")),
            pending=len(record.pending),
            columns=record.columns,
            roles=record.roles,
            encoder=outline.encoder,
            most_topics=outline.most_topics,
            with_text=self.style.with_text,
            can_undo=any(entry.undoable for entry in self.store.history()),
            skipped_inputs=record.skipped_inputs,
            repeated_rows=record.repeated_rows,
        )

    @property
    def tree(self) -> "Tree":
        from hdptopics.tree import Tree

        return self.kept("tree", ["tree"], lambda: Tree.restore(*self.arrays("tree")))

    @property
    def outline(self) -> Outline:
        return self.kept("outline", ["outline"], lambda: Outline(**self.json("outline")))

    @property
    def topics(self) -> "Topics":
        from hdptopics.findings import Topics

        names = self.by_id("names")
        return self.kept("topics", ["topics", "names"], lambda: Topics.restore(*self.arrays("topics"), names))

    @property
    def summary(self) -> "Summary":
        from hdptopics.findings import Summary

        return self.kept("summary", ["summary"], lambda: Summary.restore(*self.arrays("summary")))

    @property
    def decisions(self) -> "np.ndarray":
        """For every row, the id of the topic that the user gave it, or -1."""
        import numpy as np

        def spread() -> np.ndarray:
            given, topics = self.by_id("decisions"), np.full(self.record.rows, -1, np.int32)
            topics[np.fromiter(given, int) - 1] = list(given.values())
            return topics

        return self.kept("decisions", ["decisions"], spread, self.record.rows)

    def rows(self, part: Part) -> "Rows":
        from hdptopics.run.parts import Rows

        return Rows.read(self.store.get(part.item("rows")))

    def vectors(self, part: Part) -> "np.ndarray":
        return self.arrays(part.item("vectors"))[0]["vectors"]

    def coding(self, part: Part) -> "Coding":
        """Under today's tree. The user's word on a row outranks what the model was taught of its text."""
        import numpy as np
        from scipy.sparse import csr_array

        from hdptopics.tree import Placement

        (arrays, meta), decided = self.arrays(part.item("placement")), self.decisions[part.span]
        shares = csr_array((arrays["data"], arrays["indices"], arrays["indptr"]), shape=tuple(meta["shape"]))
        placement = Placement(shares, arrays["familiarity"])
        return self.tree.code(placement, np.where(decided < 0, arrays["taught"], decided))

    def statuses(self, parts: Iterable[Part]) -> dict[str, int]:
        """How many rows of these parts have each status."""
        return ranked(sum((Counter(self.record.statuses[str(part.first)]) for part in parts), Counter()))

    def results(self, part: Part) -> tuple["pa.Table", list[int]]:
        """What each row of a part is coded as, and the ids of the topics that there were to choose from."""
        from hdptopics.run.parts import unpacked

        name = part.item("results")
        return self.kept(name, [name], lambda: unpacked(self.store.get(name)))

    def column(self, name: str) -> "np.ndarray":
        """One of the results, for every row of the run, with -1 for a blank."""
        import numpy as np

        def read(part: Part) -> np.ndarray:
            cells = self.results(part)[0][name]
            return np.array(cells.fill_null(-1) if cells.null_count else cells)

        return self.over_parts(name, "results", read)

    def over_parts(self, slot: str, kind: str, read: Callable[[Part], "np.ndarray"]) -> "np.ndarray":
        """What `read` gives for each part, as one array, remembered while the items of that kind last."""
        import numpy as np

        parts = self.record.parts
        items = [part.item(kind) for part in parts]
        return self.kept(f"all {slot}", items, lambda: np.concatenate(list(map(read, parts))))

    def by_part(self, places: "np.ndarray") -> Iterator[tuple[Part, "np.ndarray"]]:
        """The parts that hold these rows, which rise from 0, each with the rows' places in it."""
        parts = self.record.parts
        ends = places.searchsorted([part.span.stop for part in parts]).tolist()
        for part, start, end in zip(parts, [0, *ends], ends, strict=False):
            if start < end:
                yield part, places[start:end] - part.first

    def model(self) -> "TopicModel":
        """A copy to use or change, with the names that were given while it was not loaded."""
        model, names = copy(self.kept("model", ["model"], self._load)), self.by_id("names")
        for topic in names.keys() | model.labels_.keys():
            if names.get(topic) != model.labels_.get(topic):
                model.label(topic, names.get(topic))
        return model

    def put_model(self, model: "TopicModel") -> None:
        """It goes in a file beside the database, since it may be larger than SQLite's largest value."""
        name = f"{secrets.token_hex(8)}.hdp"
        self._models.mkdir(exist_ok=True)
        model = copy(model).set_params(verbose=False, n_jobs=None)  # these belong to a call, not to the model
        model.checkpoint(self._models / name)
        self.put_json("model", name)
        self.kept("model", ["model"], lambda: model)

    def sweep_models(self) -> None:
        """Remove the model files that no step refers to."""
        needed = set(map(json.loads, self.store.versions("model")))
        for path in self._models.glob("*"):
            if path.name not in needed:
                path.unlink()

    @property
    def _models(self) -> Path:
        return self.store.path.with_name(layout.MODELS)

    def _load(self) -> "TopicModel":
        from hdptopics.models.loading import load

        return load(self._models / self.json("model"))
