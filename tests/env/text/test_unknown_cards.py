"""Boards whose face-down cards are not known, a line a column or side by side."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import NEARLY_WON
from plain import small_position
from yukon_env import Game, NotationError, View
from yukon_env.render.modes import as_text

DEAL = Game(1).text()
UNDER_WAY = "Foundations: C-J D-J H-J S-J\nKC QD\n:\n<QC> <QH> KS\n<KD> KH QS\n:\n:\n:\n"
PICTURE = as_text(View.of(DEAL))


def marked(text, mark):
    return re.sub(r"<..>", mark, text)


def counted(text, pattern):
    return re.sub(r"(<..> )+", lambda run: pattern.format(run[0].count("<")) + " ", text)


def numbered(text):
    *head, columns = text.split("\n", text.startswith("Found"))
    return "\n".join([*head, *(f"{n}: {line.strip(':')}" for n, line in enumerate(columns.splitlines(), 1))])


MARKS = ["??", "<??>", "##", "XX", "xx", "?", "#", "X", "*", "**", "--", "[]", "<>", "[??]", "<##>", "(xx)", "🂠"]
FORMS = {
    "as it is": lambda text: text,
    "lower case": str.lower,
    "commas": lambda text: text.replace(" ", ","),
    "tabs": lambda text: text.replace(" ", "\t"),
    "spreadsheet": lambda text: '\ufeff"' + text.replace(" ", '";"').replace("\n", '";;\r\n"')[:-1],
    "table": lambda text: "\n".join(f"| {line.replace(' ', ' | ')} |" for line in text.splitlines()),
    "numbered": numbered,
    "prose": lambda text: f"## My game\n# What now??\nI am stuck - help?\n{text}* * *\nThanks",
    "comments": lambda text: text.replace("\n", " # seen\n"),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("clean", [DEAL, UNDER_WAY], ids=["deal", "ending"])
def test_every_mark_reads_in_every_form(clean, form):
    for mark in MARKS:
        assert View.of(FORMS[form](marked(clean, mark))) == Game(clean).view(), mark


@pytest.mark.parametrize("pattern", ["({})", "[{}]", "{}x??", "?? x{}", "{} hidden", "({} face down)"])
def test_unknown_cards_may_be_counted(pattern):
    assert View.of(counted(DEAL, pattern)) == View.of(numbered(counted(DEAL, pattern))) == View.of(DEAL)


@pytest.mark.parametrize("empty", ["-", "..", "empty", "(Empty)"])
def test_empty_columns_and_home_as_people_write_them(empty):
    text = marked(UNDER_WAY, "??").replace("\n:", f"\n{empty}").replace("Foundations: C-J D-J", "Home: JC JD")
    assert View.of(text) == View.of(UNDER_WAY)


def test_what_was_a_comment_still_is():
    for text in DEAL, marked(DEAL, "??"):
        assert View.of(f"## AS KH\n# 3D\n{text}") == View.of(DEAL)
    assert Game(f"## AS KH\n{DEAL}").text() == DEAL


def test_some_face_down_cards_may_be_known():
    assert View.of(DEAL.replace("<2D>", "##").replace("<9H>", "??")) == View.of(DEAL)


@given(st.integers(0, 2**32), st.booleans())
def test_our_picture_reads_back(seed, colour):
    view = View.of(small_position(seed).text())
    assert View.of(as_text(view, colour)) == view


@pytest.mark.parametrize(
    "pasted",
    [
        f"ppo, deal 1, after 0 moves\n\n{PICTURE}\nBest moves: AS>2H 50%\nPlays AS>2H",
        "```\r\n" + "".join(f"    {line}  \r\n" for line in PICTURE.splitlines()) + "```",
        PICTURE.split("\n\n")[1],
        PICTURE.replace(" ", "\xa0").lower(),
        "\n".join("\t".join(row[at : at + 2].strip() for at in range(0, 28, 4)) for row in PICTURE.splitlines()[2:]),
        re.sub(r"T([CDHS]) ?", r"10\1", PICTURE),
    ],
    ids=["from watch", "in a message", "without home", "from a page", "from a spreadsheet", "with 10"],
)
def test_the_picture_as_it_is_pasted(pasted):
    assert View.of(pasted) == View.of(DEAL)


def test_a_square_picture_is_not_read_across():
    board = "Foundations: C-T D-T H-9 S-T\nJC JD JH JS QC QD QH\nQS\nKC\nKD\nKH\nKS\nTH\n"
    assert Game(as_text(View.of(board))).text() == board


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (marked(DEAL, "??").replace("6H", "3D"), "3D is there twice: in column 1, and in column 7"),
        (marked(DEAL, "##").replace("6H", "3D"), "3D is there twice"),
        (DEAL.replace("<JD>", "<3D>"), "3D is there twice"),
        ("Home: AH\n" + marked(DEAL, "XX"), "AH is there twice: on its foundation, and in column 3"),
        (marked(DEAL, "##").replace("AH", "## AH"), r"22 face-down cards, but 21 .*column 3 has 3, but is dealt 2"),
        (marked(DEAL, "??").replace("?? AH", "AH"), r"have 0 1 1 3 4 5 6\); missing 1 of AD 2D"),
        (marked(NEARLY_WON, "??").replace(" QD", ""), "missing QD"),
        (marked(DEAL, "??").replace("QH", "??"), r"line 2: face-down <\?\?> lies on a face-up card.*column 2"),
        (marked(DEAL, "??").replace("3D", "??"), "ends with face-down.*column 1"),
        (marked(DEAL, "##").replace("QH", "QX"), "line 2: 'QX' is not a valid card.*column 2"),
        (PICTURE.replace("6H", "3D"), "3D is there twice: in column 1, and in column 7"),
        (PICTURE.replace("QH", "Q"), "line 5: 'Q' in column 2 is not a valid card"),
        (PICTURE.replace("QH", "##"), "line 5: '##' lies on a face-up card in column 2"),
        (PICTURE.replace("3D", "##"), "column 1 ends with a face-down card"),
        (PICTURE.replace("QH", "  "), "line 6: 'TD' lies on no card"),
        (re.sub(" +", " ", PICTURE), "lost its spaces"),
        (PICTURE * 2, "a second picture"),
        ("?? " * 10_000, "limit"),
    ],
    ids=range(18),
)
def test_a_position_that_cannot_be_names_the_card_or_column(text, cause):
    with pytest.raises(NotationError, match=cause):
        View.of(text)


@given(st.integers(0, len(PICTURE)), st.integers(0, 4), st.text("?#X. \n\tAK10H:", max_size=4), st.booleans())
def test_a_slip_is_refused_in_a_line_or_leaves_a_possible_position(place, removed, inserted, side_by_side):
    text = PICTURE if side_by_side else marked(DEAL, "##")
    try:
        view = View.of(text[:place] + inserted + text[place + removed :])
    except NotationError as error:
        assert "\n" not in str(error)
    else:
        assert View.of(view.filled()) == view


@pytest.mark.parametrize("command", ["solve --board", "watch --text --board", "bench --agents ppo --out b --boards"])
def test_what_needs_the_real_cards_says_so(command, yukon, here):
    for text in marked(DEAL, "##"), marked(DEAL, "XX"), PICTURE:
        (here / "seen").write_text(text)
        assert "21 of its face-down cards unknown, but the real cards are needed" in yukon(command, "seen", fails=True)
