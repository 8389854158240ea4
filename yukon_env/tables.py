"""The options and the games of an environment: all that the single and the vector form share outside the kernel."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from itertools import islice
from typing import Any

import numpy as np
from gymnasium import spaces

from yukon_env.board import DEALT_FACE_DOWN, FACE_DOWN, Board
from yukon_env.board_text import parse_board
from yukon_env.cards import ACTIONS, CARDS, COLUMNS
from yukon_env.deals import board_from, deal
from yukon_env.encodings import BOARD, CARDS_V1, FEATURE_SHAPES, OF_PLANS, versioned
from yukon_env.episode import DESK, SEAT, fill_masks, redraw, reset_games
from yukon_env.errors import IllegalMoveError, YukonError, excerpt, flag, one_of, whole_number
from yukon_env.game import why_illegal
from yukon_env.notation import ACTION_NAMES
from yukon_env.plans import PLANS
from yukon_env.rendering import RENDER_MODES
from yukon_env.rules import POSITION, Array, contains, legal

MOST_STARTS = 100_000


@dataclass
class Options:
    observation: str = "board"
    actions: str = "moves"
    reward: str = "win"
    foundation_return: bool = True
    mask_repeats: bool = False
    auto_finish: bool = False
    starts: Sequence[int | str] | None = None
    face_down: int = DEALT_FACE_DOWN
    strict: bool = False
    render_mode: str | None = None

    @classmethod
    def checked(cls, given: dict[str, Any]) -> "Options":
        for name in given:
            one_of("an option", name, [field.name for field in fields(cls)])
        options = cls(**given)
        options.observation = versioned(options.observation)
        one_of("actions", options.actions, ("moves", *OF_PLANS.values()))
        one_of("reward", options.reward, ("win", "shaped"))
        for name in ("foundation_return", "mask_repeats", "auto_finish", "strict"):
            flag(name, getattr(options, name))
        whole_number("face_down", options.face_down, 0, DEALT_FACE_DOWN)
        if options.render_mode is not None:
            one_of("render_mode", options.render_mode, RENDER_MODES)
        if (needed := OF_PLANS.get(options.observation, options.actions)) != options.actions:
            raise YukonError(f'observation="{needed}" needs actions="{needed}"')
        if options.starts is not None:
            if isinstance(options.starts, str | bytes) or not isinstance(options.starts, Iterable):
                raise YukonError(f"starts must be a list of deal numbers or boards, not {excerpt(options.starts)}")
            options.starts = list(islice(options.starts, MOST_STARTS + 1))
            if not 1 <= len(options.starts) <= MOST_STARTS:
                raise YukonError(f"starts must hold from 1 to {MOST_STARTS:,} deal numbers or boards")
        return options


def observation_space(encoding: str) -> spaces.Space[Any]:
    if encoding == BOARD:
        tableau = spaces.Box(0, FACE_DOWN, (COLUMNS, CARDS), np.int8)
        return spaces.Dict({"tableau": tableau, "foundations": spaces.Box(0, 13, (4,), np.int8)})
    return spaces.Box(0 if encoding == CARDS_V1 else -1, 1, FEATURE_SHAPES[encoding], np.float32)


class Tables:
    def __init__(self, options: Options, games: int, threads: int = 1, max_steps: int | None = None) -> None:
        self.options = options
        self.with_plans = options.actions != "moves"
        self.with_trails = options.mask_repeats and not self.with_plans  # plans always make progress
        self.desks = np.zeros(threads, DESK)
        for name, value in {
            "returns": options.foundation_return,
            "shaped": options.reward == "shaped",
            "mask_repeats": options.mask_repeats,
            "auto_finish": options.auto_finish,
            "plans": self.with_plans,
            "plans_v2": options.actions == "plans-v2",
            "face_down": options.face_down,
            "max_steps": min(max_steps or 2**62, 2**62),
        }.items():
            self.desks[name] = value
        self.positions, self.seats = np.zeros(games, POSITION), np.zeros(games, SEAT)
        self.trails = np.zeros((games, 16 * self.with_trails), np.int64)
        self.plans = np.zeros(games * self.with_plans, PLANS)
        self.starts = np.zeros(len(options.starts or ()), POSITION)
        for position, start in zip(self.starts, options.starts or (), strict=True):
            board_from(start).with_face_down(options.face_down).set_up(position, options.foundation_return)

    def chosen_board(self, reset_options: Any) -> Board | None:
        """The board that the options of `reset` ask for."""
        if reset_options is None:
            return None
        if not isinstance(reset_options, dict) or list(reset_options) not in ([], ["deal"], ["board"]):
            raise YukonError(
                f'the options of reset are {{"deal": n}} or {{"board": text}}, not {excerpt(reset_options)}'
            )
        if not reset_options:
            return None
        board = deal(reset_options["deal"]) if "deal" in reset_options else parse_board(reset_options["board"])
        return board.with_face_down(self.options.face_down)

    def start(self, games: Array, board: Board | None = None) -> None:
        if board is not None:
            board.set_up(self.positions[games[0]], self.options.foundation_return)
            self.positions[games] = self.positions[games[0]]
        reset_games(self.desks, self.positions, self.seats, self.trails, self.plans, self.starts, games, board is None)

    def rejudge(self, trail: list[int], moved: bool) -> None:
        """Bring the first game's seat up to date with its position, which came after those of `trail`."""
        self.trails = np.array([[*trail, 0]], np.int64)
        self.seats["trail"] = len(trail)
        redraw(self.desks[0], self.positions[0], self.seats[0], self.trails, self.plans, 0, moved)

    def lengthen_trails(self) -> None:
        """Make sure that every game can note one more position."""
        if self.seats["trail"].max() == self.trails.shape[1]:
            self.trails = np.hstack([self.trails, np.zeros_like(self.trails)])

    def masks(self, dtype: type = np.int8) -> Array:
        masks = np.empty((len(self.seats), ACTIONS), np.int8)
        fill_masks(self.seats, masks)
        return masks.view(dtype)

    def refusal(self, game: int, action: int, where: str = "") -> IllegalMoveError:
        position = self.positions[game]
        if self.with_plans:
            reason = "no plan leads to it"
        elif contains(legal(position), action):
            reason = "it leads to an earlier position"
        else:
            reason = why_illegal(position, action)
        return IllegalMoveError(f"{ACTION_NAMES[action]} is illegal{where}: {reason}")
