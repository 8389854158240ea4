"""Joins the page's modules into one script, which a file can hold and which loads faster than separate ones."""

import functools
import re
from pathlib import Path

PAGE = Path(__file__).parent / "page"
_IMPORT = re.compile(r'^import (?:\* as )?(.+) from "\./(\w+)\.js";$', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:async function|function|class|const) (\w+))", re.MULTILINE)


@functools.cache
def joined(name: str) -> str:
    """Return the script for a module of the page, given its name without ".js". Imports must not form a cycle."""
    return _with_imports(name, set())


def _with_imports(name: str, seen: set[str]) -> str:
    """Return a module after those of its imports that are not yet `seen`, each in a scope of its own."""
    if name in seen:
        return ""
    seen.add(name)
    source = (PAGE / f"{name}.js").read_text("utf-8")
    imported = [_with_imports(module, seen) for _, module in _IMPORT.findall(source)]
    exports = ", ".join(export for _, export in _EXPORT.findall(source))
    body = _EXPORT.sub(r"\1", _IMPORT.sub(r"const \1 = $\2;", source))
    return "".join([*imported, f"const ${name} = (() => {{\n{body}return {{ {exports} }};\n}})();\n"])
