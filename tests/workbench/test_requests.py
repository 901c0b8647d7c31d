import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from zipfile import ZipFile

import pandas as pd
import pytest
from tickets import ids

from hdptopics.errors import InputError
from hdptopics.workbench import Workbench


def test_changes_from_tabs_and_a_command_at_once_are_all_kept(client, run):
    parcel, invoice, *_ = ids(run).values()
    rows = list(range(5, 45, 4))
    with ThreadPoolExecutor(4) as tabs:
        moves = tabs.map(lambda row: client.post("move", rows=[row], topic=invoice), rows)
        run.label(parcel, "From a command")
        assert not [move for move in moves if "error" in move]
    assert [(row.topic, row.decided) for row in run.page(rows=rows).rows] == [(invoice, True)] * len(rows)
    assert "From a command" in [topic["label"] for topic in client.get("findings")["topics"]]


def test_a_tab_cannot_undo_a_change_that_it_has_not_seen(client, run):
    step = client.post("label", topic=0, name="Mine")["last_step"]
    run.label(1, "Theirs")
    assert "error" in client.post("undo", step=step)
    assert {"Mine", "Theirs"} <= set(run.topics()["label"])


def test_bad_requests_are_told_why_and_change_nothing(client, run):
    before = run.version
    for name, values in [
        ("label", {"topic": "zero", "name": "x"}),
        ("label", {"topic": 99, "name": "x"}),
        ("merge", {"topics": [0]}),
        ("merge", {"topics": 0}),
        ("move", {"rows": [10**6], "topic": 0}),
        ("move", {"rows": [1], "topic": " "}),
        ("move_all", {"total": 5, "topic": 0}),
        ("regroup", {"count": 0}),
        ("category", {"name": ""}),
        ("effects", {"by": "nothing"}),
        ("undo", {}),
        ("label", []),
    ]:
        assert client.send("POST", f"/api/{name}", values).status == 400, (name, values)
    for query in ("topic=x", "topic=99", "offset=1.5", "since=soon", "order=odd", "meaning=parcel"):
        assert client.send("GET", "/api/rows", query=query).status == 400, query
    assert client.send("GET", "/download/model.hdp").status == 400
    assert run.version == before


def test_downloads_are_current(client, run):
    client.post("label", topic=ids(run)["parcel"], name="Deliveries")
    files = {
        name: client.send("GET", f"/download/{name}").body
        for name in ("rows.csv", "report.html", "report-without-text.html")
    }
    assert all(b"Deliveries" in contents for contents in files.values())
    assert b"zeppelins" not in files["report-without-text.html"]
    figures = ZipFile(BytesIO(client.send("GET", "/download/figures-svg.zip").body))
    assert b"Deliveries" in figures.read("topics.svg")


def test_closing_writes_the_files_and_frees_the_port(run, client_of):
    with Workbench(run.path) as workbench:
        client = client_of(workbench.address)
        client.post("label", topic=0, name="At the last moment")
    assert "At the last moment" in set(pd.read_csv(run.path / "documents.csv")["topic_label"])
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection((client.url.hostname, client.url.port))


def test_a_folder_that_is_no_run_is_refused(tmp_path):
    with pytest.raises(InputError):
        Workbench(tmp_path)


def test_the_command_prints_its_address_and_ends_quietly(run, client_of):
    command = [sys.executable, "-m", "hdptopics", "open", run.path, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert client_of(process.stdout.readline().strip()).get("rows")["total"] == run.overview().rows
        finally:
            process.terminate()
    assert process.returncode == 0
