"""Every parser that we wrote, with samples to mutate. Only `FormatError` or `IllegalMove` may come.

`python tests/fuzzing.py SECONDS [NAME ...]` fuzzes each for so long.
"""

import functools
import json
import random
import re
import sys
import tempfile
import time
import traceback
import warnings
from pathlib import Path

import plywise as pw
from plywise.arena.matches.log import Log
from plywise.core.history import advance_by_text
from plywise.engines.explain import typed_trees
from plywise.engines.search.settings import Settings
from plywise.formats.saving import read_in
from plywise.poker.ranges import read_range
from plywise.protocols import gtp, uci
from plywise.support.text import decode, parse_options, parse_size
from support import wander

ODD = [
    *[
        "0",
        "1",
        "-1",
        "9",
        "10",
        "00",
        "1e999",
        "nan",
        "inf",
        "0.5",
        "1/0",
        "99999999999999999999",
        "?",
        "*",
        "-",
        "+",
        ".",
        ",",
        ";",
        ":",
        "/",
        "\\",
        "=",
        "#",
        "%",
        "$",
        "_",
    ],
    *"\"'[]{}()<>",
    *"\0\t\n\r\x1a\xa0\xb2\xdf\u0130\u0663\u2026\u2660\u2028\ufeff\U0001f0a1\udc80",
    *("", " ", "null", "true", "pass", "[]", "{}", "9" * 5000, "(" * 3000, "[" * 3000),
]
WORDS = ("at", "ate", "tea", "eat", "teas", "seat", "east", "sat", "as", "ghost")
OPTIONS = {"go": {"size": 9}, "ghost": {"words": WORDS}, "scrabble": {"words": WORDS}}
POSITIONS = {
    "backgammon": ["4HPwATDgc/ABMA:31", "4HPwATDgc/ABMA:cAkAAAAAAAAA"],
    "battleship": ["a1-a5 c1-f1"],
    "bridge": ["N:AK.Q.. 32.J.. ..AK.Q ..32.J", "E:A.K2.. K.A3.. Q2..2. .Q4.3."],
    "checkers": ["B:W21,K22:B1-3", '[FEN "W:WK5,18:B9,K30."]'],
    "chess": ["r3k2r/8/8/3pP3/8/8/8/R3K2R w KQkq d6 0 20", "4k3/P7/8/8/8/8/8/4K3 b - - bm Kd7;"],
    "connect-four": ["4453", "4, 4 1"],
    "ghost": ["gho"],
    "go": ["D4 E5 pass c3"],
    "gomoku": ["h8 h9 i8"],
    "holdem": ["AsKd ???? raise 6 call 2c7d9h check bet 5", "A♠ 10d, 7h7c all in f"],
    "nim": ["3,4,5"],
    "pig": ["60,72,10,2"],
    "reversi": ["f5d6", "-" * 27 + "OX------XO" + "-" * 27 + " X"],
    "scrabble": ["15/15/15/15/15/15/15/6TEa6/15/15/15/15/15/15/15 AEST?/ET 6/0 0"],
    "snakes-and-ladders": ["12,40,1"],
    "tic-tac-toe": ["X../.O./..."],
}
TREE = """EFG 2 R "t" { "A" "B" } ""
c "" 1 "" { "h" 1/2 "t" 0.5 } 0
p "" 1 1 "" { "l" "r" } 1 "o" { 1, -1 }
t "" 2 "" { 2 0 }
t "" 0
p "" 1 1 0
t "" 2
t "" 3 "" { 1e2 -3/4 }
"""
MATRICES = [
    'NFG 1 R "t" { "A" "B" } { 2 2 }\n1 1 0 2 2 0 3 3\n',
    'NFG 1 R "t" { "A" "B" } { { "a" "b" } { "c" } } ""\n{ { "" 1, 1 } { "" 0, 2 } }\n1 2\n',
]
RECORDS = {
    "pgn": (
        "chess",
        12,
        '[FEN "4k3/P7/8/8/8/8/8/4K3 w - - 0 1"]\n1. a8=Q+ $1 (1. Kd2 {c}) Kd7 1-0',
    ),
    "pdn": ("checkers", 12, '[FEN "B:W18,K27:B14"]\n1. 14x23x32 {c} 1-0'),
    "sgf": ("go", 8, "(;SZ[9]KM[6.5]HA[2]AB[cc][gg:gh]PL[W];W[ee](;B[]C[a\\]])(;B[tt]))"),
    "pbn": ("bridge", 58, '[Deal "N:A... K... Q... J..."]\n[Declarer "N"]\n[Contract "1NTX"]'),
    "phh": ("holdem", 9, None),
    "mat": ("backgammon", 9, "3 point match\nGame 1\nA : 2  B : 0\n1) 31: 8/5 6/5  61: 13/7 8/7\n"),
    "epd": ("chess", 5, '4k3/8/8/8/8/8/8/R3K3 w Q - bm Ra8+; id "x";'),
    "json": ("nim:heaps=4,5", 2, None),
}
HAND = """[1]
variant = 'NT'
ante_trimming_status = true
antes = [0.5, 0, 0]
blinds_or_straddles = [0.5, 1, 0]
min_bet = 1
starting_stacks = [5.5, 9, 7]
actions = ['d dh p1 AsAd', 'd dh p2 ????', 'd dh p3 7c7d', 'p3 cbr 7', 'p1 cc', 'p2 f # no',
  'p1 sm', 'p3 sm 7c7d', 'd db 2c3d9h', 'd db Js', 'd db 3c']
finishing_stacks = [0, 8, 13.5]
"""


def start(name):
    return pw.load(name, **OPTIONS.get(name, {}))


def record_of(form, seed):
    name, plies, _ = RECORDS[form]
    game = wander(start(name), plies, seed)
    if form == "phh":
        game = start(name).after(
            "As", "Kd", "7h", "7c", f"raise {4 + seed}", "call", "2c", "3d", "9h"
        )
    return game, pw.dumps(game, form)


def _read_record(form, text):
    with warnings.catch_warnings(action="ignore", category=pw.RecordWarning):
        pw.loads(text) if form == "json" else read_in(form, text, {})


def _read_position(name, text):
    game = pw.load(name, **OPTIONS.get(name, {}), position=text)
    str(game), pw.legal_moves(game), pw.outcome(game)


def _line_of(name, seed):
    game = start(name)
    first = wander(game, {"bridge": 52, "scrabble": 14}.get(name, 0), 0)
    later, names, position = wander(first, 6, seed), [], first
    for move in pw.history(later)[len(pw.history(first)) :]:
        names.append(position.move_name(move))
        position = position.after(move)
    return first, names


def _speak_uci(text):
    """Searches and quitting are left out, but not the reading of their limits."""
    session = uci.Session(lambda line: None, Settings())
    for words in map(str.split, text.split("\n")):
        if words[:1] == ["go"] and session._game:
            session._limits(uci._Thought(words[1:], None), session._game)
        elif words[:1] in (["position"], ["setoption"]):
            getattr(session, f"_{words[0]}")(words[1:])


def _speak_gtp(text):
    lines = [line for line in text.split("\n") if "loadsgf" not in line]
    list(gtp.Session(start("go"), pw.player("random", seed=0), True).replies(lines))


def _read_log(description, text):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "log")).write_bytes(text.encode(errors="replace"))
        Log(path, description)


def _log_sample():
    with tempfile.TemporaryDirectory() as folder:
        pw.match(start("nim"), ["random", lambda _: 0], games=2, log=(path := Path(folder, "log")))
        return json.loads(path.read_text().split("\n")[0]), path.read_text()


def _read_options(text):
    decode(text.encode(errors="replace"))
    for value in parse_options(text).values():
        parse_size(value)


@functools.cache
def parser(name):
    """A function of text, and some samples that it accepts."""
    kind, _, which = name.partition(" ")
    if kind == "position":
        return functools.partial(_read_position, which), POSITIONS[which]
    if kind == "moves":
        lines = [_line_of(which, seed) for seed in range(4)]
        samples = [", ".join(names) for _, names in lines]
        numbered = (f"{n}. {name} {{c}} ({n}... x)," for n, name in enumerate(lines[0][1], 1))
        return functools.partial(advance_by_text, lines[0][0]), [*samples, " ".join(numbered)]
    if kind == "log":
        description, text = _log_sample()
        return functools.partial(_read_log, description), [text]
    if kind in RECORDS:
        samples = [record_of(kind, seed)[1] for seed in range(2)]
        own = HAND if kind == "phh" else RECORDS[kind][2]
        return functools.partial(_read_record, kind), samples + [own] * bool(own)
    return {
        "efg": (functools.partial(_read_record, "efg"), [TREE]),
        "nfg": (functools.partial(_read_record, "nfg"), MATRICES),
        "range": (read_range, ["QQ+,AKs,A5s:0.5, 22-66 T9s-54s AsKd:50% any"]),
        "options": (_read_options, ["memory=512MB, other=2e6,more=1.5GiB"]),
        "tree": (
            lambda text: typed_trees.check(typed_trees.parse(text)),
            ["[[3,12,8],[2,4.5,-6],1]"],
        ),
        "uci": (
            _speak_uci,
            [
                "setoption name Hash value 16\nposition startpos moves e2e4 e7e5\n"
                "go wtime 100 btime 100 winc 1 movestogo 4 searchmoves g1f3\n"
                "position fen 4k3/P7/8/8/8/8/8/4K3 w - - 0 1 moves a7a8q\ngo mate 2 movetime 5 "
                "nodes 9"
            ],
        ),
        "gtp": (
            _speak_gtp,
            [
                "1 boardsize 7\nkomi 6.5\nfixed_handicap 2\nplay w D4\nundo\ntime_settings 9 1 1\n"
                "time_left b 5 0\ngenmove b\nclear_board\nset_free_handicap A1 "
                "B2\nfinal_score\nprintsgf"
            ],
        ),
    }[name]


PARSERS = [
    *(*RECORDS, "efg", "nfg", "range", "options", "tree", "uci", "gtp", "log"),
    *(f"position {name}" for name in POSITIONS),
    *(f"moves {n}" for n in ("backgammon", "battleship", "bridge", "checkers", "chess")),
    *(f"moves {n}" for n in ("go", "guess-who", "holdem", "nim", "reversi", "scrabble")),
]


def mutated(samples, rng):
    text = rng.choice(samples)
    for _ in range(rng.choice([1, 1, 1, 2, 3, 6])):
        parts = re.findall(rng.choice([r"\w+|\W", r"\w+|\W", r"(?s).", r".*\n?"]), text) or [""]
        donor = re.findall(r"\w+|\W", rng.choice(samples))
        one, other = rng.randrange(len(parts)), rng.randrange(len(parts))
        parts[one : one + 1] = rng.choice(
            [
                [],
                [rng.choice(ODD)],
                [rng.choice(ODD), parts[one]],
                [rng.choice(donor)],
                [parts[other]],
                [parts[one]] * rng.choice([2, 3, 30]),
                [parts[one].swapcase()],
                [str(rng.randint(0, 40))],
            ]
        )
        text = "".join(parts[: other if rng.random() < 0.05 else None])[:20_000]
    return text


def faults(name, seeds):
    """For each seed, its text and the error that should not have come, or `None`."""
    read, samples = parser(name)
    for seed in seeds:
        try:
            read(text := mutated(samples, random.Random(f"{name} {seed}")))
        except (pw.FormatError, pw.IllegalMove):
            yield text, None
        except Exception as error:
            yield text, error
        else:
            yield text, None


def main(seconds, *chosen):
    for name in chosen or PARSERS:
        parser(name)
        began = last = time.process_time()
        found, slowest, count = set(), (0, ""), 0
        for text, error in faults(name, range(1 << 60)):
            if error is not None:
                cause = error.__cause__ or error
                place = traceback.extract_tb(cause.__traceback__)[-1]
                fault = f"{type(error).__name__} at {Path(place.filename).name}:{place.lineno}"
                if fault not in found:
                    found.add(fault)
                    print(f"  {name}: {fault} {cause!r:.150} for {text!a:.300}", flush=True)
            now = time.process_time()
            slowest, last, count = max(slowest, (now - last, text)), now, count + 1
            if now - began > float(seconds):
                break
        print(
            f"{name}: {count:,} texts, {len(found)} faults, the slowest {slowest[0]:.2f} s",
            flush=True,
        )
        if slowest[0] > 1:
            print(f"  slow: {slowest[1]!a:.300}")


if __name__ == "__main__":
    main(*sys.argv[1:])
