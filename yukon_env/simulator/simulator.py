"""`Simulator`: the game model that searches and planning algorithms use."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from yukon_env.arrays import Array, BoolArray, FloatArray, IntArray
from yukon_env.constants import ACTION_SETS, ACTIONS
from yukon_env.core.cards import DECK
from yukon_env.core.chance import determinize_all, play_every_way
from yukon_env.core.plans import find_choices
from yukon_env.core.rules import POSITION, Position, blank_positions
from yukon_env.core.state import GameState
from yukon_env.errors import IllegalMoveError, YukonError, excerpt, flag, one_of, whole_number
from yukon_env.game import Game, why_illegal
from yukon_env.observations.hiding import hidden, sort_unseen
from yukon_env.observations.outlook.guesses import GUESSES, checked_guesses
from yukon_env.observations.registry import Observations, blank, encode, registered
from yukon_env.observations.rollout import ROLLOUT_FEATURES
from yukon_env.rules import Rules, combined_rules
from yukon_env.simulator import batches
from yukon_env.simulator.dead_ends import chance_of_no_dead_end
from yukon_env.simulator.plans import Plans
from yukon_env.simulator.policies import RolloutPolicy, policy_code, policy_failure
from yukon_env.simulator.rollouts import play_out, score_plans
from yukon_env.simulator.states import STATE, States, as_states
from yukon_env.text.notation import ACTION_NAMES
from yukon_env.text.view import View

MAX_STATES = 50_000_000  # in one call of `deal` or `sample`: 8 GB
_ARRAY_OR_ELEMENT, _INT64 = np.ndarray | np.void, np.dtype(np.int64)


def _seed_from(rng: np.random.Generator) -> int:
    if not isinstance(rng, np.random.Generator):
        raise YukonError(f"rng must be a NumPy generator, such as np.random.default_rng(0), got {excerpt(rng)}")
    return int(rng.integers(2**63))


def _whole_numbers(actions: ArrayLike) -> IntArray:
    try:
        given = np.asarray(actions)
    except ValueError:
        raise YukonError(f"actions must be an array of whole numbers, got {excerpt(actions)}") from None
    if given.dtype == _INT64 and given.flags.carray:
        return given
    if given.size and given.dtype.kind not in "iu":
        raise YukonError(f"actions must be whole numbers, not {given.dtype}")
    if given.dtype == np.uint64:
        given = given.clip(0, 2**63 - 1)  # otherwise the largest would wrap around to -1
    return given.astype(np.int64)


class Simulator:
    """Yukon as a game of chance, for many positions at once: a card that turns up is any unseen card, equally likely.

    States are a one-dimensional NumPy array, which you can index, repeat and concatenate like any other. Each state
    holds made-up face-down cards, never the real ones, so a search that uses the simulator is fair. No method changes
    its input.

    Args:
        actions: What an action stands for: "moves", or a whole plan with "plans" or "plans-v2", as in the environment.
        foundation_return: Whether cards may come back from the foundations. The default is True.
        face_down: The most cards that `deal` lays face down in one column. The default is 6.
        ranks: The number of ranks in play. The default is 13.
        rules: These three as one `Rules` value.

    Example:
        >>> simulator, rng = Simulator(), np.random.default_rng(0)
        >>> states = simulator.deal(1000, rng)
        >>> simulator.rollout(states, rng).shape
        (1000,)
    """

    def __init__(
        self,
        actions: str = "moves",
        foundation_return: bool | None = None,
        *,
        face_down: int | None = None,
        ranks: int | None = None,
        rules: Rules | None = None,
    ) -> None:
        self.actions = one_of("actions", actions, ACTION_SETS)
        self.rules = combined_rules(rules, foundation_return=foundation_return, face_down=face_down, ranks=ranks)
        self._action_set = ACTION_SETS.index(actions)

    @classmethod
    def of(cls, states: States, actions: str = "moves") -> "Simulator":
        """Return a simulator with the rules under which some states were made.

        Args:
            states: At least one state.
            actions: What an action stands for.
        """
        return cls(actions, rules=Game(GameState(states[:1].tobytes())).rules)

    def __repr__(self) -> str:
        return f"{type(self).__name__}(actions={self.actions!r}, rules={self.rules})"

    # Making states

    def deal(self, count: int, rng: np.random.Generator) -> States:
        """Return the start states of fresh shuffles.

        Args:
            count: The number of states.
            rng: The source of the shuffles.
        """
        positions = blank_positions(whole_number("count", count, 0, MAX_STATES), self.rules)
        batches.deal_all(positions, _seed_from(rng))
        return as_states(positions)

    def sample(self, view: object, count: int, rng: np.random.Generator) -> States:
        """Return determinizations of one position: states that look like it, with the unseen cards shuffled.

        Each is a uniform shuffle, and together they are stratified: with n cards unseen, each run of n states has every
        card once in every place. That lowers the variance of a mean over them.

        Args:
            view: A `View`, a `Game`, or anything that `View.of` reads, such as a "board" observation.
            count: The number of states.
            rng: The source of the shuffles.
        """
        count = whole_number("count", count, 0, MAX_STATES)
        board = View.of(view.view() if isinstance(view, Game) else view, self.rules.ranks).filled()
        return self.resample(as_states(board.positions(self.rules)).repeat(count), rng)

    def resample(self, states: States, rng: np.random.Generator) -> States:
        """Return states that look the same to a player, with the unseen cards shuffled again.

        Args:
            states: `(n,)` states.
            rng: The source of the shuffles.
        """
        shuffled, positions = self._copied(states)
        determinize_all(positions, _seed_from(rng))
        return shuffled

    def from_games(self, games: Iterable[Game]) -> States:
        """Return one state for each game that looks the same, with the unseen cards in sorted order.

        Use `resample` before stepping through a turned card, since that order is not random.

        Args:
            games: Games that are played by this simulator's rules.
        """
        states = np.frombuffer(bytearray().join(game.state.buffer for game in games), STATE)
        sort_unseen(self._positions(states))
        return states

    # Questions about states

    def mask(self, states: States) -> BoolArray:
        """Return `(n, 152)` booleans that mark the available actions. A won game has none.

        Args:
            states: `(n,)` states.
        """
        positions = self._positions(states)
        masks = np.empty((len(positions), ACTIONS), np.bool_)
        batches.fill_masks(positions, self._action_set, masks)
        return masks

    def plans(self, states: States) -> Plans:
        """Return the available actions in the order of an observation's rows, with the moves that each stands for.

        Args:
            states: `(n,)` states.
        """
        positions = self._positions(states)
        records = find_choices(positions, self.actions)
        batches.offer_nothing_if_won(positions, records)
        return Plans(records)

    def won(self, states: States) -> BoolArray:
        """Return `(n,)` booleans: whether every card is on the foundations.

        Args:
            states: `(n,)` states.
        """
        return self._positions(states)["home"] == DECK

    def done(self, states: States) -> BoolArray:
        """Return `(n,)` booleans: whether the game is won, or no action is available.

        With `actions="moves"` a lost game can go in circles for ever. With plans, every game ends.

        Args:
            states: `(n,)` states.
        """
        return self._done(states, or_cleared=False)

    def decided(self, states: States) -> BoolArray:
        """Return `(n,)` booleans: whether the game is done, or is a certain win because no bad link is left.

        A search needs to look no further than such a state.

        Args:
            states: `(n,)` states.
        """
        return self._done(states, or_cleared=True)

    def bad_links(self, states: States) -> IntArray:
        """Return `(n,)` integers: how many cards must still leave what they rest on. With none, a win is certain.

        Args:
            states: `(n,)` states.
        """
        return np.bitwise_count(self._positions(states)["bad"]).astype(np.int64)

    def face_down(self, states: States) -> IntArray:
        """Return `(n,)` integers: how many cards are unseen.

        Args:
            states: `(n,)` states.
        """
        return np.bitwise_count(self.unseen(states)).astype(np.int64)

    def unseen(self, states: States) -> IntArray:
        """Return `(n,)` integers in which bit `c` is set if card `c` lies face down.

        Args:
            states: `(n,)` states.
        """
        positions = self._positions(states)
        return positions["bad"] & ~positions["up"]

    def keys(self, states: States) -> NDArray[np.uint64]:
        """Return `(n,)` 64-bit hashes of what a player sees, for transposition tables.

        Args:
            states: `(n,)` states.
        """
        positions = self._positions(states)
        keys = np.empty(len(positions), np.int64)
        batches.fill_keys(positions, keys)
        return keys.view(np.uint64)

    def observe(
        self, states: States, name: str = "board", guesses: int = GUESSES, plans: Plans | None = None
    ) -> Observations:
        """Return an observation of each state, as a batch.

        Args:
            states: `(n,)` states.
            name: Any registered observation.
            guesses: For observations with an outlook, a multiple of 32 up to 256. More are slower and less noisy.
            plans: The result of `plans(states)`, if you have it already, which saves searching for them again.
        """
        positions = self._positions(states)
        if plans is None and registered(name).rows == self.actions != "moves":
            plans = self.plans(states)
        if plans and len(plans.records) != len(positions):
            raise YukonError(f"plans holds {len(plans.records)} states, but there are {len(positions)}")
        return encode(name, positions, None, plans.records if plans else None, checked_guesses(guesses))

    def observe_after(self, states: States, actions: ArrayLike, name: str = "board") -> Observations:
        """Return the afterstates: the observations after the actions, with any uncovered card still face down.

        Args:
            states: `(n,)` states.
            actions: `(n,)` available actions. Action -1 leaves a state as it is.
            name: A registered observation without rows, such as "board" or "cards".

        Raises:
            YukonError: If the observation has a row for each choice, as the choices depend on the uncovered card.
        """
        kind, actions = registered(name), _whole_numbers(actions)
        if kind.rows:
            raise YukonError(
                f'an afterstate has no choices yet, so it cannot be observed as "{name}". Use "board" or "cards", or '
                f'observe(states, "{name}"), whose rows already describe the afterstate of each choice'
            )
        positions = hidden(self.prepare(states, actions).view(POSITION))
        batches.shift_all(positions, actions)
        return kind.draw(positions, blank(name, len(positions)))

    def alive_chance(self, states: States, shuffles: int = 8, max_shuffles: int = 0) -> FloatArray:
        """Return `(n,)` estimates of the probability that a state is not a dead end, from its face-up cards alone.

        A dead end is a position that a quick test, which sees all cards, proves lost. A critic that was trained with
        dead ends cut off must be multiplied by this probability.

        Args:
            states: `(n,)` states.
            shuffles: How many shuffles to test. Each is rotated through all the face-down places.
            max_shuffles: Go on up to this many for the states whose samples do not all agree.
        """
        shuffles, max_shuffles = whole_number("shuffles", shuffles, 1), whole_number("max_shuffles", max_shuffles, 0)
        return chance_of_no_dead_end(self._positions(states), shuffles, max_shuffles)

    def heuristic_scores(self, states: States) -> FloatArray:
        """Return `(n, 152)` scores that the heuristic rollout policy gives the actions, and -inf for the others.

        Args:
            states: `(n,)` states.
        """
        positions = self._positions(states)
        scores = np.empty((len(positions), ACTIONS))
        score_plans(positions, self.plans(states).records, scores)
        return scores

    # Playing

    def step(self, states: States, actions: ArrayLike, deck: bool = False) -> States:
        """Return the states after one action each. A card that turns up is the one that the state has in that place.

        Args:
            states: `(n,)` states.
            actions: `(n,)` available actions. Action -1 leaves a state as it is, so finished games can stay in a batch.
            deck: Treat the face-down cards as one deck, whose next card turns up whichever column is uncovered. This
                is just as fair, and actions that uncover different columns then meet the same cards.

        Raises:
            IllegalMoveError: If an action is not available in its state.
        """
        actions = _whole_numbers(actions)
        after = self.prepare(states, actions)
        batches.play_all(np.frombuffer(after, POSITION), actions, flag("deck", deck))
        return after

    def outcomes(self, states: States, actions: ArrayLike) -> tuple[States, IntArray]:
        """Expand chance nodes: return every equally likely result of the actions.

        An action that turns no card has one result. Any other has one for each unseen card, in the cards' order.

        Args:
            states: `(n,)` states.
            actions: `(n,)` available actions. Action -1 leaves a state as it is.

        Returns:
            The resulting states, and for each of them the index of the state that it came from.
        """
        actions = _whole_numbers(actions)
        children, parents = play_every_way(self.prepare(states, actions).view(POSITION), actions)
        return as_states(children), parents

    def prepare(self, states: States, actions: ArrayLike) -> States:
        """Return the states just before the last move of each plan. With `actions="moves"`, they do not change.

        Args:
            states: `(n,)` states.
            actions: `(n,)` available actions, or -1.
        """
        (prepared, positions), actions = self._copied(states), _whole_numbers(actions)
        if actions.shape != positions.shape:
            raise YukonError(f"actions must have shape {positions.shape}, one for each state, not {actions.shape}")
        game = batches.prepare_all(positions, actions, self._action_set)
        if game != batches.ALL_WELL:
            raise _refusal(positions[game], int(actions[game]), game, is_plan=self.actions != "moves")
        return prepared

    def play(self, states: States, moves: Sequence[int], deck: bool = False) -> States:
        """Return the states after the same sequence of single moves, such as one plan, is played in each.

        Args:
            states: `(n,)` states.
            moves: The moves as action numbers. They are single moves, whatever the simulator's `actions`.
            deck: As for `step`.
        """
        return self.play_each(states, [_whole_numbers(moves).ravel().tolist()], deck).ravel()

    def play_each(self, states: States, sequences: Sequence[Sequence[int]], deck: bool = False) -> States:
        """Do what `play` does for each of several sequences, and return states of shape `(n, len(sequences))`.

        Args:
            states: `(n,)` states.
            sequences: Sequences of single moves, such as all the plans of one position.
            deck: As for `step`.
        """
        starts, moves = self._positions(states), _whole_numbers([move for each in sequences for move in each])
        after = np.empty((len(starts), len(sequences)), STATE)
        positions, lengths = np.frombuffer(after, POSITION), np.array([len(each) for each in sequences], np.int64)
        index, move = batches.play_sequences(starts, moves.ravel(), lengths, flag("deck", deck), positions)
        if index != batches.ALL_WELL:
            raise _refusal(positions[index], move, index // len(sequences), is_plan=False)
        return after

    def rollout(self, states: States, rng: np.random.Generator, policy: RolloutPolicy = "heuristic") -> BoolArray:
        """Play each state to its end with a fast policy, and return `(n,)` booleans: whether it was won.

        Args:
            states: `(n,)` states.
            rng: Breaks ties between moves.
            policy: "heuristic", "random", or a `numba.njit` function that takes the `ROLLOUT_FEATURES` of one candidate
                and returns its score. The candidate with the highest score is played.

        Raises:
            YukonError: If the function has the wrong signature, raises an exception or returns NaN.
        """
        positions, features = self._copied(states)[1], np.zeros(len(ROLLOUT_FEATURES), np.float32)
        wins = np.empty(len(positions), np.bool_)
        if not play_out(positions, _seed_from(rng), policy_code(policy), features, wins):
            raise policy_failure(policy, features)
        return wins

    def _done(self, states: States, or_cleared: bool) -> BoolArray:
        positions = self._positions(states)
        done = np.empty(len(positions), np.bool_)
        batches.fill_done(positions, self._action_set, or_cleared, done)
        return done

    def _positions(self, states: States) -> Array:
        """Check the states, and return them as POSITION records that the caller must not change."""
        if not (type(states) is np.ndarray and states.dtype == STATE and states.ndim == 1 and states.flags.carray):
            states = _ordinary_array(states)
        positions = np.frombuffer(states, POSITION)
        game = batches.first_with_other_rules(positions, self.rules.foundation_return, self.rules.ranks)
        if game != batches.ALL_WELL:
            raise YukonError(
                f"state {game} was not made by a Simulator with foundation_return={self.rules.foundation_return} "
                f"and ranks={self.rules.ranks}"
            )
        return positions

    def _copied(self, states: States) -> tuple[States, Array]:
        """Check the states, and return a copy of them, both as states and as POSITION records."""
        copy = _ordinary_array(states)
        return copy, self._positions(copy)


def _ordinary_array(states: States) -> States:
    """Return a contiguous, writable copy. Numba would compile every kernel again for each other kind of array."""
    if not isinstance(states, _ARRAY_OR_ELEMENT) or states.dtype != STATE:
        given = f"an array of {states.dtype}" if isinstance(states, np.ndarray) else excerpt(states)
        raise YukonError(f"states must be an array that a Simulator made, got {given}")
    if states.ndim != 1:
        hint = "; for a batch of one, write states[[i]]" if states.ndim == 0 else ""
        raise YukonError(f"states must have one dimension, not shape {states.shape}{hint}")
    return np.array(states, order="C")


def _refusal(position: Position, action: int, game: int, is_plan: bool) -> YukonError:
    if action not in range(ACTIONS):
        return YukonError(f"an action is a whole number from 0 to {ACTIONS - 1}, or -1 for none, not {action}")
    if position["home"] == DECK:
        reason = "the game is won"
    else:
        reason = "no plan leads to it" if is_plan else why_illegal(position, action)
    return IllegalMoveError(f"{ACTION_NAMES[action]} is illegal in state {game}: {reason}")
