"""Agents on the same deals: playing, storing, summing up and reporting."""
