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
LEARNING_RATE = 0.02  # at the start; it falls to zero
LAMBDA = 0.3
TEMPERATURE = 0.1  # of the prior, in logits of winning

# A card's number is 4 * rank + suit. Its twin, of the same rank and colour, is `card ^ 3`. It can move onto its two
# parents, `(card + 4) ^ 1` and `(card + 4) ^ 2`. The "board" observation holds a card's number plus 1, or this:
FACE_DOWN = 53
# A card's status is one of these. A face-up card's is FACE_UP + 3 * (what it rests on) + (what rests on it).
UNSEEN, HOME, FACE_UP, BLOCKED, NO_CARD = 0, 1, 2, 11, 12
FITTING, OTHER, NOTHING_SEEN = 0, 1, 2  # a parent or child; any other card; a face-down card, or no card on top
# By status, how far a card is from being landed on: exposed, covered, unseen, taken by a child, no card, or home.
DISTANCE = np.array([2, 5, 3, 1, 0, 3, 1, 0, 3, 1, 0, 5, 4])
DIGIT = 13  # every number in a tuple is below this
TABLES, FEATURES = 6, 4 * 52 + 7 + 1
FACTS = np.dtype([(name, np.int64) for name in ("status", "column", "cards_above", "covered_by", "face_down_below")])


@njit
def read_cards(tableau: np.ndarray, foundations: np.ndarray, cards: np.ndarray, columns: np.ndarray) -> None:
    """Write the FACTS about each card of one board, and each column's face-down, misplaced and face-up counts."""
    for number in range(len(cards)):  # eight more than the deck, which stand for the ranks above King and below Ace
        card = cards[number]
        card.status = NO_CARD if number >= 52 else HOME if number // 4 < foundations[number % 4] else UNSEEN
        card.column = card.cards_above = card.face_down_below = 0
    for column in range(7):
        pile, size, face_down = tableau[column], 0, 0
        while pile[size]:
            size, face_down = size + 1, face_down + (pile[size] == FACE_DOWN)
        on_top, misplaced = NOTHING_SEEN, 0
        for depth in range(size - 1, face_down - 1, -1):
            number = pile[depth] - 1
            if depth > face_down:
                rests_on = FITTING if (number + 4) ^ (pile[depth - 1] - 1) in (1, 2) else OTHER
            else:
                rests_on = NOTHING_SEEN if face_down else FITTING if number >= 48 else OTHER  # a King fits the base
            card = cards[number]
            card.status, card.column, card.face_down_below = FACE_UP + 3 * rests_on + on_top, column + 1, face_down
            card.cards_above, card.covered_by = size - 1 - depth, pile[depth + 1] - 1
            on_top, misplaced = rests_on, misplaced + (rests_on != FITTING)
        columns[column, 0], columns[column, 1], columns[column, 2] = face_down, misplaced, size - face_down


@njit(inline="always")
def parent_facts(cards: np.ndarray, child: int, number: int) -> tuple[int, int]:
    """Return a parent's status, and a code for how easily the card that covers it could move away."""
    parent = cards[number]
    if parent.column == cards[child].column and parent.cards_above < cards[child].cards_above:
        return BLOCKED, BLOCKED  # it lies on top of its child, and so is of no use to it
    if not parent.cards_above:
        return parent.status, FACE_UP if parent.column else parent.status
    first, second = cards[(parent.covered_by + 4) ^ 1], cards[(parent.covered_by + 4) ^ 2]
    return parent.status, FACE_UP + 1 + min(DISTANCE[first.status], DISTANCE[second.status])


@njit(inline="always")
def entry(table: int, a: int, b: int, c: int, d: int) -> int:
    """Return the index of the weight that a tuple of four numbers selects in one table."""
    return (((table * DIGIT + a) * DIGIT + b) * DIGIT + c) * DIGIT + d


@njit
def active_weights(tableaus: np.ndarray, foundations: np.ndarray) -> np.ndarray:
    """Return the `(n, FEATURES)` indices of the weights that each board selects.

    Each card looks up four tuples about itself and its relatives. All cards share the same tables, so what is learned
    about one card also holds for the others.
    """
    active = np.empty((len(tableaus), FEATURES), np.int32)
    cards, columns = np.zeros(60, FACTS), np.empty((7, 3), np.int64)
    for board in range(len(tableaus)):
        read_cards(tableaus[board], foundations[board], cards, columns)
        waiting_kings = unseen_kings = empty_columns = 0
        for number in range(52):
            card, twin = cards[number], cards[number ^ 3].status
            a, a_cover = parent_facts(cards, number, (number + 4) ^ 1)
            b, b_cover = parent_facts(cards, number, (number + 4) ^ 2)
            c, d = cards[(number - 4) ^ 1].status, cards[(number - 4) ^ 2].status  # its children
            own, slot = card.status, 4 * number
            active[board, slot] = entry(0, own, twin, min(a, b), max(a, b))
            active[board, slot + 1] = entry(1, own, (twin + 1) // 3, min(a_cover, b_cover), max(a_cover, b_cover))
            active[board, slot + 2] = entry(2, own, cards[number - 4].status, min(c, d), max(c, d))
            active[board, slot + 3] = entry(3, own, number // 4, min(card.cards_above, 4), card.face_down_below)
            waiting_kings += number >= 48 and own >= FACE_UP + 3
            unseen_kings += number >= 48 and own == UNSEEN
        for column in range(7):
            face_down, misplaced, face_up = columns[column, 0], columns[column, 1], columns[column, 2]
            active[board, 4 * 52 + column] = entry(4, face_down, min(misplaced, DIGIT - 1), min(face_up, 1), 0)
            empty_columns += face_down + face_up == 0
        active[board, -1] = entry(5, empty_columns, waiting_kings, unseen_kings, 0)
    return active


@njit
def logits(weights: np.ndarray, active: np.ndarray) -> np.ndarray:
    """The network's output for each afterstate is just the sum of the weights that it selects."""
    totals = np.zeros(len(active))
    for afterstate in range(len(active)):
        for index in active[afterstate]:
            totals[afterstate] += weights[index]
    return totals


@njit
def learn(weights: np.ndarray, squares: np.ndarray, active: np.ndarray, won: bool, learning_rate: float) -> None:
    """TD(lambda) on one game's afterstates: each value moves towards its lambda-return.

    Some weights are selected all the time and others hardly ever, so each has its own step size, as in AdaGrad.
    """
    values, target = 1 / (1 + np.exp(-logits(weights, active))), 1.0 if won else 0.0
    for step in range(len(active) - 1, -1, -1):
        error = target - values[step]
        for index in active[step]:
            squares[index] += error**2
            weights[index] += learning_rate * error / np.sqrt(squares[index])
        target = LAMBDA * target + (1 - LAMBDA) * values[step]


class AfterstateValues:
    """The network as an evaluator, so that it can both play and guide the package's searches."""

    learned = True

    def __init__(self, weights: np.ndarray, training: dict[str, float] | None = None) -> None:
        self.weights, self.training = weights, training

    def afterstates(self, simulator: Simulator, states: np.ndarray, actions: np.ndarray) -> np.ndarray:
        """Return the indices of the weights that each action's afterstate selects."""
        boards = simulator.observe_after(states, actions, "board")
        return active_weights(boards["tableau"], boards["foundations"])

    def action_logits(self, simulator: Simulator, states: np.ndarray) -> np.ndarray:
        """Return the `(n, 152)` logits of winning from each afterstate, and -inf where an action is not available."""
        games, actions = simulator.mask(states).nonzero()
        result = np.full((len(states), 152), -np.inf)
        result[games, actions] = logits(self.weights, self.afterstates(simulator, states[games], actions))
        return result

    def prior(self, simulator: Simulator, states: np.ndarray) -> np.ndarray:
        """Return `(n, 152)` probabilities that favour the best afterstates."""
        return softmax(self.action_logits(simulator, states) / TEMPERATURE)

    def value(self, simulator: Simulator, states: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Return the `(n,)` win probabilities of the best afterstates."""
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
    squares = np.ones_like(network.weights)
    learn(network.weights, squares, play(simulator, network, simulator.deal(1, rng))[0][0], False, 0.0)  # compiles
    taken, start, tenths = 0, time.process_time(), 0
    while (progress := max((time.process_time() - start) / seconds, taken / steps)) < 1:
        for afterstates, won in zip(*play(simulator, network, simulator.deal(GAMES, rng)), strict=True):
            learn(network.weights, squares, afterstates, bool(won), LEARNING_RATE * (1 - progress))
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
