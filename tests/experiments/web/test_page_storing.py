"""Storage of earlier formats, storage that is full or blocked, and exported files."""

import json

from page_helpers import (
    PHONE,
    assert_in_view,
    click,
    click_notice,
    expect,
    expect_moves,
    expect_notice,
    export,
    figures,
    from_menu,
    import_file,
    nearly_won,
    open_deal,
    play,
    press,
    record,
    records,
    reload,
    sample,
    saved,
    settle,
    skip_to,
    solution,
    stored,
    tally,
)

from helpers import PROJECT

FILL = """() => {
  for (let size = 2 ** 23, n = 0; size >= 1; n++) {
    try { localStorage[String.fromCharCode(256 + n)] = "x".repeat(size - 1); } catch { size >>= 1; }
  }
}"""
FREE = "Object.keys(localStorage).forEach((key) => key.length == 1 && localStorage.removeItem(key))"
HARD = "#graded-statistics td:last-child"


def exported(number):
    return (PROJECT / f"tests/formats/export-{number}.json").read_text()


def test_storage_of_format_1_opens_whole_and_can_be_reset(visit):
    page = visit("", sample(1), still=True)
    expect_moves(page, 2)
    expect(page.locator("#clock")).to_have_text("0:12")
    expect(page.locator("#mute")).to_have_attribute("aria-pressed", "true")
    play(page, "AD>F")
    assert figures(page) == ["8", "4 (50%)", "3:05", "97", "1", "3", "0"]
    from_menu(page, "#open-statistics")
    assert_in_view(page, "#statistics-dialog button")
    page.once("dialog", lambda dialog: dialog.accept())
    click(page, "#reset-statistics")
    assert tally(page) == (0, 0, 0)


def test_storage_of_format_2_opens_whole(visit):
    page = visit("", sample(2), still=True)
    for game in json.loads(sample(2)["yukon.games"])["games"]:
        del game["order"]
        assert records(page)[game["id"]].items() >= game.items()
    assert tally(page) == (9, 4, 0) and figures(page, HARD) == ["2", "1 (50%)", "6:40", "110", "1", "1", "0"]
    open_deal(page, 2)
    expect(page.locator("#clock")).to_have_text("0:12")
    assert tally(page) == (9, 4, 0)  # looking at a game changes nothing
    play(page, "AD>F")
    assert tally(page) == (9, 4, 1)  # playing on brings back the streak that it had ended
    open_deal(page, 13)
    assert record(page)["helped"]
    click(page, "#open-deal")
    expect(page.get_by_text("Deal 6 · practice")).to_be_visible()
    page.get_by_text("Entered position · 1 move").dispatch_event("click")
    expect(page.locator('[data-card="QS"]')).to_have_attribute("data-pile", "2")


def test_storage_of_format_3_opens_whole(visit):
    page, game = visit("", sample(3), still=True), json.loads(sample(3)["yukon.game"])
    assert record(page).items() >= {name: game[name] for name in game.keys() - {"format", "order"}}.items()
    assert figures(page) == ["9", "4 (44%)", "3:05", "97", "0", "3", "2"]
    assert stored(page, "balance/any")["played"] == {"5-6": 6, "7-8": 3}
    assert stored(page, "pasted")["text"] == "?? KC" and not stored(page, "settings")["oneTap"]
    assert page.evaluate("localStorage['yukon.games']") is None


def test_storage_of_format_4_opens_unchanged(visit):
    page = visit("?deal=580", sample(4), still=True)
    for key, item in sample(4).items():
        assert stored(page, key.removeprefix("yukon.")) == json.loads(item)
    assert record(page).keys() == stored(page, "game/70-71").keys()
    assert tally(page) == (10, 4, 0) and figures(page, "#mini-statistics tr:nth-child(2) td") == ["1", "0", "0"]


def test_a_full_storage_offers_a_file_before_any_game_is_deleted(visit):
    games = [{"id": str(n), "deal": "2", "moves": solution(2), "counted": True, "won": True} for n in range(8)]
    totals = {"format": 2, "played": 8, "won": 8}
    page = visit("?deal=17", {"yukon.games": json.dumps({"games": games}), "yukon.statistics": json.dumps(totals)})
    page.evaluate(FILL)
    play(page, "AD>F")
    expect(page.locator("#notice button")).to_have_text(["Save to a file", "Delete old games", "Dismiss"])
    assert len(json.loads(export(page))["items"]["games"]["games"]) == 9
    click_notice(page, "Delete old games")
    reload(page)
    expect_moves(page, 1)
    assert records(page).keys() - {record(page)["id"]} == {*"0123456"} and tally(page) == (9, 8, 0)


def test_a_file_from_a_full_storage_counts_no_game_twice(visit):
    page = visit("icon.svg", nearly_won(streak=1))
    page.evaluate(FILL)  # so that not even the old format can be upgraded
    page.goto(page.url.removesuffix("icon.svg"))
    expect_notice(page, "cannot keep this game")
    press(page, "a")
    file = export(page)
    page.evaluate(FREE)
    reload(page)
    assert tally(page) == (2, 1, 1)
    import_file(page, file)
    assert tally(page) == (2, 2, 2) and record(page)["won"]


def test_blocked_storage_says_so_and_the_game_can_be_saved_to_a_file(visit, address):
    with visit("icon.svg").context.new_page() as page:
        page.add_init_script("Object.defineProperty(window, 'localStorage', { get() { throw new Error('no'); } })")
        page.goto(f"{address}?deal=2")
        settle(page)
        expect(page.locator("#notice button")).to_have_text(["Save to a file", "Dismiss"])
        click_notice(page, "Dismiss")
        play(page, "AS>F")
        expect(page.locator("#notice")).to_be_hidden()
        assert json.loads(export(page))["items"]["games"]["games"][0]["moves"] == ["AS>F"]


def test_files_of_each_format_are_merged_once_and_bad_ones_change_nothing(visit):
    page = visit("", saved(580, solution(580)[:1], streak=2))
    before, file = page.evaluate("({...localStorage})"), json.loads(exported(4))
    for text, cause in [
        ("", "not a complete export"),
        ('{"agent": "greedy", "deal": 1, "moves": []}', "yukon play --replay"),
        (exported(4)[:-9], "not a complete export"),
        (json.dumps(file | {"format": 5}), "newer"),
        (json.dumps(file | {"items": file["items"] | {"balance/any": {"played": -1}}}), "damaged"),
    ]:
        assert cause in import_file(page, text)
    assert page.evaluate("({...localStorage})") == before

    assert "New games: 3." in import_file(page, "\ufeff" + exported(3).replace(",", ",\r\n"))
    assert tally(page)[:2] == (3 + 9, 2 + 4)
    assert "New games: 2." in import_file(page, exported(4))  # from the same browser, after it was upgraded
    merged = page.evaluate("({...localStorage})")
    for number in 3, 4:
        assert "New games: 0." in import_file(page, exported(number))
    assert page.evaluate("({...localStorage})") == merged and tally(page)[:2] == (3 + 10, 2 + 4)


def test_a_later_file_of_format_3_brings_its_streak(visit):
    page, file = visit(), json.loads(exported(3))
    for played, streak in (9, 1), (10, 0):
        file["items"]["sources"]["counts"]["5-6 statistics played"] = played
        file["items"]["statistics"] |= {"played": played, "streak": streak}
        import_file(page, json.dumps(file))
        assert tally(page) == (played, 4, streak)


def test_a_game_that_goes_on_in_two_browsers_counts_once_and_loses_no_line(visit):
    one, other = visit("", saved(2, solution(2)[:6])), visit("?deal=1", **PHONE)
    file = export(one)
    import_file(other, file)
    open_deal(other, 2)
    press(other, *"uuuuu")
    import_file(other, file)
    expect_moves(other, 1)
    play(other, "TC>JH")
    assert "another way: 1" in import_file(one, export(other))
    assert sorted(game["moves"] for game in records(one).values()) == [solution(2)[:6], [solution(2)[0], "TC>JH"]]
    for page in one, other:
        skip_to(page, solution(2)[:-1])
        press(page, "a")
    import_file(one, export(other))
    import_file(other, export(one))
    assert tally(one) == tally(other) == (1, 1, 1) and figures(one) == figures(other)
