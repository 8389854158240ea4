"""What import-linter and ruff do not see."""

import ast

from helpers import PROJECT

SOURCES = [
    file for folder in ("yukon_env", "agents", "experiments", "scripts") for file in (PROJECT / folder).rglob("*.py")
]


def test_no_module_imports_anothers_private_names():
    imports = [(file, node) for file in SOURCES for node in ast.walk(ast.parse(file.read_text("utf-8")))]
    names = [
        (file.name, alias.name) for file, node in imports if isinstance(node, ast.ImportFrom) for alias in node.names
    ]
    assert len(names) > 500 and not [(file, name) for file, name in names if name.startswith("_")]
