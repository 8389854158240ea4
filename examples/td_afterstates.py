"""Temporal-difference learning on afterstates, the classic method for backgammon and 2048.

An afterstate is the position after a plan has been played, but before the card that it uncovers is turned. An n-tuple
network learns the probability of winning from each afterstate, and the agent plays the plan whose afterstate looks
best. It sees only where the cards lie, and has none of the hand-made outlook of the "plans-v2" observation.

Tesauro, "Temporal difference learning and TD-Gammon", Communications of the ACM, 1995.
Szubert and Jaśkowski, "Temporal difference learning of n-tuple networks for the game 2048", IEEE CIG, 2014.

From this folder:

    python td_afterstates.py --seconds 300 --out td.npz
    yukon bench --agents td_afterstates:load@path=td.npz,greedy --deals 1-500 --luck quick --out results/td
"""

import argparse
import math
import time
from collections import deque
from pathlib import Path

import numpy as np
from numba import njit

from yukon_agents import EvaluatorAgent, softmax
from yukon_env import Simulator

GAMES = 128  # played side by side between two updates
LEARNING_RATE = 0.002  # at the start; it falls to zero
LAMBDA = 0.7
TEMPERATURE = 0.1  # of the prior, in logits of winning

# A card's status is one of these, or FACE_UP + 3 * (what it rests on) + (what rests on it).
UNSEEN, HOME, FACE_UP, BLOCKED, NO_CARD = 0, 1, 2, 11, 12
FITTING, OTHER, NOTHING_KNOWN = 0, 1, 2  # a parent or child; any other card; a face-down card, or none on top
DIGIT = 13  # every number in a tuple is below this
TABLES, FEATURES = 5, 3 * 52 + 7 + 1
FACE_DOWN = 53  # in the "board" observation, where any other card is its number plus 1


@njit(inline="always")
def entry(table: int, a: int, b: int, c: int, d: int) -> int:
    """Return the index of the weight that a tuple of four numbers selects in one table."""
    return (((table * DIGIT + a) * DIGIT + b) * DIGIT + c) * DIGIT + d


@njit(inline="always")
def fits(card: int, parent: int) -> bool:
    """A card's number is 4 * rank + suit. Its twin is `card ^ 3`, and its parents are `(card + 4) ^ 1` and `^ 2`."""
    return (card + 4) ^ parent == 1 or (card + 4) ^ parent == 2


@njit
def active_weights(tableaus: np.ndarray, foundations: np.ndarray) -> np.ndarray:
    """Return the `(n, FEATURES)` indices of the weights that each board selects.

    Each card looks up three tuples about itself and its relatives. All cards share the same tables, so what is learned
    about one card also holds for the others.
    """
    active = np.empty((len(tableaus), FEATURES), np.int32)
    facts = np.empty((4, 60), np.int64)  # by card; the last eight stand for the ranks above King and below Ace
    status, column_of, cards_above, face_down_below = facts[0], facts[1], facts[2], facts[3]
    for board in range(len(tableaus)):
        facts[:] = 0
        status[52:] = NO_CARD
        for card in range(52):
            status[card] = HOME if card // 4 < foundations[board, card % 4] else UNSEEN
        empty_columns = 0
        for column in range(7):
            size = face_down = misplaced = 0
            while tableaus[board, column, size]:
                face_down += tableaus[board, column, size] == FACE_DOWN
                size += 1
            on_top = NOTHING_KNOWN
            for depth in range(size - 1, face_down - 1, -1):
                card = tableaus[board, column, depth] - 1
                if depth == face_down:
                    rests_on = NOTHING_KNOWN if face_down else FITTING if card >= 48 else OTHER
                else:
                    rests_on = FITTING if fits(card, tableaus[board, column, depth - 1] - 1) else OTHER
                status[card], column_of[card] = FACE_UP + 3 * rests_on + on_top, column + 1
                cards_above[card], face_down_below[card] = size - 1 - depth, face_down
                on_top, misplaced = rests_on, misplaced + (rests_on != FITTING)
            empty_columns += size == 0
            active[board, 3 * 52 + column] = entry(3, face_down, min(misplaced, 12), size > face_down, 0)
        waiting_kings = unseen_kings = 0
        for king in range(48, 52):
            waiting_kings += status[king] >= FACE_UP + 3
            unseen_kings += status[king] == UNSEEN
        active[board, -1] = entry(4, empty_columns, waiting_kings, unseen_kings, 0)

        for card in range(52):
            own, first, second = status[card], (card + 4) ^ 1, (card + 4) ^ 2
            a, b = status[first], status[second]
            if column_of[first] == column_of[card] and cards_above[first] < cards_above[card]:
                a = BLOCKED  # a parent that lies on top of its child is of no use to it
            if column_of[second] == column_of[card] and cards_above[second] < cards_above[card]:
                b = BLOCKED
            active[board, card] = entry(0, own, status[card ^ 3], min(a, b), max(a, b))
            a, b = status[(card - 4) ^ 1], status[(card - 4) ^ 2]
            active[board, 52 + card] = entry(1, own, status[card - 4], min(a, b), max(a, b))
            active[board, 104 + card] = entry(2, own, card // 4, min(cards_above[card], 4), face_down_below[card])
    return active


@njit
def logit(weights: np.ndarray, active: np.ndarray) -> float:
    """The network's output for one afterstate is just the sum of the weights that it selects."""
    total = 0.0
    for index in active:
        total += weights[index]
    return total


@njit
def logits(weights: np.ndarray, active: np.ndarray) -> np.ndarray:
    return np.array([logit(weights, indices) for indices in active])


@njit
def learn(weights: np.ndarray, active: np.ndarray, won: bool, learning_rate: float) -> None:
    """TD(lambda) on one game's afterstates, from the last to the first. Each value moves towards its lambda-return."""
    target = 1.0 if won else 0.0
    for step in range(len(active) - 1, -1, -1):
        value = 1 / (1 + np.exp(-logit(weights, active[step])))
        for index in active[step]:
            weights[index] += learning_rate * (target - value)
        target = LAMBDA * target + (1 - LAMBDA) * value


class AfterstateValues:
    """The network as an evaluator, so that it can both play and guide the package's searches."""

    learned = True

    def __init__(self, weights: np.ndarray, training: dict[str, float] | None = None) -> None:
        self.weights, self.training = weights, training

    def afterstates(self, simulator: Simulator, states: np.ndarray, actions: np.ndarray) -> np.ndarray:
        boards = simulator.observe_after(states, actions, "board")
        return active_weights(boards["tableau"], boards["foundations"])

    def action_logits(self, simulator: Simulator, states: np.ndarray) -> np.ndarray:
        """Return the `(n, 152)` logits of winning from each afterstate, and -inf where an action is not available."""
        games, actions = simulator.mask(states).nonzero()
        result = np.full((len(states), 152), -np.inf)
        result[games, actions] = logits(self.weights, self.afterstates(simulator, states[games], actions))
        return result

    def prior(self, simulator: Simulator, states: np.ndarray) -> np.ndarray:
        return softmax(self.action_logits(simulator, states) / TEMPERATURE)

    def value(self, simulator: Simulator, states: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return 1 / (1 + np.exp(-self.action_logits(simulator, states).max(1)))


def play(simulator: Simulator, network: AfterstateValues, states: np.ndarray) -> tuple[list[np.ndarray], np.ndarray]:
    """Play greedily to the end; the shuffles explore enough. Return each game's afterstates, and whether it was won."""
    history = np.empty((len(states), 104, FEATURES), np.int32)  # a game has fewer plans than twice the cards
    lengths, games = np.zeros(len(states), int), np.arange(len(states))
    while len(games):
        scores = network.action_logits(simulator, states[games])
        can_move = scores.max(1) > -np.inf
        games, actions = games[can_move], scores.argmax(1)[can_move]
        history[games, lengths[games]] = network.afterstates(simulator, states[games], actions)
        lengths[games] += 1
        states[games] = simulator.step(states[games], actions)
        games = games[simulator.bad_links(states[games]) > 0]  # without a bad link, the game is as good as won
    return [steps[:length] for steps, length in zip(history, lengths, strict=True)], simulator.bad_links(states) == 0


def train(out: str | Path, seconds: float = math.inf, steps: float = math.inf, ranks: int = 13, seed: int = 0) -> float:
    """Train until the CPU time or the steps are used up, save the weights, and return the recent win rate."""
    simulator, rng = Simulator("plans-v2", ranks=ranks), np.random.default_rng(seed)
    network, results = AfterstateValues(np.zeros(TABLES * DIGIT**4)), deque[bool](maxlen=2000)
    learn(network.weights, play(simulator, network, simulator.deal(1, rng))[0][0], False, 0.0)  # compiles
    taken, start, tenths = 0, time.process_time(), 0
    while (progress := max((time.process_time() - start) / seconds, taken / steps)) < 1:
        for afterstates, won in zip(*play(simulator, network, simulator.deal(GAMES, rng)), strict=True):
            learn(network.weights, afterstates, bool(won), LEARNING_RATE * (1 - progress))
            taken += len(afterstates)
            results.append(won)
        if int(10 * progress) > tenths:
            tenths = int(10 * progress)
            print(f"{taken:,} steps: winning {np.mean(results):.1%}")
    with Path(out).open("wb") as file:
        np.savez_compressed(file, weights=network.weights, steps=taken, seconds=time.process_time() - start)
    return float(np.mean(results))


def load(path: str) -> EvaluatorAgent:
    """Return the agent that `train` saved."""
    with np.load(path) as saved:
        training = {"steps": saved["steps"].item(), "seconds": saved["seconds"].item()}
        return EvaluatorAgent(AfterstateValues(saved["weights"], training))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Learn Yukon by temporal differences on afterstates.")
    parser.add_argument("--out", default="td.npz", help="the file to write")
    parser.add_argument("--seconds", type=float, default=300, help="CPU time to train for")
    parser.add_argument("--ranks", type=int, default=13, help="4, 5 or 6 for Mini Yukon")
    parser.add_argument("--seed", type=int, default=0)
    print(f"It won {train(**vars(parser.parse_args())):.1%} of its last training games.")
