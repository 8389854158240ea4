import hashlib
import json
import shutil
from pathlib import Path

import pytest

from yukon_env import YukonError
from yukon_experiments.support.folders import FolderKind, check_folder, claimed


def read_header(folder):
    if not (folder / "head.json").exists():
        raise YukonError(f"{folder} is not an album")


OUTPUTS = "table.csv", "notes.tex"
ALBUM = FolderKind("album", read_header, OUTPUTS, data=("head.json", "*.jpg"))


def write(folder, text="ours\n"):
    with claimed(folder, ALBUM) as has_work:
        for name in "head.json", *OUTPUTS:
            (folder / name).write_bytes(text.encode())
    return has_work


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir() if file.is_file()}


def test_a_command_replaces_its_own_outputs(tmp_path):
    assert [write(tmp_path / "a", text) for text in "123"] == [False, True, True]
    assert (tmp_path / "a/table.csv").read_text() == "3" and not list(tmp_path.glob("a/backup*"))


@pytest.mark.parametrize(
    ("used", "name", "cause"),
    [
        (False, "cat.jpg", "is not an album"),
        (False, "table.csv", r"not created by yukon: \S*table.csv"),
        (False, ".lock", "not created by yukon"),
        (True, "table.csv", r"modified .*table.csv"),
    ],
)
def test_a_users_file_is_refused_before_anything_is_written(tmp_path, used, name, cause):
    if used:
        write(tmp_path)
    (tmp_path / name).write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(YukonError, match=cause):
        write(tmp_path)
    assert contents(tmp_path) == before


def test_other_files_are_left_alone(tmp_path):
    names = "paper.tex", ".partial-draft", ".DS_Store"
    for name in names:
        Path(tmp_path, name).write_text("mine")
    assert not write(tmp_path)
    assert {contents(tmp_path)[name] for name in names} == {b"mine"}


def test_edits_in_a_copy_without_hidden_files_are_all_named(tmp_path):
    write(tmp_path / "a")
    copy = shutil.copytree(tmp_path / "a", tmp_path / "b", ignore=shutil.ignore_patterns(".*"))
    for name in OUTPUTS:
        (copy / name).write_text("mine")
    with pytest.raises(YukonError, match=r"table\.csv, .*notes\.tex"):
        write(copy)


@pytest.mark.parametrize(("written", "checked_out"), [("a\nb\n", b"a\r\nb\r\n"), ("a\r\nb\r\n", b"a\nb\n")])
def test_line_endings_are_not_an_edit(tmp_path, written, checked_out):
    write(tmp_path, written)
    (tmp_path / "table.csv").write_bytes(checked_out)
    assert write(tmp_path)


def test_outputs_without_checksums_are_backed_up_once(tmp_path):
    write(tmp_path)
    (tmp_path / "album-checksums.json").unlink()
    (tmp_path / "notes.tex").write_text("perhaps mine")
    assert write(tmp_path) and write(tmp_path)
    assert [file.read_text() for file in tmp_path.glob("backup-*/notes.tex")] == ["perhaps mine"]


def test_the_hidden_checksums_of_release_3_still_count(tmp_path):
    (tmp_path / ".yukon-album.json").write_text(json.dumps({"table.csv": hashlib.sha256(b"ours").hexdigest()}))
    (tmp_path / "table.csv").write_text("mine")
    with pytest.raises(YukonError, match="modified"):
        write(tmp_path)
    (tmp_path / "table.csv").write_text("ours")
    write(tmp_path)
    assert not (tmp_path / ".yukon-album.json").exists()


def test_after_a_kill_the_half_written_outputs_are_still_ours(tmp_path):
    write(tmp_path / "a")
    with claimed(tmp_path / "a", ALBUM):
        (tmp_path / "a/table.csv").write_text("newer")
        killed = shutil.copytree(tmp_path / "a", tmp_path / "b", ignore=shutil.ignore_patterns(".lock"))
    assert check_folder(killed, ALBUM)
