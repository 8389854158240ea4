import html
import json
import re

import pytest

from helpers import Scripted, games_in, words_of
from yukon_agents import load, winnable
from yukon_env import YukonError
from yukon_experiments import bench, report
from yukon_experiments.benchmark import losses


def test_losses_are_traced_to_the_deal_the_move_or_the_cards(yukon, here, monkeypatch):
    monkeypatch.setattr(losses, "SAMPLE", 6)
    summary = bench({"<random>": load("random"), "broken": Scripted(lambda *_: 1 / 0)}, "1-30", out="b")
    lost = [game["deal"] for game in games_in("b") if game["agent"] == "<random>" and not game["won"]]
    careless, broken = summary.losses["<random>"], summary.losses["broken"]
    known = sum(winnable(deal) is False for deal in lost)
    assert (careless["losses"], careless["known_unwinnable"], careless["examined"]) == (len(lost), known, 6)
    shares = {cause: figures["share"] for cause, figures in careless["causes"].items()}
    assert sum(shares.values()) == pytest.approx(1) and shares["unwinnable"] == pytest.approx(known / len(lost))
    assert known and shares["mistake"] > 0.25 and shares["unfinished"] < 0.25
    assert broken["causes"]["unfinished"]["examined"] >= 5 and not broken["worst"]
    assert "Mistake" in str(summary)

    command = html.unescape(re.search(r"<code>yukon (review.*?)</code>", (here / "b/report.html").read_text())[1])
    assert json.loads(yukon("", *words_of(command), "--json"))["fatal"] == careless["worst"][0]["fatal"]
    assert "Mistake" not in yukon("report b --losses 0")
    with pytest.raises(YukonError, match="losses must be a whole number"):
        report("b", losses=-1)
