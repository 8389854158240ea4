import json
import re
import shlex
import signal
import sys
import time
from pathlib import Path

import numpy as np

PROJECT = Path(__file__).parents[1]
YUKON = [sys.executable, "-m", "yukon_experiments"]

# Only a 2 of hearts hops between two black 3s; nothing else can ever move.
CIRCLE = """\
<AC> <AD> <AH> <AS> <2C> <2D> <2S> <3D> <3H> <4C> <4D> <4H> <4S> 3C 2H
<5C> <5D> <5H> <5S> <6C> <6D> <6H> <6S> 3S
<7C> <7D> <7H> <7S> <8C> <8D> <8H> <8S> 9C
<9D> <9H> <TC> <TD> <TH> <TS> 9S
<JD> <JH> <QC> <QD> JC
<QH> <QS> <KD> JS
<KH> <KS> KC
"""
# One bad link is left.
NEARLY_WON = "Foundations: C-J D-J H-J S-J\nKC QD\nKD QC\nQH KS\nKH QS\n:\n:\n:\n"
# The next progress move lies too deep for the search for plans, or behind too wide a choice of quiet moves.
LONG_WAYS_HOME = [
    """Foundations: C-4 D-3 H-2 S-A
    KH QC JD TS 9D 8C 7H 6S 5D
    KD QS JH TC 9H 8S 7D 6C 5H 4S 3H 2S
    JS TH 9S 8D 7S 6H 5C 4D
    KC QD
    KS QH JC TD 9C 8H 7C 6D 5S 4H 3S
    :
    :""",
    """Foundations: C-3 D-A H-3 S-2
    KC QD JS TD 9S 8D 7C 6H 5C 4D 3S
    KD QC JD TC 9H 8C 7H 6C 5H 4S 3D
    KH QS
    KS QH JC TH 9C 8H 7S 6D 5S 4H
    <2D> <JH> TS 9D 8S 7D 6S 5D 4C
    :
    :""",
]


def assert_same(ours, theirs):
    """Equal all the way down, in type of array too."""
    if isinstance(theirs, dict):
        assert ours.keys() == theirs.keys()
        ours, theirs = [ours[key] for key in theirs], list(theirs.values())
    if isinstance(theirs, tuple | list) or getattr(theirs, "dtype", None) == np.dtype(object):
        for pair in zip(ours, theirs, strict=True):
            assert_same(*pair)
    elif isinstance(theirs, np.ndarray):
        assert ours.dtype == theirs.dtype and np.array_equal(ours, theirs)
    else:
        assert ours == theirs


def random_actions(mask, rng):
    return (rng.random(mask.shape) * mask).argmax(-1)


def wait_for(condition, process=None):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline and (process is None or process.poll() is None)
        time.sleep(0.02)


def games_in(out):
    return [json.loads(line) for line in Path(out, "games.jsonl").read_text().splitlines()]


def moves_in(out):
    return sorted((game["agent"], game["deal"], game["moves"]) for game in games_in(out))


class Scripted:
    def __init__(self, act):
        self.act = act

    def reset(self, seed, rules):
        pass


def words_of(command):
    """Split a command that the product printed, as a POSIX shell or PowerShell would."""
    if sys.platform != "win32":
        return shlex.split(command)
    words = re.findall(r'"((?:[^"]|"")*)"|(\S+)', command)
    return [plain or re.sub("`(.)", r"\1", quoted.replace('""', '"')) for quoted, plain in words]


def as_on_a_terminal():
    """For a child process: a test run in a shell's background inherits an ignored SIGINT."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
