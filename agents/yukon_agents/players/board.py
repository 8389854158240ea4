"""`ppo-board`: card-net, which sees the plain board and chooses plain moves."""

from yukon_agents.agent import Agent
from yukon_agents.networks.runs import SHIPPED, Run
from yukon_agents.players.policy import EvaluatorAgent
from yukon_agents.players.registry import built_in


@built_in("ppo-board", version=1, weights=SHIPPED / "ppo-board")
def _ppo_board() -> Agent:
    return EvaluatorAgent(Run.read(SHIPPED / "ppo-board"))
