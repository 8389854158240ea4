"""Boards whose columns stand side by side, as other programs print them."""

from itertools import zip_longest

import pytest

from helpers import LONG_WAYS_HOME
from yukon_env import Game, NotationError, View

SEVEN_ROWS = """Foundations: C-7 D-7 H-7 S-7
KC QD
:
KD QC JD TC 9D 8C 8H
KH QS JH
<TD> KS QH
JC TH 9C 8D
<JS> <TS> 9H 8S 9S
"""
BOARDS = {
    "deal": Game(77).text(),
    "endgame": LONG_WAYS_HOME[1],
    "seven rows": SEVEN_ROWS,
    "all face up": SEVEN_ROWS.replace("<", "").replace(">", ""),
}


def glyph(card):
    rank = "A23456789TJQK".index(card[0]) + 1
    return chr(0x1F0A0 + 16 * "SHDC".index(card[1]) + rank + (rank > 11))


def cells(view, mark, empty="", name=str):
    lines = view.text().splitlines()[-7:]
    return [[mark if "?" in w else name(w) for w in line.split()] if line != ":" else [empty] for line in lines]


def rows(*arguments):
    return [list(row) for row in zip_longest(*cells(*arguments), fillvalue="")]


def tops(view, name=str):
    return [name("A23456789TJQK"[n - 1] + suit) if n else "[]" for n, suit in zip(view.home, "CDHS", strict=True)]


def home(view, name=str):
    return "Foundations: " + " ".join(top for top in tops(view, name) if top != "[]")


def spaced(table, align=str.ljust):
    return ["".join(align(cell, 6) for cell in row).rstrip() for row in table]


def beside(view):
    table = rows(view, "[]")
    return [
        row + (["", tops(view)[n // 2], f"F{n // 2 + 1}"] * (n % 2 == 0) if n < 7 else [])
        for n, row in enumerate(table)
    ]


def bars(row):
    return f"| {' | '.join(row)} |"


def ten(card):
    return card.replace("T", "10")


LABELS = [f"C{n}" for n in range(1, 8)]
FORMS = {
    "brackets": lambda v: [home(v), *spaced(rows(v, "[ ]"))],
    "to the right": lambda v: [home(v), *spaced(rows(v, "??", "--", ten), str.rjust)],
    "glyphs": lambda v: [home(v, glyph), *spaced(rows(v, "🂠", "", glyph))],
    "glyphs by line": lambda v: [home(v, glyph), *map("".join, cells(v, "🂠", ":", glyph))],
    "ruled headings": lambda v: [
        *("--- Foundations ---", "\t".join(tops(v)), "--- Tableau Piles ---"),
        *(*map("\t".join, rows(v, "##", "[]")), "=" * 30),
    ],
    "foundations beside": lambda v: ["\t".join(LABELS), "", *map("\t".join, beside(v))],
    "foundations beside, spaced": lambda v: spaced([LABELS, *beside(v)]),
    "foundations above": lambda v: spaced([tops(v), list("1234567"), *rows(v, "XX")]),
    "numbered rows": lambda v: [home(v), *spaced([["", *LABELS], *([str(n), *r] for n, r in enumerate(rows(v, "#")))])],
    "markdown": lambda v: [bars(LABELS), bars(["---"] * 7), *map(bars, rows(v, "?")), "", home(v)],
    "spreadsheet": lambda v: [home(v), *map(",".join, rows(v, "X"))],
}


@pytest.mark.parametrize("board", BOARDS)
@pytest.mark.parametrize("form", FORMS)
def test_it_reads_as_the_clean_board(form, board):
    view = Game(BOARDS[board]).view()
    assert View.of("\n".join(FORMS[form](view))) == view


def test_a_table_that_names_every_card_is_a_game():
    columns = [line.split() for line in BOARDS["deal"].splitlines()]
    assert Game("\n".join(spaced(zip_longest(*columns, fillvalue="")))).text() == BOARDS["deal"]


@pytest.mark.parametrize("title", ["# deal 77", "# X", "Yukon - 77"])
def test_indented_lines_under_a_title_are_no_table(title):
    lines = [title, *(f"      {line}" for line in BOARDS["deal"].splitlines())]
    assert Game("\n".join(lines)).text() == BOARDS["deal"]


DEAL = Game(77).view()
TABLE, DECK = rows(DEAL, "[ ]"), [rank + suit for rank in "A23456789TJQK" for suit in "CDHS"]


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (DECK, "a deck of 52 cards on 52 lines"),
        ([" ".join(DECK)], "a deck of 52 cards on 1 line,"),
        (spaced([*TABLE[:-1], [*TABLE[-1][:6], "1X"]]), "line 11: '1X' in column 7 is not a valid card"),
        (spaced(TABLE[:-1]), "21 face-down cards, but 22 cards are unseen"),
        ([" ".join(filter(None, row)) for row in TABLE], "lost its spaces"),
        (spaced([LABELS, *([*row, "", "AC"] for row in TABLE)]), "11 cards stand to the right of column 7"),
        (["Foundations: C-K D-K H-K S-T", f"KS{'[ ]':>25}", f"{'JS':>26}"], "unclear which"),
        (SEVEN_ROWS.replace(":\n", "").splitlines(), "needs 7 columns .* has 6"),
    ],
)
def test_what_cannot_be_read_gets_its_cause(lines, cause):
    with pytest.raises(NotationError, match=cause):
        View.of("\n".join(lines))
