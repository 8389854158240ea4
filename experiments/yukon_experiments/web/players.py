"""The agents that give the page's hints, and that it watches."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from flask import abort
from werkzeug.exceptions import HTTPException

from yukon_agents import load
from yukon_agents.cancelling import check_cancelled
from yukon_agents.loading import BUILT_IN
from yukon_agents.names import split_options
from yukon_env import MAX_STEPS, Game, YukonError
from yukon_experiments.games.agent_process import AgentProcess
from yukon_experiments.games.playing import ending
from yukon_experiments.games.solving import SOLVER
from yukon_experiments.viewer.show import ENDINGS, AgentFault, decide, ending_of
from yukon_experiments.web import table
from yukon_experiments.web.thoughts import Thought, thought
from yukon_experiments.web.work import Check, holding

DEFAULT_AGENT = "ppo-search"
MOVE_SECONDS = 30.0  # after which an agent is taken to hang
_LONGEST_PLAN = 120  # moves
_ANSWER_SECONDS = 1.0  # after which the page gets the moves so far


def _thought(agent: Any, game: Game, seed: int | None) -> Thought:
    return thought(*decide(agent, game, seed))


def _solution(solver: Any, game: Game) -> tuple[list[str], str]:
    solution = solver(game)
    return solution.moves, solution.verdict


class Player:
    """An agent by its name. Any but a built-in one has a process of its own, so that its crash spares the table."""

    def __init__(self, name: str = DEFAULT_AGENT, timeout: float = MOVE_SECONDS) -> None:
        self.name, self.looks = name, split_options(name)[0] == SOLVER
        self._timeout, self._lock = timeout, threading.Lock()
        self._agent: Any = None
        self._expected: object = None  # the game as the agent left it, in which it goes on without a reset

    def load(self) -> None:
        """Makes the agent now instead of at the first question, so that a bad name shows."""
        if self._agent is None:
            built_in = split_options(self.name)[0] in BUILT_IN
            self._agent = load(self.name) if built_in else AgentProcess(self.name, self._timeout)

    def close(self) -> None:
        if isinstance(self._agent, AgentProcess):
            self._agent.close()

    def _call(self, function: Callable[..., Any], game: Game, *more: Any) -> Any:
        check_cancelled()
        self.load()
        try:
            if isinstance(self._agent, AgentProcess):
                return self._agent.call(function, game, *more)
            return function(self._agent, game, *more)
        except HTTPException:
            raise
        except Exception as error:
            raise AgentFault(f"The agent {self.name}", game, error) from None

    def _play(self, game: Game, seed: int, script: Sequence[str] = ()) -> Iterator[Thought]:
        """Plays on in the game, up to the next progress move. With a `script`, its moves replace the agent's."""
        links = game.bad_links
        for number in range(len(script) or _LONGEST_PLAN):
            if not script and ending(game):
                return
            goes_on, self._expected = self._expected == (game.text(), game.moves, game.foundation_return, seed), None
            found = self._call(_thought, game, None if goes_on else seed)
            game.play(script[number] if script else found["move"])
            self._expected = game.text(), game.moves, game.foundation_return, seed
            yield found
            if game.bad_links < links:
                return

    def hint(self, game: Game, check: Check) -> dict[str, Any]:
        """The `plan` up to the next progress move, none if it sees no way on, and its thoughts on the first move."""
        links, thoughts = game.bad_links, [thought("")]
        with holding(self._lock, check):
            if self.looks:
                plan = self._call(_solution, game)[0]
            else:
                self._expected = None  # so that a position always gets the same hint
                thoughts[:0] = self._play(game, 0)
                plan = [one["move"] for one in thoughts[:-1]] if game.won or game.bad_links < links else []
        return {"agent": self.name, "plan": plan} | {key: thoughts[0][key] for key in ("candidates", "win_chance")}

    def think(self, game: Game, check: Check, seed: int, script: Sequence[str]) -> dict[str, Any]:
        """The next few `thoughts` with the `positions` that follow, and then any `ending` or `fault`."""
        thoughts, positions, end, fault = list[Thought](), [], None, None
        with holding(self._lock, check):
            deadline = time.monotonic() + _ANSWER_SECONDS
            try:
                if self.looks:
                    moves, verdict = self._call(_solution, game)
                    thoughts, end = [*map(thought, moves)], ENDINGS[verdict]
                    positions = table.layouts(game, moves)[1:]
                else:
                    for found in self._play(game, seed, script):
                        thoughts.append(found)
                        positions.append(table.layout(game.view()))
                        if time.monotonic() > deadline or len(game.moves) >= MAX_STEPS:
                            break
                    end = ending_of(game)
            except YukonError as error:
                fault = str(error)
        return {"thoughts": thoughts, "positions": positions, "ending": end, "fault": fault}


class Players:
    """The page's own agent, and those of the games that it watches. The page can name no other."""

    def __init__(self, name: str | None = None, timeout: float = MOVE_SECONDS) -> None:
        self._timeout, self._by_name = timeout, dict[str, Player]()
        self.own, self.chosen = self.add(DEFAULT_AGENT if name is None else name), name is not None

    def add(self, name: str) -> Player:
        return self._by_name.setdefault(name, Player(name, self._timeout))

    def __getitem__(self, name: str | None) -> Player:
        if name is not None and name not in self._by_name:
            abort(404, "This server has another agent now: reload the page.")
        return self.own if name is None else self._by_name[name]

    def close(self) -> None:
        for player in self._by_name.values():
            player.close()
