"""The `yukon` commands in the manual run, in the order of each page and on a small scale."""

import argparse
import importlib
import re
import shlex
import shutil
from pathlib import Path

import pytest

from helpers import PROJECT
from yukon_env import Game
from yukon_experiments import TrainConfig, bench, train
from yukon_experiments.cli import main

PAGES = {file.name: file.read_text("utf-8") for file in [PROJECT / "README.md", *sorted(PROJECT.glob("docs/*.md"))]}
COMMANDS = {
    name: [
        shlex.split(line, comments=True)[1:]
        for block in re.findall(r"```sh\n(.*?)```", text, re.DOTALL)
        for line in block.replace("\\\n", " ").splitlines()
        if line.startswith("yukon ")
    ]
    for name, text in PAGES.items()
}
TINY = {"games": 8, "rollout": 8, "batch_size": 32, "evaluations": 1, "evaluation_games": 2, "threads": 1}
SMALLER = {"--deals": "2", "--games": "2", "--workers": "1", "--seeds": "1", "--nodes": "1000"}
SLOW_OR_ENDLESS = {"play", "--browser", "--scheduler", "speed", "compile"}  # other tests run these


@pytest.fixture(scope="module")
def earlier_work(tmp_path_factory):
    """A run and a benchmark, for the commands that start from what another page made."""
    folder = tmp_path_factory.mktemp("earlier")
    train(TrainConfig(out=folder / "runs", steps=64, **TINY))
    bench(["greedy"], "1-7", out=folder / "results")
    return folder


def on_a_small_scale(words):
    words = [SMALLER.get(before, word) for before, word in zip(["", *words], words, strict=False)]
    words = [re.sub(r"^seconds=.*", "seconds=0.0001", word) for word in words]
    if words[0] == "watch" and {"--text", "--gif"}.isdisjoint(words):
        words.append("--text")  # a window would wait for someone to close it
    if words[0] in ("train", "sweep"):
        for flag in "--minutes", "--steps":
            if flag in words:
                del words[words.index(flag) : words.index(flag) + 2]
        imitates = "--imitate" in words or any("student.toml" in word for word in words)
        settings = {"evaluation_games": 2, "threads": 1} if imitates else TINY
        words += ["--steps=64", *(f"--{name.replace('_', '-')}={value}" for name, value in settings.items())]
    return words


def provide_inputs(words, earlier_work):
    for before, word in zip(["", *words], words, strict=False):
        for name in word.split(",") if before != "--out" else ():
            if re.fullmatch(r"(runs|results)/[\w-]+", name) and not Path(name).exists():
                shutil.copytree(earlier_work / name.partition("/")[0], name)
            elif name.endswith(".txt"):
                Path(name).write_text(Game(1).text())
            elif name.startswith("experiments/") and not Path(name).exists():
                Path(name).parent.mkdir(parents=True, exist_ok=True)
                (shutil.copytree if (PROJECT / name).is_dir() else shutil.copy)(PROJECT / name, name)


@pytest.mark.parametrize("page", [name for name in PAGES if COMMANDS[name]])
def test_commands(page, earlier_work, no_sandbox, no_reports, monkeypatch, capsys):
    monkeypatch.setenv("MINARI_DATASETS_PATH", "datasets")
    Path("mine.py").write_text("\n".join(re.findall(r"```python\n(.*?)```", PAGES[page], re.DOTALL)))
    for words in COMMANDS[page]:
        parser = argparse.ArgumentParser(allow_abbrev=False)
        importlib.import_module(f"yukon_experiments.commands.{words[0]}").add_arguments(parser)
        parser.parse_args(words[1:])
        if "--minari" in words:
            pytest.importorskip("minari")
        if SLOW_OR_ENDLESS.isdisjoint(words) and not any(word.endswith(".zip") for word in ",".join(words).split(",")):
            provide_inputs(words, earlier_work)
            assert main(on_a_small_scale(words)) == 0, f"yukon {shlex.join(words)}: {capsys.readouterr().err[-500:]}"
