"""The `yukon` command. A subcommand's module is imported only when it is called, which keeps `--help` quick."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

COMMANDS = {
    "train": "train an agent with PPO",
    "watch": "watch an agent play, in a window, a GIF or the terminal",
    "play": "play in the browser",
    "bench": "compare agents on the same deals",
    "report": "make the table and report again from stored results",
    "solve": "decide whether deals can be won, seeing every card",
    "deal": "print a numbered deal",
    "speed": "measure the environment beside CartPole-v1",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see {self.prog} --help)\n")


def _fail(command: str, cause: object) -> int:
    print(f"yukon {command}: {' '.join(str(cause).splitlines())}", file=sys.stderr)
    return 1


def main(words: Sequence[str] | None = None) -> int:
    words = sys.argv[1:] if words is None else list(words)
    parser = _Parser(prog="yukon", description="Yukon solitaire: train an agent, compare agents, watch one play.")
    subparsers = parser.add_subparsers(dest="command", metavar="COMMAND")
    commands = {
        name: subparsers.add_parser(name, help=text, description=text, allow_abbrev=False)
        for name, text in COMMANDS.items()
    }
    if not words or words[0] not in COMMANDS:
        parser.parse_args(words)
        parser.print_help()
        return 0
    try:
        return _run(words, commands[words[0]])
    except KeyboardInterrupt:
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
