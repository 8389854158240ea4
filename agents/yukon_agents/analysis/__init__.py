"""Advice on a position, reviews of a game, and the luck adjustment."""
