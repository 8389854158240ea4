"""`train`: the loop around a learner's updates, with evaluation, logs and checkpoints."""

import base64
import html
import math
import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from tqdm import tqdm

from yukon_agents.networks.progress import LOG_COLUMNS, RESULT_FILE, Row, read_progress
from yukon_agents.networks.runs import CONFIG_FILE, RunConfig, read_config
from yukon_env import YukonError
from yukon_env.errors import excerpt
from yukon_experiments.support.folders import check_folder, claimed
from yukon_experiments.support.intervals import rate_text, wilson
from yukon_experiments.support.sameness import require_same
from yukon_experiments.support.storage import write_json
from yukon_experiments.training import folder
from yukon_experiments.training.config import TrainConfig
from yukon_experiments.training.curve import curve_png
from yukon_experiments.training.games import EVALUATION_SEED, TEST_SEED, count_wins
from yukon_experiments.training.imitation import Imitation
from yukon_experiments.training.learner import Learner, torch_threads
from yukon_experiments.training.ppo import PPO
from yukon_experiments.training.settling import settle

CHECKPOINT_SECONDS = 20
LOG_ROWS = 500  # at most, over a whole run


@dataclass(frozen=True)
class TrainResult:
    """The best weights on shuffles that neither training nor the choice of those weights has seen.

    A notebook shows it with its learning curve.
    """

    out: Path
    steps: int
    seconds: float
    wins: int
    games: int
    log: list[Row] = field(repr=False)  # the rows of progress.csv

    @property
    def win_rate(self) -> float:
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
    """What a callback is told: before the first update, and after each."""

    steps: int
    share_done: float  # from 0 to 1, over the whole run
    figures: dict[str, float]  # the last update's row of the log; empty before the first
    network: torch.nn.Module
    env: Any  # the training games, whose `face_down` and `starts` may be set; None in imitation


Callback = Callable[[Training], object]


def _learner(config: TrainConfig, starts: int, environment: dict[str, Any]) -> Learner:
    if not config.imitate:
        return PPO(config, starts, environment)
    if environment:
        raise YukonError("imitation plays no games, so it takes no environment")
    return Imitation(config, starts, config.imitate)


class _TrainingLoop:
    """A run from its start or a resume, to its end or an interruption. Making one writes nothing."""

    def __init__(self, config: TrainConfig, callbacks: list[Callback], environment: dict[str, Any]) -> None:
        self.config, self._callbacks, self.progress = config, callbacks, read_progress(config.out)
        # A run that has learned nothing starts afresh, as its network may have been mended since.
        self.learner = _learner(config, self.progress.starts if self.progress.steps else 0, environment)
        self.network = self.learner.policy.network
        if self.progress.steps:
            folder.restore(config.out, self.learner)
        elif config.start_from:
            folder.load_best(config.start_from, config, self.network)
        self.progress.starts += 1
        # Under a longer budget, some of the evaluations lie ahead again.
        self.progress.evaluations = min(self.progress.evaluations, int(self.share_done() * config.evaluations))
        self._rows_saved, self._saved_at = len(self.progress.log), time.monotonic()

    def share_done(self) -> float:
        if self.config.steps:
            return min(1.0, self.progress.steps / self.config.steps)
        return min(1.0, self.progress.seconds / 60 / (self.config.minutes or math.inf))

    def has_ended(self) -> bool:
        return self.progress.evaluations >= self.config.evaluations

    def check_callbacks(self) -> None:
        """They cannot be stored, so a resume may lack them."""
        progress, out = self.progress, self.config.out
        if progress.callbacks and not self._callbacks:
            had = f"it had the callbacks {', '.join(progress.callbacks)}"
            if progress.curriculum:
                advice = "Give them to train() again, or start a new run with --start-from"
                raise YukonError(f"cannot resume {out}: {had}, which changed its games. {advice}")
            warnings.warn(f"{out} goes on without callbacks, but {had}", stacklevel=1)
        progress.callbacks = [getattr(each, "__name__", type(each).__name__) for each in self._callbacks]

    def save(self) -> None:
        if not all(weight.isfinite().all() for weight in self.network.parameters()):
            return  # interrupted while it diverged
        folder.write_checkpoint(self.config.out, self.learner, self.progress, self._rows_saved)
        self._rows_saved, self._saved_at = len(self.progress.log), time.monotonic()

    @contextmanager
    def _timed(self, most_seconds: float = math.inf) -> Iterator[None]:
        started, cpu_started = time.monotonic(), time.process_time()
        yield
        self.progress.seconds += min(time.monotonic() - started, most_seconds)
        if self.progress.cpu_seconds is not None:
            self.progress.cpu_seconds += time.process_time() - cpu_started

    def _learn(self) -> Row:
        """One update. Gives the row for the log."""
        remaining = 1 - self.share_done()
        try:
            with self._timed():
                steps, figures = self.learner.update(remaining)
        except FloatingPointError:
            raise YukonError(
                f"training diverged after {self.progress.steps:,} steps. The last good weights stay in "
                f"{self.config.out}; go on from them with --start-from and a lower --learning-rate"
            ) from None
        self.progress.steps += steps
        figures |= {"seconds": self.progress.seconds, "learning_rate": self.config.learning_rate * remaining}
        known = [name for name in LOG_COLUMNS if math.isfinite(figures.get(name, math.nan))]
        return {"steps": self.progress.steps} | {name: float(f"{figures[name]:.6g}") for name in known}

    def _evaluate(self) -> float:
        config, progress, share = self.config, self.progress, self.share_done()
        # Evaluation is part of the minutes allowed, but an update must follow it to end the run.
        with self._timed((1 - share) * 30 * config.minutes if config.minutes else math.inf):
            wins = count_wins(self.learner.policy.best_actions, config, config.evaluation_games, EVALUATION_SEED)
        if wins >= progress.best_wins:
            folder.write_weights(config.out, "best", self.network, progress.steps)
            progress.best_wins = wins
        progress.evaluations = int(share * config.evaluations)
        return wins / config.evaluation_games

    def _call_back(self, row: Row) -> None:
        env = self.learner.env
        for callback in self._callbacks:
            options = getattr(env, "options", None)
            callback(Training(self.progress.steps, self.share_done(), dict(row), self.network, env))
            self.progress.curriculum |= getattr(env, "options", None) is not options

    def _status(self, row: Row) -> str:
        best = self.progress.best_wins / self.config.evaluation_games
        winning = f", winning {row['train_win_rate']:.1%}" if "train_win_rate" in row else ""
        return f"{self.progress.steps:,} steps{winning}" + f", best evaluation {best:.1%}" * (best >= 0)

    def learn_to_end(self) -> None:
        config, progress = self.config, self.progress
        layout = "{percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}"
        self._call_back({})
        with tqdm(total=1.0, initial=self.share_done(), bar_format=layout, mininterval=1, smoothing=0) as bar:
            while not self.has_ended():
                before, row = self.share_done(), self._learn()
                if evaluated := int(self.share_done() * config.evaluations) > progress.evaluations:
                    row["evaluation_win_rate"] = self._evaluate()
                if evaluated or int(before * LOG_ROWS) < int(self.share_done() * LOG_ROWS):
                    progress.log.append(row)
                if evaluated or time.monotonic() - self._saved_at > CHECKPOINT_SECONDS:
                    self.save()
                if evaluated and not self.has_ended():
                    folder.write_curve(config.out, progress)
                bar.set_postfix_str(self._status(row), False)
                bar.update(min(self.share_done(), 1 - 1e-9) - bar.n)
                self._call_back(row)

    def test(self) -> TrainResult:
        config, progress, games = self.config, self.progress, 2 * self.config.evaluation_games
        folder.write_curve(config.out, progress)
        folder.load_best(config.out, config, self.network)
        wins = count_wins(self.learner.policy.best_actions, config, games, TEST_SEED)
        cost = progress.model_dump(include={"steps", "seconds", "cpu_seconds"})
        write_json(config.out / RESULT_FILE, cost | {"wins": wins, "games": games, "interval": wilson(wins, games)})
        return TrainResult(config.out, progress.steps, progress.seconds, wins, games, progress.log)


def _require_same_experiment(out: Path, earlier: RunConfig, now: dict[str, Any]) -> None:
    """`settle` has compared the settings."""
    stored = earlier.model_dump(include={"environment_options", "code"})
    stored = {name: part for name, part in stored.items() if part is not None}
    require_same(str(out), stored, now, "To train on like this, start a new run with --start-from")


def train(
    config: TrainConfig,
    resume: bool = False,
    callbacks: Iterable[Callback] = (),
    environment: Mapping[str, Any] | None = None,
) -> TrainResult:
    """Train into `config.out`, and give the final figure.

    `environment` has further options for the training games. Each callback gets a `Training` before the first update,
    and after every one. With `resume`, the run in `config.out` goes on: what is left unsaid stays as it was, the
    environment too, and any other setting, environment or code is refused. Only the callbacks must be given again.
    """
    if not isinstance(callbacks, Iterable) or not all(map(callable, callbacks := list(callbacks))):
        raise YukonError(f"callbacks must be a list of functions, not {excerpt(callbacks)}")
    if not isinstance(environment, Mapping | None):
        raise YukonError(f"environment must be a dict of its options, not {excerpt(environment)}")
    config = settle(config.given(), resume)
    out, earlier = config.out, read_config(config.out) if resume else None
    if earlier:
        check_folder(out, folder.RUN_FOLDER)
    else:
        folder.require_unused(out)
    options = dict((earlier.environment_options or {}) if earlier and environment is None else environment or {})
    with torch_threads(config):
        loop = _TrainingLoop(config, list(callbacks), options)
        if options.get("starts") is not None:
            options["starts"] = loop.learner.env.starts  # as a list
        described = folder.described(config, options, earlier)
        if earlier and loop.progress.steps:
            _require_same_experiment(out, earlier, described)
        if not loop.has_ended():
            loop.check_callbacks()
        with claimed(out, folder.RUN_FOLDER) as exists:
            if exists != resume or read_progress(out).starts + 1 != loop.progress.starts:
                raise YukonError(f"another process has trained in {out} meanwhile: try again")
            if not loop.has_ended():
                (out / RESULT_FILE).unlink(missing_ok=True)
                write_json(out / CONFIG_FILE, described)
            loop.save()
            try:
                loop.learn_to_end()
            except KeyboardInterrupt:
                loop.save()
                raise
            return loop.test()
