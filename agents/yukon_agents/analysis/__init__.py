"""Questions about a position or a game."""
