"""The browser game: a page, and the server that knows the rules."""
