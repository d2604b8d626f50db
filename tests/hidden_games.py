"""Small games with hidden information, and what can be worked out about them by brute force."""

import itertools
from collections import Counter

import plywise as pw
from plywise.engines.textbook import successor
from support import TESTS

Whist = type(pw.load(TESTS.parent / "examples/whist.py"))


class Coin(pw.Game):
    players = 1

    def __init__(self):
        self.coin = self.guess = None

    def to_move(self):
        return pw.CHANCE if self.coin is None else 0

    def legal_moves(self):
        return [] if self.guess else ["heads", "tails"]

    def play(self, move):
        self.coin, self.guess = (self.coin, move) if self.coin else (move, None)

    def utility(self, player):
        return int(self.coin == self.guess)

    def observe(self, player):
        return self.guess


class GivenCoin(Coin):
    """No rule ever writes what is hidden."""

    def __init__(self, coin="heads"):
        self.coin, self.guess = coin, None

    def play(self, move):
        self.guess = move

    def resample(self, player, rng):
        self.coin = rng.choices(["heads", "tails"], [1, 2])[0]
        return self


class Pennies(pw.Game):
    """The second player chooses without seeing the first's choice. Heads pays the first more."""

    def __init__(self):
        self.sides = []

    def to_move(self):
        return len(self.sides)

    def legal_moves(self):
        return ["H", "T"] if len(self.sides) < 2 else []

    def play(self, move):
        self.sides.append(move)

    def utility(self, player):
        return (1 if self.sides[0] == self.sides[1] else -1) * (-1 if player else 1)

    def observe(self, player):
        return len(self.sides)


class LoadedSum(pw.Game):
    """Loaded dice and a secret choice of uneven breadth, of which only the sum is shown."""

    def __init__(self):
        self.numbers = []

    def to_move(self):
        return [pw.CHANCE, pw.CHANCE, 1, pw.CHANCE, 0, 0][len(self.numbers)]

    def legal_moves(self):
        if len(self.numbers) == 2:
            return list(range(self.numbers[0] + 1))
        return [0, 1, 2] if len(self.numbers) < 5 else []

    def chances(self):
        return [(0, 0.1), (1, 0.3), (2, 0.4), (0, 0.2)]

    def play(self, move):
        self.numbers.append(move)

    def utility(self, player):
        return int(self.numbers[4] == self.numbers[0])

    def observe(self, player):
        own = self.numbers[0] if player and self.numbers else -1
        return own, sum(self.numbers[:4]) if len(self.numbers) >= 4 else -1


class ByIndex(pw.Game):
    """A deck with twins. The second player shows a card by its place in their sorted hand."""

    def __init__(self):
        self.deck, self.hand, self.shown = [1, 1, 2, 3, 4], [], []

    def to_move(self):
        return pw.CHANCE if len(self.deck) > 2 else 0 if self.shown else 1

    def legal_moves(self):
        if len(self.deck) > 2:
            return self.deck
        return list(range(len(self.hand))) if len(self.shown) < 2 else []

    def play(self, move):
        if len(self.deck) > 2:
            self.deck.remove(move)
            self.hand = sorted([*self.hand, move])
        else:
            self.shown.append(self.hand.pop(move))

    def utility(self, player):
        return self.shown[1]

    def observe(self, player):
        return tuple(self.shown), tuple(self.hand) if player else ()


class Secret(pw.Game):
    """Digits are drawn unseen. Then they are shown as they are, or only as a checksum."""

    players = 1

    def __init__(self, length=14, modulus=0):
        self.length, self.modulus, self.digits, self.guess = length, modulus, [], None

    def to_move(self):
        return pw.CHANCE if len(self.digits) < self.length else 0

    def legal_moves(self):
        return list(range(10)) if self.guess is None else []

    def play(self, move):
        if len(self.digits) < self.length:
            self.digits.append(move)
        else:
            self.guess = move

    def utility(self, player):
        return int(self.guess == self.digits[0])

    def observe(self, player):
        if len(self.digits) < self.length:
            return ()
        if not self.modulus:
            return tuple(self.digits)
        total = 1
        for digit in self.digits:
            total = (total * total + 7919 * digit + 13) % self.modulus
        return (total + 10,)


def start_of(game):
    return type(game)(*game._plywise_origin[0], **game._plywise_origin[1])


def trail(game, player):
    position, seen = start_of(game), []
    for move in pw.history(game):
        own = move if position.to_move() == player else None
        position = successor(position, move)
        seen.append((own, position.observe(player)))
    return seen


def exact_odds(game, player, describe):
    """Over every history that looks the same, with the other players moving at random."""
    wanted, odds = trail(game, player), Counter()

    def visit(position, line, weight):
        if len(line) == len(wanted):
            odds[describe(position, line)] += weight * (position.to_move() == game.to_move())
            return
        moves, mover = list(position.legal_moves()), position.to_move()
        pairs = position.chances() if mover < 0 else zip(moves, itertools.repeat(1 / len(moves)))
        for move, chance in pairs if moves else ():
            child = successor(position, move)
            if (move if mover == player else None, child.observe(player)) == wanted[len(line)]:
                visit(child, (*line, move), weight * chance)

    visit(start_of(game), (), 1.0)
    return {key: weight / odds.total() for key, weight in odds.items() if weight}


def greedy(game):
    """Whist, one move ahead: the cheapest card that leads the trick, or else the cheapest."""

    def cost(card):
        return card[1] == "S", "23456789TJQKA".index(card[0])

    def leads(card):
        cards = [*game.trick, card]
        return card == max(cards, key=lambda c: (c[1] == "S", c[1] == cards[0][1], cost(c)[1]))

    moves = game.legal_moves()
    if len(game.passed) == 4 and not game.trick:
        return max(moves, key=lambda card: cost(card)[::-1])
    return min([card for card in moves if game.trick and leads(card)] or moves, key=cost)


class Hands(pw.Game):
    """Rock, paper, scissors."""

    def __init__(self):
        self.shown = []

    def to_move(self):
        return len(self.shown)

    def legal_moves(self):
        return [] if len(self.shown) == 2 else [0, 1, 2]

    def play(self, move):
        self.shown.append(move)

    def observe(self, player):
        return len(self.shown)

    def utility(self, player):
        return (self.shown[player] - self.shown[1 - player] + 1) % 3 - 1


def odds(player, game):
    return {move: each.probability for move, each in player.search(game).moves.items()}
