"""Storage that is full or blocked, and the statistics and games in a file."""

import json
from pathlib import Path

from page_helpers import (
    PHONE,
    assert_in_view,
    click,
    click_notice,
    expect,
    expect_moves,
    expect_notice,
    from_menu,
    nearly_won,
    open_deal,
    play,
    press,
    sample,
    saved,
    settle,
    solution,
    stored,
    tally,
)

FILL = """() => {
  for (let size = 2 ** 23, n = 0; size >= 1; n++) {
    try { localStorage[String.fromCharCode(256 + n)] = "x".repeat(size - 1); } catch { size >>= 1; }
  }
}"""


def test_full_storage_makes_room_from_the_oldest_games(visit):
    games = [{"id": str(n), "deal": "2", "moves": solution(2), "counted": True, "won": True} for n in range(8)]
    page = visit("?deal=17", {"yukon.games": json.dumps({"format": 2, "games": games})})
    page.evaluate(FILL)
    play(page, "AD>F")
    expect_notice(page, "made room")
    press(page, "n")
    page.reload()
    click_notice(page, "Back to that game")
    expect_moves(page, 1)
    kept = [game["id"] for game in stored(page, "games")["games"] if game["won"]]
    assert tally(page) == (1, 0, 0) and kept == [*"01234567"][: len(kept)] and 5 <= len(kept) < 8


def test_storage_with_no_room_to_make_says_so_and_counts_no_game_twice(visit):
    page = visit("", nearly_won(streak=3))
    page.evaluate(FILL)
    press(page, "a")
    expect_notice(page, "cannot keep this game")
    page.evaluate("Object.keys(localStorage).forEach((key) => key.length == 1 && localStorage.removeItem(key))")
    page.reload()
    press(page, "a")
    assert tally(page) == (4, 4, 4)


def test_blocked_storage_says_so_and_the_game_can_be_saved_to_a_file(visit, address):
    page = visit("icon.svg").context.new_page()
    with page:
        page.add_init_script("Object.defineProperty(window, 'localStorage', { get() { throw new Error('no'); } })")
        page.goto(f"{address}?deal=2")
        settle(page)
        play(page, "AS>F")
        press(page, "n")
        expect_notice(page, "cannot keep this game")
        assert "is kept" not in page.inner_text("#notice")
        with page.expect_download() as download:
            click_notice(page, "Save to a file")
        assert json.loads(download.value.path().read_text())["items"]["games"]["games"][1]["moves"] == ["AS>F"]


def load(page, text):
    page.evaluate("document.getElementById('transfer-result').textContent = ''")
    page.set_input_files("#saved-file", {"name": "<i>.json", "mimeType": "text/plain", "buffer": text.encode()})
    expect(page.locator("#transfer-result")).not_to_be_empty()
    return page.inner_text("#transfer-result")


def save(page):
    with page.expect_download() as download:
        click(page, "#save-file")
    return Path(download.value.path()).read_text()


def test_statistics_and_games_move_to_a_new_phone_and_back(visit):
    old = visit("", sample(2))
    from_menu(old, "#open-statistics")
    file, figures = save(old), old.inner_text("#graded-statistics")

    phone = visit("", saved(580, solution(580)[:1], streak=2), **PHONE)
    from_menu(phone, "#open-statistics")
    assert_in_view(phone, "#statistics-dialog button")
    before, ours = phone.evaluate("({...localStorage})"), json.loads(file)
    damaged = ours | {"items": ours["items"] | {"statistics": {"played": -1}}}
    for text, cause in [
        ("", "not a whole file"),
        ('{"games": []}', "not a whole file"),
        (file[:-9], "not a whole file"),
        (json.dumps(ours | {"format": 4}), "newer"),
        (json.dumps(damaged), "damaged"),
    ]:
        assert cause in load(phone, text)
    assert phone.evaluate("({...localStorage})") == before

    assert "Added 11 to the games played, and 4 " in load(phone, "\ufeff" + file.replace(",", ",\r\n"))
    assert "Added 0 to the games played, and 0 " in load(phone, file)
    assert tally(phone) == (12, 6, 2) and phone.inner_text("#graded-statistics") == figures
    assert "Added 3 to the games played, and 1 " in load(old, save(phone))
    assert tally(old) == (12, 6, 2)
    press(phone, "Escape")
    play(phone, solution(580)[1])
    open_deal(phone, 2)
    expect_moves(phone, 2)
    assert tally(phone) == (12, 6, 2)
