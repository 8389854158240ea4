"""`Rules`, and Mini Yukon's deals, text and environments. test_rules.py checks its moves against the plain rules."""

import gymnasium as gym
import numpy as np
import pytest

from helpers import assert_same, random_actions
from yukon_env import Game, IllegalMoveError, Rules, Simulator, View, YukonError
from yukon_env.render.modes import as_text


def test_rules_are_given_as_one_value_or_as_keywords():
    rules, keywords = Rules(False, 2, 5), {"foundation_return": False, "face_down": 2, "ranks": 5}
    for given in {"rules": rules}, keywords:
        env, envs = gym.make("YukonMini-v0", **given).unwrapped, gym.make_vec("Yukon-v1", 2, **given)
        env.reset(seed=0)
        holders = Game(1, **given), Simulator(**given), env, env.game, env.game.copy(), envs
        assert {holder.rules for holder in holders} == {rules}


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: Rules(ranks=7), "4, 5 or 6"),
        (lambda: Rules(face_down=-1), "face_down must be"),
        (lambda: Game(1, rules=True), "must be a Rules object"),
        (lambda: Game(1, False, rules=Rules()), "contradicts"),
        (lambda: gym.make("YukonMini-v0", rules=Rules()), "contradicts"),
        (lambda: Game(Game(1, ranks=4).text(), ranks=5), "is for ranks=4"),
        (lambda: Game(Game(1).text(), ranks=4), "needs 3 columns"),
        (lambda: Game(Game(1, ranks=4).text().removeprefix("Ranks: 4")), "add a line such as 'Ranks: 4'"),
        (lambda: gym.make("Yukon-v1").reset(options={"board": Game(1, ranks=4).text()}), "is for ranks=4"),
        (lambda: View.of(Game(1).observe(), ranks=4).filled(), "not a Mini Yukon position"),
    ],
)
def test_rules_that_do_not_fit_get_their_cause(call, cause):
    with pytest.raises(YukonError, match=cause):
        call()


@pytest.mark.parametrize(("ranks", "sizes"), [(4, [4, 5, 7]), (5, [5, 7, 8]), (6, [7, 8, 9])])
def test_a_deal_keeps_the_order_of_the_full_deal(ranks, sizes):
    game, in_play = Game(7, ranks=ranks), "A23456789TJQK"[-ranks:]
    columns = [line.replace("<", "").replace(">", "").split() for line in game.text().splitlines()[2:]]
    full = [card.strip("<>") for card in Game(7).text().split()]
    assert [card for column in columns for card in column] == [card for card in full if card[0] in in_play]
    assert [len(column) for column in columns] == sizes and game.view().down[:3] == (1, 2, 3)


def test_boards_read_back_in_every_form():
    for deal in range(1, 40):
        game, rng = Game(deal, ranks=4 + deal % 3), np.random.default_rng(deal)
        for _ in range(deal % 20):
            if actions := game.legal_actions():
                game.play(int(rng.choice(actions)))
        text, ranks = game.text(), game.rules.ranks
        assert Game(text).text() == Game(text.partition("\n")[2], ranks=ranks).text() == text
        forms = game.view().text(), as_text(game.view()), text.lower().replace("\n", "\r\n")
        assert {View.of(form) for form in forms} == {View.of(game.observe(), ranks)} == {game.view()}


def test_cards_that_are_not_in_play_stay_home_and_missing_columns_take_no_king():
    game = Game("Ranks: 4\nKC QD JC TD\nQC JD KD TC\nQH QS KS KH JH JS TH TS")
    with pytest.raises(IllegalMoveError, match="not in play"):
        game.play("9C>TD")
    with pytest.raises(IllegalMoveError, match="no column is empty"):
        game.play("KS>E")


def test_the_vector_environment_plays_the_same_games_as_single_ones():
    native, plain = (gym.make_vec("YukonMini-v0", 4, mode) for mode in ("vector_entry_point", "sync"))
    ours, theirs, rng, wins = native.reset(seed=1), plain.reset(seed=1), np.random.default_rng(0), 0
    for _ in range(600):
        assert_same(ours[:-1], theirs[:-1])
        assert not ours[0]["tableau"][:, 3:].any() and ours[0]["foundations"].min() >= 9
        actions, wins = random_actions(ours[-1]["action_mask"], rng), wins + ours[-1]["is_success"].sum()
        ours, theirs = native.step(actions), plain.step(actions)
    assert wins
