"""The `yukon` command. A subcommand's module is imported only when it is called, which keeps `--help` quick."""

import argparse
import os
import signal
import socket
import sys
import threading
import time
import warnings
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from yukon_experiments.support.provenance import version_line

COMMANDS = {
    "train": "train an agent with PPO, or by imitation",
    "record": "record an agent's games, for imitation",
    "watch": "watch an agent play, in the browser, a window, a GIF or the terminal",
    "play": "play in the browser",
    "advise": "show the best plans in any position, from its face-up cards",
    "review": "review a game: its mistakes, its luck and the move that lost it",
    "bench": "compare agents on the same deals",
    "report": "write a report from stored benchmark results",
    "sweep": "train and compare settings over several seeds",
    "solve": "decide whether deals can be won, seeing every card",
    "deal": "print a numbered deal",
    "compile": "compile all kernels now, so that no later command waits for the compiler",
    "speed": "measure the speed of the environment, beside CartPole-v1, and of training",
}


_GRACE = 1.5  # seconds that a command gets to clean up after Ctrl-C
_cleaned_up = threading.Event()


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see {self.prog} --help)\n")


def _fail(command: str, cause: object) -> int:
    print(f"yukon {command}: {' '.join(str(cause).splitlines())}", file=sys.stderr, flush=True)
    return 1


def _enforce_interrupts(command: str) -> None:
    """Make Ctrl-C end the process shortly, even while the compiler or a kernel is running.

    Python acts on a signal only between its own instructions. Every file is written atomically, so leaving at once
    damages nothing.
    """
    heard, told = socket.socketpair()
    told.setblocking(False)
    signal.set_wakeup_fd(told.fileno())

    def watch() -> None:
        with told:
            while heard.recv(1)[0] != signal.SIGINT:
                pass
            time.sleep(_GRACE)
            if not _cleaned_up.is_set():
                _fail(command, "interrupted")
            os._exit(130)

    threading.Thread(target=watch, daemon=True).start()


def main(words: Sequence[str] | None = None) -> int:
    """Run the command that the words name, by default those of the command line, and return its exit status."""
    own_process, words = words is None, sys.argv[1:] if words is None else list(words)
    parser = _Parser(prog="yukon", description="Yukon solitaire: train an agent, compare agents, watch one play.")
    parser.add_argument("--version", action="store_true", help="print the version and the commit")
    subparsers = parser.add_subparsers(dest="command", metavar="COMMAND")
    commands = {
        name: subparsers.add_parser(name, help=text, description=text, allow_abbrev=False)
        for name, text in COMMANDS.items()
    }
    if not words or words[0] not in COMMANDS:
        print(version_line() if parser.parse_args(words).version else parser.format_help().rstrip())
        return 0
    if own_process:
        # By default torch's idle threads spin 30 times as long, which slows training badly if a core is busy.
        os.environ.setdefault("GOMP_SPINCOUNT", "10000")
        _enforce_interrupts(words[0])
        sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: _fail(words[0], f"warning: {message}")  # type: ignore[assignment]
            return _run(words, commands[words[0]])
    except KeyboardInterrupt:
        _cleaned_up.set()
        _fail(words[0], "interrupted")
        return 130
    except BrokenPipeError:  # as in `yukon solve | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        return _fail(words[0], f"{error.filename}: {error.strerror}" if error.filename else error)
    except MemoryError:
        return _fail(words[0], "out of memory")


def _run(words: list[str], parser: argparse.ArgumentParser) -> int:
    from yukon_env import YukonError

    command = import_module(f"yukon_experiments.commands.{words[0]}")
    command.add_arguments(parser)
    try:
        command.run(parser.parse_args(words[1:]))
    except YukonError as error:
        return _fail(words[0], error)
    return 0
