"""Print a requirements file with the oldest allowed release of each dependency but torch, for `make lowest`."""

import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))["project"]
extras = project["optional-dependencies"]
for requirement in project["dependencies"] + extras["cluster"] + extras["minari"]:
    print(requirement if requirement.startswith("torch>") else requirement.replace(">=", "=="))
