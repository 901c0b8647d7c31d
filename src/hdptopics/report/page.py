"""Put the styles, the scripts and the findings into one page."""

from base64 import b64encode
from dataclasses import dataclass, field
from functools import cache
from hashlib import sha256
from html import escape
from os import PathLike
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from hdptopics import __version__
from hdptopics.core import storage
from hdptopics.findings import Findings
from hdptopics.report.bundle import bundle
from hdptopics.report.content import page_data
from hdptopics.report.context import Context
from hdptopics.report.records import Record

ASSETS = Path(__file__).with_name("assets")


@dataclass(frozen=True)
class Report:
    """A finished page. As the last value in a notebook cell, it is shown there."""

    html: str = field(repr=False)

    def save(self, path: str | PathLike[str]) -> None:
        with storage.atomic(Path(path)) as temporary:
            temporary.write_bytes(self.html.encode(errors="replace"))

    def _repr_html_(self) -> str:
        # The frame keeps the page's styles and scripts apart from the notebook's.
        frame = 'sandbox="allow-scripts allow-downloads" style="width:100%;height:760px;border:0"'
        return f'<iframe title="Topic report" {frame} srcdoc="{escape(self.html)}"></iframe>'


def render(findings: Findings, context: Context | None = None) -> Report:
    return Report(page(ASSETS, page_data(findings, context or Context())))


def page(assets: Path, data: Record | None) -> str:
    """The page that `assets`/main.js draws. Without `data`, it may ask its own server for that."""
    sheets = (path for folder in dict.fromkeys([ASSETS, assets]) for path in sorted(folder.glob("styles/*")))
    style = "\n".join(path.read_text(encoding="utf-8") for path in sheets)
    script = bundle(assets / "main.js")
    policy = (
        f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}; img-src blob: data:; "
        f"connect-src '{'none' if data else 'self'}'; base-uri 'none'; form-action 'none'"
    )
    return _template().render(data=data, style=style, script=script, policy=policy, version=__version__)


@cache
def _template() -> Template:
    environment = Environment(loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined)
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    return environment.get_template("page.html")


def _digest(source: str) -> str:
    """How a Content-Security-Policy names the one inline script or style that may run."""
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"
