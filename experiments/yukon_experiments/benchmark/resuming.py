"""Going on with a stored benchmark: only under its settings, and only with the agents that played its games."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from tqdm import tqdm

from yukon_env.errors import YukonError
from yukon_experiments.benchmark import folder
from yukon_experiments.benchmark.agents import BenchmarkedAgent
from yukon_experiments.games.agent_process import AgentSpec
from yukon_experiments.games.deal_lists import Deal, checked_deals, deals_text
from yukon_experiments.games.playing import FAULTS
from yukon_experiments.games.records import Record
from yukon_experiments.games.same_agent import (
    MAX_REPLAYS,
    MIN_REPLAYS,
    REPLAY_SECONDS,
    continued,
    playing_differently,
    require_same_agent,
)
from yukon_experiments.support.sameness import require_same
from yukon_experiments.support.workers import Spread, spread_over

_ADVICE = "Choose another --out, or another label"
_ORDER_STRIDE = 5  # at most one game in this many is played again to see whether the order of games matters


def _settings(setup: folder.Setup) -> dict[str, object]:
    settings = setup.model_dump(include={"seed", "foundation_return", "timeout", "face_down"})
    return settings | {"the kind of games": "deals" if setup.boards is None else "boards"}


def require_same_settings(home: Path, stored: folder.Setup, asked: folder.Setup) -> None:
    """Raises unless the stored benchmark can take the games that are asked for."""
    if stored.frozen:
        raise YukonError(f"{home} is frozen: choose another --out, and give both folders to yukon report")
    require_same(f"the benchmark in {home}", _settings(stored), _settings(asked), "Choose another --out")
    for name, board in (asked.boards or {}).items():
        if (stored.boards or {}).get(name, board) != board:
            raise YukonError(f"cannot resume the benchmark in {home}: the board {name} has changed")


def _united(*lists: list[Deal]) -> str | list[str]:
    games = list(dict.fromkeys(game for games in lists for game in games))
    return [*map(str, games)] if isinstance(games[0], str) else deals_text(checked_deals(map(int, games)))


def _sample(games: Iterable[folder.StoredGame]) -> dict[Deal, folder.StoredGame]:
    """The first few, to be played again. A fault may be the machine's, so it proves nothing."""
    chosen, seconds = dict[Deal, folder.StoredGame](), 0.0
    for game in games:
        wanted = len(chosen) < MIN_REPLAYS or (len(chosen) < MAX_REPLAYS and seconds < REPLAY_SECONDS)
        if wanted and game.outcome not in FAULTS:
            chosen[game.deal] = game
            seconds += game.seconds
    return chosen


def _alike(before: folder.StoredGame, again: Record, timeout: float | None) -> bool:
    if any(then != now for then, now in zip(before.moves, again["moves"], strict=False)):
        return False
    if timeout and "timeout" in (before.outcome, again["outcome"]):  # a slow game may end in time on another day
        return min(before.seconds, again["seconds"]) > timeout / 10
    return before.outcome == again["outcome"]


def _differing_deal(
    agent: BenchmarkedAgent, setup: folder.Setup, games: Iterable[folder.StoredGame], spread: Spread
) -> Deal | None:
    """One of a sample of these games that the agent does not repeat."""
    sample = _sample(games) if agent.description.repeatable else {}
    replays = list(agent.play(map(setup.game, sample), setup.seed, setup.timeout, spread))
    return next((again["deal"] for again in replays if not _alike(sample[again["deal"]], again, setup.timeout)), None)


def order_caveat(label: str) -> str:
    """What the report says of an agent that `OrderCheck` has found."""
    return (
        f"{label} played a deal differently a second time: its play depends on earlier games, or on chance that "
        "reset does not seed. Its score may change with the order of the games and the number of workers."
    )


class OrderCheck:
    """Finds an agent that keeps something from game to game. It is shown an agent's new games as they end."""

    def __init__(self, agent: BenchmarkedAgent, games: int) -> None:
        self._agent, self._kept, self._seen = agent, list[folder.StoredGame](), 0
        count = min(-(-games // _ORDER_STRIDE), MAX_REPLAYS) if games > 1 else 0
        if not isinstance(agent.source, AgentSpec):
            self._places = range(count)  # an object cannot be made anew, so it plays its first games again
        else:
            self._places = range(games - count * agent.source.is_users, games)  # a new process plays the last ones

    def see(self, line: Record) -> None:
        if self._seen in self._places:
            self._kept.append(folder.StoredGame(**line))
        self._seen += 1

    def order_matters(self, setup: folder.Setup) -> bool:
        with spread_over() as fresh:
            return _differing_deal(self._agent, setup, reversed(self._kept), fresh) is not None


def _replay_faults(
    home: Path, setup: folder.Setup, agent: BenchmarkedAgent, faults: list[folder.StoredGame], spread: Spread
) -> None:
    """Their cause may have been mended. A timeout stands unless the game is now far quicker, or tries would add up."""
    stored, mended = {game.deal: game for game in faults}, dict[tuple[str, Deal], Record]()
    replays = agent.play(map(setup.game, stored), setup.seed, setup.timeout, spread)
    try:
        for again in tqdm(replays, f"faults of {agent.label}", len(stored), unit="game", disable=not stored):
            before = stored[again["deal"]]
            still_slow = before.outcome == "timeout" and again["seconds"] > before.seconds / 2
            if not still_slow and (before.outcome, before.moves) != (again["outcome"], again["moves"]):
                mended[agent.label, before.deal] = again
    finally:
        if mended:
            folder.amend_games(home, mended, whole=True)


def resume(
    home: Path, asked: folder.Setup, agents: list[BenchmarkedAgent], spread: Spread
) -> tuple[folder.Setup, dict[str, set[Deal]]]:
    """Check that the agents are those of the stored games, and then play again the games that ended in a fault.

    Gives the stored setup with the agents and games that are asked for now, and by agent the games that are played.
    """
    require_same_settings(home, setup := folder.read_setup(home), asked)
    if len(setup.agents | asked.agents) > folder.MAX_AGENTS:
        raise YukonError(f"a benchmark holds at most {folder.MAX_AGENTS} agents")
    known = [agent for agent in agents if agent.label in setup.agents]
    for agent in known:
        require_same_agent(f"{agent.label} in {home}", setup.agents[agent.label], agent.description, _ADVICE)
    played = defaultdict[str, set[Deal]](set)
    sound, faults = (defaultdict[str, list[folder.StoredGame]](list) for _ in range(2))
    for game in folder.read_games(home):
        played[game.agent].add(game.deal)
        if game.outcome in FAULTS:
            faults[game.agent].append(game)
        elif len(sound[game.agent]) < MAX_REPLAYS:
            sound[game.agent].append(game)
    for agent in known:
        if (deal := _differing_deal(agent, setup, sound[agent.label], spread)) is not None:
            raise playing_differently(f"{agent.label} in {home}", deal, setup.agents[agent.label], _ADVICE)
    for agent in known:
        _replay_faults(home, setup, agent, faults[agent.label], spread)

    players = dict(asked.agents)
    for agent in known:
        before, label = setup.agents[agent.label], agent.label
        fields = continued(before, agent.description, not played[label].issuperset(asked.games()))
        fields["caveats"] = fields["caveats"] + [text for text in before.caveats if text == order_caveat(label)]
        players[label] = folder.Player(**fields, games=_united(before.planned(), asked.games()))
    setup.agents |= players
    if setup.boards is None:
        setup.deals = str(_united(setup.games(), asked.games()))
    else:
        setup.boards |= asked.boards or {}
    return setup, played
