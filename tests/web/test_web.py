"""The server's API, and the page in a real browser."""

import json
import re
import time

import pytest
from playwright.sync_api import expect

import plywise as pw
from support import Subtraction


def test_a_position_says_where_to_click(api):
    def paths(game, *moves):
        answer = api.post("position", json={"game": game, "moves": moves}).json()
        return {move["name"]: move["paths"] for move in answer["moves"]}

    assert paths("connect-four", "4")["4"] == [["4,3"]]
    assert paths("pawns")["a2b3"] == [["4,0", "3,1"]]
    assert paths("tictactoe_xo")["1,2"] == [["1,2"]]
    assert paths("nim")["2,3"] == [["1,1"]]
    assert (paths("go")["A19"], paths("go")["pass"]) == ([["0,0"]], [])
    assert ["5", "4", "7", "4"] in paths("backgammon", "31")["8/5 6/5"]


def test_analysis_streams_until_it_is_solved(api):
    text = api.post("analyse", json={"game": "nim", "options": {"heaps": "1,2"}}).text
    first, *_, last = map(json.loads, text.splitlines())
    assert (first["is_final"], last["is_final"], last["text"], last["shares"]) == (
        False,
        True,
        "wins in 3",
        [1, 0],
    )
    assert [move["text"] for move in last["moves"]] == ["loses in 2", "wins in 3", "loses in 2"]


def test_work_ends_when_the_client_leaves(api):
    with api.stream(
        "POST", "analyse", json={"game": "connect-four", "options": {"width": 9}, "seconds": 30}
    ) as response:
        lines = response.iter_lines()
        next(lines)
        assert api.get("status").json() == {"analyses": 1}
    for _ in range(100):
        if api.get("status").json() == {"analyses": 0}:
            return
        time.sleep(0.1)
    pytest.fail("The analysis went on.")


def test_records_are_saved_and_opened(api):
    for position, form in (
        ({"game": "count", "options": {"stones": 9}, "moves": ["<img src=x>2"]}, "json"),
        ({"game": "go", "options": {"size": 9}, "moves": ["D4"]}, "sgf"),
        ({"game": "backgammon", "options": {"match": 3}, "moves": ["31", "8/4", "double"]}, "mat"),
    ):
        opened = api.post(
            "open", json=api.post("save", json=position | {"format": form}).json()
        ).json()
        assert (
            api.post("position", json=opened).json() == api.post("position", json=position).json()
        )


SNEAKY = json.dumps(
    {
        "format": "plywise-game",
        "version": 1,
        "game": "ghost",
        "options": {"words": "README.md"},
        "moves": [],
    }
)


@pytest.mark.parametrize(
    ("route", "body", "status"),
    [
        ("position", {"game": "examples/pawns.py"}, 404),
        ("position", {"game": "ghost", "options": {"words": "README.md"}}, 422),
        ("position", {"game": "count", "options": {"source": "README.md"}}, 422),
        ("position", {"game": "nim", "options": {"heaps": "README.md"}}, 422),
        ("open", {"text": SNEAKY}, 422),
        ("choose", {"game": "nim", "player": "gtp:true"}, 422),
        ("choose", {"game": "nim", "evaluate": "examples/pawns.py"}, 422),
        ("position", {"game": "connect-four", "options": {"width": 59}}, 422),
        ("position", {"game": "nim", "moves": ["9,9"]}, 422),
        ("position", {"game": "nim", "moves": [{"a": None}]}, 422),
        ("analyse", {"game": "nim", "seconds": 31}, 422),
        ("explain", {"position": {"game": "nim"}, "method": "minimax", "depth": 9}, 422),
        ("open", {"text": "x" * 300_000}, 413),
    ],
)
def test_limits(api, route, body, status):
    answer = api.post(route, json=body)
    assert (answer.status_code, list(answer.json())) == (status, ["error"])


@pytest.mark.parametrize(
    "headers", [{"Host": "other.example"}, {"Origin": "http://other.example"}, {"Origin": "null"}]
)
def test_other_sites_are_refused(api, headers):
    assert api.get("games", headers=headers).status_code == 403


def test_nothing_hidden_reaches_the_page(api):
    answers = {}
    for _ in range(40):
        asked, heard = {"game": "kuhn", "seat": 0, "moves": []}, []
        for _ in range(2):
            asked["moves"].append(api.post("choose", json=asked).json()["move"])
            heard.append(api.post("position", json=asked).text)
        answers.setdefault(json.loads(heard[-1])["seen"], set()).add(tuple(heard))
    assert {card: len(own) for card, own in answers.items()} == {"J": 1, "Q": 1, "K": 1}
    for route, change in (
        ("position", {"seat": 1}),
        ("position", {"seat": None}),
        ("save", {}),
        ("analyse", {}),
        ("position", {"moves": ["K"]}),
    ):
        assert api.post(route, json=asked | change).status_code == 422


def test_a_new_deal_keeps_only_what_the_seat_has_seen(api):
    asked, payoffs = {"game": "kuhn", "seat": 0, "moves": []}, set()
    while api.post("position", json=asked).json().get("seen") != "Q":
        asked["moves"] = []
        for _ in range(2):
            asked["moves"].append(api.post("choose", json=asked).json()["move"])
    for _ in range(30):
        moves = [each["move"] for each in api.post("redeal", json=asked).json()["moves"]]
        assert api.post("position", json=asked | {"moves": moves}).json()["seen"] == "Q"
        moves.append("bet")
        moves.append(api.post("choose", json=asked | {"moves": moves}).json()["move"])
        payoffs.add(api.post("position", json=asked | {"moves": moves}).json()["payoffs"][0])
    assert payoffs == {1, -2}  # The jack folds and the king calls.


def test_naming_no_seat_is_not_enough_to_see_everything(api):
    api.post("position", json={"game": "kuhn", "seat": 1}).raise_for_status()
    assert api.post("choose", json={"game": "kuhn"}).status_code == 422
    assert api.post("choose", json={"game": "kuhn", "face_up": True}).json()["move"] in "JQK"


def test_a_board_is_guessed_from_a_dict_of_pieces():
    class Sparse(Subtraction):
        def __init__(self):
            super().__init__(6)
            self.board = {}

        def play(self, move):
            self.board[self.stones % 2, move] = "XO"[self.turn]
            super().play(move)

    assert "<svg" in Sparse().after(1)._repr_html_()


def test_a_wide_tree_is_refused_quickly(api):
    assert "less depth" in api.post("explain", json={"position": {"game": "go"}}).json()["error"]


def test_games_and_results_draw_themselves_in_a_notebook():
    class Sly(Subtraction):
        def view(self):
            return pw.Cards([[pw.Piece("<i>"), None]], ["<u>"], caption="<b>")

    assert not re.search("<[iub]>", Sly()._repr_html_())
    assert "<svg" in Sly()._repr_html_()
    assert "stones: 21" in Subtraction()._repr_html_()
    for result in (pw.solve(Subtraction(5)), pw.search(Subtraction(5), depth=5)):
        assert "wins in 3 plies" in result._repr_html_()


def spot(page, name):
    return page.locator(f'[data-spot="{name}"]')


@pytest.mark.parametrize("game", ["connect-four", "tictactoe_xo"])
def test_a_whole_game_by_clicking(page, game):
    page.goto(f"#game={game}")
    page.get_by_label("Player 2's level").select_option("7")
    status, moves = page.locator("#status"), page.locator("#moves button")
    while "wins" not in status.inner_text():
        count = moves.count()
        page.locator(".spot.target").first.click()
        expect(moves).to_have_count(count + 2)
        expect(status).to_have_text(re.compile("Player 1 to move|wins"))
    expect(status).to_contain_text("Player 2 wins")
    page.reload()
    expect(status).to_contain_text("Player 2 wins")


def test_drag_touch_keys_and_variations(page):
    page.goto("#game=pawns")
    page.get_by_label("Player 2", exact=True).select_option("person")
    moves = page.locator("#moves button")
    spot(page, "4,0").drag_to(spot(page, "3,1"))
    expect(moves).to_have_text(["a2b3"])
    spot(page, "1,5").tap()
    spot(page, "2,5").tap()
    expect(moves).to_have_text(["a2b3", "f5f4"])
    page.locator("#back").click()
    expect(page.locator("#moves .here")).to_have_text("a2b3")
    page.keyboard.press("Tab")
    page.locator("#board").focus()
    for key in ("Enter", "ArrowRight", "Enter", "Enter", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".variation button")).to_have_text(["b5a4"])
    page.locator("#undo").click()
    expect(moves).to_have_text(["a2b3", "f5f4"])


def test_a_hand_of_poker(page):
    page.goto("#game=kuhn")
    page.get_by_role("button", name="bet").click()
    expect(page.locator("#status")).to_contain_text("win")
    expect(page.locator("#moves button")).to_have_text(["bet", re.compile("call|fold")])


def test_a_table_of_holdem(page):
    heard = []
    page.on("response", lambda response: heard.append(response) if "/api/" in response.url else 0)
    page.goto('#game=holdem&options={"position":"AsKd 7h7c call"}')
    page.get_by_label("Amount").fill("13")
    expect(page.locator("#buttons button")).to_have_text(["check", "raise 13"])
    told = "".join(each.text() for each in heard if each.url.endswith("position"))
    assert "A\\u2660" in told and not re.search(r"7h|7c|7\\u266", told)
    page.get_by_label("Size").fill("200")
    page.get_by_role("button", name="raise 200").click()
    expect(page.locator("#total")).to_contain_text("in 1 game")
    page.get_by_role("button", name="Change seats").click()
    expect(page.get_by_label("Player 2", exact=True)).to_have_value("person")


def test_cards_are_dealt_and_played_by_clicking(page):
    page.goto('#game=bridge&options={"declarer":"W","position":"N:AK... .AK.. ..AK. ...AK"}')
    for seat in (2, 3, 4):
        page.get_by_label(f"Player {seat}", exact=True).select_option("random")
    expect(page.locator("#board")).not_to_contain_text("♦")
    spot(page, "0,1").click()
    expect(page.locator("#moves button")).to_have_text(
        ["SK", re.compile("dummy"), re.compile("D"), re.compile("C")]
    )


@pytest.mark.parametrize(
    ("link", "seat", "option", "value"),
    [
        ("bridge", 3, "contract", "4S"),
        ("whist", 4, "tricks", "3"),
        ('holdem&options={"players":3}', 3, "stack", "100"),
    ],
)
def test_a_late_seat_keeps_its_place_when_an_option_changes(page, link, seat, option, value):
    asked = []
    page.goto(f"#game={link}")
    page.get_by_label(f"Player {seat}", exact=True).select_option("person")
    expect(page.get_by_label("Player 1", exact=True)).to_have_value("auto")
    page.get_by_role("button", name="Options").click()
    page.get_by_label(option, exact=True).fill(value)
    page.on("request", lambda each: each.url.endswith("position") and asked.append(each))
    page.get_by_role("button", name="Start").click()
    with page.expect_request(lambda each: len((each.post_data_json or {}).get("moves", ())) > 3):
        pass
    bodies = [each.post_data_json for each in asked if option in each.post_data]
    assert {(each["seat"], each["face_up"]) for each in bodies} == {(seat - 1, False)}


def test_undo_deals_anew_what_was_not_seen(page):
    page.goto("#game=kuhn")
    page.get_by_role("button", name="bet").click()
    expect(page.locator("#status")).to_contain_text("win")
    with page.expect_response("**/redeal"):
        page.locator("#undo").click()
    expect(page.get_by_role("button", name="check")).to_be_visible()
    expect(page.locator("#moves")).not_to_contain_text("bet")


def test_a_double_jump_from_the_other_side(page):
    page.goto('#game=checkers&options={"position":"W:W18:B14,15,6,7"}')
    page.get_by_label("Player 2", exact=True).select_option("person")
    before = spot(page, "3,4").get_attribute("y")
    page.get_by_label("Player 1", exact=True).select_option("random")
    expect(spot(page, "3,4")).not_to_have_attribute("y", before)
    for place in ("3,4", "5,6", "7,4"):
        spot(page, place).click()
    expect(page.locator("#moves button").first).to_have_text("18x9x2")


def test_analysis_is_drawn_on_the_board(page):
    page.goto("#game=connect-four&moves=7~7~4~7~3~6")
    page.locator("#analyse").check()
    expect(page.locator(".badge.best")).to_have_text("W3")
    expect(page.locator("#chart circle.blunder").last).to_be_visible()


def test_edits_and_errors_in_the_rules_show_at_once(page, rules):
    page.goto("#game=count")
    expect(page.locator("#board")).to_have_text("<b>5</b> left")
    expect(page.locator("#buttons button").first).to_have_text("<img src=x>1")
    with page.expect_response(re.compile("version")):
        pass
    rules.write_text((text := rules.read_text()).replace("return self.turn", "return 1 / 0"))
    expect(page.locator("#error")).to_contain_text("ZeroDivisionError")
    rules.write_text(text.replace("left", "remain"))
    expect(page.locator("#board")).to_have_text("<b>5</b> remain")
    rules.with_name("count_words.py").write_text('AFTER = "!"')
    expect(page.locator("#board")).to_have_text("<b>5</b> remain!")


def test_stepping_through_a_pruned_tree(page):
    page.goto("explain.html")
    narration, crosses = page.locator("#narration"), page.locator('#picture path[stroke="#c8372d"]')
    expect(crosses).to_have_count(2)
    page.locator("#first").click()
    for step in range(1, 20):
        expect(narration).to_contain_text(f"Step {step - 1} of")
        assert crosses.count() == 0 or step > 18
        page.locator("#forward").click()
    expect(narration).to_contain_text("pruned")
    expect(crosses).to_have_count(2)
    page.locator("#back").click()
    expect(crosses).to_have_count(1)


def test_simulations_are_stepped_through_and_branches_folded(page):
    page.goto("explain.html#game=connect-four")
    page.get_by_label("Method").select_option("mcts")
    expect(page.locator("#picture")).to_contain_text("30 visits")
    page.locator('#picture [data-fold=""]').click()
    expect(page.locator("#picture [data-fold]")).to_have_count(2)
    page.locator('#picture [data-fold="+"]').click()
    page.locator("#step").fill("22")
    expect(page.locator("#narration")).to_contain_text("Simulation 8, selection")
    expect(page.locator("#picture")).to_contain_text("+1.97")


def test_a_worksheet_and_its_key_have_two_names(page):
    page.goto("explain.html")
    names = set()
    for is_blank in (False, True):
        page.get_by_label("Worksheet").set_checked(is_blank)
        with page.expect_download() as download:
            page.get_by_role("button", name="PDF").click()
        assert download.value.path().read_bytes().startswith(b"%PDF")
        names.add(download.value.suggested_filename)
    assert len(names) == 2


def swipe(page, *places):
    """A finger goes down at the first, and comes up at the last."""
    screen = page.context.new_cdp_session(page)
    for kind, place in (("touchStart", places[0]), *(("touchMove", each) for each in places[1:])):
        box = spot(page, place).bounding_box()
        point = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


@pytest.mark.parametrize("drags", [[("3,4", "7,4")], [("3,4", "5,6"), ("5,6", "7,4")]])
def test_a_double_jump_is_dragged_by_touch(page, drags):
    page.goto('#game=checkers&options={"position":"W:W18:B14,15,6,8"}')
    page.get_by_label("Player 2", exact=True).select_option("person")
    expect(page.get_by_role("button", name="Links")).to_be_visible()
    for drag in drags:
        swipe(page, *drag)
    expect(page.locator("#moves button")).to_have_text(["18x9x2"])


def test_a_man_is_dragged_by_both_dice(page):
    page.goto("#game=backgammon&moves=65")
    expect(page.locator(".spot.target").first).to_be_visible()
    swipe(page, "23", "12")
    expect(page.locator("#moves button").nth(1)).to_have_text("24/18 18/13")


def test_a_pawn_is_promoted_on_the_board(page):
    page.goto('#game=chess&options={"position":"8/P6k/8/8/8/8/8/K7 w - - 0 41"}')
    spot(page, "1,0").click()
    spot(page, "0,0").click()
    page.locator("#board").get_by_role("button", name="a8=R").click()
    expect(page.locator("#moves .entry").first).to_have_text("41.a8=R")


def test_blinds_may_be_large(api):
    asked = {"game": "holdem", "options": {"blinds": "25,50", "stack": 5000}, "seat": 0}
    assert api.post("position", json=asked).status_code == 200


def test_tiles_are_laid_in_any_order(page):
    board = "15/15/15/15/15/15/15/7CAT5/15/15/15/15/15/15/15"
    page.on("dialog", lambda dialog: dialog.accept("a"))
    page.goto(f'#game=scrabble&options={{"position":"{board} EEIOUX?/EEIIOOU"}}')
    spot(page, "1,0,5").drag_to(spot(page, "0,9,9"))
    page.get_by_role("button", name="Play", exact=True).click()
    expect(page.locator("#error")).to_contain_text("A play must add a tile")
    spot(page, "1,0,6").click()
    spot(page, "0,8,9").click()
    page.get_by_role("button", name="Play", exact=True).click()
    expect(page.locator("#moves button").first).to_have_text("J8 TaX for 25")


def test_the_list_says_how_your_own_shot_went(api):
    asked = {"game": "battleship", "options": {"players": 1}, "seat": 0, "moves": []}
    while api.post("position", json=asked).json()["mover"] < 0:
        asked["moves"].append(api.post("choose", json=asked).json()["move"])
    asked["moves"].append("a1")
    assert api.post("position", json=asked).json()["last"]["name"] in ("a1: hit", "a1: miss")


def test_bridge_says_who_played_each_card_and_how_the_contract_went():
    suits = ("AKQJT98765432...", ".AKQJT98765432..", "..AKQJT98765432.", "...AKQJT98765432")
    for contract, verdict in (("6S", "made, with 1 over."), ("1NT", "down 7.")):
        game = pw.load("bridge", contract=contract, position="N:" + " ".join(suits))
        for _ in range(4):
            game = game.after(pw.legal_moves(game)[0])
        assert [card.note for card in game.view().rows[-1]] == list("ESWN")
        while moves := pw.legal_moves(game):
            game = game.after(moves[0])
        assert game.view().caption.endswith(verdict)


def test_people_settle_which_stones_are_dead(page):
    page.goto('#game=go&options={"size":5}&moves=C3~pass~pass')
    expect(page.locator("#status")).to_have_text("You win")
    spot(page, "2,2").click()
    expect(page.locator(".dead")).to_have_count(1)
    page.reload()
    expect(page.locator("#status")).to_have_text("Player 2 wins")
    with page.expect_download() as download:
        page.locator("#save").click()
    assert "RE[W+" in download.value.path().read_text()
