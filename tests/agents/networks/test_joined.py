import importlib

import numpy as np
import pytest
import torch
from safetensors.numpy import load_file

from helpers import PROJECT
from yukon_agents import load_evaluator
from yukon_agents.networks.joined import JOINED_FILE, MAX_COMPARED, corrections, score_worth
from yukon_env import Game


def test_the_recipe_runs_and_its_twin_in_torch_agrees(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(PROJECT / "scripts")
    roll_out, fit = map(importlib.import_module, ("roll_out_plans", "fit_joined"))
    monkeypatch.setattr(roll_out, "GAMES_A_FILE", 2)
    roll_out.write(tmp_path / "0.safetensors")
    dataset, tensors = fit.Dataset([tmp_path / "0.safetensors"]), load_file(JOINED_FILE)
    batch = dataset.batch(np.arange(dataset.count))
    twin = fit.JoinedNet(batch)
    twin.load_state_dict({name: torch.tensor(tensors[name.split(".", 1)[-1]]) for name in twin.state_dict()})
    boards, facts = {name: dataset.data[name] for name in ("tableau", "foundations")}, batch.facts.numpy()
    scores = facts[:, -2] + corrections(tensors, boards, dataset.data["actions"], facts)
    assert score_worth(facts[:, -1]) * scores == pytest.approx(twin(batch).detach().numpy(), abs=1e-5)


def test_only_close_calls_are_reordered():
    plain, joined, changed = load_evaluator("ppo"), load_evaluator("ppo-joined"), 0
    for game in map(Game, range(1, 60)):
        before, after = plain.evaluate(game), joined.evaluate(game)
        assert (before.plans, before.value) == (after.plans, after.value)
        old, new = (np.argsort(-choices.scores, kind="stable").tolist() for choices in (before, after))
        assert old[MAX_COMPARED:] == new[MAX_COMPARED:]
        changed += old[:1] != new[:1]
    assert 0 < changed < 40
