"""The outlook: a simplified game, played under many guesses at the face-down cards at once."""
