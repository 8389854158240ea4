"""The quick way from an observation to a position, against `View`."""

import random

import numpy as np
import pytest

from plain import small_position
from yukon_env import Game, Rules, View, YukonError
from yukon_env.observations import reading


def observations():
    for seed in range(60):
        game, rng = Game(small_position(seed, True).text() if seed % 2 else seed + 1), random.Random(seed)
        for _ in range(seed):
            if actions := game.legal_actions():
                game.play(rng.choice(actions))
        yield game.observe()


def read(observation, returns=True):
    return bytes(reading.read_observation(observation, Rules(returns)).buffer)


def plainly(observation, returns=True):
    return Game(View.of(observation).filled(), returns).position.tobytes()


@pytest.mark.parametrize("returns", [True, False])
def test_a_true_observation_needs_no_view(returns, monkeypatch):
    monkeypatch.setattr(reading, "View", None)
    assert all(read(seen, returns) == plainly(seen, returns) for seen in observations())


def test_other_forms_read_alike():
    seen = Game(1).observe()
    for form in np.ndarray.tolist, np.asfortranarray, lambda array: array.astype(np.int64):
        assert read({name: form(array) for name, array in seen.items()}) == read(seen)


def test_an_altered_observation_reads_or_is_refused_alike():
    def outcome(function, seen):
        try:
            return function(seen)
        except YukonError as error:
            return str(error)

    rng, refused = np.random.default_rng(0), 0
    for seen in observations():
        for _ in range(40):
            codes = np.append(seen["tableau"], seen["foundations"])
            first, second = rng.choice([*np.flatnonzero(codes), *np.flatnonzero(codes) % 367 + 1], 2)
            if rng.random() < 0.6:
                codes[[first, second]] = codes[[second, first]]
            else:
                codes[first] = rng.choice([-1, 0, 14, 53, 54, codes[second]])
            altered = {"tableau": codes[:-4].reshape(7, 52), "foundations": codes[-4:]}
            want = outcome(plainly, altered)
            assert outcome(read, altered) == want
            refused += isinstance(want, str)
    assert 500 < refused < 2000
