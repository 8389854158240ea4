"""`Simulator`: the checks around the kernels."""

from typing import Any

import numpy as np

from yukon_env.arrays import Array
from yukon_env.constants import ACTION_SETS, ACTIONS
from yukon_env.core.cards import DECK
from yukon_env.core.plans import PLAN_SCRATCH, PLANS, find_plans, or_homeward, prepare, worthwhile
from yukon_env.core.rules import POSITION, Moves, Position, contains, fill_mask, legal, only, play_unchecked
from yukon_env.errors import IllegalMoveError, YukonError, excerpt, flag, one_of, whole_number
from yukon_env.game import Game, why_illegal
from yukon_env.native.jit import jit, jit_long
from yukon_env.observations.outlook.guesses import GUESSES, checked_guesses
from yukon_env.observations.registry import encode
from yukon_env.simulator.chance import SHUFFLE_SCRATCH, deal_from_deck, determinize_all, play_every_way
from yukon_env.simulator.rollouts import POLICIES, play_out
from yukon_env.simulator.states import STATE, States, as_positions, as_states
from yukon_env.text.notation import ACTION_NAMES
from yukon_env.text.view import View

MAX_STATES = 50_000_000  # in one sample: 8 GB
_MOVES, _PLANS_V2 = ACTION_SETS.index("moves"), ACTION_SETS.index("plans-v2")
_SCRATCH = np.dtype([("plans", PLANS), ("search", PLAN_SCRATCH)], align=True)


@jit
def _offered(position: Position, action_set: int, scratch: Any) -> Moves:
    """The actions of the mask. If they are plans, `scratch.plans` then holds them."""
    scratch.plans.count = 0
    if position.home == DECK:
        return 0, 0, 0
    if action_set == _MOVES:
        return legal(position)
    reached = find_plans(position, scratch.plans, scratch.search)
    return or_homeward(scratch.plans, scratch.search, reached) if action_set == _PLANS_V2 else reached


@jit_long
def _fill_masks(positions: Array, action_set: int, masks: Array) -> None:
    scratches = np.empty(1, _SCRATCH)  # indexed at each use: a record alone would not keep its array alive
    for game in range(len(positions)):
        fill_mask(_offered(positions[game], action_set, scratches[0]), masks[game])


@jit_long
def _prepare_all(positions: Array, actions: Array, action_set: int) -> int:
    """Play the quiet moves that lead up to each action. Gives the first state that does not offer its action, or -1."""
    scratches = np.empty(1, _SCRATCH)
    for game in range(len(positions)):
        position, action, plans = positions[game], actions[game], scratches[0].plans
        if action < 0 or action >= ACTIONS:
            return game
        if contains(only(worthwhile(position), position.bad), action):
            continue  # a plan of one move, which needs no search
        if not contains(_offered(position, action_set, scratches[0]), action):
            return game
        for index in range(plans.count):
            if plans.action[index] == action:
                prepare(position, plans, index)
    return -1


@jit_long
def _play_all(positions: Array, actions: Array, deck: bool) -> None:
    scratches = np.empty(1, SHUFFLE_SCRATCH)
    for game in range(len(positions)):
        if deck:
            deal_from_deck(positions[game], actions[game], scratches[0])
        play_unchecked(positions[game], actions[game])


def _seed_from(rng: Any) -> int:
    if not isinstance(rng, np.random.Generator):
        raise YukonError(f"rng must be a NumPy generator, such as np.random.default_rng(0), not {excerpt(rng)}")
    return int(rng.integers(2**63))


class Simulator:
    """Yukon with chance nodes: a card that turns up is any unseen card, all equally likely.

    States are a NumPy array with one dimension, so index, repeat and concatenate them as any other. Each holds made-up
    face-down cards, never the real ones. No call changes its input. With `actions="plans-v2"`, an action stands for a
    whole plan, as in the environment.
    """

    def __init__(self, actions: str = "moves", foundation_return: bool = True) -> None:
        self.actions = one_of("actions", actions, ACTION_SETS)
        self.foundation_return = flag("foundation_return", foundation_return)

    def __repr__(self) -> str:
        return f"Simulator(actions={self.actions!r}, foundation_return={self.foundation_return})"

    def sample(self, view: Any, count: int, rng: np.random.Generator) -> States:
        """`count` determinizations of a `View`, or of anything that `View.of` reads, such as a "board" observation.

        Each is a uniform shuffle of the unseen cards. They are spread evenly: with n cards unseen, each run of n states
        has every card once in every place, which steadies a mean over them.
        """
        count, seed = whole_number("count", count, 0, MAX_STATES), _seed_from(rng)
        position = np.zeros(1, POSITION)
        View.of(view.view() if isinstance(view, Game) else view).filled().set_up(position[0], self.foundation_return)
        positions = position.view(STATE).repeat(count).view(POSITION)
        determinize_all(positions, seed)
        return as_states(positions)

    def mask(self, states: States) -> Array:
        """`(n, 152)` booleans: the legal actions. A won game has none."""
        positions = self._positions(states)
        masks = np.empty((len(positions), ACTIONS), np.bool_)
        _fill_masks(positions, ACTION_SETS.index(self.actions), masks)
        return masks

    def won(self, states: States) -> Array:
        """`(n,)` booleans: whether every card is home."""
        return self._positions(states)["home"] == DECK

    def bad_links(self, states: States) -> Array:
        """`(n,)` integers: how many cards must still leave what they rest on. With none, the game is as good as won."""
        return np.bitwise_count(self._positions(states)["bad"]).astype(np.int64)

    def face_down(self, states: States) -> Array:
        """`(n,)` integers: how many cards are unseen."""
        return self._positions(states)["down"].sum(1, np.int64)

    def step(self, states: States, actions: Any, deck: bool = False) -> States:
        """The states after one action each. A card that turns up is the one that the determinization has there.

        With `deck`, it is the determinization's next card, whichever column is uncovered. That is as fair, and plans
        that uncover different columns then meet the same cards.
        """
        positions, actions = self._prepared(states, actions)
        _play_all(positions, actions, flag("deck", deck))
        return as_states(positions)

    def outcomes(self, states: States, actions: Any) -> tuple[States, Array]:
        """Every equally likely result of the actions, and for each the index of the state that it came from.

        An action that turns no card has one. Any other has one for each unseen card, in the order of their numbers.
        """
        children, parents = play_every_way(*self._prepared(states, actions))
        return as_states(children), parents

    def observe(self, states: States, name: str = "board", guesses: int = GUESSES) -> Any:
        """A registered observation of each state, as a batch. More `guesses` steady the outlook."""
        return encode(name, self._positions(states), guesses=checked_guesses(guesses))

    def rollout(self, states: States, rng: np.random.Generator, policy: str = "heuristic") -> Array:
        """`(n,)` booleans: whether the policy, "heuristic" or "random", wins each state when it plays to the end."""
        positions, heuristic = self._positions(states), one_of("policy", policy, POLICIES) == "heuristic"
        wins = np.empty(len(positions), np.bool_)
        play_out(positions, _seed_from(rng), heuristic, wins)
        return wins

    def _positions(self, states: States) -> Array:
        positions = as_positions(states)
        if (positions["returns"] != self.foundation_return).any():
            raise YukonError(f"some of these states were made with foundation_return={not self.foundation_return}")
        return positions

    def _prepared(self, states: States, actions: Any) -> tuple[Array, Array]:
        """The positions in which the actions are legal moves, and the actions."""
        positions = self._positions(states)
        try:
            given = np.asarray(actions)
        except ValueError:
            raise YukonError(f"actions must be one whole number for each state, not {excerpt(actions)}") from None
        if given.shape != positions.shape:
            raise YukonError(f"actions must have shape {positions.shape}, one for each state, not {given.shape}")
        if given.size and given.dtype.kind not in "iu":
            raise YukonError(f"actions must be whole numbers, not {given.dtype}")
        actions = given.astype(np.int64)
        if (game := _prepare_all(positions, actions, ACTION_SETS.index(self.actions))) >= 0:
            raise self._refusal(positions[game], int(given[game]), game)
        return positions, actions

    def _refusal(self, position: Position, action: int, game: int) -> YukonError:
        if action not in range(ACTIONS):
            return YukonError(f"an action is a whole number from 0 to {ACTIONS - 1}, not {action}")
        if position["home"] == DECK:
            reason = "the game is won"
        else:
            reason = why_illegal(position, action) if self.actions == "moves" else "no plan leads to it"
        return IllegalMoveError(f"{ACTION_NAMES[action]} is illegal in state {game}: {reason}")
