import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from yukon_agents.names import split_options
from yukon_env import Game, YukonError
from yukon_env.errors import NoDisplayError, whole_number
from yukon_env.text.deals import LAST_DEAL, checked_deal
from yukon_experiments.commands import add_rule_argument, whole
from yukon_experiments.commands.play import add_server_arguments, serve
from yukon_experiments.commands.stored import stored_games
from yukon_experiments.games.agent_process import agent_named
from yukon_experiments.games.deal_lists import checked_boards
from yukon_experiments.games.records import Record, start_of
from yukon_experiments.games.solving import SOLVER
from yukon_experiments.support.typed import user_path
from yukon_experiments.viewer.outputs import GIF, check_output
from yukon_experiments.viewer.show import LiveShow, Replay, Show, solved

if TYPE_CHECKING:
    from yukon_experiments.web.playlist import Listed

DEFAULT_AGENT = "ppo-search"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--agent", metavar="A", help=f"as for bench, solver included (default: {DEFAULT_AGENT})")
    games = parser.add_mutually_exclusive_group()
    games.add_argument("--deal", metavar="N", help="default: 1")
    games.add_argument("--board", metavar="FILE")
    text = "benchmarks, recordings or files of games; --agent and --deal pick the game"
    parser.add_argument("--replay", type=user_path, nargs="+", metavar="DIR_OR_FILE", help=text)
    parser.add_argument("--seed", type=whole, default=0, metavar="S", help="for the agent (default: 0)")
    parser.add_argument("--gif", type=user_path, metavar="FILE", help="write a GIF instead of opening a window")
    parser.add_argument("--text", action="store_true", help="play in the terminal instead")
    add_rule_argument(parser)
    browser = parser.add_argument_group("in the browser")
    browser.add_argument("--browser", action="store_true", help="serve a page instead of opening a window")
    browser.add_argument("--against", metavar="B", help="a second agent on the same deals; implies --browser")
    add_server_arguments(browser)


def _starts(arguments: Namespace) -> Iterator[tuple[int | str, Game]]:
    """The game that was asked for, and then the deals after it."""
    boards = {} if arguments.board is None else checked_boards(arguments.board)
    first = checked_deal("1" if arguments.deal is None else arguments.deal)
    for deal in boards or range(first, LAST_DEAL + 1):
        yield deal, Game(boards.get(str(deal), deal), arguments.foundation_return)


def _stored(arguments: Namespace, **changes: str | None) -> tuple[Path, Iterator[Record]]:
    """The first source that has the game, and its games from that one on."""
    faults = []
    for source in arguments.replay:
        records = stored_games(Namespace(**vars(arguments) | changes | {"replay": source}))
        try:
            return source, chain([next(records)], records)
        except YukonError as error:
            faults.append(str(error))
    raise YukonError("; ".join(faults))


def _listed_stored(arguments: Namespace) -> Iterator["Listed"]:
    """With a second agent, those games that it has played too."""
    from yukon_experiments.web.playlist import Listed, Side

    (source, records), typed, found = _stored(arguments), (arguments.agent, arguments.against), False
    rivals: dict[str, Record] = {}
    if arguments.against is not None:
        rivals_source, theirs = _stored(arguments, agent=arguments.against)
        rivals = {str(record.get("deal")): record for record in theirs}
    for record in records:
        start, sides = start_of(record), [Side.stored(record, source, typed)]
        if rivals:
            if (rival := rivals.get(str(record.get("deal")))) is None or record["agent"] == arguments.against:
                continue
            other = start_of(rival)
            if (start.text(), start.foundation_return) != (other.text(), other.foundation_return):
                raise YukonError(f"the two played {record.get('deal')} with other cards face down, or by other rules")
            sides.append(Side.stored(rival, rivals_source, typed))
        found = True
        yield Listed(Replay.of(record).deal, start, sides)
    if not found:
        raise YukonError(f"{arguments.against} has no stored game on the same deal as the other agent")


def _in_browser(arguments: Namespace, player: str, seed: int) -> None:
    from yukon_experiments.web.playlist import Listed, Side

    if arguments.gif or arguments.text:
        raise YukonError("--browser and --against serve a page, so they do not go with --gif or --text")
    if arguments.against == (arguments.agent if arguments.replay else player) and arguments.against is not None:
        raise YukonError(f"--against needs another agent than {arguments.against}, which would play the same game")
    if arguments.replay:
        return serve(arguments, [], _listed_stored(arguments))
    agents = [player] if arguments.against is None else [player, arguments.against]
    sides = [Side.live(name, seed) for name in agents]
    serve(arguments, agents, (Listed(deal, start, sides) for deal, start in _starts(arguments)))


def _shows(arguments: Namespace, player: str, seed: int, stack: ExitStack) -> Iterator[Show]:
    if arguments.replay:
        return map(Replay.of, _stored(arguments)[1])
    starts = _starts(arguments)
    starts = chain([next(starts)], starts)  # a bad deal shows before the agent is loaded
    if split_options(player)[0] == SOLVER:
        return (solved(player, deal, start) for deal, start in starts)
    agent = stack.enter_context(agent_named(player))
    return (LiveShow(player, deal, start, agent, seed) for deal, start in starts)


def run(arguments: Namespace) -> None:
    player, seed = (
        DEFAULT_AGENT if arguments.agent is None else arguments.agent,
        whole_number("seed", arguments.seed, 0),
    )
    if arguments.browser or arguments.against is not None:
        return _in_browser(arguments, player, seed)
    if arguments.gif:
        check_output(arguments.gif, GIF)
    with ExitStack() as stack:
        _watch(arguments, _shows(arguments, player, seed, stack))


def _watch(arguments: Namespace, shows: Iterator[Show]) -> None:
    from yukon_experiments.viewer.recording import print_game, write_gif
    from yukon_experiments.viewer.window import watch_in_window

    show = next(shows)
    if arguments.text:
        print_game(show)
    if arguments.gif:
        write_gif(show, arguments.gif)
        print(f"Wrote {arguments.gif}", file=sys.stderr)
    if not arguments.text and not arguments.gif:
        try:
            watch_in_window(show, shows)
        except NoDisplayError as error:
            raise YukonError(f"{error}: use --browser, --gif FILE or --text") from None
