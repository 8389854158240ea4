import runpy
import shutil
import subprocess
from pathlib import Path

import pytest

from helpers import PROJECT
from yukon_experiments.support import provenance

FILE = "experiments/yukon_experiments/support/provenance.py"


def git(folder, *words):
    if not shutil.which("git"):
        pytest.skip("no git on PATH")
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    return subprocess.check_output(["git", *author, "-C", folder, *words], text=True).strip()


def committed(folder):
    folder.mkdir(exist_ok=True)
    (folder / "notes.txt").write_text(folder.name)
    git(folder, "init", "--quiet")
    git(folder, "add", ".")
    git(folder, "commit", "--quiet", "--message", "First")
    return git(folder, "rev-parse", "HEAD")


def copied(file):
    file.parent.mkdir(parents=True)
    return Path(shutil.copy(PROJECT / FILE, file))


def commit_seen_by(file):
    return runpy.run_path(file)["versions"]().get("commit")


def test_a_checkout_names_its_commit_and_its_changes(tmp_path):
    file = copied(tmp_path / FILE)
    head = committed(tmp_path)
    (tmp_path / "my-results.csv").touch()
    assert commit_seen_by(file) == head
    file.with_name("new.py").touch()
    assert commit_seen_by(file) == f"{head}-dirty"
    file.with_name("new.py").unlink()
    (tmp_path / "notes.txt").write_text("edited")
    assert commit_seen_by(file) == f"{head}-dirty"


def test_a_worktree_names_its_own_commit_whatever_repository_the_user_works_in(tmp_path, monkeypatch):
    copied(tmp_path / "clone" / FILE)
    head = committed(tmp_path / "clone")
    git(tmp_path / "clone", "worktree", "add", "--quiet", tmp_path / "tree")
    git(tmp_path / "clone", "commit", "--quiet", "--allow-empty", "--message", "Later")
    committed(tmp_path / "users")
    monkeypatch.chdir(tmp_path / "users")
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "users/.git"))
    assert commit_seen_by(tmp_path / "tree" / FILE) == head


@pytest.mark.parametrize("place", [f"vendor/yukon/{FILE}", "lib/yukon_experiments/support/provenance.py"])
def test_a_copy_in_a_users_repository_does_not_take_its_commit(tmp_path, place):
    file = copied(tmp_path / place)
    committed(tmp_path)
    assert commit_seen_by(file) is None
    assert commit_seen_by(copied(tmp_path / FILE)) is None
    file.with_name("commit.txt").write_text("0123abc")
    assert commit_seen_by(file) == "0123abc"


def test_without_git_the_commit_is_unknown(tmp_path, monkeypatch):
    file = copied(tmp_path / FILE)
    committed(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert commit_seen_by(file) is None


def test_the_command_and_the_citation_give_the_same_version(yukon, monkeypatch):
    monkeypatch.setattr(provenance, "commit", lambda: "0123abc")
    name, version, commit = yukon("--version").split(maxsplit=2)
    assert (name, commit) == ("yukon", "(commit 0123abc)\n")
    assert f"\nversion: {version}\n" in (PROJECT / "CITATION.cff").read_text()
