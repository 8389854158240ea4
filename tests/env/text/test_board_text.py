import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import NEARLY_WON
from plain import small_position
from yukon_env import Game, NotationError, View, YukonError, read_board

DEAL_1 = """\
3D
<JD> AS QH TD 7D 8C
<2D> <7C> AH 4H 4S 6D TC
<9H> <5H> <5S> 3C AC TH 8S 6S
<JC> <KD> <AD> <3H> 4C 4D 8H 8D 9C
<5D> <KC> <QC> <2S> <9D> 5C 7S 2C QS 2H
<7H> <9S> <KH> <KS> <QD> <JS> TS 3S JH 6C 6H
"""


def each_line(pattern):
    def change(text):
        lines = text.splitlines()
        head = [line for line in lines if line.startswith("Found")]
        return "\n".join(head + [pattern.format(line, n=n) for n, line in enumerate(lines[len(head) :], 1)])

    return change


def barred(text):
    return text.replace("<", "|").replace(">", "")


def labelled(text, labels, reverse=False):
    lines = text.splitlines()
    columns = [f"{label} {line.strip(':')}" for label, line in zip(labels, lines[-7:], strict=True)]
    return "\n".join(lines[:-7] + columns[:: -1 if reverse else 1])


FORMS = {
    "lower case": str.lower,
    "10 for T": lambda text: text.replace("T", "10"),
    "symbols": lambda text: text.replace("C", "♣").replace("D", "♦\ufe0f").replace("H", "♡").replace("S", "♠"),
    "commas": lambda text: text.replace(" ", ", "),
    "tabs": lambda text: text.replace(" ", "\t"),
    "hard spaces": lambda text: text.replace(" ", "\xa0"),
    "spreadsheet": lambda text: '"' + text.replace(" ", '";"').replace("\n", '";;\n"')[:-1] + ";;;\n",
    "Windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "old Mac": lambda text: text.replace("\n", "\r"),
    "blank lines": lambda text: "\n" + text.replace("\n", "  \n\n"),
    "title and note": lambda text: f"Yukon deal 10, as dealt\n{text}Good luck!",
    "comments": lambda text: "# AS KH\n" + text.replace("\n", " // 3D\n"),
    "colons": lambda text: each_line(": {}")(text).replace(": :", ":"),
    "numbered": lambda text: each_line("Column {n}: {}")(text).replace(": :", ":"),
    "bars between": lambda text: text.replace(" ", "|"),
    "table": lambda text: each_line("| {} |")(text.replace(" ", " | ")),
    "margin": each_line("|{}"),
    "KPat": barred,
    "KPat, tight": lambda text: barred(text).replace(" |", "|"),
    "KPat, labelled": lambda text: labelled(barred(text), [f"Play{n}:" for n in range(7)]),
    "backwards": lambda text: labelled(text, [f"{n}:" for n in range(1, 8)], reverse=True),
    "tight": lambda text: text.replace("> ", ">"),
}


def test_deal_1_is_pysolfcs():
    assert Game(1).text() == DEAL_1


@pytest.mark.parametrize("clean", [DEAL_1, NEARLY_WON], ids=["deal", "ending"])
@pytest.mark.parametrize("form", FORMS)
def test_files_as_people_save_them(form, clean, tmp_path):
    (tmp_path / "board").write_bytes(FORMS[form](clean).encode())
    assert read_board(tmp_path / "board") == clean


@pytest.mark.parametrize(
    "line", ["Founds: S-J H-J D-J C-J", "foundations: JC JD JH JS", "Foundations C - J, D-J, H-J, S-J"]
)
def test_foundations_as_people_write_them(line):
    assert Game(line + NEARLY_WON[NEARLY_WON.index("\n") :]).text() == NEARLY_WON


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        (DEAL_1.replace("6H", "3D"), "more than once: 3D; missing: 6H"),
        (DEAL_1.replace("AH", "1H"), "line 3: '1H' is not a valid card"),
        (DEAL_1.replace("3D", "3X"), "has 6; line 1, '3X', was taken for a title"),
        (DEAL_1.replace("3D", "<3D>"), "line 1: the column ends with face-down <3D>"),
        (DEAL_1.replace("QH", "<QH>"), "line 2: face-down <QH> lies on a face-up card"),
        (DEAL_1.replace("<JD>", "<JD"), "line 2: '<' is not a valid card"),
        (DEAL_1 + ":", "has 8"),
        ("Foundations: H-A\n" + DEAL_1, "more than once: AH"),
        ("Foundations: H-14\n" + DEAL_1, "line 1: 'H-14' is not a valid foundation"),
        ("Foundations: H-0 H-0\n" + DEAL_1, "line 1: the foundation of H is given twice"),
        (DEAL_1 * 200, "limit"),
        (labelled(DEAL_1, ["1:", "2:", "3:", "3:", "5:", "6:", "7:"]), "each once"),
        (labelled(DEAL_1, ["7:", *[""] * 6]), "each once"),
        (DEAL_1.replace("<JD>", "JD |").replace("<", "").replace(">", ""), "line 2: it is unclear what the bars"),
        (barred(DEAL_1).replace("QH", "|QH"), "line 2: it is unclear what the bars"),
        (DEAL_1.replace("<JD>", "<??>"), "the real cards are needed"),
    ],
    ids=range(17),
)
def test_a_broken_board_names_the_cause(text, cause):
    with pytest.raises(NotationError, match=cause):
        Game(text)


def test_unreadable_files(tmp_path):
    (tmp_path / "wide").write_text(DEAL_1, "utf-16")
    (tmp_path / "huge").write_text(DEAL_1 * 1000)
    for name, cause in {"wide": "UTF-8", "huge": "limit", "absent": "No such file"}.items():
        with pytest.raises(YukonError, match=f"{name}: .*{cause}"):
            read_board(tmp_path / name)


@given(st.integers(0, 2**32))
def test_text_round_trips(seed):
    text = small_position(seed).text()
    assert Game(text).text() == text


@given(st.integers(0, len(DEAL_1)), st.integers(0, 4), st.text("<>: \n,AKT10CDHS#é\0", max_size=4))
def test_a_slip_of_the_hand_is_refused_or_leaves_a_whole_board(place, removed, inserted):
    try:
        text = Game(DEAL_1[:place] + inserted + DEAL_1[place + removed :]).text()
    except NotationError as error:
        assert "\n" not in str(error)
    else:
        assert text.replace("<", "").replace(">", "").split() == DEAL_1.replace("<", "").replace(">", "").split()


@given(st.integers(0, 2**32))
def test_a_view_is_the_same_from_every_source_and_round_trips(seed):
    game = Game(small_position(seed).text())
    view = game.view()
    assert view == View.of(game.observe()) == View.of(game.text()) == View.of(view.text()) == View.of(view.filled())
    assert view.text().count("<??>") == game.face_down == view.text().count("<")


def test_a_view_that_cannot_be_is_refused():
    with pytest.raises(YukonError, match="22 face-down cards, but 21"):
        View.of(DEAL_1.replace("<JD>", "<??> <??>"))


def test_deal_numbers_as_pysolfc_shows_them():
    for shown, number in {"#ms580": 580, "MS580": 580, " #987654 ": 987654, "7": 7}.items():
        assert Game(shown).text() == Game(number).text()
    with pytest.raises(YukonError, match="different deal"):
        Game("#ms32001")


@pytest.mark.parametrize("shown", ["1,234,567", "1 234 567", "1'234'567", "1.234.567", "#12-34567", "1_234_567"])
def test_a_deal_number_may_have_separators(shown):
    assert Game(shown).text() == Game(1234567).text()
