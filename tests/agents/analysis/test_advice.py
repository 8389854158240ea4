import numpy as np
import pytest

from helpers import CIRCLE, LONG_WAYS_HOME, NEARLY_WON, Scripted
from yukon_agents import advise, in_words, load
from yukon_agents.analysis.advice import _falling
from yukon_env import Game, View, YukonError, action_name, parse_action

ALL_HOME = "Foundations: C-K D-K H-K S-K\n" + ":\n" * 7


def after(game, moves):
    game = game.copy()
    for move in moves:
        game.play(move)
    return game


def test_advice_is_the_same_whatever_lies_face_down_and_stops_at_the_first_turn():
    game = Game(2)
    advice = advise(game)
    assert advice == advise(Game.from_observation(game.observe(), np.random.default_rng(0)).text())
    chances = [candidate.win_chance for candidate in advice]
    assert len(advice) == 4 and chances == sorted(chances, reverse=True) and 0.5 < chances[-1] < chances[0] < 0.9
    for candidate in advice:
        assert candidate.moves[:2] == ("AS>F", "AD>F") and len(candidate.moves) > 2  # on to the first real choice
        assert after(game, candidate.moves[:-1]).face_down == game.face_down


@pytest.mark.parametrize("board", [NEARLY_WON, *LONG_WAYS_HOME], ids=range(3))
def test_following_the_advice_wins_a_won_ending(board):
    game = Game(board)
    for _ in range(20):
        if not game.won:
            game = after(game, advise(game)[0].moves)
    assert game.won


def test_a_game_that_is_over_gets_no_plan():
    assert advise(CIRCLE) == advise(ALL_HOME) == ()


def test_the_return_rule_is_the_arguments_or_the_games_own():
    returner = Scripted(lambda *_: parse_action("JS>QD"))
    assert advise(NEARLY_WON, returner)[0].moves == ("JS>QD",)
    for position, foundation_return in (NEARLY_WON, False), (Game(NEARLY_WON, False), True):
        with pytest.raises(YukonError, match="may not come back"):
            advise(position, returner, foundation_return)


def test_any_agent_picks_the_plans_and_the_chances_are_ours():
    game, greedy = Game(1), load("greedy")
    favourite = action_name(greedy.act(game.observe(), game.action_mask()))
    [only] = advise(game, Scripted(lambda *seen: load("greedy").act(*seen)))
    several = advise(game, "greedy")
    assert only.moves == several[0].moves == (favourite,) and len(several) == 4
    assert 0.3 < only.win_chance == several[0].win_chance < 0.8


@pytest.mark.parametrize(
    ("act", "cause"),
    [(lambda *_: 1 / 0, "ZeroDivisionError"), (lambda *_: 51, "KS>F is illegal"), (print, "an action")],
)
def test_a_broken_agent_is_named_as_the_cause(act, cause):
    with pytest.raises(YukonError, match=f"the agent failed: .*{cause}"):
        advise(Game(1), Scripted(act))


def test_chances_out_of_order_are_pooled():
    assert _falling([0.5, 0.4, 0.9, 0.2]) == pytest.approx([0.6, 0.6, 0.6, 0.2])


def test_plans_in_words():
    def words(start, moves):
        return in_words(Game(start).view(), moves.split())

    assert words(1, "AS>2H") == (
        "Move the Ace of spades, with the 4 cards on it, onto the 2 of hearts. That turns a card in column 2."
    )
    assert words(2, "AS>F AD>F") == "Send the Ace of spades and the Ace of diamonds home."
    assert words(NEARLY_WON, "JS>QD") == "Bring the Jack of spades back onto the Queen of diamonds."
    assert words(NEARLY_WON, "KS>E QH>F") == (
        "Move the King of spades to an empty column; then send the Queen of hearts home. That empties column 3."
    )
    assert words(NEARLY_WON, "KS>E QH>F QS>F QC>F QD>F KC>F KD>F KH>F KS>F").endswith("send 8 cards home. That wins.")


def test_words_do_not_go_on_past_an_unknown_card():
    with pytest.raises(YukonError, match="after a card is turned"):
        in_words(View.of(Game(1).text()), ["AS>2H", "5C>6H"])
