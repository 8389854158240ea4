"""Single games: choosing, playing, solving and storing them."""
