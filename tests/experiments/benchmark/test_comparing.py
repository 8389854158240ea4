"""What a report compares, says and plots, from synthetic games."""

import csv
import re
import shutil
import subprocess
from itertools import combinations
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest
from matplotlib.figure import Figure

from yukon_agents.names import split_options
from yukon_env import Rules, YukonError
from yukon_experiments.benchmark import folder
from yukon_experiments.benchmark.options import ReportOptions
from yukon_experiments.benchmark.report import write_report
from yukon_experiments.benchmark.summary import Summary
from yukon_experiments.support.tabulating import as_latex

FIRST = 20_001  # past the shipped verdicts, which synthetic wins would contradict
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
LONG = "runs/learning_rate-0.001_hidden-96x48/seed-0@budget=1000"
FIELD = {  # label: win rate, seconds per game, deals
    "random": (0.10, 0.002, 200),
    "greedy": (0.46, 0.001, 200),
    "ppo-board": (0.64, 0.03, 200),
    "ppo": (0.68, 0.05, 200),
    **{f"mc@budget={10**n}": (r, 10**n / 4000, 400 // n) for n, r in enumerate((0.5, 0.57, 0.61, 0.63), 1)},
    **{f"mcts@budget={10**n}": (r, 10**n / 3500, 400 // n) for n, r in enumerate((0.4, 0.48, 0.57, 0.62), 1)},
    **{f"hindsight@seconds={10**-n}": (r, 30 / 10**n, 100 * n) for n, r in enumerate((0.57, 0.52, 0.44), 1)},
    **{f"mc@evaluator=ppo,budget={4**n}": (0.66 + n / 150, 4**n / 30, 300 // n) for n in range(1, 5)},
    **{f"mcts@evaluator=ppo,budget={4**n}": (0.67 + n / 200, 4**n / 25, 300 // n) for n in range(1, 5)},
    **{f"search@budget={5**n}": (0.64 + n / 90, 5**n / 25, 300 // n) for n in range(1, 4)},
    **{f"ppo-search@budget={3**n}": (0.685 + n / 200, 3**n / 8, 400 // n) for n in range(1, 5)},
}


def trained(steps, **recipe):
    return {"training": {"steps": steps, "seconds": 300, "cpu_seconds": 600}, "recipe": recipe or None}


def benchmark(field, noise=0.1, slowed=1, players=None, first=FIRST, processor="A", **header):
    """Return the header and games of a benchmark in which each agent has about its win rate and takes its time."""
    agents, games, header = {}, [], {"judge": "quick-1", "rules": Rules()} | header
    for label, (rate, seconds, deals) in field.items():
        name, options = split_options(label)
        described = {"name": name, "options": options, "weights": "", "recipe": None, "processor": processor}
        described |= {"games": f"{first}-{first + deals - 1}", "repeatable": "seconds" not in options}
        described |= (players or {}).get(label, {})
        learned = any(word in label for word in ("ppo", "search")) or "training" in described
        agents[label] = {"searches": bool(options.keys() & {"budget", "seconds"}), "learned": learned} | described
        rng = np.random.default_rng([*label.encode(), first])
        draws = rng.normal(0, 1, (deals, 2)) * (noise * (1 + 6 * abs(rate - 0.68)), 1)
        for deal, (error, draw) in enumerate(draws, first):
            won = bool(abs(draw) % 0.1 < rate / 10)
            work = {"decisions": 30, "simulations": 30 * options.get("budget", 0)}
            costs = {"seconds": seconds * slowed, "cpu_seconds": seconds, "work": work}
            result = {"won": won, "outcome": "won" if won else "stuck", "judge": header["judge"]}
            result |= {"adjusted": rate + error} if header["judge"] else {}
            games.append(folder.StoredGame(agent=label, deal=deal, moves=[], turned=0, **costs, **result))
    deals = f"{first}-{first + max(deals for *_, deals in field.values()) - 1}"
    fixed = {"format": folder.BENCH_FORMAT, "boards": None, "seed": 0, "timeout": None, "versions": {}}
    return folder.Setup(agents=agents, deals=deals, **fixed, **header), games


def summarised(*benchmarks, **options):
    stored = {Path(f"b{number}"): each for number, each in enumerate(benchmarks)}
    with (
        patch.object(folder, "read_setup", lambda home: stored[home][0]),
        patch.object(folder, "read_games", lambda home: stored[home][1]),
    ):
        return Summary.read(list(stored), options=ReportOptions(losses=0, **options))


def drawn(summary, narrow=False):
    figure = Figure(dpi=140, layout="constrained")
    summary.draw(figure, narrow)
    return figure.axes


def texts(axes):
    return {text.get_text() for text in axes.texts}


def headline(summary):
    return [re.sub(r" \([^a-z)]* to .*?\)", "", line) for line in summary.findings()]


@pytest.fixture(scope="module")
def crowd():
    reference = benchmark(FIELD, players={"ppo": trained(60_000_000)}, frozen="digest")
    return summarised(reference, benchmark({LONG: (0.6, 0.01, 100)}))


def test_searches_form_curves_by_all_but_their_budget(crowd):
    assert {name: len(labels) for name, labels in crowd.curves.items() if len(labels) > 1} == {
        **dict.fromkeys(("mc", "mcts", "mc@evaluator=ppo", "mcts@evaluator=ppo", "ppo-search"), 4),
        **dict.fromkeys(("hindsight", "search"), 3),
    }
    labels = "run", "run@budget=1", "run@seconds=2", "mc@budget=1,evaluator=a", "mc@budget=2,evaluator=a"
    field = {label: (0.5, 1 + n, 2) for n, label in enumerate((*labels, "mc@budget=1", "mc@budget=2"))}
    assert summarised(benchmark(field), rename={"mc@budget=1": "small", "mc@budget=2": "large"}).curves == {
        "run": ["run"],
        "run with search": ["run@budget=1", "run@seconds=2"],
        "mc@evaluator=a": list(labels[3:]),
        "mc": ["small", "large"],
    }


def test_agent_objects_of_one_class_form_a_curve_only_if_their_searches_are_the_same():
    searches = {"a": ("mc", 1), "b": ("hindsight", 2), "c": ("mc", 3)}
    players = {k: {"name": "SearchAgent", "settings": {"search": s, "seconds": t}} for k, (s, t) in searches.items()}
    summary = summarised(benchmark({label: (0.5, t, 2) for label, (_, t) in searches.items()}, players=players))
    assert list(summary.curves.values()) == [["a", "c"], ["b"]]


def test_the_headline_says_who_searches_who_learned_and_who_leads_at_each_budget():
    field = {"mc@budget=1": (0.5, 0.011), "mcts@budget=1": (0.4, 0.01), "ppo": (0.58, 0.05), "mc@budget=9": (0.55, 0.3)}
    field |= {"ppo-search@budget=9": (0.61, 9), "mc@budget=99": (0.609, 10), "random": (0.1, 0.02)}
    assert headline(summarised(benchmark({label: (*each, 900) for label, each in field.items()}, noise=0))) == [
        "Search without learning: mcts@budget=1, mc. Learning without search: ppo. "
        "Search with learning: ppo-search@budget=9. No search or learning: random.",
        "Highest luck-adjusted win rate at each budget, with 95% intervals:",
        "- From 11.0 ms to 50.0 ms per game: mc@budget=1 (search without learning), 50.0% on 900 deals. "
        "Difference from mcts@budget=1: +10.0 percentage points, statistically significant.",
        "- From 50.0 ms to 9.00 s per game: ppo (learning without search), 58.0% on 900 deals. "
        "Difference from mc@budget=9: +3.0 percentage points, statistically significant.",
        "- From 9.00 s per game: ppo-search@budget=9 (search with learning), 61.0% on 900 deals. "
        "Difference from mc@budget=99: +0.1 percentage points, not significant.",
    ]


def test_a_pair_has_one_interval_in_the_headline_and_the_table():
    text = str(summarised(benchmark({"a": (0.5, 1, 50), "b": (0.7, 2, 50), "c": (0.3, 3, 50)})))
    interval = re.search(r"Difference from a: (.*?\))", text)[1]
    assert re.search(rf"b vs a +\| +{re.escape(interval)}", text) and "corrected for 3 comparisons" in text


def test_plain_wins_are_compared_on_the_deals_that_all_agents_played():
    easy, whole = benchmark({"mine": (0.9, 1, 20)}, judge=None), benchmark({"theirs": (0.3, 1, 200)}, judge=None)
    for game in whole[1][:20]:
        game.won, game.outcome = True, "won"
    summary = summarised(whole, easy)
    assert summary.agents["mine"]["win_rate"] > summary.agents["theirs"]["win_rate"]
    assert summary.agents["theirs"]["score"]["mean"] == 1 and [row["first"] for row in summary.leaders] == ["theirs"]
    assert drawn(summary)[0].get_ylabel() == "Win rate on 20 shared deals"


def test_one_agent_that_cannot_be_judged_puts_the_whole_report_on_plain_wins():
    header, games = benchmark({"a": (0.5, 1, 9), "b": (0.6, 1, 9), "picked": (0.7, 1, 9)})
    header.agents["picked"].games = f"{FIRST},{FIRST + 2},{FIRST + 7}"
    summary = summarised((header, [g for g in games if g.agent != "picked" or g.deal - FIRST in (0, 2, 7)]))
    assert (summary.judge, summary.shared_deals) == (None, 3) and not any(pair["adjusted"] for pair in summary.pairs)
    assert "No luck-adjusted win rate for picked" in str(summary)


@pytest.mark.parametrize("judge", [None, "quick-1"])
def test_agents_that_share_no_deal_get_no_difference(judge):
    halves = benchmark({"a": (0.4, 1, 9)}, judge=judge), benchmark({"b": (0.7, 2, 9)}, first=FIRST + 9, judge=judge)
    summary = summarised(*halves)
    assert "share no deal, so no difference is given: a and b" in str(summary) and "Difference" not in str(summary)
    assert bool(summary.leaders) == bool(judge)


def test_the_parts_of_a_job_array_are_pooled_and_other_agents_with_their_label_are_not():
    field = {"mc@budget=1": (0.5, 1, 5)}
    parts = benchmark(field), benchmark(field, first=FIRST + 5), benchmark(field)
    summary = summarised(*parts)
    assert summary.agents["mc@budget=1"]["games"] == 10 and not summary.pairs and not summary.unfinished
    assert summary.agents["mc@budget=1"]["work"]["simulations"] == 30
    other_weights = benchmark(field, first=FIRST + 5, players={"mc@budget=1": {"weights": "other"}})
    for other in other_weights, benchmark({"mc@budget=1": (1, 1, 5)}):
        assert list(summarised(parts[0], other).agents) == ["mc@budget=1 (b0)", "mc@budget=1 (b1)"]


def test_times_from_another_processor_are_kept_apart_until_an_agent_calibrates_them():
    ours = benchmark({"mc@budget=1": (0.5, 0.1, 20), "mc@budget=2": (0.6, 0.2, 20), "greedy": (0.4, 0.01, 20)})
    theirs = {"mine": (0.9, 0.06, 20), "mc@budget=3": (0.7, 0.9, 20)}
    apart = summarised(ours, benchmark(theirs, processor="B"))
    assert apart.agents["mine"]["time"] is None and "mine" not in [leader["first"] for leader in apart.leaders]
    assert "another processor, so not compared by time: mine, mc@budget=3" in str(apart) and "60.0 ms*" in str(apart)
    axes = drawn(apart)[0]
    assert {"mine", "mc@budget=3", "mc"} < texts(axes) and max(len(line.get_xdata()) for line in axes.lines) == 2

    calibrated = summarised(ours, benchmark(theirs | {"mc@budget=1": (0.5, 0.3, 20)}, processor="B"))
    assert calibrated.agents["mine"]["time"] == pytest.approx(0.02) and calibrated.leaders[-1]["first"] == "mine"
    assert "Times from B are multiplied by 0.33" in str(calibrated)


def test_old_folders_are_not_assumed_to_share_a_processor():
    summary = summarised(*(benchmark({label: (0.5, 1, 5)}, processor=None) for label in "ab"))
    assert [agent["time"] for agent in summary.agents.values()] == [1, None]


def test_a_busy_machine_is_named_if_it_weakened_an_agent():
    field = {"mc@seconds=1": (0.6, 2, 9), "greedy": (0.4, 0.001, 9)}
    idle, busy = (str(summarised(benchmark(field, slowed=slowed))) for slowed in (1.1, 3))
    assert "busy" not in idle and "searched less than they could: mc@seconds=1." in busy and "2.00 s per game" in busy


SEEDS = {"m-0": (0.5, 1, 200), "m-1": (0.6, 2, 200), "m-2": (0.7, 3, 100), "base": (0.1, 1, 200), "x[1]": (0.2, 1, 200)}


def test_a_group_is_the_mean_of_its_seeds_on_the_deals_that_they_share():
    summary = summarised(benchmark(SEEDS, noise=0), groups={"method": "m-*"}, only=["method", "x[1]"])
    method, (low, high) = summary.agents["method"], summary.agents["method"]["adjusted"]["interval"]
    assert list(summary.agents) == ["method", "x[1]"] and (method["seeds"], method["deals"]) == (3, 100)
    assert method["adjusted"]["mean"] == pytest.approx(0.6)
    assert (high - low) / 2 == pytest.approx(4.303 * 0.1 / 3**0.5, abs=0.005)
    [pair] = summary.pairs
    assert pair["adjusted"]["difference"] == pytest.approx(0.4) and np.ptp(pair["joint_interval"]) > high - low


def test_a_baseline_is_compared_with_every_other_agent_and_is_always_shown():
    summary = summarised(benchmark(SEEDS), baseline="base", only="m-*")
    assert [(pair["first"], pair["second"]) for pair in summary.pairs] == [(f"m-{n}", "base") for n in range(3)]
    assert {leader["second"] for leader in summary.leaders} == {"base"} and "for 3 comparisons" in str(summary)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"groups": {"g": "nothing*"}}, r"--group 'nothing\*' matches no agent; choose from: m-0, m-1"),
        ({"groups": [("g", "m-*"), ("h", "*-1")]}, "m-1 is in two groups, g and h"),
        ({"groups": {"base": "m-*"}}, "the name of an agent outside it"),
        ({"groups": "m-*"}, "a name and a pattern"),
        ({"groups": {"g": 3}}, "expected a pattern"),
        ({"only": ["base", "nothing"]}, "--only 'nothing' matches no agent"),
        ({"groups": {"g": "m-*"}, "baseline": "m-0"}, "--baseline 'm-0' matches no agent; choose from: g, base"),
        ({"x_axis": "steps"}, "x_axis"),
        ({"x_axis": "simulations"}, "needs an agent that records"),
        ({"rename": {"m-0": "base"}}, "the same label"),
        ({"rename": {"m": "n"}}, "cannot rename m"),
    ],
    ids=str,
)
def test_options_that_do_not_fit_are_refused(options, cause):
    with pytest.raises(YukonError, match=cause):
        summarised(benchmark(dict.fromkeys(SEEDS, (0.5, 1, 2))), **options)


def test_seeds_at_several_budgets_form_a_curve_of_groups():
    field = {f"seed{seed}@budget={budget}": (0.5, budget, 5) for seed in range(3) for budget in (1, 4)}
    summary = summarised(benchmark(field | {"greedy": (0.4, 1, 5)}), groups={"mine": "seed*"}, x_axis="simulations")
    assert summary.curves == {"greedy": ["greedy"], "mine": ["mine@budget=1", "mine@budget=4"]}
    assert [agent["seeds"] for agent in summary.agents.values()] == [3, 3, 1]
    [axes] = drawn(summary)
    assert [30, 120] in [list(line.get_xdata()) for line in axes.lines] and {"greedy", "mine"} < texts(axes)


def test_checkpoints_form_a_learning_curve_and_seeds_do_not():
    players = {f"step-{steps}": trained(steps) for steps in (1000, 200)}
    players |= {f"run-{seed}": trained(500 + seed, seed=seed) for seed in range(2)}
    field = {label: (player["training"]["steps"] / 2000, 1, 5) for label, player in players.items()}
    stored = benchmark(field, noise=0, players=players)
    summary = summarised(stored, x_axis="training-steps")
    assert summary.curves == {"step-*": ["step-200", "step-1000"], "run-0": ["run-0"], "run-1": ["run-1"]}
    assert headline(summary)[-1].startswith("- From 1,000 training steps: step-1000")
    grouped = summarised(stored, x_axis="training-steps", groups={"one": "step-*", "runs": "run-*"})
    assert grouped.curves == {"one": ["one@steps=200", "one@steps=1000"], "runs": ["runs"]}


@pytest.mark.parametrize("narrow", [False, True])
def test_every_curve_is_labelled_and_the_users_agent_stands_out(crowd, narrow):
    whole, enlarged = drawn(crowd, narrow)
    assert texts(whole) | texts(enlarged) > {name for name in crowd.curves if name != LONG}
    assert [text.get_text()[:9] for text in whole.texts if text.get_fontweight() == "bold"] == [LONG[:9]]
    assert len({line.get_marker() for line in whole.lines} - {"None"}) == 11
    for axes in whole, enlarged:
        boxes = [text.get_window_extent() for text in axes.texts]
        assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
        assert all(axes.bbox.count_contains(box.corners()) == 4 for box in boxes)


@pytest.mark.parametrize("field", [{"solver": (1, 0.01, 3)}, {"one game": (0.5, 0, 1)}], ids=str)
def test_the_smallest_benchmarks_have_a_plot_too(field):
    summary = summarised(benchmark(field))
    [axes] = drawn(summary)
    assert axes.texts[-1].get_text().startswith("Ceiling: 100.0%" if "solver" in field else "one game")
    assert next(iter(field)) in str(summary)


def test_many_runs_of_similar_speed_are_listed_with_their_markers():
    whole, rows = drawn(summarised(benchmark({f"run {n}": (0.5 + n / 100, 0.01, 2) for n in range(8)}, noise=0)))
    assert [label.get_text() for label in rows.get_yticklabels()] == [f"run {n}" for n in range(8)]
    assert [line.get_marker() for line in rows.lines] == [line.get_marker() for line in whole.lines[1:]]


@pytest.fixture(scope="module")
def written(crowd, tmp_path_factory):
    cause = {"share": 0.33, "interval": (0.22, 0.44)}
    causes = dict.fromkeys(("unwinnable", "mistake", "bad_luck", "unfinished", "undecided"), cause)
    crowd.losses[LONG] = {"losses": 1000, "examined": 30, "causes": causes, "median_fatal": 10, "worst": []}
    write_report(crowd, out := tmp_path_factory.mktemp("report"))
    return out


def test_thirty_agents_stay_readable_and_the_files_have_everything(crowd, written):
    results, pairs = (
        list(csv.DictReader((written / name).read_text("utf-8-sig").splitlines()))
        for name in ("results.csv", "pairs.csv")
    )
    assert len(crowd.findings()) < 12 and len(pairs) == 465 < (written / "report.html").read_text().count(" vs ")
    assert [LONG in line for line in str(crowd).splitlines() if " vs " in line] == [True] * 30
    assert (results[3]["training_cpu_seconds"], results[4]["work_simulations"]) == ("600.0", "300.0")


@pytest.mark.skipif(not CHROMIUM, reason="no chromium on PATH")
def test_the_page_fits_a_desktop_and_a_phone(written):
    playwright = pytest.importorskip("playwright.sync_api")
    overflow = "all => all.map(element => element.scrollWidth - element.clientWidth)"
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=CHROMIUM)
        desktop, phone = (browser.new_page(viewport={"width": width, "height": 800}) for width in (1280, 360))
        for page in desktop, phone:
            page.goto((written / "report.html").as_uri())
        hidden = desktop.eval_on_selector_all("html, .scroll", overflow)
        assert len(hidden) > 3 and not any(hidden) and phone.eval_on_selector_all("html", overflow) == [0]
        pixels_per_inch = phone.eval_on_selector("img", "image => 140 * image.width / image.naturalWidth")
        assert 9 / 72 * pixels_per_inch > 11, "the plot's 9-point labels are too small"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="no pdflatex on PATH")
def test_the_latex_tables_fit_one_column_of_a_two_column_page(crowd, written):
    (written / "few.tex").write_text(as_latex(table._replace(rows=table.rows[-6:]) for table in crowd.tables()))
    paper = r"\documentclass[twocolumn]{article}\usepackage{booktabs}\begin{document}\input{few}\end{document}"
    log = subprocess.run(["pdflatex", "-halt-on-error", paper], cwd=written, capture_output=True, text=True, check=True)
    assert "Overfull" not in log.stdout and (written / "few.tex").read_text().count(r"\toprule") == 4
