"""Reports on stored games."""

import csv
import html
import json
import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure

from helpers import games_in
from yukon_agents import load
from yukon_env import YukonError
from yukon_experiments import bench, report
from yukon_experiments.benchmark.plots import plot
from yukon_experiments.benchmark.summary import Summary
from yukon_experiments.support.intervals import mean_interval

ODD = "=<b>$x_$ 'y\\input{z}"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    agents = {ODD: load("ppo@version=1"), "twin": load("ppo@version=1,guesses=32"), "random": load("random")}
    bench(agents, "1-30", out=(out := tmp_path_factory.mktemp("bench") / "my results"))
    report(out, luck="quick")
    return out


@pytest.fixture
def stored(original, here):
    return Path(shutil.copytree(original, "b"))


def rewrite(folder, change, plan=lambda plan: None):
    games, settings = [*filter(None, map(change, games_in(folder)))], json.loads((folder / "bench.json").read_text())
    (folder / "games.jsonl").write_text("".join(json.dumps(game) + "\n" for game in games))
    plan(settings)
    (folder / "bench.json").write_text(json.dumps(settings))


def test_scores_less_luck_stand_beside_the_wins_and_decide_the_pairs(stored):
    summary, games = Summary.read([stored]), games_in(stored)
    scores = {
        label: np.array([game["adjusted"] for game in games if game["agent"] == label]) for label in summary.agents
    }
    agent, pairs = summary.agents[ODD], {pair["second"]: pair for pair in summary.pairs}
    assert agent["adjusted"]["interval"] == pytest.approx(mean_interval(scores[ODD]), abs=1e-6)
    assert agent["adjusted"]["variance"] < agent["win_rate"] * (1 - agent["win_rate"]) / 2
    clear, [close] = pairs["random"], [pair for pair in summary.pairs if pair["second"] != "random"]
    assert clear["joint_interval"] == pytest.approx(
        mean_interval(scores[clear["first"]] - scores["random"], 3), abs=1e-6
    )
    assert (clear["settled"], clear["more_games"], close["settled"]) == (True, 0, False) and close["more_games"] > 30
    opening = str(summary).split("\n\n")[0]
    assert all(
        words in opening for words in ("less luck", "stronger than random", "more games each", "all 3 comparisons")
    )
    assert not Summary.read([stored], luck=False).agents[ODD]["adjusted"]


def test_scores_of_two_judges_are_never_mixed(stored):
    rewrite(stored, lambda game: game | {"judge": "deep-1"} if (game["agent"], game["deal"]) == ("twin", 5) else game)
    assert "No score less luck for twin: not all games are scored" in str(Summary.read([stored]))
    assert report(stored, luck="quick", labels={"twin": "t"}).agents["t"]["adjusted"]["judge"] == "quick-1"


def test_names_stay_text_everywhere_and_commands_work_from_anywhere(original, yukon):
    page = (original / "report.html").read_text()
    assert "<b>$x" not in page and not re.search(r"""(src|href)=["'](?!data:)""", page)
    command = shlex.split(html.unescape(re.search("<code>(yukon watch.*?)</code>", page)[1]))
    assert yukon("watch --text", *command[2:]).startswith(ODD)
    for name, column in {"results.csv": "agent", "pairs.csv": "first"}.items():
        assert "'" + ODD in [
            row[column] for row in csv.DictReader((original / name).read_text("utf-8-sig").splitlines())
        ]
    assert (
        r"=\textless{}b\textgreater{}\$x\_\$ 'y\textbackslash{}input\{z\} & 30 &"
        in (original / "results.tex").read_text()
    )
    assert (original / "plot.pdf").read_bytes().startswith(b"%PDF")


def test_a_relative_folder_is_named_in_full(stored):
    assert Summary.read([stored]).differing[0]["games"][0]["folder"] == str(stored.absolute())


def test_agents_of_like_speed_are_told_apart_in_the_plot(stored, monkeypatch):
    summary, figures = Summary.read([stored]), []
    summary.agents.update({f"run {n}": summary.agents["twin"] for n in range(12)})
    monkeypatch.setattr(Figure, "savefig", lambda figure, *_, **__: figures.append(figure))
    plot(summary)
    key, points = (
        [(c[0].get_color(), c[0].get_marker()) for c in axes.containers if hasattr(c, "lines")]
        for axes in figures[0].axes
    )
    assert key == points and len(set(key)) == 15 and not figures[0].axes[1].texts


def test_close_rates_are_spread_out_against_time(stored, monkeypatch):
    summary, figures = Summary.read([stored]), []
    for agent in summary.agents.values():
        agent.update(win_rate=0.6, interval=(0.58, 0.62), adjusted=None)
    monkeypatch.setattr(Figure, "savefig", lambda figure, *_, **__: figures.append(figure))
    plot(summary)
    assert summary.ceiling and figures[0].axes[1].get_ylim() == pytest.approx((0.58, 0.62), abs=0.01)


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        ({"won": True, "outcome": "won", "moves": [], "turned": 0}, "do not give its result"),
        ({"won": False, "outcome": "stuck", "moves": [], "turned": 0}, "do not give its result"),
        ({"outcome": "lost"}, "do not give its result"),
        ({"turned": 22}, "do not give its result"),
        ({"moves": ["KS>F"]}, "illegal"),
        ({"foundation_return": False}, "return rule"),
        ({"seconds": float("nan")}, "seconds"),
        ({"adjusted": float("inf")}, "adjusted"),
    ],
    ids=str,
)
def test_an_edited_game_is_refused(edit, cause, stored):
    rewrite(stored, lambda game: game | edit)
    with pytest.raises(YukonError, match=f"games.jsonl is damaged.*{cause}"):
        report(stored)


def test_a_win_on_a_deal_that_the_solver_calls_lost_is_an_error(stored):
    verdict = {"won": False, "outcome": "lost", "moves": [], "turned": 0}
    rewrite(
        stored,
        lambda g: g | verdict if g["agent"] == "random" else g,
        lambda p: p["agents"]["random"].update(name="solver"),
    )
    with pytest.raises(YukonError, match="both won and proved lost"):
        report(stored)


def test_runs_count_as_seeds_of_one_recipe_only_on_the_same_deals(stored):
    def as_runs(plan):
        for seed, player in enumerate(plan["agents"].values()):
            player["recipe"] = {"seed": seed, "steps": 9}

    rewrite(stored, lambda game: game["deal"] != (1 if game["agent"] == "random" else 2) and game, as_runs)
    assert [recipe["agents"] for recipe in Summary.read([stored]).recipes] == [[ODD, "twin"]]


def test_files_as_windows_saves_them(stored):
    before = str(Summary.read([stored]))
    for file in (stored / "games.jsonl", stored / "bench.json"):
        text = file.read_text()
        file.write_text(text, "utf-16")
        with pytest.raises(YukonError, match=f"{file.name}: not UTF-8"):
            report(stored)
        file.write_text(text, "utf-8-sig", newline="\r\n")
    assert str(Summary.read([stored])) == before
