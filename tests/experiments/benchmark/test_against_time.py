"""Strength against time, in words and in the picture, from made-up games."""

import csv
import re
from itertools import combinations
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest
from matplotlib.figure import Figure

from yukon_agents.names import split_options
from yukon_experiments.benchmark import folder
from yukon_experiments.benchmark.report import write_report
from yukon_experiments.benchmark.summary import Summary

FIRST = 20_001  # past the shipped verdicts, which made-up wins would contradict
TRAINED = {"recipe": {}, "training": {"steps": 1, "seconds": 300, "cpu_seconds": 600, "finished": True}}
FIELD = {  # label: rate, seconds a game, deals
    "random": (0.10, 0.002, 500),
    "greedy": (0.46, 0.001, 500),
    "ppo-board": (0.64, 0.03, 500),
    "ppo": (0.68, 0.05, 500),
    **{f"mc@budget={10**n}": (r, 10**n / 4000, 2000 // n**2) for n, r in enumerate((0.5, 0.57, 0.61, 0.63), 1)},
    **{f"mcts@budget={10**n}": (r, 10**n / 3500, 2000 // n**2) for n, r in enumerate((0.4, 0.48, 0.57, 0.62), 1)},
    **{f"hindsight@seconds={10**-n}": (r, 30 / 10**n, 100 * n) for n, r in enumerate((0.57, 0.52, 0.44), 1)},
    **{f"mc@evaluator=ppo,budget={4**n}": (0.66 + n / 150, 4**n / 30, 300 // n) for n in range(1, 5)},
    **{f"mcts@evaluator=ppo,budget={4**n}": (0.67 + n / 200, 4**n / 25, 300 // n) for n in range(1, 5)},
    **{f"search@budget={5**n}": (0.64 + n / 90, 5**n / 25, 300 // n) for n in range(1, 4)},
    **{f"ppo-search@budget={3**n}": (0.685 + n / 200, 3**n / 8, 400 // n) for n in range(1, 5)},
}


def made_up(field, noise=0.1, slowed=1, players=None, labels=None):
    """The summary of a benchmark in which each agent has about its rate and takes its time."""
    rng, agents, games = np.random.default_rng(1), {}, []
    for label, (rate, seconds, deals) in field.items():
        name, options = split_options(label)
        described = {"name": name, "options": options, "fingerprint": "", "recipe": None}
        played = {"games": f"{FIRST}-{FIRST + deals - 1}", "repeatable": "seconds" not in options}
        agents[label] = described | played | (players or {}).get(label, {})
        for deal, score in enumerate(rng.normal(rate, noise * (1 + 6 * abs(rate - 0.68)), deals), FIRST):
            won, work = bool(rng.random() < rate), {"decisions": 30, "rollouts": 30 * options.get("budget", 0)}
            costs = {"seconds": seconds * slowed, "cpu_seconds": seconds, "work": work}
            result = {"won": won, "outcome": "won" if won else "stuck", "adjusted": score, "judge": "quick-1"}
            games.append(folder.StoredGame(agent=label, deal=deal, moves=[], turned=0, **costs, **result))
    rules = {"boards": None, "seed": 0, "foundation_return": True, "timeout": None, "judge": "quick-1"}
    setup = folder.Setup(format=3, agents=agents, deals=f"{FIRST}-{FIRST + 1999}", versions={}, **rules)
    with patch.object(folder, "read_setup", lambda _: setup), patch.object(folder, "read_games", lambda _: games):
        return Summary.read([Path("made up")], labels=labels)


def drawn(summary):
    figures = []
    with patch.object(Figure, "savefig", lambda figure, *_, **__: figures.append(figure)):
        summary.picture()
    return figures[0]


@pytest.fixture(scope="module")
def crowd():
    return made_up(FIELD, players={"ppo": TRAINED})


def test_searches_form_curves_by_all_but_their_budget(crowd):
    assert {name: len(labels) for name, labels in crowd.curves.items() if len(labels) > 1} == {
        **dict.fromkeys(("mc", "mcts", "mc@evaluator=ppo", "mcts@evaluator=ppo", "ppo-search"), 4),
        **dict.fromkeys(("hindsight", "search"), 3),
    }
    labels = "run", "run@budget=1", "run@seconds=2", "mc@budget=1,evaluator=a", "mc@budget=2,evaluator=a"
    field = {label: (0.5, 1 + n, 2) for n, label in enumerate((*labels, "mc@budget=1", "mc@budget=2"))}
    assert made_up(field, labels={"mc@budget=1": "small", "mc@budget=2": "large"}).curves == {
        "run": ["run"],
        "run with search": ["run@budget=1", "run@seconds=2"],
        "mc@evaluator=a": list(labels[3:]),
        "mc": ["small", "large"],
    }


def test_the_words_say_who_leads_at_which_time_and_by_how_much():
    field = {"mc@budget=1": (0.5, 0.01), "mcts@budget=1": (0.4, 0.011), "mc@budget=9": (0.55, 1.1)}
    field |= {"mcts@budget=9": (0.6, 1), "mcts@budget=99": (0.61, 9), "mc@budget=99": (0.609, 10)}
    said = made_up({label: (*figures, 300) for label, figures in field.items()}, noise=0).findings()
    assert [re.sub(r" \(.*?\)", "", line) for line in said[1:3]] == [
        "From 10.0 ms a game, mc leads: by +10.0 points over mcts@budget=1.",
        "From 1.00 s a game, mcts leads: by +5.0 points over mc@budget=9; "
        "at 10.00 s, by +0.1 points over mc@budget=99, which is not settled.",
    ]


@pytest.mark.parametrize(
    ("rate", "seconds", "verdict"),
    [
        (0.58, 0.1, "has paid for itself after 2,000 games against mc@budget=2, the fastest search without learning"),
        (0.7, 0.1, "has paid for itself after 300 games against mc@budget=3, the best search without learning, which"),
        (0.4, 0.1, "saves no time against mc@budget=1"),
    ],
)
def test_training_pays_for_itself_against_the_search_that_is_as_strong(rate, seconds, verdict):
    field = {"run": (rate, seconds, 9), "mc@budget=1": (0.5, 0.05, 9), "mc@budget=2": (0.6, 0.4, 9)}
    field |= {"mc@budget=3": (0.62, 2.1, 9), "mc@evaluator=ppo,budget=1": (0.8, 0.2, 9)}
    said = made_up(field, noise=0, players={"run": TRAINED}).findings()[-1]
    assert said.startswith(f"Training run took 10.0 minutes of CPU time. That {verdict}")


def test_a_busy_machine_is_named_and_cpu_time_is_shown():
    field = {"mc@seconds=1": (0.6, 2, 9), "greedy": (0.4, 0.001, 9)}
    idle, busy = (str(made_up(field, slowed=slowed)) for slowed in (1.1, 3))
    assert "busy" not in idle and "by the clock, mc@seconds=1 took up to 3 times the CPU time" in busy
    assert "mc@seconds=1 got less thinking done" in busy and "at 2.00 s a game" in busy


def test_thirty_agents_stay_readable_and_the_files_have_everything(crowd, tmp_path):
    write_report(crowd, tmp_path)
    results, pairs = (
        list(csv.DictReader((tmp_path / name).read_text("utf-8-sig").splitlines()))
        for name in ("results.csv", "pairs.csv")
    )
    assert len(crowd.findings()) < 12 and str(crowd).count(" over ") < 45 and len(pairs) == 435
    assert (results[3]["training_cpu_seconds"], results[4]["work_rollouts"]) == ("600.0", "300.0")
    assert (tmp_path / "report.html").read_text().count(" over ") > 435


def test_every_curve_is_named_in_the_picture_and_differs_in_grey(crowd):
    whole, close_up = drawn(crowd).axes
    assert whole.get_xscale() == "log" and {text.get_text() for text in whole.texts} > crowd.curves.keys()
    assert len({line.get_marker() for line in whole.lines} - {"None"}) == len(crowd.curves) == 11
    assert {"ppo", "ppo-search"} < {text.get_text() for text in close_up.texts}
    for axes in whole, close_up:
        boxes = [text.get_window_extent() for text in axes.texts]
        assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
        assert all(axes.bbox.count_contains(box.corners()) == 4 for box in boxes)


@pytest.mark.parametrize("field", [{"solver": (1, 0.01, 3)}, {"one game": (0.5, 0, 1)}], ids=str)
def test_the_smallest_benchmarks_have_a_picture_too(field):
    [axes] = drawn(made_up(field)).axes
    assert axes.texts[-1].get_text().startswith("Ceiling: 100.0%" if "solver" in field else "one game")


def test_many_runs_of_like_speed_are_named_in_rows_with_their_marks():
    whole, rows = drawn(made_up({f"run {n}": (0.5 + n / 100, 0.01, 2) for n in range(8)}, noise=0)).axes
    assert [label.get_text() for label in rows.get_yticklabels()] == [f"run {n}" for n in range(8)]
    assert [line.get_marker() for line in rows.lines] == [line.get_marker() for line in whole.lines[1:]]
