"""Defaults that depend on the network or the algorithm. The defaults of `TrainConfig` suit the scorer on plans."""

from collections.abc import Mapping

from yukon_agents.networks.cards import CARD_NET
from yukon_env.observations.registry import OBSERVATIONS

CARD_NET_HIDDEN = (32, 32, 32)
FOR_CARD_NET = {
    "observation": "board",
    "hidden": CARD_NET_HIDDEN,
    "games": 128,
    "rollout": 16,
    "batch_size": 256,
    "learning_rate": 4e-3,
    "gamma": 0.995,
    "gae_lambda": 0.7,
    "entropy": 0.03,
    "value_weight": 2.0,
    "overlap": True,
    "evaluations": 2,
}
# Cautious defaults, for the MLP and for users' networks.
FOR_OTHER_NETWORKS = {
    "games": 512,
    "rollout": 32,
    "batch_size": 512,
    "optimizer": "adam",
    "learning_rate": 2e-3,
    "gae_lambda": 0.9,
    "entropy": 0.08,
    "value_weight": 2.0,
}
FOR_SCORER_ON_MOVES = {"gae_lambda": 0.9, "entropy": 0.03, "value_weight": 2.0}
FOR_IMITATION = {"reward": "win", "batch_size": 256, "learning_rate": 4e-3, "value_weight": 2.0, "evaluations": 2}


def _has_rows(observation: object) -> bool:
    return any(kind.rows and observation in (name, name.removesuffix("-v1")) for name, kind in OBSERVATIONS.items())


def network_defaults(given: Mapping[str, object]) -> dict[str, object]:
    """Return the defaults that replace those of `TrainConfig`, for the given settings, which are not checked yet."""
    policy, actions, defaults = given.get("policy", "auto"), given.get("actions", "auto"), dict[str, object]()
    if actions in ("moves", "plans", "plans-v2"):
        defaults["observation"] = actions if policy in ("auto", "scorer") else "board"
    if policy == CARD_NET:
        defaults |= FOR_CARD_NET
    elif policy not in ("auto", "scorer") or not _has_rows(given.get("observation", "moves")):
        defaults |= FOR_OTHER_NETWORKS
    elif given.get("observation", actions) in ("moves", "moves-v1"):
        defaults |= FOR_SCORER_ON_MOVES
    return defaults | (FOR_IMITATION if given.get("imitate") else {})
