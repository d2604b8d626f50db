"""Tables for games with no picture."""

import plywise as pw
from plywise.render.boards.drawing import view_of
from plywise.web.layout import laid_out, tags_for
from support import sample


class Draft(pw.Game):
    def __init__(self):
        self.hands, self.played, self.turn = [["ox", "elk"], ["owl", "bee"]], [], 0

    def to_move(self):
        return self.turn

    def legal_moves(self):
        return range(len(self.hands[self.turn]))

    def play(self, place):
        self.played.append(self.hands[self.turn].pop(place))
        self.turn = 1 - self.turn

    def utility(self, player):
        return 0


class HiddenDraft(Draft):
    def observe(self, player):
        return list(self.hands[player]), tuple(self.played), 7


def test_a_card_is_clicked_where_the_move_is_its_place():
    assert tags_for(Draft().after(0), None, [0, 1]) == ["owl", "bee"]
    assert tags_for(HiddenDraft().after(0), 1, [0, 1]) == ["owl", "bee"]


def test_the_parts_of_an_observation_are_named_from_its_source():
    shared, own = laid_out(HiddenDraft().after(1), 1)
    assert [item["label"] for item in shared["items"]] == ["Played", "Part 3"]
    assert (own["owner"], own["items"][0]["label"]) == (1, "Hand")


def test_lines_between_dots_are_drawn_and_clicked():
    game = sample("dots_and_boxes").after((0, 0, 0, 1), (0, 0, 1, 0), (1, 0, 1, 1), (0, 1, 1, 1))
    assert view_of(game) is None
    lattice = laid_out(game, None)[0]["items"][0]
    assert len(lattice["lines"]) == 12 and sum(line["drawn"] for line in lattice["lines"]) == 4
    assert [(box["at"], box["owner"]) for box in lattice["boxes"]] == [((0, 0), 1)]
    open_lines = {line["tag"] for line in lattice["lines"] if not line["drawn"]}
    assert set(tags_for(game, None, pw.legal_moves(game))) == open_lines


class Chase(Draft):
    def __init__(self, size=4):
        self.places, self.turn = [(0, 0), (3, 0)], 0

    def legal_moves(self):
        return [1] * (self.places[self.turn][1] < 3)

    def play(self, step):
        row, column = self.places[self.turn]
        self.places[self.turn], self.turn = (row, column + step), 1 - self.turn

    def observe(self, player):
        return {"places": list(self.places)}


def test_a_seat_is_shown_where_it_has_seen_the_players():
    rows = laid_out(Chase().after(1, 1, 1), 0)[0]["items"][0]["rows"]
    assert [cell["trail"] for cell in rows[0]] == [0, 0, None, None]
    assert [cell["owner"] for cell in rows[3]] == [None, 1, None, None]
