from yukon_agents import winnable
from yukon_experiments.games import grading


def test_a_deal_has_one_grade_and_only_if_it_can_be_won():
    grades = {deal: [grade for grade in grading.GRADES if grading.has_grade(deal, grade)] for deal in (6, 2, 9, 10)}
    assert grades == {6: ["easy"], 2: ["medium"], 9: ["hard"], 10: []}
    assert [winnable(deal) for deal in grades] == [True, True, True, False]
