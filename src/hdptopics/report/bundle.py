"""Join ES modules into one script, since a page that is a single file has nowhere to import them from.

The modules keep to what this needs: named imports by relative path, `export const` and `export function`,
and no cycles.
"""

import re
from pathlib import Path

IMPORT = re.compile(r'^import (\{[^}]*\}) from "([^"]+)";$', re.MULTILINE)
EXPORT = re.compile(r"^export ((?:const|function|async function) (\w+))", re.MULTILINE)


def bundle(entry: Path) -> str:
    """The entry and all that it imports, each in a scope of its own, and after those that it needs."""
    names: dict[Path, str] = {}
    scopes: list[str] = []

    def include(path: Path) -> str:
        if path not in names:
            source = path.read_text(encoding="utf-8")
            exported = ", ".join(name for _, name in EXPORT.findall(source))
            body = IMPORT.sub(lambda m: f"const {m[1]} = {include((path.parent / m[2]).resolve())};", source)
            names[path] = f"${path.stem}{len(names)}"
            body = EXPORT.sub(r"\1", body)
            scopes.append(f"const {names[path]} = (() => {{\n{body}return {{ {exported} }};\n}})();")
        return names[path]

    include(entry.resolve())
    return "\n".join(scopes)
