"""Let in only the page that was opened from the printed address.

The token keeps out other users of this computer, and other sites. The Host check stops a site whose own
name has been pointed at loopback, and the Origin check a site that has somehow learned the token.
"""

from hmac import compare_digest
from threading import Lock

from flask import Flask, abort, redirect, request
from werkzeug import Response

HOSTS = ["127.0.0.1", "localhost"]
HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",  # the page carries the rest of its policy
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def guard(app: Flask, token: str, invitation: str) -> None:
    """The `invitation` leads to the token, once."""
    app.config["TRUSTED_HOSTS"] = HOSTS
    unused = Lock()

    @app.before_request
    def admit() -> Response | None:
        own = f"http://{request.host}"  # reading the host checks it
        if request.origin not in (None, own):
            abort(403, "Only the workbench's own page may use it.")
        if _has("invitation", invitation) and unused.acquire(blocking=False):
            return redirect(f"/?token={token}")
        if not _has("token", token):
            abort(403, "Open the whole address that hdptopics printed, with its token.")
        return None

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response


def _has(name: str, secret: str) -> bool:
    return compare_digest(request.args.get(name, "").encode(), secret.encode())
