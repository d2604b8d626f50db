"""Our games beside OpenSpiel's. `python tests/spiel.py 1000` compares that many games of each."""

import copy
import random
import sys

import pyspiel

import plywise as pw

GAMES = {
    "tic-tac-toe": "tic_tac_toe",
    "connect-four": "connect_four",
    "reversi": "othello",
    "nim:heaps=1,3,5,7,misere=true": "nim",
    "gomoku": "gomoku",
    "gomoku:width=5,height=4,k=4": "mnk(m=5,n=4,k=4)",
    "pig:target=30": "pig(winscore=30)",
    "go:size=9,ko=simple": "go(board_size=9,max_game_length=1000)",
    "go:size=13,ko=simple,komi=6": "go(board_size=13,komi=6.0,max_game_length=2000)",
    "backgammon": "backgammon(scoring_type=full_scoring,max_player_turns=5000)",
}


def move_of(state, action):
    """Ours for one of theirs."""
    name, text = state.get_game().get_type().short_name, state.action_to_string(action)
    if name in ("gomoku", "mnk"):
        row, column = map(int, text.strip("xo()").split(","))
        return f"{chr(ord('a') + column)}{row + 1}"
    if name == "go":
        return text[2:].upper().replace("PASS", "pass")
    if name == "nim":
        return tuple(int(part.split(":")[1]) for part in text.strip(";").split(","))
    if name == "pig":
        return action + 1 if state.is_chance_node() else text.replace("stop", "hold")
    return {"tic_tac_toe": action, "connect_four": action + 1, "othello": text}[name]


def actions_by_move(state):
    return {move_of(state, action): action for action in state.legal_actions()}


def state_of(name, game):
    state = pyspiel.load_game(name).new_initial_state()
    for move in pw.history(game):
        state.apply_action(actions_by_move(state)[move])
    return state


def compare_game(start, state, rng):
    """False if OpenSpiel ended a game of Go in a repeated position, which is its own rule."""
    game, name = copy.deepcopy(start), state.get_game().get_type().short_name
    while not state.is_terminal():
        theirs = actions_by_move(state)
        if name == "pig" and not state.is_chance_node():
            if game.is_over():  # There, the winner must still say "hold".
                state.apply_action(theirs["hold"])
                break
            if not game.total:
                del theirs["hold"]  # Holding nothing is legal there.
        assert not game.is_over()
        assert (game.to_move(), sorted(game.legal_moves())) == (
            state.current_player(),
            sorted(theirs),
        )
        move = rng.choice(sorted(theirs))
        game.play(move)
        state.apply_action(theirs[move])
    if name == "go" and not game.is_over():
        assert state.returns() == [0, 0]
        return False
    lead = game.utility(0) - game.utility(1)
    assert game.is_over()
    assert (lead > 0) - (lead < 0) == state.returns()[0]
    return True


def their_checkers(state):
    sides = [
        [state.board(0, 24 - point) for point in range(1, 25)],
        [state.board(1, point) for point in range(24)],
    ]
    bar = next(line for line in str(state).splitlines() if line.startswith("Bar:"))[4:]
    return tuple((*side, bar.count(mark)) for side, mark in zip(sides, "xo", strict=True))


def whole_turns(state, mover):
    """There, doubles are two actions of two steps each."""
    reached = {}
    for action in state.legal_actions():
        child = state.child(action)
        if child.current_player() == mover:
            reached |= whole_turns(child, mover)
        else:
            reached[their_checkers(child)] = child
    return reached


def compare_backgammon(start, state, rng):
    game = copy.deepcopy(start)
    while not state.is_terminal():
        assert not game.is_over()
        action = rng.choice(state.legal_actions())
        text = state.action_to_string(action)
        low, high = sorted(map(int, text[-3:-1]))
        state.apply_action(action)
        game.play((low, high) if "O starts" in text else (high, low))
        assert game.to_move() == state.current_player()
        theirs, ours = whole_turns(state, game.to_move()), {}
        for move in game.legal_moves():
            child = copy.copy(game)
            child.checkers = [side[:] for side in game.checkers]
            child.play(move)
            ours[tuple(tuple(side[1:]) for side in child.checkers)] = child
        assert len(ours) == len(game.legal_moves())
        assert ours.keys() == theirs.keys(), (game.position_id(), game.dice)
        chosen = rng.choice(sorted(ours))
        game, state = ours[chosen], theirs[chosen]
    assert [game.utility(0), game.utility(1)] == state.returns()
    return True


def compare(spec, games):
    """How many of the games were compared to their end."""
    start, theirs = pw.load(spec), pyspiel.load_game(GAMES[spec])
    one = compare_backgammon if spec == "backgammon" else compare_game
    return sum(one(start, theirs.new_initial_state(), random.Random(seed)) for seed in range(games))


if __name__ == "__main__":
    for each in sys.argv[2:] or GAMES:
        print(each, compare(each, int(sys.argv[1])), flush=True)
