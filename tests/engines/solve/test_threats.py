"""Threat-space search and `prove`, against exact search and a referee."""

import itertools
import random

import pytest

import plywise as pw
from plywise.engines.run.worker import Clock
from plywise.engines.threats import advice, best_first, proofs, proving
from plywise.engines.threats.best_first import BestFirst
from plywise.engines.threats.lines import lines_of
from plywise.engines.threats.space import Space
from plywise.support import storage
from support import run, wander

SMALL = "gomoku:width=7,height=7,k=4"


class Cube(pw.Game):
    """Lines through a cube, written as a user would."""

    def __init__(self, side=3):
        self.cells = tuple(itertools.product(range(side), repeat=3))
        steps = [step for step in itertools.product((-1, 0, 1), repeat=3) if step > (0, 0, 0)]
        rays = (
            [tuple(a + n * b for a, b in zip(cell, step, strict=True)) for n in range(side)]
            for cell in self.cells
            for step in steps
        )
        self.lines = tuple(
            tuple(map(self.cells.index, ray)) for ray in rays if ray[-1] in self.cells
        )
        self.owners, self.turn, self.winner = [-1] * side**3, 0, -1

    def to_move(self):
        return self.turn

    def legal_moves(self):
        return [n for n, owner in enumerate(self.owners) if owner < 0 and self.winner < 0]

    def play(self, move):
        self.owners[move] = self.turn
        if any(all(self.owners[n] == self.turn for n in line) for line in self.lines):
            self.winner = self.turn
        self.turn = 1 - self.turn

    def utility(self, player):
        return 0 if self.winner < 0 else 1 if self.winner == player else -1

    def winning_lines(self):
        return self.lines

    def claimed(self, player):
        return [n for n, owner in enumerate(self.owners) if owner == player]


@pytest.fixture(scope="module")
def proven(tmp_path_factory):
    path = tmp_path_factory.mktemp("proofs") / "proof.plywise"
    return pw.prove(pw.load(SMALL), path, book=path.with_name("book.plywise"), memory="64MB"), path


def test_every_win_that_is_found_is_a_win_by_exact_search():
    start = pw.load("gomoku:width=5,height=5,k=4")
    threats, found = advice.Threats(lines_of(start), 16 << 20, None), 0
    for seed in range(150):
        game = wander(start, 7 + seed % 6, seed)
        if (move := threats.winning_move(game, 100_000, Clock(None))) is not None:
            found += 1
            after = game.after(move)
            assert pw.outcome(after) or pw.solve(after, shortest=False, hooks=False).value == -1
    assert 30 < found < 140


def test_a_small_board_is_proven(proven):
    known, _ = proven
    assert (known.move, len(known.beaten), known.unproven) == ("d4", 9, [])


def test_a_drawn_game_is_never_proven(tmp_path):
    known = pw.prove(pw.load("gomoku:width=4,height=4,k=4"), tmp_path / "proof", seconds=0.5)
    assert known.unproven and not known.beaten


def test_a_proof_that_is_stopped_goes_on_from_what_it_has_won(proven, tmp_path, monkeypatch):
    monkeypatch.setattr(best_first, "_WORTH_SAVING", 2)
    lines = lines_of(game := pw.load("gomoku").after("h8", "g8", "i9", "f7"))

    def nodes_spent(hints, stored):
        tree = BestFirst(lines, space := Space(lines, 64 << 20), *lines.stones(game, 0), 1 << 30)
        load, lemmas = proofs.copier(stored.nodes.__getitem__, space.put), {}
        tree.hints = {key: load(node) for key, node in hints.items()}
        space.run(lambda: tree.grow(lambda: lemmas.update(tree.lemmas())), Clock())
        assert tree.node
        copy = proofs.copier(space.node, stored.put)
        return space.nodes, {key: copy(node) for key, node in lemmas.items()}

    proof = proving.begun(lines, pw.load("gomoku"))
    afresh, proof.lemmas[0] = nodes_spent({}, proof)
    proof = proofs.read(rewritten(proven[1], tmp_path / "proof", proof.compacted()), lines)
    assert nodes_spent(proof.lemmas[0], proof)[0] < afresh


def rewritten(path, new, proof):
    storage.write(new, proofs.stored(proof, storage.header_of(path)["game"]))
    return new


def test_a_proof_without_a_first_reply_is_rejected(proven, tmp_path):
    game, (_, path) = pw.load(SMALL), proven
    proof = proofs.read(path, lines_of(game))
    proof.answers.popitem()
    with pytest.raises(pw.FormatError, match="no answer to"):
        pw.prove(game, rewritten(path, tmp_path / "cut", proof), seconds=0)


def test_a_proof_without_a_deeper_branch_is_rejected(proven, tmp_path):
    game, (_, path) = pw.load(SMALL), proven
    nodes = proofs.read(path, lines_of(game)).nodes
    forks = [place for place, node in enumerate(nodes) if node.listed]
    assert forks
    for place in forks:
        proof = proofs.read(path, lines_of(game))
        proof.nodes[place] = nodes[place]._replace(listed=())
        with pytest.raises(pw.FormatError, match="no answer after"):
            pw.prove(game, rewritten(path, tmp_path / "cut", proof), seconds=0)


def test_a_users_game_is_proven_by_the_command(tmp_path):
    result = run("prove", f"{__file__}:Cube", tmp_path / "proof", "--memory", "64MB")
    assert "The first player wins." in result.output and "26 of 26 replies" in result.output


@pytest.mark.parametrize(
    ("hooks", "words"),
    [
        ({"winning_lines": lambda self: [(0, 1, 3), (5, 7, 26)]}, "a whole line wins at once"),
        ({"winning_lines": lambda self: self.lines[:40]}, "only a line that it lists wins"),
        ({"claimed": lambda self, player: []}, "each move adds its point"),
    ],
)
def test_hooks_that_are_untrue_are_refused(hooks, words, tmp_path):
    with pytest.raises(pw.RulesError, match=words):
        pw.prove(type("Untrue", (Cube,), hooks)(), tmp_path / "proof")


def test_a_swap_rule_is_refused(tmp_path):
    class Swapping(Cube):
        winning_lines, claimed = Cube.winning_lines, Cube.claimed

        def legal_moves(self):
            return super().legal_moves() + [99] * (self.turn == 1 == 27 - self.owners.count(-1))

        def play(self, move):
            if move != 99:
                return super().play(move)
            self.owners, self.turn = [owner or 1 for owner in self.owners], 0
            return None

    with pytest.raises(pw.RulesError, match="takes none away"):
        pw.prove(Swapping(), tmp_path / "proof")


@pytest.mark.parametrize("lists_them", [False, True])
def test_points_that_a_set_up_blocks_are_not_played(lists_them):
    class Blocked(Cube):
        claimed = Cube.claimed

        def __init__(self, position=""):
            super().__init__()
            for point in position.split():
                self.owners[int(point)] = 2

        def winning_lines(self):
            return [n for n in self.lines if lists_them or all(self.owners[p] != 2 for p in n)]

    lines = lines_of(Blocked(position="13"))
    assert lines is None if lists_them else 13 not in lines.moves
    assert 13 in lines_of(Blocked()).moves


def test_prove_blocks_first_and_leaves_settled_positions_to_solve(tmp_path):
    game = pw.load(SMALL, position="d4 a1 d5 a2 f2 a3")
    assert pw.prove(game, tmp_path / "proof", memory="64MB").move == "a4"
    last_point = pw.load("gomoku:width=3,height=3,k=3", position="b2 a1 a2 c2 b1 b3 c3 a3")
    for game in (last_point, pw.load(SMALL, position="a1 d4 a2 d5 a3 g7")):
        with pytest.raises(pw.Unsupported, match="Use solve"):
            pw.prove(game, tmp_path / "other")


def test_a_book_is_verified_whole_and_played_cut(proven, tmp_path):
    game, book = pw.load(SMALL), tmp_path / "book"
    for _ in range(2):
        pw.prove(game, proven[1], book=book)
    assert pw.prove(game, book, seconds=0).checked == proven[0].checked
    cut = proofs.read(book, lines := lines_of(game)).without_small_parts(3)
    assert lines.moves[cut.point_for(lines, frozenset(), [])] == "d4"
    with pytest.raises(pw.FormatError, match="parts left out"):
        pw.prove(game, rewritten(book, tmp_path / "cut", cut), seconds=0)


def test_a_book_never_replaces_a_proof(proven, tmp_path):
    for out in (proven[1], tmp_path / "other"):
        with pytest.raises(pw.FormatError, match="whole proof"):
            pw.prove(pw.load(SMALL), out, book=proven[1])


@pytest.mark.parametrize("name", ["perfect:shortest=False", "auto:nodes=20000"])
def test_the_first_player_wins_gomoku_against_a_blocker(name):
    rng, lines = random.Random(0), lines_of(game := pw.load("gomoku").after("h8", "h11"))
    with pw.player(name) as player:
        while pw.outcome(game := game.after(player.choose(game))) is None:
            blocks = [lines.moves[n] for n in sorted(lines.winning_points(*lines.stones(game, 0)))]
            near = {n for stone in lines.stones(game, 0)[0] for n in (stone - 1, stone + 1)}
            free = sorted({lines.moves[n] for n in near} & {*pw.legal_moves(game)})
            game = game.after(rng.choice(blocks or free))
    assert pw.outcome(game) == (1, -1)


@pytest.mark.parametrize("line", ["", "h8 g8", "h8 i9", "h8 g8 g9 h9"])
def test_the_book_wins_gomoku_from_the_empty_board(line):
    found = pw.search(pw.load("gomoku").after(*line.split()), nodes=500)
    assert (found.proven, found.value) == (True, 1)


def test_a_win_that_the_table_knows_gets_its_move_by_threats():
    line = "h8 i9 g8 e9 h7 h9 i8 f8 j8 k8 j9 g6 j7 f9 g9 j6 j10 j11".split()  # noqa: SIM905
    with pw.player("perfect") as player:
        for plies in range(8, 19, 2):
            found = player.search(pw.load("gomoku").after(*line[:plies]))
            assert found.value == 1 and found.nodes < 8_000_000


def test_auto_stops_a_double_three_before_it_is_made():
    game = pw.load("gomoku").after("h8", "a1", "i8", "o1", "j9", "a15", "j10")
    assert pw.search(game, nodes=5000).move[0] in "fghijkl"
