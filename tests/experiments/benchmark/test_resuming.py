"""A benchmark goes on, and grows, only with the agents that played it."""

import functools
import json
import shutil
import time
from itertools import count
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

from helpers import PROJECT, Scripted, games_in, moves_in
from yukon_agents import load, ranked
from yukon_agents.cancelling import check_cancelled
from yukon_agents.networks.runs import SHIPPED
from yukon_env import Game, YukonError
from yukon_experiments import TrainConfig, bench, train
from yukon_experiments.benchmark import run
from yukon_experiments.benchmark.folder import read_setup
from yukon_experiments.games.agent_process import AgentSpec
from yukon_experiments.support.folders import locked
from yukon_experiments.support.processor import processor
from yukon_experiments.support.worker_process import WorkerProcess

pytestmark = pytest.mark.usefixtures("no_sandbox", "no_reports")
CHOOSER = "from yukon_agents import load\ndef make(x=1, seconds=None): return load(open('choice').read())\n"
REMEMBERING = """
from yukon_agents import load
class Agent:
    def __init__(self): self.games, self.players = 0, (load("greedy"), load("random"))
    def reset(self, seed, rules):
        self.games += 1
        self.inner = self.players[self.games > 9]
        self.inner.reset(seed, rules)
    def act(self, seen, mask): return self.inner.act(seen, mask)
"""
NETWORK = """
import torch
class Net(torch.nn.Module):
    def __init__(self, observation_space):
        super().__init__()
        self.layer = torch.nn.Linear(364, 153)
    def forward(self, observation, action_mask):
        outputs = self.layer(observation["tableau"].flatten(1).float() / 53)
        return outputs[:, :152], outputs[:, 152]
"""
EVALUATOR = """
import numpy as np
class Prior:
    def __init__(self, path): self.weights = np.exp(float(open(path).read()) * np.arange(152) / 10)
    def prior(self, simulator, states): return np.tile(self.weights / self.weights.sum(), (len(states), 1))
"""


def last_plan_first(root):
    return ranked(root.plans, np.eye(len(root.plans))[-1])


class Greedy:
    """Does its deed at the start of deal 2."""

    def __init__(self, deed):
        self.inner, self.deed, self.second = load("greedy"), deed, Game(2).observe()["tableau"]
        self.reset = self.inner.reset

    def act(self, seen, mask):
        if (seen["tableau"] == self.second).all():
            self.deed()
        return self.inner.act(seen, mask)


def edit_setup(change):
    setup = json.loads(Path("b/bench.json").read_text())
    change(setup)
    Path("b/bench.json").write_text(json.dumps(setup))


def test_a_cut_file_resumes_and_other_settings_are_refused(here):
    agents = {"greedy": load("greedy"), "random": load("random")}
    bench(agents, "1-6", out="b")
    whole, file = moves_in("b"), Path("b/games.jsonl")
    for cut in (len(file.read_bytes()) * 2 // 3, -1):
        file.write_bytes(file.read_bytes()[:cut])
        assert ("Unfinished: random has played" in str(run.report("b"))) == (cut > 0)
        bench(agents, "1-6", out="b")
        assert moves_in("b") == whole
    for name, value in {"seed": 1, "foundation_return": False, "ranks": 4, "timeout": 1e-6}.items():
        with pytest.raises(YukonError, match=name):
            bench(agents, "1-6", out="b", **{name: value})
    with locked(Path("b")), pytest.raises(YukonError, match="in use"):
        bench(agents, "1-6", out="b")
    bench(agents, "1-6", out="b", timeout=900)  # no stored game came near this limit
    assert read_setup(Path("b")).timeout == 900


def test_more_agents_and_deals_leave_the_stored_games(here):
    greedy, other = load("greedy"), load("random")
    bench([greedy], "1-3", out="b", luck="quick", labels=["g"])
    before = Path("b/games.jsonl").read_text()
    bench({"p": other}, "1-2", out="b")
    summary = bench({"g": greedy, "p": other}, "2-5", out="b")
    bench({"g": greedy, "p": other}, "1-5", out="whole", luck="quick")
    assert Path("b/games.jsonl").read_text().startswith(before) and moves_in("b") == moves_in("whole")
    assert sorted(game["adjusted"] for game in games_in("b")) == sorted(game["adjusted"] for game in games_in("whole"))
    assert not summary.unfinished and summary.pairs[0]["games"] == 5


def test_an_object_resumes_only_if_it_plays_alike():
    first, last = Scripted(lambda _, mask: mask.argmax()), Scripted(lambda _, mask: mask.nonzero()[0][-1])
    bench({"mine": first}, 1, out="b")
    assert bench({"mine": first}, 1, out="b").agents["mine"]["games"] == 1
    with pytest.raises(YukonError, match="differently"):
        bench({"mine": last}, 1, out="b")


def test_a_function_is_known_by_its_options_and_its_play_and_not_by_its_source(yukon):
    Path("choosy.py").write_text(CHOOSER)
    command = f"bench --agents choosy:make@x=NaN,choosy:make@x={'a' * 300} --labels nan,long --deals 1-3 --out b"
    Path("choice").write_text("greedy")
    yukon(command)
    assert read_setup(Path("b")).agents["nan"].options == {"x": "NaN", "seconds": None}
    Path("choosy.py").write_text('"""Plays."""\nimport os\n' + CHOOSER.replace("seconds=None", "new: int = 3"))
    yukon(command)
    assert "x was 'NaN', and is now 2" in yukon(command.replace("NaN", "2"), fails=True)
    Path("choice").write_text("random")
    assert "nan in b: it now plays differently" in yukon(command, fails=True)


def test_in_an_earlier_format_the_stored_games_are_the_fingerprint():
    Path("choosy.py").write_text(CHOOSER)
    shutil.copytree(PROJECT / "tests/formats/bench-2", "b")
    edit_setup(lambda setup: setup["agents"]["g"].update(name="choosy:make", options={}, fingerprint="of its source"))
    Path("choice").write_text("random")
    with pytest.raises(YukonError, match="plays differently"):
        bench({"g": "choosy:make"}, "1-3", out="b")
    Path("choice").write_text("greedy")
    assert bench({"g": "choosy:make"}, "1-3", out="b").agents["g"]["games"] == 3
    assert ["cpu_seconds" in game for game in games_in("b")] == [False, False, True]
    assert read_setup(Path("b")).agents["g"].processor.split(" + ") == sorted([processor(), "unknown"])


def test_an_agent_that_plays_by_the_clock_keeps_to_its_options_and_its_processor():
    Path("choosy.py").write_text(CHOOSER)
    Path("choice").write_text("greedy")
    timed = Scripted(load("greedy").act)
    timed.repeatable, timed.seconds = False, 0.5
    agents = {"named": "choosy:make@seconds=0.5", "object": timed}
    bench(agents, "1-2", out="b")
    with pytest.warns(UserWarning, match="would go unnoticed"):
        assert [agent["games"] for agent in bench(agents, "1-3", out="b").agents.values()] == [3, 3]
    edit_setup(lambda setup: setup["agents"]["named"].update(processor="Another"))
    bench(agents, "1-3", out="b")  # which adds no game
    with pytest.raises(YukonError, match="processor, which was Another"):
        bench(agents, "1-4", out="b")
    timed.seconds = 2
    for changed in {"named": "choosy:make@seconds=2"}, {"object": timed}:
        with pytest.raises(YukonError, match=r"seconds was 0\.5, and is now 2"):
            bench(changed, "1-4", out="b")


@pytest.mark.filterwarnings("error")
def test_timed_searches_are_told_apart_by_their_algorithm_their_time_and_their_play():
    def timed(name="mc", seconds=0.0005, **options):
        return {"mine": load(name, seconds=seconds, **options)}

    for deals in 1, "1-2":
        bench(timed(), deals, out="b", ranks=4)
    disguised = timed()
    disguised["mine"].search = functools.wraps(disguised["mine"].search)(lambda root, *_: last_plan_first(root))
    for other, cause in [
        (timed("mcts"), "search was|name was"),
        (timed(policy="random"), "policy was"),
        (timed(seconds=0.001), "seconds was"),
        (disguised, "plays differently"),
    ]:
        with pytest.raises(YukonError, match=cause):
            bench(other, "1-3", out="b", ranks=4)


def test_a_users_evaluator_is_known_by_the_content_of_its_file_and_not_by_its_path(yukon):
    Path("own.py").write_text(EVALUATOR)
    for name, sign in {"a.txt": "1", "b.txt": "-1", "moved.txt": "1"}.items():
        Path(name).write_text(sign)
    command = "bench --agents mcts@budget=4,evaluator=own:Prior,greedy --deals 1-2 --ranks 4 --out b"
    yukon(command, "--labels", "own,", "--vary", "evaluator.path=a.txt,b.txt")
    stored = read_setup(Path("b")).agents
    first, second = stored["own@evaluator.path=a.txt"], stored["own@evaluator.path=b.txt"]
    assert first.weights != second.weights and first.behaviour != second.behaviour and first.searches
    again = {"own@evaluator.path=a.txt": "mcts@budget=4,evaluator=own:Prior,evaluator.path=moved.txt"}
    bench(again, "1-3", out="b", ranks=4)
    Path("moved.txt").write_text("1.0")
    with pytest.raises(YukonError, match="files that its options name"):
        bench(again, "1-4", out="b", ranks=4)


def test_a_cluster_is_sent_the_code_and_the_files_that_options_name():
    for name, text in {"own.py": EVALUATOR, "rollout.py": "", "a.txt": "1"}.items():
        Path(name).write_text(text)
    assert AgentSpec.of("mc@policy=rollout:score").pack_for_cluster() == {Path("rollout.py").absolute()}
    spec = AgentSpec.of("mcts@evaluator=own:Prior,evaluator.path=a.txt")
    assert spec.pack_for_cluster() == {Path("own.py").absolute()}
    Path("a.txt").unlink()
    assert spec.call(WorkerProcess(), lambda agent: agent.evaluator.weights[10]) == pytest.approx(np.e)


def test_a_saved_model_is_known_by_its_file_and_is_not_loaded_for_a_report(yukon):
    from stable_baselines3 import PPO

    def save(name, seed):
        PPO("MlpPolicy", gym.make("YukonPlans-v0"), seed=seed, policy_kwargs={"net_arch": []}).save(name)

    save("model.zip", 0)
    yukon("bench --agents model.zip --labels m --deals 1 --ranks 4 --out b")
    assert read_setup(Path("b")).agents["m"].learned and "error" not in games_in("b")[0]
    Path("model.zip").rename("moved.zip")
    yukon("bench --agents moved.zip --labels m --deals 1-2 --ranks 4 --out b")
    save("model.zip", 1)
    assert "weights" in yukon("bench --agents model.zip --labels m --deals 1-3 --ranks 4 --out b", fails=True)
    for file in Path().glob("*.zip"):
        file.write_text("not a model")
    assert run.report("b").agents["m"]["games"] == 2


def test_an_agent_that_never_finished_a_game_may_change_in_any_way():
    def fail_in_the_second_move(_, mask):
        return mask.nonzero()[0][-1] if next(moves) % 2 == 0 else 1 / 0

    moves = count()
    bench({"mine": Scripted(fail_in_the_second_move)}, 1, out="b")
    assert bench({"mine": load("greedy")}, 1, out="b").agents["mine"]["outcomes"].keys().isdisjoint({"error"})


def test_a_game_that_ended_in_a_fault_is_played_again():
    def played(deals):
        bench([Greedy(lambda: Path("helper").read_text())], deals, out="b", luck="quick")
        return games_in("b")

    faulty = played("1-3")
    assert faulty[1]["outcome"] == "error" and played("1-3") == faulty
    Path("helper").touch()
    first, mended, third = played(3)
    assert [first, third] == faulty[::2] and "error" not in mended and mended["adjusted"] != faulty[1]["adjusted"]


def test_a_timeout_stands_unless_the_game_is_now_far_quicker():
    def think(seconds):
        for _ in range(round(seconds / 0.05)):
            time.sleep(0.05)
            check_cancelled()  # on Windows, nothing else can interrupt a move

    outcomes = []
    for seconds in 9, 0.35, 0:
        bench([Greedy(functools.partial(think, seconds))], 2, out="b", timeout=0.6)
        outcomes.append(games_in("b")[0]["outcome"])
    assert outcomes == ["timeout", "timeout", "hopeless"]


def test_play_that_depends_on_earlier_games_is_found():
    Path("remembering.py").write_text(REMEMBERING)
    agents = {"named": "remembering:Agent", "object": load("remembering:Agent"), "sound": Greedy(bool)}
    with pytest.warns(UserWarning, match="earlier games"):
        bench(agents, "1-6", out="b")
    assert [len(agent.caveats) for agent in read_setup(Path("b")).agents.values()] == [1, 1, 0]


def test_shipped_agents_and_runs_resume_only_as_they_were(yukon):
    shutil.copytree(SHIPPED / "linear", "run")
    yukon("bench --agents ppo,run --deals 1 --out b")
    stored = read_setup(Path("b")).agents
    assert (stored["ppo"].options["guesses"], stored["run"].options["weights"]) == (256, "best")
    edit_setup(lambda setup: setup["agents"]["ppo"]["options"].update(guesses=128))  # as if the default had changed
    assert "guesses was 128, and is now 256" in yukon("bench --agents ppo --deals 1 --out b", fails=True)
    Path("run").rename("moved")
    yukon("bench --agents moved --labels run --deals 1 --out b")
    shutil.copytree(SHIPPED / "ppo", "moved", dirs_exist_ok=True)
    assert "weights" in yukon("bench --agents moved --labels run --deals 1 --out b", fails=True)


def test_a_run_is_kept_with_its_networks_play_its_training_time_and_whether_it_finished():
    def stop(_):
        if next(calls) == 2:
            raise KeyboardInterrupt

    Path("benched_net.py").write_text(NETWORK)
    tiny = {"games": 8, "rollout": 8, "batch_size": 32, "evaluations": 4, "evaluation_games": 1, "threads": 1}
    config, calls = TrainConfig(out="run", policy="benched_net:Net", observation="board", steps=256, **tiny), count()
    with pytest.raises(KeyboardInterrupt):
        train(config, callbacks=[stop])
    with pytest.warns(UserWarning, match="^run is unfinished"):
        bench("run", 6955, out="b")
    stored = read_setup(Path("b")).agents["run"]
    assert stored.caveats[0].startswith("run is unfinished") and not stored.training.finished
    assert 0 < stored.training.steps < 256 and stored.training.seconds > 0
    Path("benched_net.py").write_text(NETWORK.replace("outputs[:, :152]", "-outputs[:, :152]"))
    with pytest.warns(UserWarning), pytest.raises(YukonError, match="changed"):
        bench("run", 6955, out="b")


def test_a_search_is_known_by_the_weights_of_its_evaluator():
    shutil.copytree(SHIPPED / "linear", "run")
    shutil.copy(PROJECT / "tests/formats/run-2/checkpoint.safetensors", "run")
    agents = {"guided": "mc@evaluator=run@seconds=0.001", "solver": "solver"}
    with pytest.warns(UserWarning, match="unfinished"):
        for deals in 6955, [6955, 2]:
            bench(agents, deals, out="b")
        assert len(games_in("b")) == 4 and read_setup(Path("b")).agents["guided"].training.steps == 128
        shutil.copytree(SHIPPED / "ppo", "run", dirs_exist_ok=True)
        with pytest.raises(YukonError, match="weights"):
            bench(agents, 2, out="b")


def test_the_games_of_a_retired_version_report_but_do_not_grow(yukon):
    shutil.copytree(PROJECT / "tests/formats/bench-2", "b")
    edit_setup(lambda setup: setup["agents"]["g"].update(name="search"))
    for agent in "search", "search@version=2":
        assert "commit 8e5691f" in yukon(f"bench --agents {agent} --labels g --deals 1-3 --out b", fails=True)
    assert bench("random", 1, out="b").agents["g"]["games"] == 2
