from pathlib import Path

import pytest

from yukon_experiments.support import storage
from yukon_experiments.support.storage import replacing, write_atomically


def test_two_writers_in_one_folder_do_not_meet(tmp_path):
    with replacing(tmp_path / "a.gif") as first:
        first.write(b"first")
        write_atomically(tmp_path / "b.gif", b"second")
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == {"a.gif": b"first", "b.gif": b"second"}


def test_a_file_that_another_process_has_open_is_replaced_once_it_is_closed(tmp_path, monkeypatch):
    def replace_as_on_windows(source, target):
        if refusals:
            raise refusals.pop()
        return usual(source, target)

    usual, file = Path.replace, tmp_path / "weights"
    monkeypatch.setattr(Path, "replace", replace_as_on_windows)
    monkeypatch.setattr(storage, "_RETRY_SECONDS", (0, 0, 0))
    refusals = [PermissionError(13, "Access is denied")] * 3
    write_atomically(file, "first")
    refusals = [PermissionError(13, "Access is denied")] * 4
    with pytest.raises(PermissionError, match="weights"):
        write_atomically(file, "second")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["first"]
