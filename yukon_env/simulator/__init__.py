"""Yukon as a fair player meets it: a game of chance, for many positions in one compiled call."""
