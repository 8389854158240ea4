from pathlib import Path

import pytest

from yukon_env import YukonError
from yukon_experiments.support.folders import FolderKind, claimed


def read_header(folder):
    if not (folder / "head.json").exists():
        raise YukonError(f"{folder} is no album")


ALBUM = FolderKind("album", read_header, ("table.csv",))
PAGE = FolderKind("page", Path.is_dir, ("table.csv",), unlisted=lambda _: ())


def write(folder, kind=ALBUM, text="ours"):
    with claimed(folder, kind) as known:
        (folder / "head.json").touch()
        (folder / "table.csv").write_text(text)
    return known


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def test_a_command_replaces_its_own_outputs(tmp_path):
    assert [write(tmp_path / "a", text=text) for text in "123"] == [False, True, True]
    assert (tmp_path / "a/table.csv").read_text() == "3"


def test_a_folder_without_a_list_is_known_by_its_header(tmp_path):
    write(tmp_path)
    (tmp_path / ".yukon-album.json").unlink()
    assert write(tmp_path)


@pytest.mark.parametrize(
    ("kind", "first", "name", "cause"),
    [
        (ALBUM, None, "notes.txt", "is no album"),
        (PAGE, None, "table.csv", "table.csv is not from a page"),
        (PAGE, None, ".lock", "would be emptied"),
        (PAGE, PAGE, "table.csv", "table.csv has been edited"),
        (ALBUM, ALBUM, "table.csv", "table.csv has been edited"),
    ],
)
def test_a_users_file_is_refused_before_anything_is_written(tmp_path, kind, first, name, cause):
    if first:
        write(tmp_path, first)
    (tmp_path / name).write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(YukonError, match=cause):
        write(tmp_path, kind)
    assert contents(tmp_path) == before


def test_outputs_may_lie_among_other_files(tmp_path):
    for name in "paper.tex", ".partial-draft":
        Path(tmp_path, name).write_text("mine")
    write(tmp_path, PAGE)
    assert {b"mine"} == {contents(tmp_path)[name] for name in ("paper.tex", ".partial-draft")}
