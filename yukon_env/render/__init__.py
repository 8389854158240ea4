"""Text and pictures of what a player sees. pygame is imported only for pictures."""
