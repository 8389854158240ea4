"""Build the wheel, install it outside the checkout, and use the commands from there."""

import argparse
import os
import subprocess
import sys
import tempfile
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]
PACKAGES = ("yukon_env", "agents/yukon_agents", "experiments/yukon_experiments")
YUKON = [sys.executable, "-m", "yukon_experiments"]


def yukon(*commands: str) -> None:
    """Run `yukon` commands, one after another."""
    for command in commands:
        subprocess.run([*YUKON, *command.split()], check=True)


def python(code: str) -> str:
    """Run Python code in a new process, and return its output."""
    return subprocess.check_output([sys.executable, "-c", code], text=True)


def git(*words: str) -> list[str]:
    """Run git in the project, and return the lines of its output."""
    return subprocess.check_output(["git", *words], cwd=PROJECT, text=True).splitlines()


def check_installation(site: Path) -> None:
    """Assert that Python imports this installation, and that it has every file and knows its commit."""
    modules = python("import yukon_env as a, yukon_agents as b, yukon_experiments as c; print(a, b, c)")
    assert modules.count(site.name + os.sep + "yukon_") == 3, modules
    if (PROJECT / ".git").exists():
        for package in PACKAGES:
            files = [file for file in git("-C", package, "ls-files") if (PROJECT / package / file).exists()]
            assert not (missing := [file for file in files if not (site / Path(package).name / file).exists()]), missing
        assert git("rev-parse", "HEAD")[0] in subprocess.check_output([*YUKON, "--version"], text=True)


def train_and_compare() -> None:
    """Train briefly, and benchmark the run."""
    yukon(
        "train --out run --steps 1 --games 16 --evaluation-games 10",
        "bench --agents run,ppo,search@budget=8,solver --deals 1-2 --out bench",
    )


def watch_and_play() -> None:
    """Watch a game as a notebook would, and fetch the page's files from the server."""
    notebook = "from yukon_experiments import watch; print(watch('greedy', 1, gif='game.gif')._repr_html_())"
    assert "<iframe" in python(notebook) and Path("game.gif").stat().st_size
    with subprocess.Popen([*YUKON, "play", "--port", "0", "--no-browser"], stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            address = server.stdout.readline().strip()
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            assert all(direct.open(address + file, timeout=60).read() for file in ("", "main.js", "style.css"))
        finally:
            server.terminate()


def use_extras() -> None:
    """Export to Minari, and benchmark on a Dask cluster."""
    yukon("record --agent greedy --games 2 --out games --minari yukon/greedy-v0")
    python("import minari; minari.load_dataset('yukon/greedy-v0').recover_environment().reset()")
    python(
        "from distributed import LocalCluster; from yukon_experiments import bench\n"
        "with LocalCluster(n_workers=1, host='127.0.0.1', dashboard_address='127.0.0.1:0') as cluster:\n"
        "    bench(['greedy'], '1-2', scheduler=cluster.scheduler_address)"
    )


def main(scratch: Path) -> None:
    """Build and install the wheel in a scratch folder, and run the jobs there."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--git", action="store_true", help="install the last commit from its git URL")
    parser.add_argument("--extras", action="store_true", help="also use Minari and Dask")
    arguments = parser.parse_args()

    site, source = scratch / "site", f"git+{PROJECT.as_uri()}" if arguments.git else PROJECT
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", scratch, source], check=True)
    subprocess.run([*pip, "install", "--no-deps", "--target", site, *scratch.glob("*.whl")], check=True)
    installed = sorted(site.rglob("*"))
    os.environ |= {"PYTHONPATH": str(site), "PYTHONDONTWRITEBYTECODE": "1", "MINARI_DATASETS_PATH": "datasets"}
    jobs = [train_and_compare, watch_and_play, lambda: check_installation(site)] + [use_extras] * arguments.extras
    with chdir(scratch), ThreadPoolExecutor(2) as pool:
        for job in [pool.submit(job) for job in jobs]:
            job.result()
    assert sorted(site.rglob("*")) == installed, "the commands wrote into the installation"
    print("The wheel works.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
