"""What a run folder holds, as the one JSON file that says so."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from hdptopics.errors import InputError
from hdptopics.run.parts import Part, Roles, damaged

VERSION = 1


@dataclass
class Manifest:
    title: str
    roles: Roles  # as chosen for `fit`, and so the default for later inputs
    credit: str | None = None
    columns: list[str] = field(default_factory=list)  # the rows' own, over all inputs
    parts: list[Part] = field(default_factory=list)
    sources: dict[str, str] = field(default_factory=dict)  # fingerprint: name
    groups: dict[str, str] = field(default_factory=dict)  # a group in lower case: as it is shown
    scored_ids: list[int] = field(default_factory=list)  # every topic in which some row has a share
    step: int = 0  # how many updates and curations there have been
    action: str = "fit"  # the last of them
    changes: list[dict[str, Any]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    report_text: bool = True
    written: dict[str, list[int]] = field(default_factory=dict)  # each CSV file's size and CRC-32

    @property
    def rows(self) -> int:
        return self.parts[-1].first + self.parts[-1].rows if self.parts else 0

    def write(self, path: Path) -> None:
        parts = [[*part[:-1], vars(part.roles)] for part in self.parts]
        fields = {"version": VERSION, **vars(self), "roles": asdict(self.roles), "parts": parts}
        path.write_text(json.dumps(fields), encoding="utf-8")

    @classmethod
    def read(cls, path: Path) -> "Manifest":
        try:
            fields = json.loads(path.read_bytes())
            version = fields.pop("version")
            if version == VERSION:
                parts = [Part._make([*part[:-1], Roles(**part[-1])]) for part in fields["parts"]]
                return cls(**fields | {"roles": Roles(**fields["roles"]), "parts": parts})
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise damaged(path) from error
        raise InputError(
            f"{path} has format version {version!r}, and this hdptopics reads version {VERSION}. "
            "Upgrade hdptopics to open it."
        )
