"""`yukon review`: go over a game's mistakes and luck, and find the move that lost it."""

import json
import re
import sys
from argparse import ArgumentParser, Namespace

from tqdm import tqdm

from yukon_agents import review
from yukon_env import YukonError
from yukon_experiments.commands import add_rule_arguments
from yukon_experiments.commands.stored import SOURCES, add_start_arguments, given_start, stored_games
from yukon_experiments.games.records import Record, moves_of, start_of
from yukon_experiments.support.typed import user_path
from yukon_experiments.viewer.account import CARDS_UNKNOWN, NOT_ASKED, account
from yukon_experiments.viewer.outputs import HTML, check_output, write_output
from yukon_experiments.viewer.playback import title_of
from yukon_experiments.web.analysis import review_content
from yukon_experiments.web.standalone import page
from yukon_experiments.web.table import play_all


def add_arguments(parser: ArgumentParser) -> None:
    """Add the command's options to its parser."""
    source = parser.add_mutually_exclusive_group(required=True)
    text = f"{SOURCES}; --agent and --deal pick the game"
    source.add_argument("--replay", type=user_path, metavar="DIR_OR_FILE", help=text)
    source.add_argument("--moves", metavar="TEXT", help='the moves of a game on --deal or --board, as in "AS>F 6H>7S"')
    add_start_arguments(parser)
    parser.add_argument("--agent", metavar="A", help="the agent whose stored game is reviewed (default: the first)")
    parser.add_argument("--json", action="store_true", help="print every move as JSON")
    parser.add_argument("--html", type=user_path, metavar="FILE", help="also write a page that steps through the game")
    text = "do not look at the face-down cards to find the move that lost the game"
    parser.add_argument("--no-solver", dest="solver", action="store_false", help=text)
    add_rule_arguments(parser)


def _record(arguments: Namespace) -> Record:
    if arguments.replay:
        return next(stored_games([arguments.replay], arguments.agent, arguments)[1])
    if arguments.deal is None and arguments.board is None:
        raise YukonError("--moves needs the game's --deal or --board")
    return given_start(arguments) | {"moves": re.findall(r"[^\s,;]+", re.sub(r"\s*>\s*", ">", arguments.moves))}


def run(arguments: Namespace) -> None:
    """Run the command."""
    if arguments.html:
        check_output(arguments.html, HTML)
    record = _record(arguments)
    game = play_all(start_of(record), moves_of(record))
    deal, agent = record.get("deal", "A board"), record.get("agent")
    title = f"{title_of(deal, game.rules)}, played by {agent}" if agent else title_of(deal, game.rules)
    has_real_cards = "entered" not in record
    without_solver = NOT_ASKED if has_real_cards else CARDS_UNKNOWN
    with tqdm(desc="review", unit="step", leave=False, delay=0.5, mininterval=0.5, miniters=0) as bar:

        def progress(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        found = review(game, progress=progress, solver=arguments.solver and has_real_cards)
    if arguments.json:
        print(json.dumps({"deal": deal, "agent": agent} | found.as_dict()))
    else:
        print(account(title, found, without_solver))
    if arguments.html:
        write_output(arguments.html, page(title, "review", review_content(found, without_solver)).encode(), HTML)
        print(f"Wrote {arguments.html}", file=sys.stderr)
