from yukon_experiments.support.storage import replacing, write_atomically


def test_two_writers_in_one_folder_do_not_meet(tmp_path):
    with replacing(tmp_path / "a.gif") as first:
        first.write(b"first")
        write_atomically(tmp_path / "b.gif", b"second")
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == {"a.gif": b"first", "b.gif": b"second"}
