"""Record the commit in each wheel and source archive, since an installed package has no repository to ask."""

import runpy
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class StampCommit(BuildHookInterface):
    """The build hook."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        """Add a file with the commit to the build."""
        self.scratch = TemporaryDirectory()
        provenance = runpy.run_path(str(Path(self.root, "experiments/yukon_experiments/support/provenance.py")))
        commit, stamp = provenance["commit"](), provenance["STAMP"]
        if commit and version != "editable" and not stamp.exists():
            written = Path(self.scratch.name, stamp.name)
            written.write_text(commit, "ascii")
            build_data["force_include"][str(written)] = stamp.relative_to(self.root).as_posix()

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        """Remove the temporary file."""
        self.scratch.cleanup()
