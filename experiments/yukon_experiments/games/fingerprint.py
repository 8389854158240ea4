"""An agent's behavioural fingerprint: the moves that it plays in a few fixed games.

Two agents with the same options and weights count as the same agent if their fingerprints agree. So editing a comment
changes nothing, and editing what the agent computes is noticed wherever that code lives. Playing these games also
warms the agent up, so that what it imports or builds on first use is charged to no timed game.

A quick agent plays more moves than a slow one, so fingerprints are compared on the moves that both have.
"""

from collections.abc import Iterable
from contextlib import suppress

from yukon_agents import Agent
from yukon_agents.cancelling import Cancelled, check_cancelled
from yukon_env import parse_action
from yukon_env.rules import Rules
from yukon_experiments.games.playing import play_game
from yukon_experiments.games.records import Record, game_record, start_of
from yukon_experiments.support.clock import clock
from yukon_experiments.support.worker_process import start_clock

Fingerprint = list[str]  # for each game, its actions as hexadecimal bytes
Start = tuple[Record, int]  # a game, and the seed for the agent's `reset`

FINGERPRINT_GAMES = 8
_FIRST_DEAL = 123_456_789_012  # far from the deals that benchmarks play
_MIN_MOVES, _SECONDS = 30, 1.0  # play stops once it has passed both
_MAX_MOVES = 200  # in one game
_FIXED_BUDGET = 32  # simulations for each decision, in place of a search's `seconds`


def fixed_starts(rules: Rules) -> list[Start]:
    """Return the games of a fingerprint under these rules."""
    return [(game_record(_FIRST_DEAL + number, None, rules), 0) for number in range(FINGERPRINT_GAMES)]


def fingerprint_of_games(games: Iterable[list[str]]) -> Fingerprint:
    """Return the moves of stored games in the form of a fingerprint."""
    return [bytes(map(parse_action, moves)).hex() for moves in games]


def agree(first: Fingerprint, second: Fingerprint) -> bool:
    """Return whether two fingerprints have the same moves, as far as both go."""
    return all(one.startswith(other) or other.startswith(one) for one, other in zip(first, second, strict=False))


def _play(agent: Agent, starts: list[Start], timeout: float | None, min_moves: int) -> Fingerprint:
    """Play the games until the time is up or one ends in a fault."""
    games: list[bytearray] = []
    deadline = clock() + _SECONDS

    def is_enough() -> bool:
        return clock() > deadline and sum(map(len, games)) >= min_moves

    def on_move(action: int) -> None:
        games[-1].append(action)
        if is_enough() or len(games[-1]) == _MAX_MOVES:
            raise Cancelled

    for record, seed in starts:
        game = start_of(record)
        games.append(bytearray())
        start_clock()
        with suppress(Cancelled):
            if play_game(agent, game, seed, timeout, on_move=on_move).error:
                break
        check_cancelled()
        if is_enough():
            break
    return [game.hex() for game in games]


def _with_fixed_budget(agent: Agent) -> Agent | None:
    """Return a copy of a timed search that has a fixed budget instead, if the agent can make one."""
    is_timed = not getattr(agent, "repeatable", True)
    return agent.with_budget(_FIXED_BUDGET) if is_timed and hasattr(agent, "with_budget") else None


def warm_up(agent: Agent, rules: Rules, timeout: float | None = None) -> None:
    """Let the agent play one untimed game, or for about a second if that is shorter."""
    _play(_with_fixed_budget(agent) or agent, fixed_starts(rules)[:1], timeout, min_moves=1)


def fingerprint(agent: Agent, starts: list[Start], repeatable: bool, timeout: float | None = None) -> Fingerprint:
    """Play the games of a fingerprint.

    Args:
        agent: The agent.
        starts: The games, normally those of `fixed_starts`.
        repeatable: False if the agent's play depends on the clock.
        timeout: The time limit for each game, in seconds.

    Returns:
        The fingerprint. It is empty if the agent is not repeatable and has no method `with_budget`.
    """
    player = agent if repeatable else _with_fixed_budget(agent)
    if player is None:
        _play(agent, starts[:1], timeout, min_moves=1)
        return []
    return _play(player, starts, timeout, _MIN_MOVES)
