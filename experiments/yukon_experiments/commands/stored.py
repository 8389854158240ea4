"""Finding the stored game that `--replay`, `--agent` and `--deal` or `--board` name."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from yukon_env import YukonError, read_board
from yukon_env.text.deals import checked_deal
from yukon_experiments.benchmark.folder import GAMES_FILE
from yukon_experiments.games.recordings import RECORDING_FILE, read_header, recorded_games
from yukon_experiments.games.records import Record, read_records
from yukon_experiments.games.solving import SOLVER


def stored_games(arguments: Namespace) -> Iterator[Record]:
    """The game that was asked for, and then that agent's later ones. Each names its "agent"."""
    source, deal, found = arguments.replay, arguments.deal or arguments.board, False
    names, board = {deal}, None
    with suppress(YukonError):  # either may also be the name under which a board was stored
        if arguments.board:
            names.add(Path(deal).name)
            names, board = {deal}, read_board(deal)
        elif deal:
            names |= {str(number := checked_deal(deal)), f"shuffle {number}"}
    if (source / RECORDING_FILE).exists():
        unnamed, records = read_header(source).agent, recorded_games(source)
    else:
        unnamed, records = SOLVER, read_records(source := source / GAMES_FILE if source.is_dir() else source)
    for record in records:
        player = str(record.get("agent", unnamed))
        wanted = found or not deal or str(record.get("deal")) in names or (board and record.get("board") == board)
        if arguments.agent in (None, player) and wanted:
            found = True
            yield record | {"agent": player}
    if not found:
        asked = [f" {word} {value}" for word, value in (("by", arguments.agent), ("on deal", deal)) if value]
        raise YukonError(f"{source} holds no game{''.join(asked)}")
