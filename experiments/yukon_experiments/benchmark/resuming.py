"""Resuming a stored benchmark, under the same settings and with the agents that played its games."""

from collections import defaultdict
from pathlib import Path

from tqdm import tqdm

from yukon_env.errors import YukonError
from yukon_experiments.benchmark import folder
from yukon_experiments.benchmark.agents import BenchmarkedAgent
from yukon_experiments.games.deal_lists import Deal, checked_deals, deals_text
from yukon_experiments.games.fingerprint import FINGERPRINT_GAMES, agree, fingerprint_of_games
from yukon_experiments.games.playing import FAULTS
from yukon_experiments.games.records import Record
from yukon_experiments.games.same_agent import AgentDescription, resumed
from yukon_experiments.support.differences import require_same
from yukon_experiments.support.workers import WorkerPool


def order_caveat(label: str) -> str:
    """Return the report's warning about an agent whose fingerprint changed while it played."""
    return (
        f"{label} played a deal differently a second time: its play depends on earlier games, or on randomness that "
        "reset does not seed. Its score may change with the order of the games and the number of workers."
    )


def _settings(setup: folder.Setup) -> dict[str, object]:
    kind = "deals" if setup.boards is None else "boards"
    return setup.model_dump(include={"seed", "rules", "timeout"}) | {"the kind of games": kind}


def _timeout_is_irrelevant(home: Path, timeout: float | None) -> bool:
    """Return whether every stored game would have ended in the same way under this time limit."""
    games = folder.read_games(home, replay=False)
    return all(game.outcome != "timeout" and (timeout is None or game.seconds < timeout) for game in games)


def require_same_settings(home: Path, stored: folder.Setup, asked: folder.Setup) -> None:
    """Raise `YukonError` unless the games that are asked for can join the benchmark stored in `home`."""
    if stored.frozen:
        raise YukonError(f"{home} is frozen: choose another --out, and give both folders to yukon report")
    if stored.timeout != asked.timeout and _timeout_is_irrelevant(home, asked.timeout):
        stored.timeout = asked.timeout
    require_same(f"the benchmark in {home}", _settings(stored), _settings(asked), "Choose another --out")
    for name, board in (asked.boards or {}).items():
        if (stored.boards or {}).get(name, board) != board:
            raise YukonError(
                f"cannot resume the benchmark in {home}: the board {name} has changed. "
                "Rename the file, or choose another --out"
            )


def _united(*lists: list[Deal]) -> str | list[str]:
    games = list(dict.fromkeys(game for games in lists for game in games))
    return [*map(str, games)] if isinstance(games[0], str) else deals_text(checked_deals(map(int, games)))


def _replay_faults(
    home: Path, setup: folder.Setup, agent: BenchmarkedAgent, faults: list[folder.StoredGame], pool: WorkerPool
) -> None:
    """Replay the games that ended in a fault, in case the agent was fixed.

    A timeout is replaced only if the game now takes half the time. Otherwise, repeating the command would give every
    slow game more tries and inflate the score.
    """
    stored, fixed = {game.deal: game for game in faults}, dict[tuple[str, Deal], Record]()
    replays = agent.play(map(setup.game, stored), setup, pool)
    try:
        for again in tqdm(replays, f"failed games of {agent.label}", len(stored), unit="game", disable=not stored):
            before = stored[again["deal"]]
            still_slow = before.outcome == "timeout" and again["seconds"] > before.seconds / 2
            if not still_slow and (before.outcome, before.moves) != (again["outcome"], again["moves"]):
                fixed[agent.label, before.deal] = again
    finally:
        if fixed:
            folder.amend_games(home, fixed, whole=True)


def _resumed_agent(
    home: Path,
    setup: folder.Setup,
    agent: BenchmarkedAgent,
    first_games: list[folder.StoredGame],
    adds_games: bool,
    pool: WorkerPool,
) -> AgentDescription:
    """Check that the agent is the one stored under its label, and return its description from now on."""

    def repeats_stored_games() -> bool:
        starts = [(setup.game(game.deal), setup.seed) for game in first_games]
        stored_moves = fingerprint_of_games(game.moves for game in first_games)
        return agree(stored_moves, agent.fingerprint(starts, setup.timeout, pool))

    stored, advice = setup.agents[agent.label], "Give it another label with --labels, or choose another --out"
    work = f"{agent.label} in {home}"
    description = resumed(work, stored, agent.description, adds_games, repeats_stored_games, advice)
    description.caveats = description.caveats + [text for text in stored.caveats if text == order_caveat(agent.label)]
    return description


def resume(
    home: Path, asked: folder.Setup, agents: list[BenchmarkedAgent], pool: WorkerPool
) -> tuple[folder.Setup, dict[str, set[Deal]]]:
    """Check that the agents are those of the stored games, and replay the games that ended in a fault.

    Args:
        home: The benchmark's folder, which the caller has locked.
        asked: The settings, agents and games of the new command.
        agents: Its agents.
        pool: Plays the games.

    Returns:
        The stored setup with the new agents and games added, and the deals that each agent has already played.

    Raises:
        YukonError: If the settings or an agent have changed.
    """
    setup = folder.read_setup(home)
    require_same_settings(home, setup, asked)
    if len(setup.agents | asked.agents) > folder.MAX_AGENTS:
        raise YukonError(f"a benchmark holds at most {folder.MAX_AGENTS} agents: choose another --out")
    played = defaultdict[str, set[Deal]](set)
    first_games, faults = (defaultdict[str, list[folder.StoredGame]](list) for _ in range(2))
    for game in folder.read_games(home):
        played[game.agent].add(game.deal)
        if game.outcome in FAULTS:
            faults[game.agent].append(game)
        elif len(first_games[game.agent]) < FINGERPRINT_GAMES:
            first_games[game.agent].append(game)

    known, players = [agent for agent in agents if agent.label in setup.agents], dict(asked.agents)
    for agent in known:
        label, description = agent.label, agent.description
        # If all its games ended in errors, they are all replayed, so the agent may have changed in any way.
        if first_games[label] or any(game.outcome == "timeout" for game in faults[label]):
            adds_games = bool(faults[label]) or not played[label].issuperset(asked.games())
            description = _resumed_agent(home, setup, agent, first_games[label], adds_games, pool)
        players[label] = folder.Player(**dict(description), games=_united(setup.agents[label].planned(), asked.games()))
    setup.agents |= players
    if setup.boards is None:
        setup.deals = str(_united(setup.games(), asked.games()))
    else:
        setup.boards |= asked.boards or {}
    folder.write_setup(home, setup)  # before any game is replaced, so that no game belongs to an unlisted agent
    for agent in known:
        _replay_faults(home, setup, agent, faults[agent.label], pool)
    return setup, played
