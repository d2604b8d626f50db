"""Independent checks of hold'em and of re-solving, which the benchmarks run at full size."""

import itertools
import random
import warnings

import numpy as np
import pokerkit
from phevaluator.evaluator import evaluate_cards

import plywise as pw
from plywise import poker
from plywise.poker.cfr.hands import Hands, Runout
from plywise.poker.cfr.resolving import Resolve
from plywise.poker.cfr.subgame import Subgame
from plywise.poker.cfr.tree import DEAL, DECISION, FOLD, SHOWDOWN, Node

FIVE_CARD_COUNTS = [1_302_540, 1_098_240, 123_552, 54_912, 10_200, 5_108, 3_744, 624, 40]


def category_counts():
    cards = itertools.chain.from_iterable(itertools.combinations(range(52), 5))
    found = poker.strengths(np.fromiter(cards, np.int8).reshape(-1, 5))
    distinct, counts = np.unique(found, return_counts=True)
    names = list(map(poker.category, distinct))
    return [int(counts[np.equal(names, name)].sum()) for name in dict.fromkeys(names)], len(
        distinct
    )


def evaluator_disagreements(count):
    """Sorted by our strength, neighbours must compare alike by phevaluator's."""
    hands = np.random.default_rng(0).random((count, 52), np.float32).argpartition(7)[:, :7]
    ours = poker.strengths(hands)
    theirs = np.array([evaluate_cards(*row) for row in (hands % 13 * 4 + hands // 13).tolist()])
    order = np.argsort(ours)
    return int((np.sign(np.diff(ours[order])) != -np.sign(np.diff(theirs[order]))).sum())


def hand_beside_pokerkit(seed, players=2):
    """A random hand, whose turns and legal moves are compared at each step, and both payoffs."""
    rng = random.Random(seed)
    stacks = [
        rng.choice([200, 200, rng.randint(4, 12), rng.randint(4, 300)]) for _ in range(players)
    ]
    blinds, ante = rng.choice([(1, 2), (1, 2), (2, 5)]), rng.choice([0, 0, 1])
    game = pw.load("holdem", players=players, stack=stacks, blinds=blinds, ante=ante)
    by_hand = {"HOLE_DEALING", "BOARD_DEALING", "CARD_BURNING"}
    automations = tuple(each for each in pokerkit.Automation if each.name not in by_hand)
    state = pokerkit.NoLimitTexasHoldem.create_state(
        automations, True, ante, blinds, blinds[1], stacks, players
    )
    deck = rng.sample(poker.CARDS, 52)
    for seat in range(players):
        game = game.after(*(cards := [deck.pop(), deck.pop()]))
        state.deal_hole("".join(cards), seat)
    while state.status:
        if state.actor_index is None:
            state.burn_card("??")
            game = game.after(*(cards := [deck.pop() for _ in range(1 if game.board else 3)]))
            state.deal_board("".join(cards))
            continue
        least = state.min_completion_betting_or_raising_to_amount
        amounts = (
            range(least, state.max_completion_betting_or_raising_to_amount + 1) if least else []
        )
        plain = ["fold", "call"] if state.checking_or_calling_amount else ["check"]
        assert game.to_move() == state.actor_index, seed
        assert pw.legal_moves(game) == plain + [f"raise {n}" for n in amounts], (
            seed,
            pw.dumps(game),
            amounts,
        )
        if amounts and rng.random() < 0.35:
            amount = rng.choice(
                [least, amounts[-1], *rng.choices(amounts[:12], k=5), rng.choice(amounts)]
            )
            game = game.after(f"raise {amount}")
            state.complete_bet_or_raise_to(amount)
        else:
            game = game.after(move := rng.choice(plain + plain[-1:] * 3))
            state.fold() if move == "fold" else state.check_or_call()
    return game, tuple(state.payoffs)


def replayed_by_pokerkit(text):
    with warnings.catch_warnings(action="ignore"):
        return list(pokerkit.HandHistory.loads(text))[-1]


class SmallSpot(pw.Game):
    """A flop, turn or river with listed hands, written plainly for the linear program."""

    def __init__(self, board, ranges, pot, stack, bets, raises):
        self.board, self.ranges, self.pot, self.stack = board.split(), ranges, pot, stack
        self.sizes, self.hands, self.line, self.bets = (bets, raises), (), (), 0
        self.stakes, self.turn, self.is_closed, self.has_acted = [0, 0], 0, False, False

    def __deepcopy__(self, memo):
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), stakes=list(self.stakes))
        return twin

    def is_over(self):
        return self.line[-1:] == ("fold",) or (self.is_closed and len(self.board) == 5)

    def to_move(self):
        return pw.CHANCE if not self.hands or self.is_closed else self.turn

    def chances(self):
        if self.hands:
            seen = "".join(self.hands) + "".join(self.board)
            return [(card, 1 / (48 - len(self.board))) for card in poker.CARDS if card not in seen]
        pairs = {
            (one, other): self.ranges[0][one] * self.ranges[1][other]
            for one, other in itertools.product(*self.ranges)
            if one[:2] not in other and one[2:] not in other
        }
        return [(pair, weight / sum(pairs.values())) for pair, weight in pairs.items()]

    def legal_moves(self):
        if self.to_move() == pw.CHANCE:
            return [move for move, _ in self.chances()]
        called, sizes = max(self.stakes), self.sizes[self.bets] if self.bets < 2 else ()
        stakes = {min(called + size * (self.pot + 2 * called), self.stack) for size in sizes}
        folds = ["fold"] * (self.stakes[self.turn] < called)
        return [*folds, "call", *(str(stake) for stake in sorted(stakes) if stake > called)]

    def play(self, move):
        if not self.hands:
            self.hands = move
            return
        self.line += (move,)
        if self.is_closed:
            self.board = [*self.board, move]
            self.turn, self.bets, self.has_acted = 0, 0, False
            self.is_closed = max(self.stakes) == self.stack
        elif move != "fold":
            self.stakes[self.turn] = max(self.stakes) if move == "call" else float(move)
            self.is_closed, self.bets = (
                move == "call" and self.has_acted,
                self.bets + (move != "call"),
            )
            self.turn, self.has_acted = 1 - self.turn, True

    def observe(self, player):
        return self.hands[player : player + 1], self.line

    def utility(self, player):
        ranks = [evaluate_cards(hand[:2], hand[2:], *self.board) for hand in self.hands]
        share = (ranks[player] < ranks[1 - player]) + (ranks[0] == ranks[1]) / 2
        share = self.turn != player if self.line[-1] == "fold" else share
        return share * (self.pot + sum(self.stakes)) - self.stakes[player]


def solved_both_ways(seed, cards, hands):
    """Hands come from few cards, so that they block one another."""
    rng = random.Random(seed)
    deck = rng.sample(poker.CARDS, cards + 7)
    board, pairs = (
        " ".join(deck[7:]),
        ["".join(pair) for pair in itertools.combinations(deck[:7], 2)],
    )
    ranges = [{pair: rng.choice([0.25, 0.5, 1]) for pair in rng.sample(pairs, hands)} for _ in "ab"]
    bets, raises, stack = (
        ((0.5, 1), (1,), 35) if cards == 5 else ((0.75,), (), 20 if cards == 4 else 7)
    )
    exact = pw.equilibrium(SmallSpot(board, ranges, 10, stack, bets, raises), method="lp")
    texts = [",".join(f"{hand}:{weight}" for hand, weight in each.items()) for each in ranges]
    found = poker.solve(
        board, texts, pot=10, stack=stack, bets=bets, raises=raises, max_raises=1, target=1e-5
    )
    return float(exact.payoffs[0]), found


LEDUC_CARDS = [rank + suit for rank in "JQK" for suit in "sh"]
_RANKS = np.arange(6) // 2
_STRENGTHS = np.where(np.eye(6), -1, _RANKS + 3 * (_RANKS[:, None] == _RANKS))
_OWN_CARDS = np.column_stack([np.arange(6), np.arange(6, 12)])
"""The second card of each hand is one that no other has."""


class CoarseLeduc:
    """A blueprint that knows only whether its card is `strong`, or with 0, every rank."""

    def __init__(self, strong, iterations):
        self.moves, self.strong = {}, strong
        self.root = self._tree(pw.load("leduc").after("Js", "Qs"))
        hands, ranges = (
            Hands(_OWN_CARDS, [Runout(0, 1 / 4, each) for each in _STRENGTHS]),
            [np.ones(6)] * 2,
        )
        rough = Subgame(self.root, hands)
        for _ in range(iterations):
            rough.iterate(ranges)
        self.buckets = np.vstack(
            [_RANKS, strong <= _STRENGTHS if strong else 3 * _RANKS[:, None] + _RANKS]
        )
        early = set(self.root.walk(past_deals=False))
        for node in (each for each in self.root.walk() if each.kind == DECISION):
            boards = [0] if node in early else list(range(1, 7))
            mixes, node.mix = (
                np.array([rough.strategy(node, n) for n in boards]),
                np.ones((len(node.children), 9)),
            )
            buckets = np.where(np.eye(7, 6, -1), -1, self.buckets)[boards]
            for bucket in np.unique(buckets[buckets >= 0]):
                node.mix[:, bucket] = mixes.transpose(1, 0, 2)[:, buckets == bucket].mean(1)
        self.given, self.replaced = Subgame(self.root, hands, self.buckets), {}

    def _tree(self, game):
        if pw.outcome(game):
            return Node(
                FOLD if game.bets[-1] == "fold" else SHOWDOWN, 1 - game.turn, tuple(game.stakes)
            )
        moves, is_deal = pw.legal_moves(game), game.to_move() == pw.CHANCE
        children = [self._tree(game.after(move)) for move in moves[: 1 if is_deal else None]]
        node = Node(DEAL if is_deal else DECISION, game.turn, tuple(game.stakes), children)
        self.moves[node] = moves
        return node

    def mix(self, node, board):
        return (
            self.replaced[node, board]
            if (node, board) in self.replaced
            else node.mix[:, self.buckets[board]]
        )

    def _second_rounds(self, node, ranges):
        if node.kind == DEAL:
            yield node.children[0], ranges
        for action, child in enumerate(node.children * (node.kind == DECISION)):
            narrowed = list(ranges)
            narrowed[node.player] = ranges[node.player] * self.mix(node, 0)[action]
            yield from self._second_rounds(child, narrowed)

    def resolve(self, player, iterations, is_safe=True):
        """Each second round. It gives the residual: all excess over the limits, as it is dealt."""
        residual = 0
        for (root, ranges), board in itertools.product(
            self._second_rounds(self.root, [np.ones(6)] * 2), range(1, 7)
        ):
            hands = Hands(_OWN_CARDS, [Runout(0, 1, _STRENGTHS[board - 1])])
            ranges = [each * (hands.possible(1)) for each in ranges]
            own, other = ranges[player], ranges[1 - player]
            best = self.given.values(1 - player, np.ones(6), root, board, best=True)[0]
            resolve = Resolve(Subgame(root, hands), player, own, other, hands.per_hand(best, own))
            for _ in range(iterations):
                resolve.iterate() if is_safe else resolve.subgame.iterate(ranges)
            residual += resolve.excess() @ hands.unblocked(own) / (6 * 5 * 4)
            for node in (n for n in root.walk() if n.kind == DECISION and n.player == player):
                self.replaced[node, board] = resolve.subgame.strategy(node)
        return residual

    def _play(self, game):
        node = self.root
        for move in game.bets:
            node = node.children[self.moves[node].index(move)]
            node = node.children[0] if node.kind == DEAL else node
        board = sum(1 + LEDUC_CARDS.index(card) for card in game.cards[2:])
        chances = self.mix(node, board)[:, LEDUC_CARDS.index(game.cards[game.to_move()])]
        return dict(zip(self.moves[node], chances / chances.sum(), strict=True))

    def exploitability(self):
        """Exact, by the engine for whole game trees."""
        return float(pw.strategy(pw.load("leduc"), self._play).exploitability)
