"""Nothing that people do on the page is lost, and nothing hidden from them reaches it."""

import re

import pytest
from playwright.sync_api import expect

import plywise as pw
from support import data_file

PGN = """[Event "First"]
[White "Left"]
[Black "Right"]
[Result "1-0"]

1. e4 {A <b>start</b>} e5 (1... c5 2. Nf3) 2. Nf3 Nc6 1-0

[Event "Second"]
[White "Right"]
[Black "Left"]
[Result "0-1"]

1. d4 {Another} d5 (1... Nf6) 2. c4 0-1
"""


def moves(page):
    return page.locator("#moves button")


def seat(page, number):
    return page.get_by_label(f"Player {number}", exact=True)


def type_move(page, move):
    page.get_by_label("Type a move").fill(move)
    page.keyboard.press("Enter")
    expect(page.get_by_label("Type a move")).to_have_value("")


def saved(page):
    with page.expect_download() as download:
        page.locator("#save").click()
    return download.value.path().read_text()


def test_reload_back_a_new_tab_and_the_tree_restore_everything(page):
    page.goto("#game=connect-four&moves=4~4~5~5")
    seat(page, 2).select_option("person")
    seat(page, 1).select_option("friend")
    page.locator("#back").click()
    expect(page.locator("#moves .here")).to_have_text("5")
    type_move(page, "1")
    page.locator("#first").click()

    def check(shown):
        expect(moves(shown)).to_have_text(["4", "4", "5", "5", "1"])
        expect(shown.locator("#back")).to_be_disabled()
        expect(seat(shown, 1)).to_have_value("friend")

    check(page)
    page.reload()
    check(page)
    (tab := page.context.new_page()).goto(page.url)
    check(tab)
    page.locator("#to-tree").click()
    page.locator("#to-board").click()
    check(page)
    page.locator("#game").select_option("nim")
    expect(moves(page)).to_have_count(0)
    page.go_back()
    check(page)


@pytest.mark.parametrize("number", [1, 2])
def test_a_hidden_game_and_its_total_are_kept_in_any_seat(page, number):
    page.goto("#game=kuhn")
    seat(page, number).select_option("person")
    expect(seat(page, 3 - number)).to_have_value("auto")
    seat(page, 3 - number).select_option("random")
    while not page.locator("#face-up").is_visible():
        expect(page.locator("#status")).to_have_text(re.compile(f"Player {number} to move|win"))
        if not page.locator("#face-up").is_visible():
            with page.expect_response("**/position"):
                page.locator("#buttons button").first.click()
            page.wait_for_timeout(100)
    before = [page.locator(part).inner_text() for part in ("#status", "#total", "#moves")]
    page.reload()
    expect(page.locator("#total")).to_contain_text("in 1 game")
    assert [page.locator(part).inner_text() for part in ("#status", "#total", "#moves")] == before
    assert pw.outcome(pw.loads(saved(page))) is not None
    page.locator("#undo").click()
    expect(page.locator("#total")).to_be_hidden()


def test_changing_seats_asks_before_it_ends_a_hand(page):
    asked = []
    page.on("dialog", lambda dialog: (asked.append(dialog.message), dialog.dismiss()))
    page.goto("#game=whist")
    page.locator(".spot.target, #buttons button").first.click()
    expect(page.locator("#undo")).to_be_enabled()
    expect(page.locator("#status")).to_contain_text("is thinking")
    seat(page, 3).select_option("person")
    expect(seat(page, 3)).to_have_value("auto")
    assert len(asked) == 1


def test_a_refused_option_or_a_failed_request_leaves_the_game_playable(page):
    page.goto("#game=connect-four&moves=4~4")
    expect(moves(page)).to_have_count(2)
    page.get_by_role("button", name="Options").click()
    page.get_by_label("width", exact=True).fill("59")
    page.get_by_role("button", name="Start").click()
    expect(page.locator("#error")).to_contain_text("width")
    page.route("**/choose", lambda route: route.abort(), times=1)
    page.locator(".spot.target").first.click()
    expect(page.locator("#error")).to_contain_text("does not answer")
    expect(page.locator("#status")).to_have_text("Player 2 to move")
    page.get_by_role("button", name="Try again").click()
    expect(moves(page)).to_have_count(4)
    expect(page.locator("#error")).to_be_hidden()


def test_a_record_is_opened_and_saved_whole(page, tmp_path):
    (path := tmp_path / "two.pgn").write_text(PGN + "\n" * 400_000)
    page.goto("#game=nim")
    expect(page.locator("#status")).to_contain_text("to move")
    page.locator("#file").set_input_files(path)
    page.get_by_label("Find a game").fill("second")
    page.get_by_role("button", name="Open this game").click()
    expect(page.locator("#title")).to_have_text("Right \u2013 Left, Second, 0-1")
    expect(page.locator("#moves")).to_have_text("1.d4 d5 1\u2026Nf6 2.c4")
    for _ in range(2):
        here = page.locator("#moves .here").inner_text()
        page.locator("#undo").click()
        expect(page.locator("#moves .here")).not_to_have_text(here)
    expect(page.locator("#comment")).to_have_text("Another")
    type_move(page, "e6")
    page.reload()
    expect(moves(page)).to_have_text(["d4", "d5", "Nf6", "e6", "c4"])
    text = saved(page)
    assert '[Event "Second"]' in text
    assert "1. d4 {Another} 1... d5 (1... Nf6) (1... e6) 2. c4 0-1" in text


def test_a_variation_of_go_is_saved_with_its_colours(api):
    asked = {"game": "go", "options": {"size": 9}, "moves": ["D4", "E5"], "format": "sgf"}
    text = api.post("save", json=asked | {"variations": [["D4", "C3", "C4"]]}).json()["text"]
    nodes = api.post("record", content=text).json()["nodes"]
    found = [(each["parent"], each["name"]) for each in nodes]
    assert found == [(0, "D4"), (1, "E5"), (1, "C3"), (3, "C4")]


def test_a_file_past_the_limit_is_refused(api):
    answer = api.post("record", content=b" " * (17 << 20))
    assert answer.status_code == 413 and "16,777,216" in answer.json()["error"]


HAND = '#game=holdem&options={"position":"AsKd 7h7c call"}'


def test_two_people_in_two_browsers_hear_nothing_hidden(page, new_page):
    page.goto(HAND)
    expect(page.locator("#status")).to_contain_text("Player 1 to move")
    seat(page, 2).select_option("friend")
    page.get_by_role("button", name="Links").click()
    link, guest = page.locator("#addresses input").nth(1).input_value(), new_page()
    page.get_by_role("button", name="Play by links").click()
    heard = {page: [], guest: []}

    def listen(request):
        if not 300 <= (answer := request.response()).status < 400:
            heard[request.frame.page].append(answer.text())

    for own in heard:
        own.on("requestfinished", listen)
    guest.goto(link)
    page.get_by_role("button", name="check").click()
    expect(moves(guest).first).to_have_text("check")
    expect(page.locator("#board")).to_contain_text("A\u2660")
    expect(guest.locator("#board")).to_contain_text("7\u2665")
    guest.reload()
    expect(seat(guest, 2)).to_have_value("person")
    told = {own: "".join(t for t in texts if t[:1] == "{") for own, texts in heard.items()}
    told = {own: text.replace("AsKd 7h7c", "") for own, text in told.items()}  # The option.
    # The flop is random, and may hold one of the other sevens.
    assert not re.search(r"7h|7c|7\\u266[35]", told[page]) and "A\\u2660" in told[page]
    assert not re.search(r"\bAs\b|Kd|A\\u2660|K\\u2666", told[guest]) and "7\\u2665" in told[guest]


def test_one_screen_is_covered_between_hidden_hands(page):
    page.goto(HAND)
    expect(page.locator("#status")).to_contain_text("Player 1 to move")
    seat(page, 2).select_option("friend")
    expect(page.get_by_role("button", name="Links")).to_be_visible()
    page.get_by_role("button", name=re.compile("^raise")).click()
    page.get_by_role("button", name="Hand over").click()
    expect(page.locator("#board")).to_have_text("")
    page.get_by_role("button", name="I am Player 2").click()
    expect(page.locator("#board")).to_contain_text("7\u2665")
    expect(page.locator("#board")).not_to_contain_text("A\u2660")


def test_a_table_shows_a_seat_the_same_whatever_the_other_holds(api):
    answers = {}
    for _ in range(30):
        people = [{"player": "person"}] * 2
        keys = api.post("tables", json={"game": "kuhn", "seats": people}).json()["keys"]
        for ply in range(2):
            heard = api.post("table", json={"key": keys["0"], "version": [0, ply]}).text
        seen = api.post("glance", json={"key": keys["0"], "ply": 2})
        answers.setdefault(seen.json()["seen"], set()).add((heard, seen.text))
    assert {card: len(own) for card, own in answers.items()} == {"J": 1, "Q": 1, "K": 1}
    for body, status in (
        ({"key": keys["1"], "version": [0, 2], "move": "bet"}, 409),
        ({"key": keys["0"], "version": [0, 2], "again": True}, 409),
        ({"key": "guess"}, 404),
    ):
        assert api.post("table", json=body).status_code == status
    dealt = {"game": "kuhn", "seat": 0, "moves": []}
    assert "only once it is over" in api.post("reveal", json=dealt).json()["error"]


def test_marks_agree_with_the_exact_values(api):
    line, game = [4, 4, 4, 4, 4, 1, 3, 5, 3, 3, 2, 6, 1, 7], pw.load("connect-four")
    values = [pw.solve(game.after(*line[:ply])).values for ply in range(len(line) + 1)]
    marks = []
    for ply in range(len(line)):
        asked = {"game": "connect-four", "moves": line[: ply + 1]}
        marks.append(bool(api.post("review", json=asked).json()["mark"]))
    assert marks == [values[n + 1][n % 2] < values[n][n % 2] for n in range(len(line))]
    assert any(marks) and not all(marks)


def test_marks_by_playouts_are_the_same_each_time(api):
    asked = {"game": "go", "options": {"size": 5}, "moves": ["A1"]}
    first, second = (api.post("review", json=asked).json() for _ in range(2))
    assert first == second and first["share"] < 0.5


def test_a_card_game_with_no_picture_is_played_by_clicking_its_cards(page):
    page.goto("#game=gem_market")
    card = page.locator(".playing-card.target").first
    name = card.locator("b").inner_text()
    expect(card).to_contain_text("Cost")
    assert page.locator("#buttons button").count() < 5
    card.click()  # With no gems, all that can be done with it is to reserve it.
    expect(page.locator('.panel[data-tag="Player 1"]')).to_contain_text(name)


def test_a_round_of_simultaneous_moves_is_named_once_it_is_over(page):
    page.goto("#game=light_cycles")
    seat(page, 2).select_option("person")
    expect(moves(page)).to_have_text(["?"])
    page.locator(".spot.target, #buttons button").first.click()
    expect(moves(page).first).not_to_have_text("?")


def test_variations_are_kept_in_a_saved_game(api):
    position = {"game": "backgammon", "moves": ["31", "8/5 6/5"]}
    lines = [["31", "24/20"], ["31", "24/20", "66"], ["42"]]
    text = api.post("save", json=position | {"variations": lines}).json()["text"]
    assert len(pw.history(pw.loads(text))) == 2
    nodes = api.post("record", content=text).json()["nodes"]
    assert [(node["parent"], node["name"]) for node in nodes] == [
        (0, "31"),
        (1, "8/5 6/5"),
        (0, "42"),
        (1, "24/21 21/20"),
        (4, "66"),
    ]


def test_a_move_tried_after_the_result_is_saved_as_a_variation(api):
    source = api.post("record?file=a.pgn&number=2", content=PGN).json()["source"]
    ask = {"game": "chess", "moves": ["d4", "d5", "c4", "e6"], "format": "pgn", "source": source}
    assert api.post("save", json=ask).json()["text"].endswith("2. c4 (2. c4 e6) 0-1\n")


@pytest.mark.parametrize(
    ("name", "words"), [("bridge/example1.pbn", "[Auction"), ("poker/dwan-ivey-2009.phh", "Ivey")]
)
def test_a_board_or_a_hand_is_saved_as_it_was_written(api, name, words):
    path = data_file(name)
    found = api.post(f"record?file={path.name}&number=1", content=path.read_bytes()).json()
    ask = {key: found[key] for key in ("game", "options", "source")} | {"face_up": True}
    ask |= {"moves": [node["move"] for node in found["nodes"]], "format": path.suffix[1:]}
    text = api.post("save", json=ask).json()["text"]
    assert words in text and set(text.splitlines()) <= set(path.read_text("utf-8").splitlines())


def test_links_lift_no_cover(page):
    page.goto("#game=kuhn")
    seat(page, 2).select_option("friend")
    page.get_by_role("button", name="check").click()
    page.locator("#pass").click()
    for choice in ("Stay at one screen", "Play by links"):
        page.locator("#invite").click()
        expect(page.locator("#board")).to_be_hidden()
        page.get_by_role("button", name=choice).click()
    expect(page.locator("#uncover")).to_have_text("I am Player 1")
