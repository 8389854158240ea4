import pygame

from plain import DECK
from yukon_env import Game
from yukon_env.render import card_art, drawing


def test_nothing_shows_through_a_card():
    for art in (card_art.face(38), card_art.back()):
        assert (pygame.surfarray.array_alpha(art)[4:-4, 4:-4] == 255).all()


def test_the_longest_column_fits_the_picture():
    sprites = drawing.lay_out(Game(" ".join(DECK) + "\n:" * 6).observe())
    assert sprites[-1].y + 26 <= drawing.SIZE[1] and min(sprite.strip for sprite in sprites) >= 10
