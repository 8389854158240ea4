"""The page's modules as one script, which a file can hold, and which loads sooner than forty requests do."""

import re
from pathlib import Path

PAGE = Path(__file__).parent / "page"
_IMPORT = re.compile(r'^import (?:\* as )?(.+) from "\./(\w+)\.js";$', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:async function|function|class|const) (\w+))", re.MULTILINE)


def joined(name: str, seen: set[str] | None = None) -> str:
    """A module of the page after all that it imports, each in a scope of its own. Imports must not go in circles."""
    if name in (seen := set() if seen is None else seen):
        return ""
    seen.add(name)
    source = (PAGE / f"{name}.js").read_text("utf-8")
    imported = [joined(module, seen) for _, module in _IMPORT.findall(source)]
    exports = ", ".join(export for _, export in _EXPORT.findall(source))
    body = _EXPORT.sub(r"\1", _IMPORT.sub(r"const \1 = $\2;", source))
    return "".join([*imported, f"const ${name} = (() => {{\n{body}return {{ {exports} }};\n}})();\n"])
