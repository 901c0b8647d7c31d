"""Serve the app on loopback."""

import logging
import secrets
from os import PathLike
from threading import Thread
from typing import Any, Self

from waitress.server import create_server

from hdptopics.workbench.app import application
from hdptopics.workbench.desk import Desk
from hdptopics.workbench.guards import guard

HOST = "127.0.0.1"
THREADS = 8  # long changes wait their turn, and must leave threads for reading
LARGEST_UPLOAD = 4 * 2**30


class Workbench:
    """Serves the run in `path` at `address`, for as long as its `with` block lasts.

    With no path, the page first asks for a file, and the run is made in a new folder under the current one.
    `invitation` is an address that works once. Start a browser with that, since other users of the computer
    can read its command line.
    """

    def __init__(
        self, path: str | PathLike[str] | None = None, port: int = 0, n_jobs: int | None = None
    ) -> None:
        token, invitation = secrets.token_urlsafe(24), secrets.token_urlsafe(24)
        self._desk = Desk(path, n_jobs)
        app = application(self._desk)
        guard(app, token, invitation)
        server: Any = create_server(
            app, host=HOST, port=port, threads=THREADS, max_request_body_size=LARGEST_UPLOAD
        )
        self._server, home = server, f"http://{HOST}:{server.effective_port}/"
        self.address, self.invitation = f"{home}?token={token}", f"{home}?invitation={invitation}"
        self._thread = Thread(target=self._server.run, name="workbench", daemon=True)
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it warns whenever a request waits

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.trigger.pull_trigger(self._hang_up)
        self._thread.join()
        self._desk.close()

    def _hang_up(self) -> None:
        """Close every socket, from the server's own thread, which then ends."""
        for channel in list(self._server.active_channels.values()):
            channel.close()
        self._server.close()
        self._server.task_dispatcher.set_thread_count(0)
