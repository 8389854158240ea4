"""`train`: the loop around a learner's updates, with evaluations, logs and checkpoints."""

import base64
import html
import math
import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import torch
from tqdm import tqdm

from yukon_agents.networks.progress import LOG_COLUMNS, RESULT_FILE, Progress, Row, read_progress
from yukon_agents.networks.runs import CONFIG_FILE, read_config
from yukon_env import YukonError
from yukon_env.envs.vector import YukonVectorEnv
from yukon_env.errors import excerpt
from yukon_experiments.support.differences import require_same
from yukon_experiments.support.folders import claimed
from yukon_experiments.support.intervals import rate_text, wilson
from yukon_experiments.support.storage import write_json
from yukon_experiments.training import folder
from yukon_experiments.training.config import TrainConfig
from yukon_experiments.training.curve import curve_png
from yukon_experiments.training.files import BEST_FILE, RUN_FOLDER, check_run_folder
from yukon_experiments.training.games import EVALUATION_SEED, TEST_SEED, EnvironmentOptions, count_wins
from yukon_experiments.training.imitation import Imitation
from yukon_experiments.training.learner import Learner, torch_threads
from yukon_experiments.training.ppo import PPO
from yukon_experiments.training.settling import NEW_RUN_ADVICE, settle

CHECKPOINT_SECONDS = 20
MAX_LOG_ROWS = 500  # over a whole budget


@dataclass(frozen=True)
class TrainResult:
    """The result of `train`. A notebook shows it with the learning curve.

    The wins are those of the best weights, on shuffles that were used neither to train nor to choose those weights.

    Attributes:
        out: The run's folder.
        steps: The number of steps trained.
        seconds: The wall-clock time of training.
        wins: The number of test games won.
        games: The number of test games.
        log: The rows of `progress.csv`.
    """

    out: Path
    steps: int
    seconds: float
    wins: int
    games: int
    log: list[Row] = field(repr=False)

    @property
    def win_rate(self) -> float:
        """The share of the test games that were won."""
        return self.wins / self.games

    def __str__(self) -> str:
        return (
            f"Trained for {self.steps:,} steps in {self.seconds / 60:.1f} minutes.\n"
            f"It wins {rate_text(self.wins, self.games)} of {self.games:,} fresh shuffles."
        )

    def _repr_html_(self) -> str:
        picture = base64.b64encode(curve_png(self.log)).decode()
        return (
            f'<figure><img alt="The learning curve" style="max-width: 100%" src="data:image/png;base64,{picture}">'
            f"<figcaption><code>{html.escape(str(self.out))}</code>: {self}</figcaption></figure>"
        )


@dataclass(frozen=True)
class Training:
    """The state of a run that a callback receives, before the first update and after each one.

    Attributes:
        steps: The number of steps trained so far.
        share_done: The share of the run's budget that is used, from 0 to 1.
        figures: The last update's row of the log, by column. It is empty before the first update.
        network: The network that is being trained.
        env: The training games, whose `face_down` and `starts` a callback may set. It is None in imitation.
    """

    steps: int
    share_done: float
    figures: dict[str, float]
    network: torch.nn.Module
    env: YukonVectorEnv | None


Callback = Callable[[Training], object]


def _make_learner(config: TrainConfig, starts: int, environment: EnvironmentOptions) -> Learner:
    if not config.imitate:
        return PPO(config, starts, environment)
    if environment:
        raise YukonError("imitation plays no training games, so leave out the argument environment")
    return Imitation(config, starts, config.imitate)


class _TrainingLoop:
    """A run from its start or a resume, to its end or an interruption. The constructor writes nothing."""

    def __init__(
        self, config: TrainConfig, progress: Progress, callbacks: list[Callback], environment: EnvironmentOptions
    ) -> None:
        self.config, self.progress, self._callbacks = config, progress, callbacks
        # A run that has learned nothing starts afresh, because the user may have fixed its network since.
        self.learner = _make_learner(config, progress.starts if progress.steps else 0, environment)
        self.network, self.parent_training = self.learner.policy.network, None
        if progress.steps:
            folder.restore(self.learner)
            self.parent_training = read_config(config.out).parent_training
        elif config.start_from:
            self.parent_training = folder.load_best(config.start_from, config, self.network).training
        progress.starts += 1
        # Under a larger budget, some of the evaluations lie ahead again.
        progress.evaluations = min(progress.evaluations, self._evaluations_due())
        if not (config.out / BEST_FILE).exists():  # so that the next evaluation writes it
            progress.best_wins, progress.evaluations = -1, min(progress.evaluations, config.evaluations - 1)
        self._rows_saved, self._saved_at = len(progress.log), time.monotonic()

    def share_done(self) -> float:
        if self.config.steps:
            return min(1.0, self.progress.steps / self.config.steps)
        return min(1.0, self.progress.seconds / 60 / (self.config.minutes or math.inf))

    def _evaluations_due(self) -> int:
        return int(self.share_done() * self.config.evaluations)

    def has_ended(self) -> bool:
        return self.progress.evaluations >= self.config.evaluations

    def check_callbacks(self) -> None:
        """Warn or raise if a resumed run lacks its callbacks, which cannot be stored."""
        progress, out = self.progress, self.config.out
        if progress.callbacks and not self._callbacks:
            had = f"it had the callbacks {', '.join(progress.callbacks)}"
            if progress.curriculum:
                advice = "Pass them to train() again, or start a new run with --start-from"
                raise YukonError(f"cannot resume {out}: {had}, which changed its games. {advice}")
            warnings.warn(f"{out} continues without callbacks, but {had}", stacklevel=1)
        progress.callbacks = [getattr(each, "__name__", type(each).__name__) for each in self._callbacks]

    def save(self) -> None:
        if not all(weight.isfinite().all() for weight in self.network.parameters()):
            return  # it was interrupted while it diverged
        folder.write_checkpoint(self.learner, self.progress, self._rows_saved)
        self._rows_saved, self._saved_at = len(self.progress.log), time.monotonic()

    @contextmanager
    def _timed(self, max_seconds: float = math.inf) -> Iterator[None]:
        started, cpu_started = time.monotonic(), time.process_time()
        yield
        self.progress.seconds += min(time.monotonic() - started, max_seconds)
        if self.progress.cpu_seconds is not None:
            self.progress.cpu_seconds += time.process_time() - cpu_started

    def _learn(self) -> Row:
        """Run one update, unless a resume has lowered the budget to what is already used. Return the log's row."""
        remaining = 1 - self.share_done()
        try:
            with self._timed():
                steps, figures = self.learner.update(remaining) if remaining else (0, {})
        except FloatingPointError:
            raise YukonError(
                f"training diverged after {self.progress.steps:,} steps. The last good weights stay in "
                f"{self.config.out}; continue from them with --start-from and a lower --learning-rate"
            ) from None
        self.progress.steps += steps
        figures |= {"seconds": self.progress.seconds, "learning_rate": self.config.learning_rate * remaining}
        known = [name for name in LOG_COLUMNS if math.isfinite(figures.get(name, math.nan))]
        return {"steps": self.progress.steps} | {name: float(f"{figures[name]:.6g}") for name in known}

    def _evaluate(self) -> float:
        config, progress, due = self.config, self.progress, self._evaluations_due()
        # An evaluation counts towards the minutes, but for at most half of what is left: an update must end the run.
        with self._timed((1 - self.share_done()) * 60 * config.minutes / 2 if config.minutes else math.inf):
            wins = count_wins(self.learner.policy.best_actions, config, config.evaluation_games, EVALUATION_SEED)
        if wins >= progress.best_wins:
            folder.write_best(self.learner, progress.steps)
            progress.best_wins = wins
        progress.evaluations = due
        return wins / config.evaluation_games

    def _call_back(self, row: Row) -> None:
        env = self.learner.env
        for callback in self._callbacks:
            options = getattr(env, "options", None)
            callback(Training(self.progress.steps, self.share_done(), dict(row), self.network, env))
            self.progress.curriculum |= getattr(env, "options", None) is not options

    def _status(self, row: Row) -> str:
        parts = [f"{self.progress.steps:,} steps"]
        if "train_win_rate" in row:
            parts.append(f"winning {row['train_win_rate']:.1%}")
        if self.progress.best_wins >= 0:
            parts.append(f"best evaluation {self.progress.best_wins / self.config.evaluation_games:.1%}")
        return ", ".join(parts)

    def learn_to_end(self) -> None:
        config, progress = self.config, self.progress
        layout = "{percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}"
        self._call_back({})
        with tqdm(total=1.0, initial=self.share_done(), bar_format=layout, mininterval=1, smoothing=0) as bar:
            while not self.has_ended():
                before, row = self.share_done(), self._learn()
                evaluates = self._evaluations_due() > progress.evaluations
                if evaluates:
                    row["evaluation_win_rate"] = self._evaluate()
                if evaluates or int(before * MAX_LOG_ROWS) < int(self.share_done() * MAX_LOG_ROWS):
                    progress.log.append(row)
                if evaluates or time.monotonic() - self._saved_at > CHECKPOINT_SECONDS:
                    self.save()
                if evaluates and not self.has_ended():
                    folder.write_curve(config.out, progress)
                bar.set_postfix_str(self._status(row), False)
                bar.update(min(self.share_done(), 1 - 1e-9) - bar.n)
                self._call_back(row)

    def test(self) -> TrainResult:
        """Play the test games with the best weights, and write the result, which marks the run as finished."""
        config, progress, games = self.config, self.progress, 2 * self.config.evaluation_games
        folder.write_curve(config.out, progress)
        folder.load_best(config.out, config, self.network)
        wins = count_wins(self.learner.policy.best_actions, config, games, TEST_SEED)
        cost = progress.model_dump(include={"steps", "seconds", "cpu_seconds"})
        write_json(config.out / RESULT_FILE, cost | {"wins": wins, "games": games, "interval": wilson(wins, games)})
        return TrainResult(config.out, progress.steps, progress.seconds, wins, games, progress.log)


def train(
    config: TrainConfig,
    resume: bool = False,
    callbacks: Iterable[Callback] = (),
    environment: Mapping[str, object] | None = None,
) -> TrainResult:
    """Train a network by PPO or imitation, and write the run to the folder `config.out`.

    Args:
        config: The settings.
        resume: Whether to continue the run in `config.out`. Settings that are not given stay as they were, and so
            does `environment`. Only the budget, `evaluations`, `device` and `threads` may change.
        callbacks: Functions that are called with a `Training`, before the first update and after each one. They are
            not stored, so pass them again when you resume.
        environment: Further options for the training games, such as `{"starts": [...]}`.

    Returns:
        The run's cost, its log, and the win rate of its best weights on fresh shuffles.

    Raises:
        YukonError: If a setting is invalid, if training would replace a file or change a resumed experiment, or if
            it diverges.

    Example:
        `train(TrainConfig(out="runs/first", minutes=1)).win_rate`
    """
    functions = list(callbacks) if isinstance(callbacks, Iterable) else None
    if functions is None or not all(map(callable, functions)):
        raise YukonError(f"callbacks must be a list of functions, got {excerpt(callbacks)}")
    if not isinstance(environment, Mapping | None):
        raise YukonError(f"environment must be a dict of options, got {excerpt(environment)}")
    config = settle(config.given(), resume)
    out = config.out
    check_run_folder(out, resume)
    earlier, stored = read_config(out) if resume else None, read_progress(out)
    options: EnvironmentOptions = dict(environment or {})
    if earlier and environment is None:
        options = dict(earlier.environment_options or {})
    with torch_threads(config):
        progress = stored.model_copy(deep=True) if resume else Progress(starts=stored.starts, cpu_seconds=0)
        loop = _TrainingLoop(config, progress, functions, options)
        if loop.learner.env and options.get("starts") is not None:
            options["starts"] = loop.learner.env.options.starts  # a list, even if an iterator was given
        description = folder.describe_run(config, options, loop.parent_training, earlier)
        if earlier and earlier.environment_options is not None and stored.steps:
            require_same(str(out), {"environment_options": earlier.environment_options}, description, NEW_RUN_ADVICE)
        if not loop.has_ended():
            loop.check_callbacks()
        with claimed(out, RUN_FOLDER):
            if read_progress(out) != stored:
                raise YukonError(f"another process has trained in {out} in the meantime: try again")
            if not loop.has_ended():
                (out / RESULT_FILE).unlink(missing_ok=True)
                write_json(out / CONFIG_FILE, description)
            if not (out / RESULT_FILE).exists():
                loop.save()
            try:
                loop.learn_to_end()
            except KeyboardInterrupt:
                loop.save()
                raise
            return loop.test()
