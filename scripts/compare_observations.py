"""Train each observation's recipe under three seeds, and benchmark the runs. It resumes where it was stopped."""

from pathlib import Path

from yukon_experiments import bench, train
from yukon_experiments.training.config import make_config, read_recipe

RECIPES = Path(__file__).parents[1] / "experiments/configs/observations"
OUT = Path("results/observations")


def main() -> None:
    runs = {}
    for recipe in sorted(RECIPES.glob("*.toml")):
        for seed in range(3):
            runs[f"{recipe.stem}-{seed}"] = out = OUT / f"{recipe.stem}-{seed}"
            if not (out / "result.json").exists():
                train(make_config(read_recipe(recipe) | {"out": out, "seed": seed}), resume=out.exists())
    print(bench(runs, "1-500", out=OUT / "bench"))


if __name__ == "__main__":
    main()
