import json
import subprocess
import sys

import pytest

from yukon_experiments.support.shell import command_line, quoted_for_windows


@pytest.mark.parametrize(
    ("word", "written"),
    [
        (r"--replay=C:\results\first", r"--replay=C:\results\first"),
        ("--agent=a&calc", '"--agent=a&calc"'),
        ("$(calc)`", '"`$(calc)``"'),
        ('a"&calc', '"a""&calc"'),
        ("a”;calc", '"a`”;calc"'),
        ("my runs\\", '"my runs\\\\"'),
        ("", '""'),
    ],
)
def test_quoting_for_windows(word, written):
    assert quoted_for_windows(word) == written


def test_this_systems_shell_passes_names_on_as_text(here):
    words = ["--agent=<random>", "a&b", "a|b", "mc@budget=1,horizon=2", "my runs\\", "it's", ""]
    (here / "show.py").write_text("import json, sys; print(json.dumps(sys.argv[1:]))")
    command = command_line(*words).replace("yukon", f'"{sys.executable}" show.py', 1)
    assert json.loads(subprocess.check_output(command, shell=True)) == words
