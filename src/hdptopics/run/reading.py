"""The methods of `Run` that change nothing in it. Each imports its work when it is called."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from hdptopics.errors import InputError
from hdptopics.run.folder import Folder
from hdptopics.run.results import (
    Alert,
    Applied,
    Entry,
    Evaluation,
    FilePath,
    Filters,
    Inputs,
    Overview,
    Page,
    Reading,
    Records,
    frame,
)
from hdptopics.run.state import State

if TYPE_CHECKING:
    from pandas import DataFrame

    from hdptopics.findings import Findings
    from hdptopics.models.topic_model import TopicModel
    from hdptopics.report import Context
    from hdptopics.tree import Tree


class RunReading:
    path: Path
    n_jobs: int | None
    verbose: bool
    _folder: Folder

    @property
    def version(self) -> tuple[int, int]:
        """It changes with every change to the run, whichever process makes it."""
        with self._folder.reading() as state:
            return state.store.step, state.version

    @property
    def model(self) -> "TopicModel":
        """A copy of the model. Changing it does not change the run."""
        with self._folder.reading() as state:
            return self._model(state)

    @property
    def tree(self) -> "Tree":
        """How the subtopics form topics."""
        with self._folder.reading() as state:
            return replace(state.tree, names=state.by_id("names"))

    def overview(self) -> Overview:
        with self._folder.reading() as state:
            return state.overview()

    def topics(self) -> "DataFrame":
        """The table of topics.csv, commonest first."""
        return frame(self.topic_records())

    def topic_records(self, ids: Sequence[int] = ()) -> Records:
        """The same as dictionaries, with no need of pandas. Topics asked for by id have `examples` too."""
        with self._folder.reading() as state:
            if not ids:
                return state.table
            from hdptopics.run import views

            return views.with_examples(state, ids)

    def resolve(self, topic: int) -> int:
        """The live id that an id now stands for."""
        with self._folder.reading() as state:
            return state.outline.resolve(topic)

    def findings(self) -> "Findings":
        """Examples, trends, groups, figures and the methods section."""
        from hdptopics.run import views

        with self._folder.reading() as state:
            return state.kept("findings", list(state.store.stamps), lambda: views.findings(state))

    def context(self, with_text: bool | None = None) -> "Context":
        """What the report shows beside the findings."""
        from hdptopics.run import views

        with self._folder.reading() as state:
            return views.context(state, state.style.changed(None, with_text))

    def documents(self, **filters: Unpack[Filters]) -> "DataFrame":
        """The table of documents.csv, or those of its rows that pass the filters."""
        from hdptopics.run import documents, pages

        with self._folder.reading() as state:
            return documents.frame(*pages.tables(state, pages.select(state, filters)))

    def page(self, *, offset: int = 0, limit: int | None = 50, **filters: Unpack[Filters]) -> Page:
        """Some of the rows that pass the filters, and how many do."""
        from hdptopics.run import pages

        with self._folder.reading() as state:
            return pages.page(state, filters, offset, limit)

    def alerts(self) -> list[Alert]:
        """The news of every update, the latest first."""
        from hdptopics.run import views

        with self._folder.reading() as state:
            return views.alerts(state)

    def history(self) -> list[Entry]:
        """What was done to the run, in order."""
        with self._folder.reading() as state:
            return state.store.history()

    def codebook(self, out: FilePath | None = None) -> "DataFrame":
        """The topics as a codebook, for another fit. It is also written to `out`, a .csv file."""
        from hdptopics.run import saving

        with self._folder.reading() as state:
            return saving.codebook(state, self._model(state), Path(out) if out else None)

    def export(self, out: FilePath | None = None, **filters: Unpack[Filters]) -> int:
        """Write rows to a .csv, .parquet or .xlsx file (with the counts and codebook), and say how many.

        With no `out`, bring the run's own files up to date, which costs nothing if they are.
        """
        if out is None:
            if filters:
                raise InputError("The run's own files hold every row. Give `out=` to export some.")
            self._folder.export()
            return self.overview().rows
        from hdptopics.run import saving

        with self._folder.reading() as state:
            return saving.rows(state, Path(out), filters)

    def figures(self, out: FilePath | None = None, format: str = "svg") -> list[Path]:
        """Draw the topics, trends, groups and effects, as "svg", "pdf" or "png" files in a folder."""
        from hdptopics.run import saving

        with self._folder.reading() as state:
            return saving.figures(state, Path(out or state.root / "figures"), format)

    def apply(
        self,
        inputs: Inputs,
        out: FilePath | None = None,
        *,
        scheduler: str | None = None,
        **reading: Unpack[Reading],
    ) -> Applied:
        """Give topics to other documents, without learning from them."""
        from hdptopics.blocks import executor
        from hdptopics.run import using
        from hdptopics.run.inputs import Batch

        with self._folder.reading() as state:
            model, roles = self._model(state), state.record.roles
        batch = Batch(inputs, reading, roles, learning=False)
        with executor(scheduler, 1) as workers:  # here, the model shares out each part among its threads
            return using.apply(state.root, model, batch, Path(out) if out else None, workers)

    def evaluate(self, inputs: Inputs, **reading: Unpack[Reading]) -> Evaluation:
        """How well the model predicts other documents, and how coherent its topics are in them."""
        from hdptopics.run import using
        from hdptopics.run.inputs import Batch

        with self._folder.reading() as state:
            model, record = self._model(state), state.record
        batch = Batch(inputs, reading, record.roles, learning=False)
        return using.evaluate(state.root, model, batch, record.sources)

    def _model(self, state: State) -> "TopicModel":
        return state.model().set_params(n_jobs=self.n_jobs, verbose=self.verbose)

    def __repr__(self) -> str:
        return f"Run({str(self.path)!r})"

    def _repr_html_(self) -> str:
        from hdptopics.report import render

        return render(self.findings(), self.context())._repr_html_()
