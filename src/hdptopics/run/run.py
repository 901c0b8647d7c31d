"""`Run`, with its methods that change the folder. Each is one step, which `undo` can take back."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, Unpack, cast

from hdptopics.run import layout
from hdptopics.run.folder import Folder
from hdptopics.run.reading import RunReading
from hdptopics.run.record import Record, Style
from hdptopics.run.results import FilePath, Input, Inputs, Preview, Progress, Reading, Step, Undone, Update

if TYPE_CHECKING:
    from pandas import DataFrame


def _silent(stage: str, done: int, total: int | None) -> None:
    pass


class Run(RunReading):
    """A folder with a model, the rows that it learned from, their topics, and the user's decisions.

    >>> run = Run.fit("survey.csv", out="survey-run")  # doctest: +SKIP
    >>> run.topics()  # doctest: +SKIP

    Every call sees the folder as it is then. Threads and processes may share a run: changes take turns, and
    reading waits for nobody. Notes go to the logger "hdptopics".

    Parameters
    ----------
    path : the folder.
    n_jobs : how many threads to compute on; by default, all that the machine allows.
    progress : called with a stage's name, how much of it is done, and how much there is, or None.
    verbose : show the progress of learning on standard error.
    export : if False, changes leave the CSV files, the report and model.hdp alone until `export` is called.
    """

    def __init__(
        self,
        path: FilePath,
        *,
        n_jobs: int | None = None,
        progress: Progress | None = None,
        verbose: bool = False,
        export: bool = True,
    ) -> None:
        self.path, self.n_jobs, self.verbose, self.progress = Path(path), n_jobs, verbose, progress
        self._folder = Folder(self.path, export=export)
        self._folder.open()

    @classmethod
    def fit(
        cls,
        inputs: Inputs,
        *,
        out: FilePath,
        title: str | None = None,
        credit: str = "",
        with_text: bool = True,
        overwrite: bool = False,
        scheduler: str | None = None,
        progress: Progress | None = None,
        export: bool = True,
        **options: Any,
    ) -> Self:
        """Find the topics in files, folders or DataFrames, and make the run `out`.

        The `options` are those of `Reading` and the parameters of `TopicModel`. After an interruption, the
        same call goes on from where it stopped.
        """
        from hdptopics.blocks import executor
        from hdptopics.run import learning
        from hdptopics.run.inputs import Batch

        reading = {name: options.pop(name) for name in Reading.__annotations__ if name in options}
        batch, model = Batch(inputs, cast(Reading, reading)), learning.new_model(options)
        folder = Folder(Path(out), export=export)
        with executor(scheduler, model.n_jobs) as workers, folder.creating(overwrite=overwrite) as state:
            state.record = Record(batch.roles, credit)
            state.put_json("style", Style(title or f"Topics in {batch.names(1)}", with_text))
            learning.fit(state, batch, model, workers, progress or _silent)
        run = cls(out, n_jobs=model.n_jobs, progress=progress, verbose=model.verbose, export=export)
        run._folder = folder  # which still holds the model
        return run

    @staticmethod
    def preview(inputs: Inputs, n: int = 20, **reading: Unpack[Reading]) -> Preview:
        """The first rows of some inputs as they would be read, for choosing their columns."""
        from hdptopics.run.inputs import preview

        return preview(inputs, n, reading)

    def update(self, inputs: Inputs, **reading: Unpack[Reading]) -> Update:
        """Learn from more documents, less those that the run has already, and say what is news."""
        from hdptopics.run import learning

        with self._folder.changing() as state:
            return learning.update(state, inputs, reading, self._model(state), self.progress or _silent)

    def label(self, topic: int, name: str | None) -> Step:
        """Name a topic, or with None give it back its automatic label."""
        from hdptopics.run import naming

        with self._folder.changing() as state:
            return naming.label(state, topic, name)

    def merge(self, *topics: int) -> Step:
        """Make topics one. The retired ids then stand for the one that is kept."""
        from hdptopics.run import curation

        with self._folder.changing() as state:
            return curation.merge(state, self._model(state), topics)

    def split(self, topic: int) -> Step:
        """Make a topic two, one of which keeps its id."""
        from hdptopics.run import curation

        with self._folder.changing() as state:
            return curation.split(state, self._model(state), topic)

    def regroup(self, n_topics: int) -> Step:
        """Have exactly this many topics, with no new fit."""
        from hdptopics.run import curation

        with self._folder.changing() as state:
            return curation.regroup(state, self._model(state), n_topics)

    def add_codebook(self, codebook: Input, *, sheet: str | None = None) -> Step:
        """Add categories: a table with the column `name`, and any of `description`, `words` and `example`."""
        from hdptopics.run import curation
        from hdptopics.run.inputs import read_table

        table = read_table(codebook, layout.CODEBOOK_SHEET, sheet)
        with self._folder.changing() as state:
            return curation.add_codebook(state, self._model(state), table)

    def correct(
        self,
        corrections: "Mapping[int, int | str] | Input | None" = None,
        *,
        follow: bool = True,
        sheet: str | None = None,
    ) -> Step:
        """Give rows their topics for good, and let similar rows follow.

        `corrections` maps rows' numbers to ids or names, or is a table: an edited export, or one with the
        columns `row` or `id`, and `topic` or `name`. A new name makes a new topic. With `follow=False`, rows
        given to existing topics just move, at once, and the next call that follows learns from them.
        """
        from hdptopics.run import corrections as reader
        from hdptopics.run import curation

        with self._folder.changing() as state:
            given = reader.read(state, {} if corrections is None else corrections, sheet)
            return curation.correct(state, lambda: self._model(state), given, follow=follow)

    def rescore(self) -> Step:
        """Place every row again with today's model."""
        from hdptopics.run import curation

        with self._folder.changing() as state:
            return curation.rescore(state, self._model(state))

    def undo(self, step: int | None = None) -> Undone:
        """Take back the last step. If `step` is given, it must be that one."""
        from hdptopics.run import naming

        with self._folder.changing() as state:
            return naming.undo(state, step)

    def stability(self, refits: int | None = None) -> "DataFrame":
        """The topics, with the share of refits in which each recurs."""
        from hdptopics.run import evidence

        with self._folder.changing() as state:
            return evidence.stability(state, self._model(state), refits)

    def effects(
        self,
        by: str,
        adjust: str | Sequence[str] = (),
        cluster: str | None = None,
        baseline: str | None = None,
    ) -> "DataFrame":
        """How each topic's share differs with a column, with those in `adjust` held equal."""
        from threadpoolctl import threadpool_limits

        from hdptopics.run import evidence

        with self._folder.changing() as state, threadpool_limits(self.n_jobs):
            return evidence.effects(
                state, by, [adjust] if isinstance(adjust, str) else adjust, cluster, baseline
            )

    def report(
        self, out: FilePath | None = None, *, with_text: bool | None = None, title: str | None = None
    ) -> Path:
        """Write a copy of the report to `out`, or else the run's own, which then keeps these options."""
        from hdptopics.run import saving

        if out:
            with self._folder.reading() as state:
                return saving.report(state, Path(out), state.style.changed(title, with_text))
        with self._folder.changing() as state:
            state.put_json("style", state.style.changed(title, with_text))
        self.export()
        return self.path / layout.REPORT


def load(path: FilePath, **code: Any) -> Any:
    """The `HDP` or `TopicModel` that `save` or `checkpoint` wrote, or the model of a run folder.

    Loading runs no code from the file. So if the model had a `tokenizer` or an `encoder` of your own, pass it
    again.
    """
    from hdptopics.models import loading

    return Run(path, export=False).model if Path(path).is_dir() else loading.load(path, **code)
