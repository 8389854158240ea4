"""The former names of abstract_games.py, until its callers have switched."""

from yukon_agents.solver.abstract_games import AbstractGames, Node, linked_and_covered, problems_of

__all__ = ["CountedGames", "Line", "linked_and_covered", "setups_of"]
Line, setups_of = Node, problems_of


class CountedGames(AbstractGames):
    """The former name."""

    longer = AbstractGames.children
