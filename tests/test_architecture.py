"""What import-linter and ruff do not see."""

import ast
import tomllib

from packaging.requirements import Requirement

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


def test_the_oldest_torch_that_we_allow_has_a_fused_adam_for_processors():
    needs = map(Requirement, tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]["dependencies"])
    assert ["2.3.1" in need.specifier for need in needs if need.name == "torch"] == [False]
