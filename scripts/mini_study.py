"""Measure our agents against optimal play on Mini Yukon. Prints the tables of docs/mini.md, and draws its figure.

The networks and the games are kept in the output folder, so a run that was stopped continues where it left off.
"""

import argparse
import functools
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from yukon_agents import OptimalPlay, optimal_value
from yukon_agents.analysis.judge import JUDGES
from yukon_agents.analysis.luck import card_lucks
from yukon_agents.search.hindsight import HindsightValue
from yukon_agents.solver.fair import determinizations
from yukon_env import Game, Simulator
from yukon_env.arrays import FloatArray
from yukon_env.simulator.states import States, as_states
from yukon_env.text.notation import ACTION_NAMES, parse_action
from yukon_experiments import TrainConfig, bench, train
from yukon_experiments.benchmark.folder import StoredGame, read_games
from yukon_experiments.support.charts import images, line_style
from yukon_experiments.support.intervals import mean_interval, points_text
from yukon_experiments.support.tabulating import Table, as_markdown, seconds_text
from yukon_experiments.training.config import Settings

RANKS, DEALS = 4, 300
BUDGETS = 10, 100, 1000, 10_000, 100_000
SEARCHES = {"mc": 5, "mcts": 5, "gumbel": 4, "hindsight": 2}  # how many of the budgets each is run with
TRAINING: Settings = {"steps": 200_000, "threads": 1, "overlap": False, "evaluations": 1, "evaluation_games": 200}
NETWORKS: dict[str, Settings] = {"scorer": {"gae_lambda": 0.9, "entropy": 0.03, "value_weight": 2}, "card-net": {}}
SEEDS = range(3)
FEWER_DEALS = {("gumbel", 10_000): 100, ("mc", 100_000): 50, ("mcts", 100_000): 50}
PLAN_DEALS = {4: 200, 5: 40}  # by ranks: the deals that are also solved with plans only
COSTLIEST = 20

Method = tuple[str, int]  # a name and a budget, which is 0 without a search
Results = dict[Method, list[list[StoredGame]]]  # the games of each training seed, in the order of the deals


def methods(runs: Path) -> dict[Method, list[str]]:
    """Return the agents of each method: one for each training seed, or just one if it learns nothing."""
    agents = {(name, 0): [name] for name in ("optimal", "random", "greedy")}
    for name, count in SEARCHES.items():
        agents |= {(name, budget): [f"{name}@budget={budget}"] for budget in BUDGETS[:count]}
    for network in NETWORKS:
        folders = [runs / f"{network}-{seed}" for seed in SEEDS]
        agents[network, 0] = [str(folder) for folder in folders]
        agents[f"mcts with {network}", 100] = [f"mcts@evaluator={folder},budget=100" for folder in folders]
    return agents


def train_networks(runs: Path) -> None:
    """Train each network with each seed, unless that run is finished already."""
    for network, settings in NETWORKS.items():
        for seed in SEEDS:
            out = runs / f"{network}-{seed}"
            if not (out / "result.json").exists():
                config = TrainConfig(out=out, policy=network, seed=seed, ranks=RANKS, **TRAINING, **settings)
                train(config, resume=(out / "config.json").exists())


def play(agents: dict[Method, list[str]], out: Path, workers: int) -> Results:
    """Play the games that the benchmark folder still lacks, and return all of them."""
    by_deals, labels = defaultdict[int, dict[str, str]](dict), {}
    for (name, budget), seeds in agents.items():
        labels[name, budget] = [f"{name} {budget} {seed}" for seed in range(len(seeds))]
        by_deals[FEWER_DEALS.get((name, budget), DEALS)] |= dict(zip(labels[name, budget], seeds, strict=True))
    for deals, group in by_deals.items():
        bench(group, f"1-{deals}", ranks=RANKS, out=out, workers=workers, losses=0, only=next(iter(group)))
    games = defaultdict[str, list[StoredGame]](list)
    for game in sorted(read_games(out, replay=False), key=lambda game: game.deal):
        games[game.agent].append(game)
    return {method: [games[label] for label in seeds] for method, seeds in labels.items()}


def field(seeds: list[list[StoredGame]], name: str) -> FloatArray:
    """Return one field of the games, with the shape `(seeds, deals)`."""
    return np.array([[getattr(game, name) for game in games] for games in seeds], np.float64)


def regret_of(seeds: list[list[StoredGame]]) -> tuple[float, float, float]:
    """Return the mean regret and the ends of its 95% interval, in percentage points."""
    regrets = field(seeds, "regret")
    lower, upper = mean_interval(regrets, lower=0.0)
    return 100 * regrets.mean(), 100 * lower, 100 * upper


def regret_table(results: Results) -> Table:
    """Return each method's regret and time."""
    shared = min(FEWER_DEALS.values())
    rows = [
        (
            name,
            f"{budget:,}" if budget else "",
            f"1-{len(seeds[0])}",
            "{:.2f} ({:.2f} to {:.2f})".format(*regret_of(seeds)),
            f"{100 * field(seeds, 'regret')[:, :shared].mean():.2f}",
            seconds_text(field(seeds, "cpu_seconds").mean()),
        )
        for (name, budget), seeds in results.items()
    ]
    optimum = field(results["greedy", 0], "optimum").mean()
    header = "Agent", "Budget", "Deals", "Regret in points", f"On deals 1-{shared}", "A game"
    return Table("Regret", header, rows, note=f"Optimal play wins {optimum:.1%} of deals 1-{DEALS}.")


def draw(results: Results, figure: Figure) -> None:
    """Plot regret against time, with a line through each search's budgets. Hollow points have fewer deals."""
    figure.set_size_inches(7.5, 4.8)
    axes = figure.subplots()
    for number, name in enumerate(dict.fromkeys(name for name, _ in results)):
        points = [seeds for (other, _), seeds in results.items() if other == name]
        seconds = np.array([field(seeds, "cpu_seconds").mean() for seeds in points])
        regrets = np.array([regret_of(seeds)[0] for seeds in points])
        style = line_style(number)
        if len(points) == 1:
            style["linestyle"] = "none"
        axes.plot(seconds, regrets, label=name, clip_on=False, **style)
        fewer = [len(seeds[0]) < DEALS for seeds in points]
        style.update(linestyle="none", markerfacecolor="white")
        axes.plot(seconds[fewer], regrets[fewer], clip_on=False, **style)
    axes.set_xscale("log")
    axes.set_yscale("symlog", linthresh=1)
    axes.set_yticks([0, 0.5, 1, 2, 5, 10, 20, 50], ["0", "0.5", "1", "2", "5", "10", "20", "50"])
    axes.set(xlabel="CPU seconds for a game", ylabel="Regret in percentage points (0 is optimal)", ylim=(0, None))
    axes.grid(axis="y", alpha=0.3)
    figure.legend(loc="outside right upper", frameon=False)


def values_with_plans(simulator: Simulator, states: States) -> FloatArray:
    """Return the win probabilities of optimal play among the simulator's actions, by expectimax without pruning."""
    _, first, copies = np.unique(simulator.keys(states), return_index=True, return_inverse=True)
    states = states[first]
    won = simulator.bad_links(states) == 0
    values = won.astype(np.float64)
    parents, actions = (simulator.mask(states) & ~won[:, None]).nonzero()
    if len(parents):
        children, choices = simulator.outcomes(states[parents], actions)
        means = np.bincount(choices, values_with_plans(simulator, children)) / np.bincount(choices)
        np.maximum.at(values, parents, means)
    return values[copies]


def plans_table() -> Table:
    """Return how much the best player loses by choosing among plans instead of single moves."""
    rows = []
    for ranks, deals in PLAN_DEALS.items():
        for returns in (True, False):
            simulator = Simulator("plans-v2", returns, ranks=ranks)
            games = [Game(deal, rules=simulator.rules) for deal in range(1, deals + 1)]
            with_plans = [values_with_plans(simulator, simulator.from_games([game]))[0] for game in games]
            losses = (np.array([optimal_value(game) for game in games]) - with_plans).round(9) + 0.0
            figures = str(np.count_nonzero(losses)), f"{100 * losses.mean():.3f}", f"{100 * losses.max():.1f}"
            rows.append((str(ranks), "yes" if returns else "no", f"1-{deals}", *figures))
    return Table("Plans", ("Ranks", "Returns", "Deals", "Deals that lose anything", "Mean loss", "Largest"), rows)


def kind_of_mistake(played: str, best: str) -> str:
    """Classify a mistake by the progress move that was played and the one that was best, such as "JS>QH"."""
    (card, target), (best_card, best_target) = played.split(">"), best.split(">")
    if target == best_target == "E":
        return "another King should take the empty column"
    if card == best_card:
        return "the card should go elsewhere"
    if target == best_target != "F":
        return "the twin should take that place"
    return "another move should come first"


def winnable_share(position: Game, actions: Sequence[int]) -> float:
    """Return the share of all orders of the face-down cards that can be won after some moves, seeing every card."""
    simulator = Simulator(rules=position.rules)
    states = simulator.play(as_states(determinizations(position)), actions)
    return float(HindsightValue().value(simulator, states, np.random.default_rng(0)).mean())


def mistakes_table(method: Method, games: list[StoredGame]) -> Table:
    """Return the costliest decisions of one agent, with what it should have played."""
    costs = [(cost, game, number) for game in games for number, cost in enumerate(game.move_regrets or ()) if cost]
    rows = []
    for cost, game, number in sorted(costs, key=lambda mistake: -mistake[0])[:COSTLIEST]:
        position, played = Game(game.deal, ranks=RANKS), game.moves[number]
        for move in game.moves[:number]:
            position.play(move)
        plan = OptimalPlay().plans(position)[0].actions
        best = [ACTION_NAMES[action] for action in plan]
        open_cost = winnable_share(position, plan) - winnable_share(position, [parse_action(played)])
        figures = (
            str(game.deal),
            str(number + 1),
            str(position.face_down),
            f"{100 * cost:.1f}",
            f"{100 * open_cost:.1f}",
        )
        rows.append((kind_of_mistake(played, best[-1]), played, " ".join(best), *figures))
    kinds = "; ".join(f"{kind}: {count}" for kind, count in Counter(row[0] for row in rows).most_common())
    header = "Kind", "Played", "Best", "Deal", "Move", "Face down", "Cost", "Cost with open cards"
    return Table("Mistakes", header, rows, names=3, note=f"{method[0]} with a budget of {method[1]:,}. {kinds}.")


def luck_table(results: Results) -> Table:
    """Compare the full game's luck adjustment with the exact score, both relative to the deal's optimal value."""
    rows = []
    for method in (("greedy", 0), ("mcts", 1000)):
        exact, won = (field(results[method], name)[0] for name in ("adjusted", "won"))
        starts = [(Game(game.deal, ranks=RANKS), game.moves) for game in results[method][0]]
        estimated = won - [sum(card_lucks(start, moves, JUDGES["quick-1"])) for start, moves in starts]
        for score, errors in (("plain wins", won - exact), ("luck-adjusted", estimated - exact)):
            rows.append(
                (method[0], score, points_text(errors.mean(), mean_interval(errors)), f"{100 * errors.std():.0f}")
            )
    return Table("Luck", ("Agent", "Score", "Mean error in points", "Error of one game"), rows, names=2)


def main() -> None:
    """Run the study."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("results/mini"))
    parser.add_argument("--workers", type=int, default=1)
    arguments = parser.parse_args()
    train_networks(arguments.out)
    results = play(methods(arguments.out), arguments.out / "games", arguments.workers)
    (arguments.out / "mini.png").write_bytes(images(functools.partial(draw, results), "png")["png"])
    on_all_deals = [method for method, seeds in results.items() if len(seeds[0]) == DEALS and method[0] != "optimal"]
    best = min(on_all_deals, key=lambda method: regret_of(results[method])[0])
    print(as_markdown([regret_table(results), mistakes_table(best, results[best][0]), luck_table(results)]), flush=True)
    print(as_markdown([plans_table()]))


if __name__ == "__main__":
    main()
