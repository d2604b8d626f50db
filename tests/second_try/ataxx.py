# ataxx 7x7, bit = 8*row+col, move = from<<6|to (from==to: clone), -1 = pass
import plywise as pw

ALL = sum(127 << 8*i for i in range(7))
pc = lambda x: bin(x).count('1')

def grow(x):
    x = (x | x << 1 | x >> 1) & ALL
    return (x | x << 8 | x >> 8) & ALL

def bits(x):
    while x:
        l = x & -x
        yield l.bit_length()-1
        x ^= l

N1 = [0]*56; N2 = [0]*56
for i in bits(ALL):
    N1[i] = grow(1 << i) ^ 1 << i
    N2[i] = grow(grow(1 << i)) & ~grow(1 << i)

class Ataxx(pw.Game):
    def __init__(s):
        s.b = [1 | 1 << 54, 1 << 6 | 1 << 48]
        s.t = s.h = 0

    def to_move(s): return s.t

    def legal_moves(s):
        a = s.b[s.t]; e = ALL & ~(s.b[0] | s.b[1])
        r = [i*65 for i in bits(grow(a) & e)]
        r += [i << 6 | j for i in bits(a) for j in bits(N2[i] & e)]
        return r or [-1]

    def play(s, m):
        b, t = s.b, s.t
        s.t ^= 1; s.h += 1
        if not ~m: return
        i, j = divmod(m, 64)
        f = N1[j] & b[t ^ 1]
        b[t] ^= 1 << i | 1 << j | f; b[t ^ 1] ^= f
        s.h *= i != j

    def is_over(s):
        x, y = s.b
        return not (x and y and grow(grow(x | y)) & ~(x | y)) or s.h > 99

    def utility(s, p):
        if s.h > 99 and all(s.b): return 0
        d = pc(s.b[p]) - pc(s.b[~p])
        return (d > 0) - (d < 0)

    def evaluate(s, p): return (s.b[p].bit_count() - s.b[p ^ 1].bit_count()) / 50

    def key(s): return s.b[0] << 64 | s.b[1] << 8 | s.h << 1 | s.t

    def __str__(s):
        return '\n'.join(''.join('.xo'[(s.b[0] >> k & 1) + 2*(s.b[1] >> k & 1)]
                                 for k in range(8*r, 8*r+7)) for r in range(7))
