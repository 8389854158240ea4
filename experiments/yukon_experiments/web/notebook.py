"""`watch`: an agent's game for a notebook."""

import traceback
from dataclasses import dataclass, field
from os import PathLike, fspath
from pathlib import Path

from yukon_agents import Agent, load
from yukon_agents.loading import checked_agent
from yukon_agents.names import split_options
from yukon_env import Game, Rules, YukonError
from yukon_env.errors import excerpt, whole_number
from yukon_env.text.deals import checked_deal
from yukon_experiments.games.solving import SOLVER
from yukon_experiments.viewer.outputs import GIF, check_output
from yukon_experiments.viewer.playback import LivePlayback, Playback, solved
from yukon_experiments.web import standalone, table
from yukon_experiments.web.thoughts import SEES_ALL, Thought, thought, with_exact_values

AgentOrName = Agent | str | PathLike[str]


@dataclass(frozen=True)
class WatchedGame:
    """A game that an agent has played. A notebook shows it as a table to step through, with the agent's thoughts.

    Attributes:
        title: The deal, such as "Deal 2".
        agent: The agent's name.
        ending: How the game ended, such as "Won". If the agent failed, it is the cause.
        game: The game with the agent's moves played.
        _lines: What the table draws.
    """

    title: str
    agent: str
    ending: str
    game: Game
    _lines: list[table.Json] = field(repr=False)

    def _repr_html_(self) -> str:
        summary = f"{self.title}, played by {self.agent}. {self.ending}, after {len(self.game.moves)} moves."
        return standalone.frame(summary, "Yukon", "watch", {"title": self.title, "lines": self._lines})


def _playback(agent: AgentOrName, deal: int | str, start: Game, seed: int) -> Playback:
    if not isinstance(agent, str | PathLike):
        return LivePlayback(type(agent).__name__, deal, start.copy(), checked_agent(agent, excerpt(agent)), seed)
    name = fspath(agent)
    if split_options(name)[0] == SOLVER:
        return solved(name, deal, start.copy())
    return LivePlayback(name, deal, start.copy(), load(name), seed)


def _line(playback: Playback) -> table.Json:
    """Play a whole game, and return it as page/watch.js takes it. A fault ends it, and the earlier moves stay."""
    thoughts, ending, fault = list[Thought](), None, None
    try:
        for number, frame in enumerate(playback):
            if frame.move:
                thoughts.append(with_exact_values(thought(frame.move, frame.analysis), playback.game.after(number)))
            ending = frame.ending
    except YukonError as error:
        fault = str(error)
        if error.__cause__ and not isinstance(error.__cause__, YukonError):
            traceback.print_exception(error.__cause__)
    game = playback.game.after(len(thoughts))
    return {
        "name": playback.player,
        "from": 0,
        "moves": game.moves,
        "positions": table.positions(game),
        "thoughts": thoughts,
        "ending": ending,
        "fault": fault,
        "note": None if isinstance(playback, LivePlayback) else SEES_ALL,
    }


def watch(
    agent: AgentOrName,
    deal: int | str | Game,
    gif: str | PathLike[str] | None = None,
    *,
    against: AgentOrName | None = None,
    seed: int = 0,
    ranks: int | None = None,
    rules: Rules | None = None,
) -> WatchedGame:
    """Let an agent play one game, and return it in a form that a notebook can step through without a server.

    Args:
        agent: A name or run folder as for `bench`, or an agent object.
        deal: A deal number, board text, or a `Game`. A `Game` brings its own rules, and the agent plays on in a copy.
        gif: A file to write the game to as an animation. A file that this function did not write is never replaced.
        against: A second agent that plays the same deal. The view then opens where the two first play differently.
        seed: The seed for each agent's `reset`.
        ranks: 4, 5 or 6 for Mini Yukon.
        rules: All the rules as one `Rules` value.

    Returns:
        The game of the first agent. An agent's error does not raise: it ends the game, and `ending` names it.

    Raises:
        YukonError: If an agent cannot be made, the deal or the rules are not valid, or the GIF cannot be written.
    """
    if isinstance(deal, Game):
        start = Game(deal.text(), ranks=ranks, rules=rules or deal.rules)
    else:
        start = Game(deal, ranks=ranks, rules=rules)
    name = "A board" if isinstance(deal, Game) or "\n" in str(deal) else checked_deal(deal)
    file = None if gif is None else Path(gif).expanduser()
    if file:
        check_output(file, GIF)
    seed = whole_number("seed", seed, 0)
    playbacks = [_playback(one, name, start, seed) for one in ([agent] if against is None else [agent, against])]
    first, lines = playbacks[0], [*map(_line, playbacks)]
    if file:
        from yukon_experiments.viewer.recording import write_gif  # pygame takes a while to import

        write_gif(first, file)
    return WatchedGame(first.title, first.player, str(lines[0]["ending"] or lines[0]["fault"]), first.game, lines)
