"""The outlook: a heuristic value, from playouts of a simplified game under guesses at the unseen cards."""
