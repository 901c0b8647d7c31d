"""HTTP over a run: which address does what, and how a mistake is told."""

from dataclasses import asdict
from io import BytesIO
from pathlib import Path

from flask import Flask, Response, abort, send_file
from werkzeug.exceptions import HTTPException

from hdptopics.errors import InputError
from hdptopics.report.page import page
from hdptopics.report.records import Record
from hdptopics.workbench import downloads, reading
from hdptopics.workbench.changes import CHANGES
from hdptopics.workbench.desk import Desk

ASSETS = Path(__file__).with_name("assets")


def application(desk: Desk) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.add_url_rule("/", "page", lambda: page(ASSETS, None))
    for method, answers in {
        "GET": (reading.status, reading.findings, reading.rows),
        "POST": (reading.upload, reading.preview),
    }.items():
        for answer in answers:
            app.add_url_rule(
                f"/api/{answer.__name__}", view_func=answer, methods=[method], defaults={"desk": desk}
            )

    @app.post("/api/<name>")
    def change(name: str) -> Record:
        make, stage = CHANGES.get(name) or abort(404)
        with desk.changing(stage):
            return asdict(make(desk)) | {"last_step": reading.last_step(desk.run)}

    @app.get("/download/<name>")
    def download(name: str) -> Response:
        return send_file(BytesIO(downloads.contents(desk.run, name)), download_name=name, as_attachment=True)

    @app.errorhandler(InputError)
    @app.errorhandler(OSError)
    def mistake(error: Exception) -> tuple[Record, int]:
        return {"error": str(error)}, 400

    @app.errorhandler(HTTPException)
    def refusal(error: HTTPException) -> tuple[Record, int]:
        return {"error": error.description}, error.code or 500

    return app
