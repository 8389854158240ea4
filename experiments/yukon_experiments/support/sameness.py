"""The one notion of "the same experiment": stored work goes on only with its agent, code, options and environment."""

import ast
import hashlib
import importlib.util
import json
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from yukon_env.errors import YukonError, excerpt

_MAX_NAMED = 4


def as_json(content: Any) -> Any:
    """As it will be read back from a file. NaN is no JSON, and would not equal itself, so it becomes text."""
    return json.loads(json.dumps(content), parse_constant=str)


def _changes(before: Mapping[str, Any], now: Mapping[str, Any]) -> Iterator[str]:
    for name in {**before, **now}:
        old, new = before.get(name), now.get(name)
        if old == new and (name in before) == (name in now):
            continue
        if name == "fingerprint":
            yield "the weights or code have changed"
        elif name == "code" and isinstance(old, dict) and isinstance(new, dict):
            yield f"the code in {', '.join(file for file in old | new if old.get(file) != new.get(file))} has changed"
        elif isinstance(old, dict) and isinstance(new, dict):
            yield from _changes(old, new)
        else:
            was, becomes = (excerpt(side[name]) if name in side else "not set" for side in (before, now))
            yield f"{name} was {was}, and is now {becomes}"


def differences(stored: Mapping[str, Any], asked: Mapping[str, Any]) -> list[str]:
    """In words, how two descriptions of an experiment differ. Each holds JSON's values by name, and may nest them.

    Only the top-level names that both have are compared, as an earlier release stored fewer. "code" is for what
    `source_digests` gives, and "fingerprint" for a digest of weights.
    """
    names = [name for name in asked if name in stored]
    return list(_changes(*(as_json({name: side[name] for name in names}) for side in (stored, asked))))


def require_same(work: str, stored: Mapping[str, Any], asked: Mapping[str, Any], advice: str) -> None:
    """Raises "cannot resume WORK: the differences. ADVICE", if there are any."""
    if found := differences(stored, asked):
        raise YukonError(f"cannot resume {work}: {'; '.join(found[:_MAX_NAMED])}. {advice}")


def _source_file(root: Path, module: str) -> Path | None:
    stem = root.joinpath(*module.split("."))
    return next((file for file in (stem / "__init__.py", Path(f"{stem}.py")) if file.is_file()), None)


def _locate(module: str) -> tuple[Path, Path | None]:
    """The folder from which the module is imported, and its file. Nothing is run to find them."""
    if module == "__main__":
        script = Path(getattr(sys.modules[module], "__file__", None) or "").absolute()
        return script.parent, script if script.is_file() else None
    root = Path.cwd()
    if spec := importlib.util.find_spec(module.partition(".")[0]):
        root = Path(next(iter(spec.submodule_search_locations or ()), spec.origin or "")).parent
    return root, _source_file(root, module)


def _names_set_by(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return {statement.name}
    if isinstance(statement, ast.If) and "__name__" in ast.unparse(statement.test):
        return set()
    names = set()
    for node in ast.walk(statement):
        if isinstance(node, ast.alias):
            names.add((node.asname or node.name).partition(".")[0])
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            names.add(node.name)
        elif isinstance(getattr(node, "ctx", None), ast.Store):  # as in `TABLE = ...` and `TABLE[3] = ...`
            names.add(ast.unparse(node).replace("[", ".").partition(".")[0])
    return names


def _needed(statements: list[ast.stmt], name: str) -> list[ast.stmt]:
    """Those on which the name depends. The rest of a script, such as its call of `train`, may change."""
    names, needed = {name, "*"}, list[ast.stmt]()
    while (more := [statement for statement in statements if _names_set_by(statement) & names]) != needed:
        needed = more
        names |= {node.id for statement in needed for node in ast.walk(statement) if isinstance(node, ast.Name)}
    return needed or statements


def _imports(statements: list[ast.stmt], package: tuple[str, ...]) -> Iterator[str]:
    for node in (node for statement in statements for node in ast.walk(statement)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            above = package[: len(package) + 1 - node.level] if node.level else ()
            yield (parent := ".".join(filter(None, [*above, node.module])))
            yield from (f"{parent}.{alias.name}" for alias in node.names)


def source_digests(name: str) -> dict[str, str]:
    """By file, digests of the user's code behind `module:attribute`, and of the modules beside it that it imports.

    Comments and layout do not count. Code that has no file, as in a notebook, has no digest.
    """
    module, _, attribute = name.partition(":")
    (root, first), digests = _locate(module), dict[str, str]()
    installed, waiting = root.name.endswith("-packages"), [first]
    while waiting:
        if not (file := waiting.pop()) or (key := file.relative_to(root).as_posix()) in digests:
            continue
        try:
            statements = ast.parse(file.read_bytes()).body
        except (SyntaxError, ValueError) as error:
            raise YukonError(f"cannot read the code in {file}: {error}") from None
        statements = _needed(statements, attribute.partition(".")[0]) if file == first else statements
        digests[key] = hashlib.sha256("\n".join(map(ast.unparse, statements)).encode()).hexdigest()
        for other in _imports(statements, file.relative_to(root).parent.parts):
            top = other.partition(".")[0]
            if top and not top.startswith("yukon_") and (not installed or top == module.partition(".")[0]):
                waiting.append(_source_file(root, other))
    return digests
