"""The agents that give the page's hints, and those that it watches."""

import threading
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from flask import abort

from yukon_agents import Agent, Solution, load
from yukon_agents.cancelling import Cancelled, check_cancelled
from yukon_agents.names import split_options
from yukon_agents.players.registry import BUILT_IN
from yukon_env import MAX_STEPS, Game, Rules, YukonError
from yukon_experiments.games.agent_process import AgentProcess
from yukon_experiments.games.playing import ending
from yukon_experiments.games.solving import SOLVER
from yukon_experiments.viewer.playback import ENDINGS, AgentFault, decide, default_agent, ending_of
from yukon_experiments.web import table
from yukon_experiments.web.thoughts import Thought, thought, with_exact_values
from yukon_experiments.web.work import holding

MOVE_SECONDS = 30.0  # after which an agent is taken to hang
MINI_RULES = Rules(ranks=4)
_MAX_PLAN_MOVES = 120
_ANSWER_SECONDS = 1.0  # after which the page gets the moves so far
_Result = TypeVar("_Result")


def _decision(agent: Agent, game: Game, seed: int | None) -> Thought:
    """Ask the agent, in whichever process it lives. The traceback of its error goes to the server's terminal."""
    try:
        return thought(*decide(agent, game, seed))
    except (YukonError, Cancelled):
        raise
    except Exception:
        traceback.print_exc()
        raise


def _solution(solver: Callable[[Game], Solution], game: Game) -> tuple[list[str], str]:
    solution = solver(game)
    return solution.moves, solution.verdict


class Player:
    """An agent that answers the page. Unless it is built in, it has its own process, so a crash spares the server.

    Args:
        name: The agent's name as for `bench`, with any options. It may be the solver.
        timeout: The seconds that an agent in its own process may take for one move.
    """

    def __init__(self, name: str, timeout: float = MOVE_SECONDS) -> None:
        self.name, self.sees_all = name, split_options(name)[0] == SOLVER
        self._timeout, self._lock = timeout, threading.Lock()
        self._agent: Agent | None = None
        self._expected: object = None  # the game as the agent left it, in which it goes on without a reset

    def load(self) -> None:
        """Make the agent now instead of at the first question, and raise `YukonError` if that fails."""
        if self._agent is None:
            is_built_in = split_options(self.name)[0] in BUILT_IN
            self._agent = load(self.name) if is_built_in else AgentProcess(self.name, self._timeout)

    def close(self) -> None:
        """End the agent's process, if it has one."""
        if isinstance(self._agent, AgentProcess):
            self._agent.close()

    def _call(self, function: Callable[..., _Result], game: Game, *more: object) -> _Result:
        check_cancelled()
        self.load()
        try:
            if isinstance(self._agent, AgentProcess):
                return self._agent.call(function, game, *more)
            return function(self._agent, game, *more)
        except Cancelled:
            raise
        except Exception as error:
            raise AgentFault(f"The agent {self.name}", game, error) from None

    def _play(self, game: Game, seed: int, script: Sequence[str] = ()) -> Iterator[Thought]:
        """Play on in the game, up to the next progress move. The moves of a `script` replace the agent's."""
        links = game.bad_links
        for number in range(len(script) or _MAX_PLAN_MOVES):
            if not script and ending(game):
                return
            goes_on = self._expected == (game.text(), game.moves, game.rules, seed)
            self._expected = None
            found = with_exact_values(self._call(_decision, game, None if goes_on else seed), game)
            game.play(script[number] if script else found["move"])
            self._expected = game.text(), game.moves, game.rules, seed
            yield found
            if game.bad_links < links:
                return

    def hint(self, game: Game) -> table.Json:
        """Return the agent's `plan` up to the next progress move, and its thoughts on the first move.

        The plan is empty if the agent finds no way to make progress. The moves are played in `game`.
        """
        links, thoughts = game.bad_links, list[Thought]()
        with holding(self._lock):
            if self.sees_all:
                plan = self._call(_solution, game)[0]
            else:
                self._expected = None  # so that a position always gets the same hint
                thoughts += self._play(game, 0)
                plan = [one["move"] for one in thoughts] if game.won or game.bad_links < links else []
        first = thoughts[0] if thoughts else thought("")
        return {"agent": self.name, "plan": plan, "candidates": first["candidates"], "win_chance": first["win_chance"]}

    def think(self, game: Game, seed: int, script: Sequence[str]) -> tuple[list[Thought], str | None, str | None]:
        """Let the agent play its next few moves in a game.

        Args:
            game: The game, in which the moves are played.
            seed: The seed for the agent, if it has to be reset.
            script: Moves that are known already. If there are any, they are played whatever the agent chooses.

        Returns:
            The agent's thoughts before each move, the ending in words if the game is over, and the cause if the agent
            has failed.
        """
        thoughts: list[Thought] = []
        with holding(self._lock):
            deadline = time.monotonic() + _ANSWER_SECONDS
            try:
                if self.sees_all:
                    moves, verdict = (list(script), "") if script else self._call(_solution, game)
                    table.play_all(game, moves)
                    return [*map(thought, moves)], ENDINGS.get(verdict), None
                for found in self._play(game, seed, script):
                    thoughts.append(found)
                    if time.monotonic() > deadline or len(game.moves) >= MAX_STEPS:
                        break
            except YukonError as error:
                return thoughts, None, str(error)
        return thoughts, ending_of(game), None


class Players:
    """The agents of one server. The page can name no others, so it cannot make the server import any code.

    Args:
        chosen: The name of the agent that gives the hints, or None for the default of each game's rules.
        timeout: The seconds that an agent in its own process may take for one move.
    """

    def __init__(self, chosen: str | None = None, timeout: float = MOVE_SECONDS) -> None:
        self.chosen, self._timeout, self._by_name = chosen, timeout, dict[str, Player]()
        for rules in Rules(), MINI_RULES:
            self.add(default_agent(rules))
            self.own(rules)

    def own(self, rules: Rules) -> Player:
        """Return the agent that gives the hints under these rules. The optimal player has only Mini Yukon."""
        is_usual = self.chosen in (None, default_agent(MINI_RULES))
        return self.add(default_agent(rules) if is_usual else str(self.chosen))

    def add(self, name: str) -> Player:
        """Allow the page to ask an agent, and return it."""
        return self._by_name.setdefault(name, Player(name, self._timeout))

    def __getitem__(self, name: str) -> Player:
        if name not in self._by_name:
            abort(404, f"This server does not have that agent. Start it with --agent {name}.")
        return self._by_name[name]

    def close(self) -> None:
        """End the processes of all agents."""
        for player in self._by_name.values():
            player.close()
