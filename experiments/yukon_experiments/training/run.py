"""`train`: the loop around a learner's updates, with evaluation, logs and checkpoints."""

import math
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from tqdm import tqdm

from yukon_env import YukonError
from yukon_env.errors import excerpt
from yukon_experiments.support.intervals import wilson
from yukon_experiments.support.storage import claimed, write_json
from yukon_experiments.training import folder
from yukon_experiments.training.config import RESULT_FILE, TrainConfig, following, make_config
from yukon_experiments.training.games import EVALUATION_SEED, TEST_SEED, count_wins
from yukon_experiments.training.imitation import Imitation
from yukon_experiments.training.learner import Learner, PPOLearner
from yukon_experiments.training.ppo import ModulePPO

CHECKPOINT_SECONDS = 20
LOG_ROWS = 500  # at most, over a whole run


@dataclass(frozen=True)
class TrainResult:
    """The best weights on shuffles that neither training nor the choice of those weights has seen."""

    out: Path
    steps: int
    seconds: float
    wins: int
    games: int

    @property
    def win_rate(self) -> float:
        return self.wins / self.games


@dataclass(frozen=True)
class Training:
    """What a callback is told: before the first update, and after each."""

    steps: int
    share_done: float  # from 0 to 1, over the whole run
    figures: dict[str, float]  # the last update's row of the log; empty before the first
    network: torch.nn.Module
    env: Any  # the training games, whose `face_down` and `starts` may be set; None in imitation


Callback = Callable[[Training], object]


def _learner(config: TrainConfig, sitting: int, environment: dict[str, Any]) -> Learner:
    if not config.imitate:
        return (PPOLearner if config.stock else ModulePPO)(config, sitting, environment)
    if environment:
        raise YukonError("imitation plays no games, so it takes no environment")
    return Imitation(config, sitting, config.imitate)


class _TrainingRun:
    """A run from its start or a resume, to its end or an interruption."""

    def __init__(
        self, config: TrainConfig, resume: bool, callbacks: list[Callback], environment: dict[str, Any]
    ) -> None:
        self.config, self._callbacks = config, callbacks
        self.progress = folder.read_progress(config.out) if resume else folder.Progress()
        self.learner = _learner(config, self.progress.sittings, environment)
        if self.progress.sittings:
            folder.restore(config.out, self.learner)
        elif config.start_from:
            folder.load_best(config.start_from, config, self.learner.network)
        self.progress.sittings += 1
        # Under a longer budget, some of the evaluations lie ahead again.
        self.progress.evaluations = min(self.progress.evaluations, int(self.share_done() * config.evaluations))
        self._rows_saved = len(self.progress.log)
        self._saved_at = time.monotonic()

    def share_done(self) -> float:
        if self.config.steps:
            return min(1.0, self.progress.steps / self.config.steps)
        return min(1.0, self.progress.seconds / 60 / (self.config.minutes or math.inf))

    def save(self) -> None:
        if not all(weight.isfinite().all() for weight in self.learner.network.parameters()):
            return  # interrupted while it diverged
        folder.write_checkpoint(self.config.out, self.learner, self.progress, self._rows_saved)
        self._rows_saved, self._saved_at = len(self.progress.log), time.monotonic()

    def _learn(self) -> dict[str, int | float]:
        """One update. Gives the row for the log."""
        started = time.monotonic()
        try:
            steps, figures = self.learner.update(1 - self.share_done())
        except FloatingPointError:
            raise YukonError(
                f"training diverged after {self.progress.steps:,} steps. The last good weights stay in "
                f"{self.config.out}; go on from them with --start-from and a lower --learning-rate"
            ) from None
        self.progress.steps += steps
        figures["seconds"] = self.progress.seconds = self.progress.seconds + time.monotonic() - started
        known = [name for name in folder.LOG_COLUMNS if math.isfinite(figures.get(name, math.nan))]
        return {"steps": self.progress.steps} | {name: float(f"{figures[name]:.6g}") for name in known}

    def _evaluate(self) -> float:
        config, progress, started = self.config, self.progress, time.monotonic()
        wins = count_wins(self.learner.best_actions, config, config.evaluation_games, EVALUATION_SEED)
        if wins >= progress.best_wins:
            folder.write_weights(config.out, "best", self.learner.network)
            progress.best_wins = wins
        progress.evaluations = int(self.share_done() * config.evaluations)
        if config.minutes:  # evaluation is part of the time allowed, but an update must follow it to end the run
            progress.seconds += min(time.monotonic() - started, (1 - self.share_done()) * 30 * config.minutes)
        return wins / config.evaluation_games

    def _call_back(self, row: dict[str, float]) -> None:
        for callback in self._callbacks:
            callback(
                Training(self.progress.steps, self.share_done(), dict(row), self.learner.network, self.learner.env)
            )

    def learn_to_end(self) -> None:
        config, progress = self.config, self.progress
        layout = "{percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}"
        self._call_back({})
        with tqdm(total=1.0, initial=self.share_done(), bar_format=layout, mininterval=1, smoothing=0) as bar:
            while progress.evaluations < config.evaluations:
                before, row = self.share_done(), self._learn()
                if evaluated := int(self.share_done() * config.evaluations) > progress.evaluations:
                    row["evaluation_win_rate"] = self._evaluate()
                if evaluated or int(before * LOG_ROWS) < int(self.share_done() * LOG_ROWS):
                    progress.log.append(row)
                if evaluated or time.monotonic() - self._saved_at > CHECKPOINT_SECONDS:
                    self.save()
                if evaluated:
                    folder.write_curve(config.out, progress)
                best = f", best evaluation {progress.best_wins / config.evaluation_games:.1%}" * (
                    progress.best_wins >= 0
                )
                winning = f", winning {row['train_win_rate']:.1%}" if "train_win_rate" in row else ""
                bar.set_postfix_str(f"{progress.steps:,} steps{winning}{best}", False)
                bar.update(min(self.share_done(), 1 - 1e-9) - bar.n)
                self._call_back(row)

    def test(self) -> TrainResult:
        config, games = self.config, 2 * self.config.evaluation_games
        folder.write_curve(config.out, self.progress)
        folder.load_best(config.out, config, self.learner.network)
        wins = count_wins(self.learner.best_actions, config, games, TEST_SEED)
        figures = {"steps": self.progress.steps, "seconds": self.progress.seconds, "wins": wins, "games": games}
        write_json(config.out / RESULT_FILE, figures | {"interval": wilson(wins, games)})
        return TrainResult(config.out, self.progress.steps, self.progress.seconds, wins, games)


def train(
    config: TrainConfig,
    resume: bool = False,
    callbacks: Iterable[Callback] = (),
    environment: Mapping[str, Any] | None = None,
) -> TrainResult:
    """Train into `config.out`. With `resume`, go on with the run there, whose settings the config must match.

    `environment` has further options for the training games. Like the callbacks it is not stored.
    """
    if not isinstance(callbacks, Iterable) or not all(map(callable, callbacks := list(callbacks))):
        raise YukonError(f"callbacks must be a list of functions, not {excerpt(callbacks)}")
    if not isinstance(environment, Mapping | None):
        raise YukonError(f"environment must be a dict of its options, not {excerpt(environment)}")
    if earlier := config.out if resume else config.start_from:
        config = make_config(following(earlier, config.given()))
    config = make_config(config.settled() | {"out": config.out})
    folder.check_folder(config, resume)
    usual_threads = torch.get_num_threads()
    torch.set_num_threads(config.threads)
    try:
        # Before the folder is made, so that a bad setting leaves nothing behind.
        run = _TrainingRun(config, resume, list(callbacks), dict(environment or {}))
        with claimed(config.out):
            if folder.check_folder(config, resume):
                (config.out / RESULT_FILE).unlink(missing_ok=True)
                folder.write_config(config)
            run.save()
            try:
                run.learn_to_end()
            except KeyboardInterrupt:
                run.save()
                raise
            return run.test()
    finally:
        torch.set_num_threads(usual_threads)
