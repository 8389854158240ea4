"""Watching a game: in a window, as a GIF, or in the terminal."""
