"""`Run`, and that the command is no more than it."""

import errno
import re
import shutil
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest

import hdptopics
from hdptopics import Run
from hdptopics.cli import main
from hdptopics.errors import InputError
from hdptopics.run import store


def test_the_same_work_through_python_and_the_command_gives_the_same_tables(user, fitted):
    roles = {"id": "key", "date": "day", "group": "team"}
    first = pd.read_csv("first.csv")
    second = pd.DataFrame({"text": user.texts([1, 2, 9], 40, 1), "day": "5 July 2024", "team": "RED "})
    second.to_csv("second.csv", index=False)
    run = Run.fit(first, out="python", **roles)
    news = run.update(second)
    assert [(alert.kind, alert.topic) for alert in news.changes] == [
        (alert["kind"], alert["topic"]) for alert in user.json("update", "run", "second.csv")["changes"]
    ]
    for method, arguments in [("label", [0, "Zero"]), ("merge", [1, 2, 3]), ("split", [1]), ("regroup", [3])]:
        assert getattr(run, method)(*arguments).topics == user.json(method, "run", *arguments)["topics"]
    run.effects("team", adjust="day")
    user.run("effects", "run", "--by", "team", "--adjust", "day")
    findings = run.findings()
    tables = {
        "documents.csv": run.documents(),
        "topics.csv": run.topics(),
        "trends.csv": findings.trend_table(),
        "groups.csv": findings.group_table(),
        "effects.csv": run.effects("team", ["day"]),
    }
    for name, table in tables.items():
        assert Path("python", name).read_bytes() == Path("run", name).read_bytes()
        table.to_csv("table.csv", index=False)
        pd.testing.assert_frame_equal(
            *map(pd.read_csv, ["table.csv", f"run/{name}"]), check_dtype=False, atol=1e-6
        )
    assert pd.read_parquet("python/shares.parquet").equals(pd.read_parquet("run/shares.parquet"))
    user.run("apply", "run", "second.csv", "--out", "out.parquet")
    applied = run.apply(second).documents
    assert applied.to_dict("list")["topic"] == pd.read_parquet("out.parquet")["topic"].tolist()
    assert vars(run.evaluate(second)) | {"notes": []} == user.json("evaluate", "run", "second.csv") | {
        "notes": []
    }


def test_a_run_and_a_model_of_the_same_texts_agree(user, fitted):
    given = pd.read_csv("first.csv")
    model, run = hdptopics.TopicModel().fit(given["text"]), Run("run")
    pd.testing.assert_frame_equal(run.topics(), model.topics(), atol=1e-5)
    pd.testing.assert_frame_equal(run.findings().trend_table(), model.trends(given["day"]), atol=1e-5)
    pd.testing.assert_frame_equal(run.findings().group_table(), model.by_group(given["team"]), atol=1e-5)


def test_load_gives_a_folders_model_and_a_notebook_its_report(user, fitted):
    run = Run("run", export=False)
    run.label(fitted[1], "One")
    model = hdptopics.load("run")
    assert model.labels_ == {fitted[1]: "One"}
    assert model.topic_ids_[model.transform(user.texts([1], 1, 7)).argmax()] == fitted[1]
    run.model.merge(0, 1)
    assert len(run.model.topic_ids_) == 5
    assert run._repr_html_().startswith("<iframe") and "One" in run._repr_html_()


def test_deferred_exports_are_written_on_request_or_by_the_next_command(user, fitted):
    run, before = Run("run", export=False), user.exports()
    run.label(0, "Zero")
    run.merge(1, 2)
    assert user.exports() == before
    run.export()
    assert "Zero" in set(user.read("run/documents.csv")["topic_label"])
    run.label(0, "Naught")
    user.run("history", "run")
    assert "Naught" in set(user.read("run/documents.csv")["topic_label"])
    user.check_agreement()


def test_a_reader_waits_for_no_writer_and_sees_only_whole_steps(user, fitted):
    saving, read = threading.Event(), threading.Event()

    def progress(stage, done, total):
        if stage == "Saving":
            saving.set()
            assert read.wait(60)

    reader = Run("run")
    version = reader.version
    with ThreadPoolExecutor(2) as pool:
        update = pool.submit(
            Run("run", progress=progress).update, pd.DataFrame({"text": user.texts([1], 9, 1)})
        )
        assert saving.wait(60)
        label = pool.submit(reader.label, 0, "Zero")
        assert (len(Run("run").documents()), reader.page().total, reader.version) == (350, 350, version)
        read.set()
    assert (update.result().rows, label.result().topics[0]["label"], reader.page().total) == (9, "Zero", 359)
    assert [entry.kind for entry in reader.history()] == ["fit", "update", "label"]


def test_undo_can_insist_on_the_step_that_was_seen(user, fitted):
    run = Run("run")
    run.label(0, "a")
    seen = run.history()[-1].step
    Run("run").label(1, "b")
    with pytest.raises(InputError, match="label of topic 1"):
        run.undo(seen)
    run.undo()
    run.undo(seen)
    assert [(e.kind, e.undone) for e in run.history()[1:]] == [("label", True)] * 2 + [("undo", False)] * 2


def test_old_steps_and_undone_rows_leave_the_folder(user, fitted, monkeypatch):
    monkeypatch.setattr(store, "UNDO_MODELS", 1)
    run = Run("run")
    for n_topics in (4, 3, 2):
        run.regroup(n_topics)
    for name in "abcdefg":
        run.label(0, name)
    assert [entry.undoable for entry in run.history()] == [False] * 3 + [True] * 8
    assert len(list(Path("run/hdptopics-state/models").iterdir())) == 2
    run.update(pd.DataFrame({"text": user.texts([1], 3, 1), "secret": "4929-1234"}))
    run.undo()
    assert not any(b"4929-1234" in data for data in user.contents().values())


@pytest.mark.parametrize("version", [1, 2])
def test_a_run_that_may_not_be_written_is_read(user, fitted, monkeypatch, version):
    """As under an access list on Windows, only trying tells."""

    def refuse(path, *_, **__):
        if Path("run").resolve() in path.resolve().parents:
            raise PermissionError(errno.EACCES, "denied", str(path))

    def connect(name, *rest, **named):
        return real_connect(
            str(name).replace("run/hdptopics-state/run.db?mode=rw", "none/run.db?mode=rw"), *rest, **named
        )

    if version == 1:
        shutil.rmtree("run")
        shutil.copytree(Path(__file__).with_name("run-v1"), "run")
    before, real_connect = user.contents(), sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", connect)
    for name in ("touch", "mkdir", "write_bytes", "write_text"):
        real = getattr(Path, name)
        monkeypatch.setattr(Path, name, lambda *a, real=real, **k: refuse(*a) or real(*a, **k))
    assert user.json("topics", "run", 0)["topics"][0]["examples"]
    assert user.json("documents", "run", "--words", user.words(1)[0])["total"]
    user.run("apply", "run", "first.csv", "--out", "out.csv")
    user.run("report", "run", "--out", "copy.html")
    assert "may write there" in user.refused("label", "run", 0, "x")
    assert user.contents() == before


def test_preview_finds_the_texts_and_code_is_refused(user, fitted):
    preview = Run.preview("first.csv", 3)
    assert (preview.text, list(preview.rows["key"])) == ("text", ["k0", "k1", "k2"])
    assert Run.preview(pd.Series(["one text", "and another"])).columns == ["text"]
    with pytest.raises(InputError, match="no code"):
        Run.fit("first.csv", out="other", tokenizer=str.split)
    with pytest.raises(TypeError, match="txt"):
        Run("run").update("first.csv", txt="text")


def test_the_manual_names_every_method_command_and_option():
    docs = Path(__file__).parents[2] / "docs"
    python, commands = ((docs / name).read_text(encoding="utf-8") for name in ("run.md", "commands.md"))
    assert not [name for name in dir(Run) if name[0] != "_" and not re.search(rf"[`.]{name}[`(]", python)]
    assert not [name for name in main.commands if not re.search(rf"`(hdptopics )?{name} ", commands)]
    options = [
        p for name, c in main.commands.items() for p in c.params if p.opts[0][0] == "-" and name != "open"
    ]
    assert not [p.opts for p in options if not any(name in commands for name in p.opts + p.secondary_opts)]
