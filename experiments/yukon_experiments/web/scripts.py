"""Joins the page's modules into one script, which a file can hold and which loads faster than separate ones."""

import re
from pathlib import Path

PAGE = Path(__file__).parent / "page"
_IMPORT = re.compile(r'^import (?:\* as )?(.+) from "\./(\w+)\.js";$', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:async function|function|class|const) (\w+))", re.MULTILINE)


def joined(name: str, seen: set[str] | None = None) -> str:
    """Return a module of the page after all that it imports, each in a scope of its own.

    Args:
        name: The module's name, without ".js". Its imports must not form a cycle.
        seen: The modules that are in the script already.
    """
    seen = set() if seen is None else seen
    if name in seen:
        return ""
    seen.add(name)
    source = (PAGE / f"{name}.js").read_text("utf-8")
    imported = [joined(module, seen) for _, module in _IMPORT.findall(source)]
    exports = ", ".join(export for _, export in _EXPORT.findall(source))
    body = _EXPORT.sub(r"\1", _IMPORT.sub(r"const \1 = $\2;", source))
    return "".join([*imported, f"const ${name} = (() => {{\n{body}return {{ {exports} }};\n}})();\n"])
