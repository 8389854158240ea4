"""Agents given by name crash, hang and are interrupted, in processes of their own."""

import os
import signal
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import psutil
import pytest
from numba.core import compiler_lock

from helpers import YUKON, as_on_a_terminal, games_in, moves_in, wait_for
from yukon_agents import load
from yukon_agents.cancelling import Cancelled, cancellable
from yukon_env import Game
from yukon_experiments import bench
from yukon_experiments.games.agent_process import AgentFailed, AgentProcess
from yukon_experiments.games.playing import view
from yukon_experiments.support.worker_process import WorkerProcess, start_clock

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's signals and limits")
AGENT = """
import asyncio, ctypes, os, re, subprocess, sys
from yukon_agents import load
from yukon_env import Game

def hang():
    helper = subprocess.Popen(["sleep", "600"]).pid if sys.platform == "linux" else ""  # only Linux ends these too
    open("pids", "w").write(f"{os.getpid()} {helper}.")
    re.match("(a+)+$", "a" * 60 + "b")  # holds Python's lock

def fail(error):
    raise error

class Agent:
    "Does its deeds in the third move of deals 2, 3 and so on."
    def __init__(self, deeds=DEEDS):
        self.inner, self.deeds = load("greedy"), {Game(deal).view(): deed for deal, deed in enumerate(deeds, 2)}
    def reset(self, seed, rules):
        self.inner.reset(seed, rules)
        self.seen = []
    def act(self, observation, mask):
        self.seen.append(Game.from_observation(observation, 0).view())
        if len(self.seen) == 3:
            eval(self.deeds.get(self.seen[0], "0"))
        return self.inner.act(observation, mask)
"""


def write_agent(*deeds):
    Path("mine.py").write_text(AGENT.replace("DEEDS", repr(deeds)))


def hanging():
    return (file := Path("pids")).exists() and file.read_text().endswith(".")


def is_alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def wait_until_gone(*more):
    pids = [*more, *map(int, Path("pids").read_text()[:-1].split())]
    wait_for(lambda: not any(map(is_alive, pids)))


def test_each_fault_costs_one_game_and_keeps_its_cause_and_moves(yukon, no_reports):
    # On Windows, ctypes turns a crash into an exception.
    crash = {"os._exit(3)": "status 3"} if sys.platform == "win32" else {"ctypes.string_at(0)": "killed by SIGSEGV"}
    causes = crash | {
        "fail(asyncio.CancelledError())": "CancelledError",
        "os.chdir('/')": "working directory",
        "hang()": "timed out after 1 s",
    }
    write_agent(*causes)
    yukon("bench --agents mine:Agent --deals 1-6 --out b --timeout 1")
    first, *faulty, last = games_in("b")
    assert "error" not in first | last and [game["outcome"] for game in faulty] == [*["error"] * 3, "timeout"]
    assert all(
        cause in game["error"] and len(game["moves"]) >= 2 for game, cause in zip(faulty, causes.values(), strict=True)
    )
    wait_until_gone()


def test_the_solver_keeps_to_the_timeout(here):
    summary = bench("solver@nodes=1000000000", [69972], timeout=0.2)  # a deal that it cannot decide
    assert summary.ceiling["solvers"][0]["outcomes"] == {"timeout": 1} and summary.ceiling["unknown"] == 1


def test_an_agent_in_a_process_answers_can_be_left_and_names_its_faults(here):
    def withdraw():
        if Path("asked").exists():
            raise Cancelled

    seen = view(Game(1))
    with AgentProcess("greedy") as agent:
        assert next(iter(agent.analyse(*seen).preferences)) == agent.act(*seen) == load("greedy").act(*seen)
        with pytest.raises(AgentFailed, match="KeyboardInterrupt"):
            agent.call(lambda _: exec("raise KeyboardInterrupt"))
        process = agent.call(lambda _: psutil.Process().pid)
        with pytest.raises(Cancelled), cancellable(withdraw):
            agent.call(lambda _: Path("asked").touch() or time.sleep(0.3))
        assert agent.call(lambda _: psutil.Process().pid) == process
        with pytest.raises(
            AgentFailed, match="the process (exited|was killed)" if sys.platform == "win32" else "killed by SIGKILL"
        ):
            agent.call(lambda _: psutil.Process().kill())


def test_compiling_does_not_count_against_a_time_limit_and_an_idle_process_is_replaced():
    def compile_slowly():
        start_clock()
        with compiler_lock.global_compiler_lock:
            time.sleep(1.2)
        return os.getpid()

    with closing(WorkerProcess(idle=0.01)) as worker:
        first = worker.call(compile_slowly, timeout=1)
        wait_for(lambda: not is_alive(first))
        assert worker.call(os.getpid) != first


def test_an_exit_at_the_start_of_a_benchmark_is_one_line(yukon):
    Path("mine.py").write_text("import os\nos._exit(0)")
    assert "exited with status 0" in yukon("bench --agents mine:Agent --deals 1 --out b", fails=True)


@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
@linux_only
def test_a_stopped_benchmark_keeps_its_games_and_leaves_no_process(name, here):
    stop = getattr(signal, name)
    write_agent("0", "hang()")
    command = [*YUKON, *["bench", "--agents", "mine:Agent", "--deals", "1-4", "--out", "b"]]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=as_on_a_terminal) as process:
        wait_for(lambda: hanging() and len(games_in("b")) == 2, process)
        family = [child.pid for child in psutil.Process(process.pid).children(recursive=True)]
        process.send_signal(stop)
        said = process.communicate(timeout=60)[1]
    assert "Traceback" not in said and (
        stop == signal.SIGKILL or (process.returncode, said.count("interrupted")) == (130, 1)
    )
    wait_until_gone(*family)


@linux_only
def test_ctrl_c_ends_a_command_that_is_deep_in_compiled_code(here):
    program = (
        "import ctypes, sys; from yukon_experiments import cli\n"
        "cli._run = lambda *_: print(flush=True) or ctypes.CDLL(None).pthread_mutex_lock(lock)\n"
        "ctypes.CDLL(None).pthread_mutex_lock(lock := ctypes.create_string_buffer(64)); cli.main()"
    )
    with subprocess.Popen(
        [sys.executable, "-c", program, "deal"], stdout=subprocess.PIPE, preexec_fn=as_on_a_terminal
    ) as process:
        process.stdout.readline()
        wait_for(lambda: psutil.Process(process.pid).status() == psutil.STATUS_SLEEPING)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130


def test_a_script_needs_no_main_guard_and_may_name_its_own_class(here):
    Path("script.py").write_text(
        "from yukon_experiments import bench\n"
        "class First:\n    def reset(self, *_): pass\n"
        "    def act(self, _, mask): print(end='!'); return mask.argmax()\n"
        "print(bench('__main__:First', 1).agents['__main__:First']['games'])"
    )
    assert subprocess.check_output([sys.executable, "script.py"], text=True).endswith("!1\n")


@linux_only
def test_workers_and_a_full_disk_change_no_game(yukon, no_reports):
    import resource

    command = "bench --agents random --deals 1-40 --out b --luck quick"
    small_files = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))}
    full = subprocess.run([*YUKON, *command.split()], capture_output=True, text=True, **small_files)
    assert "games.jsonl: File too large" in full.stderr and "Traceback" not in full.stderr and games_in("b")
    yukon(command, "--workers", 2)
    bench({"random": load("random")}, "1-40", out="alone", luck="quick")
    assert moves_in("b") == moves_in("alone")
    assert {g["deal"]: g["adjusted"] for g in games_in("b")} == {g["deal"]: g["adjusted"] for g in games_in("alone")}
