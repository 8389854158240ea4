"""The files that `watch` and `review` write."""

from pathlib import Path

import pytest
from PIL import Image

from helpers import NEARLY_WON
from yukon_env import YukonError
from yukon_experiments import watch


def test_only_our_own_unedited_output_is_replaced(yukon, here):
    Path("end.txt").write_text(NEARLY_WON)
    commands = {
        "a.gif": "watch --agent greedy --board end.txt --gif",
        "a.html": "review --board end.txt --moves , --html",
    }
    for name, command in commands.items():
        yukon(command, name)
        yukon(command, name)
        ours = Path(name).read_bytes()
        for theirs in b"my own", ours[:20] + b"!" + ours[20:]:
            Path(name).write_bytes(theirs)
            assert f"{name} already exists" in yukon(command, name, fails=True)
            assert Path(name).read_bytes() == theirs
    with pytest.raises(YukonError, match="already exists"):
        watch("greedy", NEARLY_WON, gif="a.gif")
    watch("greedy", NEARLY_WON, gif="b.gif")
    with Image.open("b.gif") as gif:
        assert gif.n_frames > 1
