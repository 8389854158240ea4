"""Single games: choosing, playing, solving and storing them, and identifying the agents that play them."""
