import json
import re
import sys
from argparse import ArgumentParser, Namespace

from tqdm import tqdm

from yukon_agents import review
from yukon_env import Game, YukonError
from yukon_env.text.deals import checked_deal
from yukon_experiments.commands import add_rule_argument
from yukon_experiments.commands.stored import stored_games
from yukon_experiments.games.deal_lists import checked_boards
from yukon_experiments.games.records import Record, identity, moves_of, start_of
from yukon_experiments.support.typed import user_path
from yukon_experiments.viewer.account import account
from yukon_experiments.viewer.outputs import HTML, check_output, write_output


def add_arguments(parser: ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group(required=True)
    text = "a benchmark, a recording, or a file of games; --agent and --deal pick the game"
    source.add_argument("--replay", type=user_path, metavar="DIR_OR_FILE", help=text)
    source.add_argument("--moves", metavar="TEXT", help='of a game on --deal or --board, as in "AS>F 6H>7S"')
    start = parser.add_mutually_exclusive_group()
    start.add_argument("--deal", metavar="N")
    start.add_argument("--board", metavar="FILE")
    parser.add_argument("--agent", metavar="A", help="whose stored game (default: the first on that deal)")
    parser.add_argument("--json", action="store_true", help="print every move as JSON")
    parser.add_argument("--html", type=user_path, metavar="FILE", help="also write a page that steps through the game")
    text = "do not look at the face-down cards for the move that lost the game"
    parser.add_argument("--no-solver", dest="solver", action="store_false", help=text)
    add_rule_argument(parser)


def _record(arguments: Namespace) -> Record:
    if arguments.replay:
        return next(stored_games(arguments))
    if arguments.deal is None and arguments.board is None:
        raise YukonError("--moves needs the game's --deal or --board")
    boards = {} if arguments.board is None else checked_boards(arguments.board)
    deal = next(iter(boards)) if boards else checked_deal(arguments.deal)
    moves = re.findall(r"[^\s,;]+", re.sub(r"\s*>\s*", ">", arguments.moves))
    return identity(deal, boards.get(str(deal)), arguments.foundation_return) | {"moves": moves}


def _played(record: Record) -> Game:
    game = start_of(record)
    for number, move in enumerate(moves_of(record), 1):
        try:
            game.play(move)
        except YukonError as error:
            raise YukonError(f"move {number}: {error}") from None
    return game


def run(arguments: Namespace) -> None:
    if arguments.html:
        check_output(arguments.html, HTML)
    game = _played(record := _record(arguments))
    deal, agent = record.get("deal", "A board"), record.get("agent")
    title = f"{'Deal ' * isinstance(deal, int)}{deal}" + (f", played by {agent}" if agent else "")
    with tqdm(desc="review", unit="step", leave=False, delay=0.5, mininterval=0.5, miniters=0) as bar:

        def progress(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        found = review(game, progress=progress, solver=arguments.solver)
    if arguments.html:
        from yukon_experiments.web.standalone import review_page

        write_output(arguments.html, review_page(title, game, found).encode(), HTML)
    print(
        json.dumps({"deal": deal, "agent": agent} | found.as_dict()) if arguments.json else account(title, game, found)
    )
    if arguments.html:
        print(f"Wrote {arguments.html}", file=sys.stderr)
