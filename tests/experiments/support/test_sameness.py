import pytest

from yukon_env import YukonError
from yukon_experiments.support.sameness import differences, require_same, source_digests

SCRIPT = """from sizes import WIDTH
DEPTH = 2
STEPS = 100
class Net:
    size = WIDTH * DEPTH  # a comment
if __name__ == "__main__":
    print(Net, STEPS)
"""


def test_differences_are_named():
    stored = {"seed": 1, "options": {"budget": 5, "old": 1}, "code": {"a.py": "1", "b.py": "2"}, "sizes": [1, 2]}
    asked = {"seed": 1, "options": {"budget": 6}, "code": {"a.py": "1", "b.py": "3"}, "sizes": (1, 2), "new": 0}
    assert differences(stored, asked) == [
        "budget was 5, and is now 6",
        "old was 1, and is now not set",
        "the code in b.py has changed",
    ]
    require_same("it", {"x": float("nan")}, {"x": float("nan")}, "")
    with pytest.raises(YukonError, match=r"^cannot resume it: seed was 1, and is now 2\. Try again$"):
        require_same("it", stored, {"seed": 2}, "Try again")


@pytest.mark.parametrize(
    ("file", "old", "new", "counts"),
    [
        ("my_net.py", "a comment", "another", False),
        ("my_net.py", "\n", "\r\n", False),
        ("my_net.py", "STEPS = 100", "STEPS = 200", False),
        ("my_net.py", "DEPTH = 2", "DEPTH = 3", True),
        ("my_net.py", "WIDTH *", "WIDTH +", True),
        ("sizes.py", "8", "16", True),
    ],
)
def test_the_code_of_a_class_is_what_it_depends_on(tmp_path, monkeypatch, file, old, new, counts):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my_net.py").write_text(SCRIPT)
    (tmp_path / "sizes.py").write_text("import numpy\nWIDTH = 8\n")
    before = source_digests("my_net:Net")
    (tmp_path / file).write_text((tmp_path / file).read_text().replace(old, new))
    named = differences({"code": before}, {"code": source_digests("my_net:Net")})
    assert list(before) == ["my_net.py", "sizes.py"]
    assert named == [f"the code in {file} has changed"] * counts
