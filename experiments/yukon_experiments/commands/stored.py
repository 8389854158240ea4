"""Finding the game that the options `--replay`, `--agent`, `--deal` and `--board` name."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path

from yukon_env import View, YukonError, read_board
from yukon_env.rules import FULL_RANKS
from yukon_env.text.deals import checked_deal
from yukon_experiments.benchmark.folder import GAMES_FILE
from yukon_experiments.commands import rules_from
from yukon_experiments.games.recordings import RECORDING_FILE, read_header, recorded_games
from yukon_experiments.games.records import Record, game_record, read_records
from yukon_experiments.games.solving import SOLVER
from yukon_experiments.web.exports import PLAYER, exported_games, is_export

SOURCES = "a benchmark, a recording, a file of games, or a file exported from the page"


def add_start_arguments(parser: ArgumentParser) -> None:
    """Add the options `--deal` and `--board` to a parser."""
    start = parser.add_mutually_exclusive_group()
    start.add_argument("--deal", metavar="N", help="the deal's number, as in PySolFC")
    start.add_argument("--board", metavar="FILE", help="a file of board text, in place of a numbered deal")


def given_start(arguments: Namespace) -> Record:
    """Return the game that `--board` or `--deal` names, under the command line's rules. By default it is deal 1."""
    rules = rules_from(arguments)
    if arguments.board is None:
        return game_record(checked_deal("1" if arguments.deal is None else arguments.deal), None, rules)
    board = read_board(arguments.board, rules.ranks if rules.is_mini else None)
    return game_record(Path(arguments.board).name, board, replace(rules, ranks=View.of(board).ranks))


def _records(source: Path) -> tuple[str, Iterator[Record]]:
    """Return the player of the games that name none, and all games of a source."""
    if (source / RECORDING_FILE).exists():
        return read_header(source).agent, recorded_games(source)
    if is_export(source):
        return PLAYER, exported_games(source)
    return SOLVER, read_records(source / GAMES_FILE if source.is_dir() else source)


def _games_in(source: Path, agent: str | None, arguments: Namespace) -> Iterator[Record]:
    deal, found = arguments.deal or arguments.board, False
    names, board = {deal}, None
    with suppress(YukonError):  # either option may also be the name under which a board was stored
        if arguments.board:
            names.add(Path(deal).name)
            names, board = {deal}, read_board(deal)
        elif deal:
            number = checked_deal(deal)
            names |= {str(number), f"shuffle {number}"}
    unnamed, records = _records(source)
    for record in records:
        player = str(record.get("agent", unnamed))
        is_wanted = found or not deal or str(record.get("deal")) in names or (board and record.get("board") == board)
        if is_wanted and agent in (None, player) and arguments.ranks in (FULL_RANKS, record.get("ranks")):
            found = True
            yield record | {"agent": player}
    if not found:
        ranks = None if arguments.ranks == FULL_RANKS else f"{arguments.ranks} ranks"
        asked = [f" {word} {value}" for word, value in (("by", agent), ("on deal", deal), ("with", ranks)) if value]
        raise YukonError(f"{source} holds no game{''.join(asked)}")


def stored_games(sources: list[Path], agent: str | None, arguments: Namespace) -> tuple[Path, Iterator[Record]]:
    """Find a stored game.

    Args:
        sources: Where to look, in order.
        agent: The label of the agent whose games are wanted, or None for any.
        arguments: The command line, with its `deal`, `board` and `ranks`.

    Returns:
        The first source that has the game, and its games from that one on. Each names its "agent".

    Raises:
        YukonError: If no source has the game.
    """
    causes = []
    for source in sources:
        records = _games_in(source, agent, arguments)
        try:
            return source, chain([next(records)], records)
        except YukonError as error:
            causes.append(str(error))
    raise YukonError("; ".join(causes))
