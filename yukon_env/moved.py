"""Release 1's module paths, for programs and pickles that name them."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

_INTO_FOLDER = {
    "yukon_env.native": "jit bits lanes",
    "yukon_env.core": "cards rules stuck plans reach",
    "yukon_env.text": "notation board_text deals",
    "yukon_env.observations.outlook": "guesses lane_sets",
    "yukon_env.envs": "episode vector",
    "yukon_env.render": "drawing card_art window",
    "yukon_agents.solver": "dive rivals shorten verdicts",
    "yukon_agents.networks": "runs",
    "yukon_agents.search": "race rollouts",
    "yukon_agents.players": "baselines policy",
    "yukon_experiments.games": "deal_lists imitation playing records solving",
    "yukon_experiments.support": "intervals storage",
    "yukon_experiments.benchmark": "speed",
}
# Each old module, with the modules of its package that hold its names.
MODULES = {
    "yukon_env.board": "text.board text.view",
    "yukon_env.card_features": "observations.cards observations.board",
    "yukon_env.encodings": "observations.registry observations.board observations.cards observations.moves moved",
    "yukon_env.move_features": "observations.moves",
    "yukon_env.outlook": "observations.outlook.playout",
    "yukon_env.env": "envs.single",
    "yukon_env.tables": "envs.batch envs.options observations.registry",
    "yukon_env.rendering": "render.modes",
    "yukon_agents.network": "networks.scorer",
    "yukon_agents.learned": "players.policy players.searching players.racing",
    "yukon_experiments.spreading": "support.workers",
} | {
    f"{folder.partition('.')[0]}.{name}": f"{folder.partition('.')[2]}.{name}"
    for folder, names in _INTO_FOLDER.items()
    for name in names.split()
}
_RENAMED = {"Tables": "Batch", "DESK": "SETTINGS", "SEAT": "EPISODE", "circle_room": "circle_scratch"}
_RENAMED |= {f"{kind}_ROOM": f"{kind}_SCRATCH" for kind in ("GUESS", "FEATURE", "PLAN", "SEARCH")}
_RENAMED |= {"ScorerAgent": "EvaluatorAgent", "ChoosingAgent": "EvaluatorAgent"}
# The tables that the registry of observations replaces.
ENCODINGS = ("board-v1", "cards-v1", "moves-v1", "plans-v1", "plans-v2")
OF_PLANS = {"plans-v1": "plans", "plans-v2": "plans-v2"}
FEATURE_SHAPES = {"cards-v1": (52, 21), "moves-v1": (20, 147), "plans-v1": (20, 147), "plans-v2": (20, 163)}


class _OldModule(ModuleType):
    def __getattr__(self, name: str) -> Any:
        package = self.__name__.partition(".")[0]
        homes = [vars(import_module(f"{package}.{home}")) for home in MODULES[self.__name__].split()]
        if name == "__all__":
            return [key for home in homes for key in home if not key.startswith("_")]
        for home in homes:
            if (key := _RENAMED.get(name, name)) in home and not key.startswith("__"):
                return home[key]
        raise AttributeError(f"module {self.__name__!r} has no attribute {name!r}")


class _Importer:
    def find_spec(self, name: str, *_: Any) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in MODULES else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return _OldModule(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        pass


def install() -> None:
    sys.meta_path.append(_Importer())
