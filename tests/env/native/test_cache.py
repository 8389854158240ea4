"""The compile cache, and what our use of Numba means for other code."""

import gc
import os
import shutil
import subprocess
import sys

import numba
import numba.experimental
import numpy as np
import pytest
from numba.core import event

from helpers import PROJECT, YUKON
from yukon_env.native import cache
from yukon_env.native.jit import jit


def add_one(number):
    return number + 1


@pytest.fixture
def cached(tmp_path, monkeypatch):
    """Calls a new copy of a kernel, and gives whether it came from the cache."""
    monkeypatch.setattr(cache, "cache_folder", lambda module: tmp_path)
    monkeypatch.setattr(add_one, "__module__", "yukon_env.probe")
    monkeypatch.setitem(sys.modules, "yukon_env.probe", sys.modules[__name__])

    def call(number=1):
        kernel = jit(add_one)
        assert kernel(number) == number + 1
        return bool(kernel.stats.cache_hits)

    return call


def flipped(content):
    middle = len(content) // 2
    return content[:middle] + bytes([content[middle] ^ 1]) + content[middle + 1 :]


@pytest.mark.parametrize(
    ("files", "damage"), [("*.nbi", lambda c: c[:40]), ("*.nbc", lambda c: b""), ("*.nbc", flipped)]
)
def test_a_damaged_file_is_compiled_again(files, damage, cached, tmp_path):
    assert [cached(), cached()] == [False, True]
    [file] = tmp_path.rglob(files)
    file.write_bytes(damage(file.read_bytes()))
    assert [cached(), cached()] == [False, True]


def test_code_for_another_signature_is_not_served(cached, tmp_path):
    cached(1), cached(0.5)
    shutil.copy(*sorted(tmp_path.rglob("*.nbc")))
    assert not cached(0.5)


def test_a_full_disk_only_costs_time(cached, monkeypatch):
    def refuse(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.replace", refuse)
    assert [cached(), cached()] == [False, False]


def test_a_callee_is_compiled_once_for_all_integers_and_callers(cached):
    def compiled(caller):
        callee = jit(add_one)
        with event.install_recorder("numba:compile") as recorder:
            assert caller(lambda small: callee(small) + callee(1) + callee(2))(np.uint8(255)) == 261
        return sum(seen.is_start and seen.data["dispatcher"] is callee for _, seen in recorder.buffer)

    assert [compiled(jit), compiled(jit), compiled(numba.njit)] == [1, 0, 0] and gc.isenabled()


def test_an_edit_to_what_a_module_imports_shows(tmp_path):
    package = shutil.copytree(PROJECT / "yukon_env", tmp_path / "yukon_env")
    (package / "probe.py").write_text(
        "from yukon_env import sizes\nfrom yukon_env.native.jit import jit\n@jit\ndef n(): return sizes.N"
    )
    command = [sys.executable, "-B", "-c", "from yukon_env.probe import n; print(n())"]
    (package / "sizes.py").write_text("from yukon_env.deeper import (\n    N,\n)")
    for number in ("1", "2"):
        (package / "deeper.py").write_text(f"N = {number}")
        variables = os.environ | {"NUMBA_CACHE_DIR": "cache", "PYTHONPATH": ""}
        assert subprocess.check_output(command, cwd=tmp_path, env=variables, text=True).strip() == number
    assert len(list(tmp_path.rglob("*.nbi"))) == 2


def test_a_users_jitclass_compiles():
    @numba.experimental.jitclass([("visits", numba.int64)])
    class Node:
        def __init__(self):
            self.visits = 3

    assert Node().visits == 3


def test_without_the_compiler_a_line_says_so():
    command = [*YUKON, "solve", "--deals", "1"]
    done = subprocess.run(command, env=os.environ | {"NUMBA_DISABLE_JIT": "1"}, capture_output=True)
    assert done.returncode == 1 and done.stderr.count(b"\n") == 1 and b"NUMBA_DISABLE_JIT" in done.stderr
