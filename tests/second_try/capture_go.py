"""Capture Go: the first capture wins. No passing and no suicide; no move means a loss."""
import plywise as pw

EMPTY = None


class CaptureGo(pw.Game):
    def __init__(self, size=5):
        self.size = size
        self.stones = [EMPTY] * size ** 2
        self.history = []
        self.winner = None

    def neighbours(self, point):
        def inside(row, col):
            return 0 <= row < self.size and 0 <= col < self.size

        row, col = divmod(point, self.size)
        around = [(row - 1, col), (row, col - 1), (row, col + 1), (row + 1, col)]
        return [r * self.size + c for r, c in around if inside(r, c)]

    def outcome_of(self, point, colour):
        """What a stone here would do: "capture", "suicide" or "quiet"."""

        def stone(p):
            return colour if p == point else self.stones[p]

        def breathes(p, seen=None):
            if seen is None:
                seen = set()
            seen.add(p)

            def through(q):
                if stone(q) is EMPTY:
                    return True
                return stone(q) == stone(p) and q not in seen and breathes(q, seen)

            return any(through(q) for q in self.neighbours(p))

        def captures(points):
            if not points:
                return False
            first, *rest = points
            return (stone(first) == 1 - colour and not breathes(first)) or captures(rest)

        if captures(self.neighbours(point)):
            return "capture"
        return "quiet" if breathes(point) else "suicide"

    def to_move(self):
        return len(self.history) % 2

    def legal_moves(self):
        def playable(point):
            return self.stones[point] is EMPTY and self.outcome_of(point, self.to_move()) != "suicide"

        def collect(point):
            if point == len(self.stones):
                return []
            return ([point] if playable(point) else []) + collect(point + 1)

        return collect(0) if self.winner is None else []

    def play(self, move):
        colour = self.to_move()
        removed = 0

        def lift(p):
            nonlocal removed
            if self.stones[p] == 1 - colour:
                self.stones[p] = EMPTY
                removed += 1
                for q in self.neighbours(p):
                    lift(q)

        def liberties(p, seen):
            if p in seen or self.stones[p] == colour:
                return 0
            seen.add(p)
            if self.stones[p] is EMPTY:
                return 1
            return sum(liberties(q, seen) for q in self.neighbours(p))

        self.stones[move] = colour
        for p in self.neighbours(move):
            if liberties(p, set()) == 0:
                lift(p)
        if removed:
            self.winner = colour
        self.history.append(move)

    def utility(self, player):
        winner = 1 - self.to_move() if self.winner is None else self.winner
        return 1 if player == winner else -1

    def key(self):
        return tuple(self.stones), self.to_move(), self.winner

    def move_name(self, move):
        row, col = divmod(move, self.size)
        return "ABCDEFGHJ"[col] + str(row + 1)
