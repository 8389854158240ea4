"""Cards, moves, boards and deals as checked Python values and as text."""
