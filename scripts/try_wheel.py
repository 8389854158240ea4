"""Build the wheel, install it outside the checkout, and use the commands from there."""

import os
import subprocess
import sys
import tempfile
import urllib.request
from pathlib import Path

PROJECT = Path(__file__).parents[1]


def main(scratch: Path) -> None:
    pip, site = [sys.executable, "-m", "pip", "--quiet"], scratch / "site"
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", scratch, PROJECT], check=True)
    subprocess.run([*pip, "install", "--no-deps", "--target", site, *scratch.glob("*.whl")], check=True)
    installed = sorted(site.rglob("*"))
    os.environ |= {"PYTHONPATH": str(site), "PYTHONDONTWRITEBYTECODE": "1"}
    os.chdir(scratch)
    modules = "import yukon_env as a, yukon_agents as b, yukon_experiments as c; print(a, b, c)"
    assert subprocess.check_output([sys.executable, "-c", modules], text=True).count(site.name + os.sep + "yukon_") == 3

    yukon = [sys.executable, "-m", "yukon_experiments"]
    for command in (
        "train --out run --steps 1 --games 16 --evaluation-games 10",
        "bench --agents run,ppo,search@budget=8,solver --deals 1-2 --out bench",
        "watch --replay bench --gif game.gif",
    ):
        subprocess.run([*yukon, *command.split()], check=True)
    with subprocess.Popen([*yukon, "play", "--port", "0", "--no-browser"], stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            address = server.stdout.readline().strip()
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            assert all(direct.open(address + file, timeout=30).read() for file in ("", "main.js", "style.css"))
        finally:
            server.terminate()
    assert sorted(site.rglob("*")) == installed, "the commands wrote into the installation"
    print("The wheel works.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        try:
            main(Path(folder))
        finally:
            os.chdir(PROJECT)
