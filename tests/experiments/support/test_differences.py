import pytest

from yukon_env import YukonError
from yukon_experiments.support.differences import differences, require_same


def test_differences_are_named():
    stored = {"seed": 1, "options": {"budget": 5, "old": 1}, "sizes": [1, 2]}
    asked = {"seed": 1, "options": {"budget": 6}, "sizes": (1, 2), "new": 0}
    assert differences(stored, asked) == ["budget was 5, and is now 6", "old was 1, and is now not set"]
    require_same("it", {"x": float("nan")}, {"x": float("nan")}, "")
    with pytest.raises(YukonError, match=r"^cannot resume it: seed was 1, and is now 2\. Try again$"):
        require_same("it", stored, {"seed": 2}, "Try again")
