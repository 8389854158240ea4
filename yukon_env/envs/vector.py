"""The native vector environment. For a seed, it plays the same games as Gymnasium's `SyncVectorEnv` would."""

from collections.abc import Sequence
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from yukon_env.arrays import Array, BoolArray
from yukon_env.constants import ACTIONS
from yukon_env.core.reach import mark_dead_ends
from yukon_env.envs.base import Configured
from yukon_env.envs.batch import MAX_THREADS, Batch
from yukon_env.envs.episode import WON, first_fault
from yukon_env.envs.options import Options
from yukon_env.envs.outcomes import OUTCOME_WORDS
from yukon_env.errors import YukonError, excerpt, flag, one_of, whole_number
from yukon_env.native.bits import stream_start
from yukon_env.observations.board import BOARD
from yukon_env.observations.outlook.guesses import checked_guesses
from yukon_env.observations.registry import encode, observation_space, part
from yukon_env.render.modes import RENDER_FPS, RENDER_MODES, Renderer
from yukon_env.text.view import View

MAX_GAMES = 2**20
_INT64 = np.dtype(np.int64)
_AUTORESET_MODES = {name: mode for mode in AutoresetMode for name in (mode.name.lower().replace("_", "-"), mode.value)}


def _spread_out(observations: Any, games: Array) -> Any:
    """Return a whole batch that has these observations for the marked games, and zeros for the rest."""
    if isinstance(observations, dict):
        return {name: _spread_out(array, games) for name, array in observations.items()}
    batch = np.zeros((len(games), *observations.shape[1:]), observations.dtype)
    batch[games] = observations
    return batch


class YukonVectorEnv(Configured, VectorEnv[Any, Any, Any]):
    """Many games that are stepped in one compiled call. Make it with `gym.make_vec("Yukon-v1", num_envs)`.

    Args:
        num_envs: The number of games.
        max_episode_steps: The number of steps after which a game is truncated.
        autoreset_mode: "next-step", "same-step" or "disabled".
        threads: The most threads that a step uses. It uses only as many as pay off: one for about 4,000 games with
            "board", 500 with "cards", or 17 with the observations that have rows. Threads change no result, and are
            safe across a fork.
        copy: If this is False, a step's observations and masks are valid only until the next step, and "tableau" is
            read-only.
        **options: The options of the single environment.
    """

    observes_endings = True  # a subclass that has no use for `info["final_obs"]` saves its time with False

    def __init__(
        self,
        num_envs: int = 1,
        max_episode_steps: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        threads: int = 1,
        copy: bool = True,
        **options: Any,
    ) -> None:
        self.num_envs = whole_number("num_envs", num_envs, 1, MAX_GAMES)
        threads = min(whole_number("threads", threads, 1, MAX_THREADS), self.num_envs)
        limit = None if max_episode_steps in (None, -1) else whole_number("max_episode_steps", max_episode_steps, 1)
        mode = one_of("autoreset_mode", getattr(autoreset_mode, "value", autoreset_mode), _AUTORESET_MODES)
        self.autoreset_mode = _AUTORESET_MODES[mode]
        self.metadata = {"autoreset_mode": self.autoreset_mode, "render_modes": RENDER_MODES, "render_fps": RENDER_FPS}
        self.options = Options.checked(options)
        self.single_action_space = gym.spaces.Discrete(ACTIONS)
        self.single_observation_space = observation_space(self.options.observation)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self._batch = Batch(self.options, self.num_envs, threads, limit, flag("copy", copy))
        self._batch.episodes["stream"] = np.random.default_rng().integers(2**63, size=(num_envs, 1))
        self._renderer = Renderer(self.render_mode)
        self._everywhere = np.ones((4, self.num_envs), np.bool_)
        self._dealt = False

    @property
    def np_random(self) -> np.random.Generator:
        """The generator. Setting it makes the next deals come from the new one."""
        return super().np_random

    @np_random.setter
    def np_random(self, generator: np.random.Generator) -> None:
        """The next deals come from this generator."""
        self._batch.episodes["stream"] = generator.integers(2**63, size=(self.num_envs, 1))
        self._np_random, self._np_random_seed = generator, -1

    @property
    def guesses(self) -> int:
        """The number of guesses behind the outlook. Fewer than the standard 64 are faster and noisier."""
        return self._batch.guesses

    @guesses.setter
    def guesses(self, guesses: int) -> None:
        self._batch.guesses = checked_guesses(guesses)

    def get_attr(self, name: str) -> tuple[Any, ...]:
        """Return an attribute once for each game."""
        return (getattr(self, name),) * self.num_envs

    def set_attr(self, name: str, value: Any) -> None:
        """Set an option for all games. A list counts as one value, not as one for each game."""
        setattr(self, one_of("an option", name, vars(self.options)), value)

    @property
    def positions(self) -> Array:
        """The games' POSITION records, face-down cards included."""
        return self._batch.positions

    def dead_ends(self) -> BoolArray:
        """Return `(num_envs,)` booleans: whether a quick test proves that a game can no longer be won.

        The test looks at the face-down cards. A trainer may end games early with it, but no policy may see it.
        """
        marks = np.zeros(self.num_envs, np.bool_)
        mark_dead_ends(self.positions, marks)
        return marks

    def _info(self, masks: Array, codes: Array, illegal: Array, won: Array, present: Array) -> dict[str, Any]:
        """Return the info. Each of the four rows of `present` marks the games that it is about."""
        if self.options.numeric_info:
            outcomes: Array = codes.astype(np.int64)
        else:
            outcomes = np.empty(self.num_envs, object)
            for game in codes.view(np.bool_).nonzero()[0].tolist():  # NumPy searches booleans fastest
                outcomes[game] = OUTCOME_WORDS[codes[game]]
        info = {
            "action_mask": masks,
            "_action_mask": present[0],
            "illegal": illegal,
            "_illegal": present[1],
            "is_success": won,
            "_is_success": present[2],
            "outcome": outcomes,
            "_outcome": present[3],
        }
        if self._batch.has_rows:
            info |= {"row_actions": self._batch.row_actions() * present[0, :, None], "_row_actions": present[0].copy()}
        return info

    def _info_about(self, games: BoolArray, masks: Array, illegal: Array) -> dict[str, Any]:
        """Return the info of the marked games, with zeros for the others."""
        codes = self._batch.episodes["outcome"] * games
        return self._info(masks * games[:, None], codes, illegal & games, codes == WON, self._everywhere & games)

    def reset(self, *, seed: Any = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        """Start games, and return the observations and info.

        Args:
            seed: Game `i` gets `seed + i`, or its own seed from a list.
            options: As for the single environment. "reset_mask" selects the games to start.
        """
        which = np.ones(self.num_envs, np.bool_)
        if isinstance(options, dict) and "reset_mask" in options:
            options = dict(options)
            which = np.asarray(options.pop("reset_mask"))
            if which.shape != (self.num_envs,) or which.dtype != np.bool_ or not which.any():
                raise YukonError(f"reset_mask must be {self.num_envs} booleans, at least one of them true")
            if not (self._dealt or which.all()):
                raise gym.error.ResetNeeded("the first reset() must deal every game")
        board, games = self._batch.chosen_board(options), which.nonzero()[0]
        if (isinstance(seed, Sequence) and not isinstance(seed, str)) or np.ndim(seed):
            if len(seed) != self.num_envs:
                raise YukonError(f"a list of seeds must have one for each of the {self.num_envs} games")
            seeds = {game: whole_number("seed", seed[game], 0) for game in games.tolist() if seed[game] is not None}
        elif seed is not None:
            super().reset(seed=(seed := whole_number("seed", seed, 0)))
            seeds = {game: seed + game for game in games.tolist()}
        else:
            seeds = {}
        self._batch.episodes["stream"][list(seeds), 0] = np.array([*map(stream_start, seeds.values())], np.uint64)
        self._batch.start(games, board)
        self._dealt = True
        if self.options.render_mode == "human":
            self.render()
        return self._batch.observe(), self._info_about(which, self._batch.masks(), np.zeros_like(which))

    def _checked(self, actions: Any) -> Array:
        self._require_games()
        actions = np.asarray(actions)
        if actions.shape != (self.num_envs,) or actions.dtype.kind not in "iu":
            raise YukonError(f"actions must be {self.num_envs} whole numbers, not {excerpt(actions)}")
        if self.autoreset_mode is AutoresetMode.DISABLED and (ended := self._batch.episodes["ended"]).any():
            raise gym.error.ResetNeeded(f'game {ended.argmax()} has ended: reset it with options={{"reset_mask": ...}}')
        numbers = actions if actions.dtype == _INT64 and actions.flags.carray else actions.astype(np.int64)
        game = first_fault(self._batch.episodes, numbers, self.options.strict)
        if game >= 0:
            action = whole_number(f"the action of game {game}", int(actions[game]), 0, ACTIONS - 1)
            raise self._batch.refusal(game, action, f" in game {game}")
        return numbers

    def step(self, actions: Any) -> tuple[Any, Array, Array, Array, dict[str, Any]]:
        """Take `(num_envs,)` actions. A step that raises an error changes no game."""
        results = self._batch.step(self._checked(actions))
        refused, boards, masks, rewards, outcomes, terminated, truncated, illegal, won = results
        self._watch_for_no_mask(refused, self.num_envs - refused)
        self.end_early(terminated)
        final = {}
        if self.autoreset_mode is AutoresetMode.SAME_STEP and (ended := terminated | truncated).any():
            final = self._deal_again(ended, self._info_about(ended, masks, illegal))
            masks, outcomes = self._batch.masks(), self._batch.episodes["outcome"]
            illegal, won = illegal & ~ended, outcomes == WON
        if self.options.render_mode == "human":
            self.render()
        observations = boards if self.options.observation == BOARD and not final else self._batch.observe()
        info = self._info(masks, outcomes, illegal, won, self._everywhere.copy())
        return observations, rewards, terminated, truncated, final | info if final else info

    def end_early(self, terminated: Array) -> None:
        """Do nothing. With same-step autoreset, a subclass may mark more games as terminated here."""

    def _deal_again(self, ended: Array, final_info: dict[str, Any]) -> dict[str, Any]:
        """Start the ended games again, and return the info about how they ended."""
        info = {"final_info": final_info, "_final_info": ended}
        if self.observes_endings:
            info |= {"final_obs": self._final_observations(ended), "_final_obs": ended.copy()}
        self._batch.start(ended.nonzero()[0])
        return info

    def _final_observations(self, ended: Array) -> Any:
        last = encode(self.options.observation, self.positions[ended], guesses=self.guesses)
        if self.options.numeric_info:
            return _spread_out(last, ended)
        final = np.empty(self.num_envs, object)
        for index, game in enumerate(ended.nonzero()[0]):
            final[game] = part(last, index)
        return final

    def _require_games(self) -> None:
        if not self._dealt:
            raise gym.error.ResetNeeded("call reset() first: no game has been dealt")

    def action_masks(self) -> Array:
        """Return the masks as `(num_envs, 152)` booleans."""
        self._require_games()
        return self._batch.masks(np.bool_)

    def render(self) -> Any:
        """Return a frame or text for each game, or draw the first game in the window."""
        self._require_games()
        shown = self.positions[:1] if self.options.render_mode == "human" else self.positions
        frames = tuple(self._renderer.render(View.of(position)) for position in shown)
        return None if self.options.render_mode == "human" else frames

    def close_extras(self, **kwargs: Any) -> None:
        """Close the window, if one is open."""
        self._renderer.close()
