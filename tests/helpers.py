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
