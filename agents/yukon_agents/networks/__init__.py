"""Evaluators: networks as agents and searches see them. None needs torch."""
