import pytest

from yukon_agents import winnable
from yukon_env import YukonError
from yukon_experiments.games.deal_lists import checked_deals, deals_text, is_sample, stored_deals


def test_deal_lists():
    assert checked_deals(" 7, 1-3,100000000000000000000") == [7, 1, 2, 3, 10**20]
    assert checked_deals("# 44444, MS5 – #6") == [44444, 5, 6]
    assert deals_text([7, 1, 2, 3]) == "7,1-3"
    for text, cause in {
        "3-1": "backwards",
        "0-3": "deal number",
        "1-3,2": "twice",
        "1-1,000": "thousands",
        f"1-{10**19}": "limit",
        "a": "FIRST-LAST",
        "": "FIRST-LAST",
    }.items():
        with pytest.raises(YukonError, match=cause):
            checked_deals(text)


@pytest.mark.filterwarnings("error")
def test_commas_that_may_be_thousands_separators_are_warned_of():
    for text in ("1-2,500", "12,345", "1,200-1300"):
        with pytest.warns(UserWarning, match="thousands"):
            checked_deals(text)
    assert checked_deals("#ms580, #987654-#987655,7") == [580, 987654, 987655, 7]
    assert stored_deals("1-2,500") == checked_deals("1-2, 500") == [1, 2, 500]


def test_only_ranges_pass_for_shuffles():
    assert is_sample([3, 1, 2]) and is_sample(checked_deals("1-500, 2001-2500"))
    assert not any(map(is_sample, ([580], [1, 2, 4], ["a.txt", "b.txt"], filter(winnable, range(1, 10_001)))))
