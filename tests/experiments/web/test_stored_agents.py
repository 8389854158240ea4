"""Opening stored games asks their agents again, but runs no code that only the stored files name."""

import json
import shutil
from pathlib import Path

import pytest

from helpers import PROJECT
from yukon_experiments.web.players import Player, Players
from yukon_experiments.web.stored_agents import StoredAgents


@pytest.fixture
def loaded(here, monkeypatch):
    """The names of the agents that are loaded, which is when their code would run."""
    names = []
    monkeypatch.setattr(Player, "load", lambda self: names.append(self.name))
    for run, config in {
        "network": {"settings": {"policy": "mine:Net@width=3"}},
        "observed": {"settings": {"policy": "mlp"}, "observation_module": "mine"},
        "solver": {"settings": {"policy": "mine:Net"}},
        "unreadable": [],
    }.items():
        Path(run).mkdir()
        Path(run, "config.json").write_text(json.dumps(config))
    Path("model").touch()
    return names


def stored_as(name, options):
    """A benchmark in which the agent with the label "theirs" has this name and these options."""
    folder = shutil.copytree(PROJECT / "tests/formats/bench-3", "results/first")
    setup = json.loads(Path(folder, "bench.json").read_text())
    setup["agents"] = {"theirs": next(iter(setup["agents"].values())) | {"name": name, "options": options}}
    Path(folder, "bench.json").write_text(json.dumps(setup))
    return Path(folder)


@pytest.mark.parametrize(
    ("name", "options", "code"),
    [
        ("mine:make", {}, "mine:make"),
        ("mc", {"evaluator": "mine:make"}, "mine:make"),
        ("mcts", {"policy": "mine:score"}, "mine"),
        ("mc", {"evaluator": "search", "evaluator.evaluator": "mine:make"}, "mine:make"),
        ("mc", {"budget": "3@evaluator=mine:make"}, "mine:make"),
        ("theirs.zip", {"observation": "cards"}, "theirs.zip"),
        ("mc", {"evaluator": "theirs.ZIP"}, "theirs.ZIP"),
        ("model", {}, "model"),
        ("network", {}, "mine:Net"),
        ("observed", {}, "mine"),
        ("mcts", {"evaluator": "solver"}, "mine:Net"),
    ],
)
def test_code_runs_only_if_the_user_names_it(name, options, code, loaded):
    source = stored_as(name, options)
    found = StoredAgents(Players(), ["theirs", "network", "other:code"], []).find(source, "theirs")
    assert found.agent is None and f"--trust {code}" in found.note and not loaded
    assert [StoredAgents(Players(), [], [code]).find(source, "theirs").agent] == loaded != []


def test_code_may_be_named_within_the_agents_name(loaded):
    label = "mc@evaluator=mine:make"
    assert StoredAgents(Players(), [label], []).find(Path("games.jsonl"), label).agent == label
    assert StoredAgents(Players(), [], []).find(Path("games.jsonl"), "unreadable").agent is None


def test_a_run_is_found_from_another_folder(loaded, monkeypatch):
    run = shutil.copytree(PROJECT / "tests/formats/run-3", Path("runs/mine").absolute())
    source = stored_as("./runs/mine", {}).absolute()
    monkeypatch.chdir("observed")
    assert Path(StoredAgents(Players(), [], []).find(source, "theirs").agent).samefile(run)


def test_an_agent_that_cannot_be_made_gives_the_true_reason(here):
    found = StoredAgents(Players(), [], []).find(stored_as("./runs/gone", {}), "theirs")
    assert found.agent is None and "./runs/gone" in found.note
