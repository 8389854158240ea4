"""Reports on stored games."""

import csv
import html
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure

from helpers import games_in, words_of
from yukon_agents import load, winnable
from yukon_env import Rules, YukonError
from yukon_experiments import bench, report
from yukon_experiments.benchmark.ceiling import ceiling_of_shuffles
from yukon_experiments.benchmark.report import write_report
from yukon_experiments.benchmark.summary import Summary
from yukon_experiments.support.intervals import mean_interval, wilson
from yukon_experiments.support.pages import code_text
from yukon_experiments.support.provenance import versions
from yukon_experiments.support.tabulating import as_latex

ODD = "=<b>$x_$ 'y\\input{z}"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    agents = {ODD: load("ppo@version=1"), "twin": load("ppo@version=1,guesses=32"), "random": load("random")}
    bench(agents, "1-30", out=(out := tmp_path_factory.mktemp("bench") / "my results"), luck="quick")
    return out


@pytest.fixture
def stored(original, here):
    return Path(shutil.copytree(original, "b"))


def rewrite(folder, change, plan=lambda plan: None):
    games, settings = [*filter(None, map(change, games_in(folder)))], json.loads((folder / "bench.json").read_text())
    (folder / "games.jsonl").write_text("".join(json.dumps(game) + "\n" for game in games))
    plan(settings)
    (folder / "bench.json").write_text(json.dumps(settings))


def test_luck_adjusted_scores_stand_beside_the_wins_and_decide_the_pairs(stored):
    summary, games = Summary.read([stored]), games_in(stored)
    scores = {
        label: np.array([game["adjusted"] for game in games if game["agent"] == label]) for label in summary.agents
    }
    agent, pairs = summary.agents[ODD], {pair["second"]: pair for pair in summary.pairs}
    assert agent["adjusted"]["interval"] == pytest.approx(mean_interval(scores[ODD], lower=0), abs=1e-6)
    assert agent["adjusted"]["variance"] < agent["win_rate"] * (1 - agent["win_rate"]) / 2
    clear, [close] = pairs["random"], [pair for pair in summary.pairs if pair["second"] != "random"]
    assert clear["joint_interval"] == pytest.approx(
        mean_interval(scores[clear["first"]] - scores["random"], 3), abs=1e-6
    )
    assert clear["significant"] and not close["significant"] and "luck-adjusted" in summary.findings()[1]
    assert not Summary.read([stored], luck=False).agents[ODD]["adjusted"]


@pytest.mark.parametrize("edit", [{"judge": "deep-1", "adjusted": 0.5}, {"judge": None, "adjusted": None}], ids=str)
def test_games_with_another_judge_or_none_are_scored_in_memory_by_the_common_one(edit, stored):
    before = Summary.read([stored])
    rewrite(stored, lambda game: game | edit if game["agent"] == "twin" and game["deal"] < 4 else game)
    games, after = (stored / "games.jsonl").read_bytes(), Summary.read([stored])
    assert after.judge == "quick-1" and (stored / "games.jsonl").read_bytes() == games
    assert after.agents["twin"]["score"]["mean"] == pytest.approx(before.agents["twin"]["score"]["mean"], abs=1e-5)


def test_names_stay_text_everywhere_and_commands_work_from_anywhere(original, yukon):
    page = (original / "report.html").read_text()
    assert "<b>$x" not in page and not re.search(r"""(src|href)=["'](?!data:)""", page)
    commands = [words_of(html.unescape(found)) for found in re.findall("<code>(yukon watch.*?)</code>", page)]
    *_, folder, agent, against, deal = next(command for command in commands if f"--agent={ODD}" in command)
    assert yukon("watch --text --replay", folder, agent, deal).startswith(ODD)
    won = {game["agent"]: game["won"] for game in games_in(original) if deal == f"--deal={game['deal']}"}
    assert won[ODD] and not won[against.removeprefix("--against=")]
    for name, column in {"results.csv": "agent", "pairs.csv": "first"}.items():
        assert "'" + ODD in [
            row[column] for row in csv.DictReader((original / name).read_text("utf-8-sig").splitlines())
        ]
    assert r"=\textless{}b\textgreater{}\$x\_\$ 'y\textbackslash{}input\{z\} & " in (
        original / "results.tex"
    ).read_text().replace(r"\allowbreak{}", "")
    assert (original / "plot.pdf").read_bytes().startswith(b"%PDF")


def test_namesakes_in_two_folders_are_each_watched_from_their_own(here, no_reports):
    for folder, agent in ("a", "greedy"), ("b", "random"):
        bench({"mine": load(agent)}, "1-6", out=folder)
    write_report(Summary.read([Path("a"), Path("b")]), here)
    page = Path("report.html").read_text()
    assert "--against=" not in page and all(f"--replay={Path(folder).absolute()} " in page for folder in "ab")


def test_a_relative_folder_is_named_in_full(stored):
    assert Summary.read([stored]).differing[0]["games"][0]["folder"] == str(stored.absolute())


def test_a_notebook_shows_the_tables_and_the_plot_and_names_stay_text(original):
    shown = Summary.read([original])._repr_html_()
    assert "<table" in shown and "data:image/png" in shown and "<b>$x" not in shown and "&lt;b&gt;$x" in shown
    assert all(line.strip().startswith(".yukon-report") for line in shown.splitlines() if line.endswith("; }"))
    assert f"with returns from the foundations, by {code_text(versions())}." in shown
    assert code_text({"yukon": "1.0", "commit": "0123456789-dirty"}) == "yukon 1.0 (commit 0123456-dirty)"


@pytest.mark.parametrize(("luck", "ceiling"), [(True, "89.7% of all shuffles"), (False, "93.3% of these deals")])
def test_the_plot_sets_rates_under_their_own_kind_of_ceiling(luck, ceiling, original):
    Summary.read([original], luck).draw(figure := Figure())
    [axes] = figure.axes
    assert ceiling in axes.texts[0].get_text() and axes.get_ylabel().startswith("Luck") == luck


@pytest.mark.parametrize("returns", [True, False])
def test_the_ceiling_of_all_shuffles_agrees_with_the_shipped_verdicts(returns):
    low, high = wilson(sum(winnable(deal, returns) is True for deal in range(1, 10_001)), 10_000)
    assert low < ceiling_of_shuffles(Rules(returns))["win_rate"] < high


def test_agents_that_played_alike_are_not_proved_equal():
    [pair] = bench({"a": load("greedy"), "b": load("greedy")}, "1-12", luck="quick").pairs
    low, high = pair["joint_interval"]
    assert pair["adjusted"]["difference"] == 0 and low < -0.2 < 0.2 < high


def test_mini_yukon_is_reported_by_regret_under_the_optimum(original, here, no_reports):
    summary = bench({"best": load("optimal"), "random": load("random")}, "1-12", ranks=4, out="mini")
    games = [game for game in games_in("mini") if game["agent"] == "random"]
    optimum, regrets = np.mean([game["optimum"] for game in games]), np.array([game["regret"] for game in games])
    best, random = summary.agents.values()
    assert summary.adjusted_ceiling["win_rate"] == pytest.approx(optimum) == best["score"]["mean"]
    assert random["regret"]["mean"] == pytest.approx(regrets.mean()) and best["regret"]["mean"] < 1e-5
    assert random["regret"]["interval"] == pytest.approx(mean_interval(regrets, lower=0))
    assert summary.pairs[0]["adjusted"]["difference"] == pytest.approx(regrets.mean(), abs=1e-5)
    assert "Regret" in as_latex(summary.tables()) and "Mini Yukon (4 ranks)" in str(summary)
    assert "shuffles" not in str(summary) and not summary.losses
    with pytest.raises(YukonError, match=r"different rules.*ranks=4"):
        report([original, "mini"])


def test_the_command_groups_selects_and_compares_with_a_baseline(stored, yukon, no_reports):
    said = yukon("report b --losses 0 --label twin =twin --group nets =* --only nets --baseline random")
    assert re.search(r"nets +\|.*\| +30 \| +2 \|", said) and "nets vs random" in said and "twin" not in said


def test_easier_deals_get_no_luck_and_no_ceiling_of_the_ordinary_ones(original, here, no_reports):
    summary = bench(
        [load("greedy")], "9-11", face_down=0, luck="quick", out="open"
    )  # deal 10 is lost if its cards lie face down
    assert not summary.adjusted_ceiling and (not summary.ceiling or not summary.ceiling["lost"])
    assert re.search("No luck-adjusted win rate for .*face", str(summary)) and "at most 0 face-down" in str(summary)
    with pytest.raises(YukonError, match=r"different rules.*face_down=0"):
        report([original, "open"])


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        ({"won": True, "outcome": "won", "moves": [], "turned": 0}, "do not give its result"),
        ({"won": False, "outcome": "stuck", "moves": [], "turned": 0}, "do not give its result"),
        ({"outcome": "lost"}, "do not give its result"),
        ({"turned": 22}, "do not give its result"),
        ({"moves": ["KS>F"]}, "illegal"),
        ({"foundation_return": False}, "rules"),
        ({"seconds": float("nan")}, "seconds"),
        ({"adjusted": float("inf")}, "adjusted"),
    ],
    ids=str,
)
def test_an_edited_game_is_refused(edit, cause, stored):
    rewrite(stored, lambda game: game | edit)
    with pytest.raises(YukonError, match=f"games.jsonl is damaged.*{cause}"):
        report(stored, luck="off")


def test_a_win_on_a_deal_that_the_solver_calls_lost_is_an_error(stored):
    verdict = {"won": False, "outcome": "lost", "moves": [], "turned": 0}
    rewrite(
        stored,
        lambda g: g | verdict if g["agent"] == "random" else g,
        lambda p: p["agents"]["random"].update(name="solver"),
    )
    with pytest.raises(YukonError, match="both won and proved lost"):
        report(stored, luck="off")


def test_files_as_windows_saves_them(stored):
    before = str(Summary.read([stored]))
    for file in (stored / "games.jsonl", stored / "bench.json"):
        text = file.read_text()
        file.write_text(text, "utf-16")
        with pytest.raises(YukonError, match=f"{file.name}: not UTF-8"):
            report(stored)
        file.write_text(text, "utf-8-sig", newline="\r\n")
    assert str(Summary.read([stored])) == before
