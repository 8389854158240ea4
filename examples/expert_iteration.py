"""Expert iteration (Anthony, Tian and Barber 2017): record a search, imitate it, search with the student, and again.

The first teacher is `mc`, which has learned nothing. The last student then meets PPO, trained for as long as all the
rounds took. From this folder:

    python expert_iteration.py runs/iteration
"""

import sys
import time
from pathlib import Path

from yukon_experiments import TrainConfig, bench, record, train


def iterate(out: Path, rounds: int, games: int, budget: int, workers: int, **settings) -> Path:
    """Gives the last student's run. Each round has its own fresh shuffles."""
    teacher, student = f"mc@budget={5 * budget}", None  # the heuristic's rollouts are far cheaper than a network's
    for number in range(rounds):
        recording = record(teacher, games, out=out / f"games-{number}", seed=number, workers=workers)
        config = TrainConfig(out=out / f"student-{number}", imitate=recording, start_from=student, **settings)
        student = train(config).out
        teacher = f"mcts@evaluator={student},budget={budget}"
    return student


def main(
    out: str, rounds: int = 3, games: int = 1200, budget: int = 60, deals: int = 1000, workers: int = 2, **settings
) -> dict:
    folder, started = Path(out), time.perf_counter()
    settings = {"minutes": 0.5, "evaluations": 1} | settings
    student = iterate(folder, rounds, games, budget, workers, **settings)
    minutes = (time.perf_counter() - started) / 60
    ppo = train(TrainConfig(out=folder / "ppo", **settings | {"minutes": minutes})).out
    summary = bench({"student": student, "ppo": ppo}, range(1, deals + 1), luck="quick", workers=workers)
    print(f"After {minutes:.1f} minutes each:\n{summary}")
    return summary.agents


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else "runs/iteration")
