"""`watch`: an agent's game for a notebook."""

from dataclasses import dataclass, field
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from yukon_agents import Agent, load
from yukon_agents.loading import checked_agent
from yukon_agents.names import split_options
from yukon_env import Game, YukonError
from yukon_env.errors import excerpt, whole_number
from yukon_env.text.deals import checked_deal
from yukon_experiments.games.solving import SOLVER
from yukon_experiments.viewer.outputs import GIF, check_output
from yukon_experiments.viewer.show import LiveShow, Show, solved
from yukon_experiments.web import standalone, table
from yukon_experiments.web.thoughts import SEES_ALL, thought

AgentOrName = Agent | str | PathLike[str]


@dataclass(frozen=True)
class WatchedGame:
    """What `watch` gives. A notebook shows it as a table to step through, with the agent's thoughts beside it."""

    title: str
    agent: str
    ending: str  # in words, such as "Won"; for an agent that failed, the cause
    game: Game  # with the agent's moves played
    _lines: list[dict[str, Any]] = field(repr=False)

    def _repr_html_(self) -> str:
        return standalone.frame("Yukon", "watch", {"title": self.title, "lines": self._lines})


def _show(agent: AgentOrName, deal: int | str, start: Game, seed: int) -> Show:
    if not isinstance(agent, str | PathLike):
        return LiveShow(type(agent).__name__, deal, start.copy(), checked_agent(agent, excerpt(agent)), seed)
    if split_options(name := fspath(agent))[0] == SOLVER:
        return solved(name, deal, start.copy())
    return LiveShow(name, deal, start.copy(), load(name), seed)


def _line(show: Show) -> dict[str, Any]:
    """The whole game, as page/watch.js takes it. A fault ends it, and the moves before stay."""
    thoughts, ending, fault = [], None, None
    try:
        for moment in show:
            thoughts += [thought(moment.move, moment.analysis)] if moment.move else []
            ending = moment.ending
    except YukonError as error:
        fault = str(error)
    moves, note = [one["move"] for one in thoughts], None if isinstance(show, LiveShow) else SEES_ALL
    positions = table.layouts_so_far(show.game)[: len(moves) + 1]
    line = {"name": show.player, "from": 0, "moves": moves, "positions": positions, "thoughts": thoughts}
    return line | {"ending": ending, "fault": fault, "note": note}


def watch(
    agent: AgentOrName,
    deal: int | str | Game,
    gif: str | PathLike[str] | None = None,
    *,
    against: AgentOrName | None = None,
    seed: int = 0,
) -> WatchedGame:
    """Let an agent play one game, and give it in a form that a notebook can step through with no server.

    `agent` is a name or run folder as for `bench`, or an agent object. `deal` is a deal number, a board's text, or a
    `Game`, which brings its own rules and is played on from where it stands, in a copy. `gif` names a file to write the
    game to; one that this function did not write is never replaced. With `against`, a second agent plays the same deal,
    and the view opens where the two first part. `seed` goes to each agent's `reset`.
    """
    start = Game(deal.text(), deal.foundation_return) if isinstance(deal, Game) else Game(deal)
    name = "A board" if isinstance(deal, Game) or "\n" in str(deal) else checked_deal(deal)
    file = None if gif is None else Path(gif).expanduser()
    if file:
        check_output(file, GIF)
    seed = whole_number("seed", seed, 0)
    shows = [_show(one, name, start, seed) for one in ([agent] if against is None else [agent, against])]
    show, lines = shows[0], [*map(_line, shows)]
    if file:
        from yukon_experiments.viewer.recording import write_gif  # pygame takes a while to import

        write_gif(show, file)
    return WatchedGame(show.title, show.player, lines[0]["ending"] or lines[0]["fault"], show.game, lines)
