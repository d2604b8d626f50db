"""How much of other people's code compiles: fifty games, each behind a thin wrapper.

    python benchmarks/strangers.py seen       # forty games
    python benchmarks/strangers.py unseen     # ten more, held back from work on the compiler
    python benchmarks/strangers.py NAME       # one game
    python benchmarks/strangers.py sources    # each source, with its version or commit
    python benchmarks/strangers.py check      # try the wrappers, and compile nothing of theirs

Their code is no part of this project. The variable STRANGERS names a folder that holds it:

    packages/      the packages, side by side, as `pip install --no-deps --target` leaves them
    OWNER/NAME/    a checkout of each repository

wrappers/sources.py names them all, with the other packages that they import. A game is skipped if
its source is missing.

Each game has its own process and time limit, and each run starts with an empty cache. Perft is
compared with `native=False` from the first position, as deep as CPython goes in about a second,
and from near the end of a random game. The speed-up is that of the first of these.
"""

import contextlib
import multiprocessing
import os
import random
import statistics
import sys
import tempfile
import time
import warnings
from dataclasses import dataclass
from functools import partial

import wrappers
from measuring import MissingError, cpu_seconds, print_header, print_row

import plywise as pw

TIME_LIMIT = 120  # Seconds, for each game.
LONGEST_GAME = 200  # Plies of a random game.


@dataclass
class Result:
    verdict: str  # native, refused, failed or skipped
    why: str = ""
    seconds: float | None = None
    agrees: bool | None = None
    speed_up: float | None = None


class Countdown(pw.Game):
    """Compiled first, so that no game's time includes starting the compiler."""

    def __init__(self):
        self.left = 5

    def to_move(self):
        return self.left % 2

    def legal_moves(self):
        return [1] if self.left else []

    def play(self, move):
        self.left -= move

    def utility(self, player):
        return 0


def replay(game, moves):
    """In place, after one copy: some boards carry their whole past, and are slow to copy."""
    game = game.after(moves[0])
    for move in moves[1:]:
        game.play(move)
    return game


def random_game(game, seed):
    """Its moves and its last position."""
    rng = random.Random(seed)
    moves = [rng.choice(pw.legal_moves(game))]
    game = replay(game, moves)
    while len(moves) < LONGEST_GAME and not game.is_over():
        moves.append(rng.choice(sorted(game.legal_moves(), key=repr)))
        game.play(moves[-1])
    return moves, game


def deepest_plain_perft(game):
    """The depth, count and seconds of the last perft before one that would take too long."""
    depth, before = 1, pw.perft(game, 1, native=False)
    while True:
        depth += 1
        count, seconds = cpu_seconds(partial(pw.perft, game, depth, native=False))
        if count <= before or seconds * count / before > 1:
            return depth, count, seconds
        before = count


def measure(game):
    native = partial(pw.perft, native="require")
    began, compiling = time.process_time(), None
    try:
        native(game, 1)
        compiling = time.process_time() - began
        depth, count, plain_seconds = deepest_plain_perft(game)
        runs = [cpu_seconds(partial(native, game, depth)) for _ in range(3)]
        late = replay(game, random_game(game, 0)[0][:-2])
        agrees = native(late, 2) == pw.perft(late, 2, native=False)
    except pw.Unsupported as refusal:
        return Result("refused", str(refusal), compiling or time.process_time() - began)
    agrees = agrees and all(answer == count for answer, _ in runs)
    return Result("native", "", compiling, agrees, plain_seconds / min(run[1] for run in runs))


def try_wrapper(game):
    count = pw.perft(game, 3, native=False)
    games = [random_game(game, seed) for seed in range(3)]
    endings = ", ".join(f"{pw.outcome(end)} after {len(moves)}" for moves, end in games)
    return Result("sound", f"perft(3) is {count}; {endings}")


def work(job, name, pipe):
    warnings.simplefilter("ignore")
    with open(os.devnull, "w") as nowhere, contextlib.redirect_stdout(nowhere):  # Some print.
        try:
            result = job(wrappers.load(name))
        except (MissingError, ModuleNotFoundError) as error:
            result = Result("skipped", str(error))
        except Exception as error:
            result = Result("failed", f"{type(error).__name__}: {error}")
    pipe.send(result)


def in_own_process(job, name):
    try:
        wrappers.GAMES[name][0].find()
    except MissingError as error:
        return Result("skipped", str(error))
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe(duplex=False)
    process = context.Process(target=work, args=(job, name, theirs))
    process.start()
    theirs.close()
    try:
        if ours.poll(TIME_LIMIT):
            return ours.recv()
        return Result("failed", f"It took over {TIME_LIMIT} s.")
    except EOFError:
        process.join()
        return Result("failed", f"Its process ended with status {process.exitcode}.")
    finally:
        process.kill()
        process.join()


def benchmark(names):
    columns = "Game", "Result", "Compile, s", "Perft agrees", "Speed-up", "Why not"
    print_header("Other people's rules", *columns)
    results = {}
    for name in names:
        result = results[name] = in_own_process(measure, name)
        print_row(
            name,
            result.verdict,
            "" if result.seconds is None else f"{result.seconds:.1f}",
            {None: "", True: "yes", False: "NO"}[result.agrees],
            "" if result.speed_up is None else f"{result.speed_up:.0f}x",
            result.why.partition("\n")[0],
        )
    print_totals(list(results.values()))
    for name, result in results.items():
        if "\n" in result.why:
            print(f"\n{name}: {result.why}")


def print_totals(results):
    verdicts = [result.verdict for result in results]
    others = ", ".join(
        f"{verdicts.count(each)} {each}" for each in ("refused", "failed", "skipped")
    )
    print(f"\n{verdicts.count('native')} of {len(results)} are native: {others}.")
    if native := [result for result in results if result.verdict == "native"]:
        print(
            f"Perft agrees in {sum(result.agrees for result in native)} of {len(native)}.",
            f"Compiling takes {statistics.median(r.seconds for r in native):.1f} s (the median).",
            f"The speed-up is {statistics.geometric_mean(r.speed_up for r in native):.0f}x",
            "(the geometric mean).",
        )


def check(names):
    print_header("The wrappers in CPython", "Game", "Result", "Detail")
    for name in names:
        result = in_own_process(try_wrapper, name)
        print_row(name, result.verdict, result.why)


def list_sources(games):
    print_header("Sources", "Source", "Version or commit")
    for name, source in sorted({source.name: source for source, _ in games.values()}.items()):
        try:
            print_row(name, source.version())
        except MissingError as error:
            print_row(name, f"missing: {error}")


def main(word="seen", *rest):
    games = wrappers.catalogue()
    unseen = [name for name, (_, cls) in games.items() if cls.__module__ == "wrappers.unseen"]
    seen = [name for name in games if name not in unseen]
    groups = {"seen": seen, "unseen": unseen} | {name: [name] for name in games}
    words = (rest or ["seen"]) if word == "check" else [word, *rest]
    if word == "sources":
        return list_sources(games)
    if not all(each in groups for each in words):
        sys.exit(f"Choose from: seen, unseen, sources, check, {', '.join(seen)}.")
    with tempfile.TemporaryDirectory() as cache:
        os.environ["PLYWISE_CACHE"] = cache
        pw.perft(Countdown(), 1, native="require")
        (check if word == "check" else benchmark)([name for each in words for name in groups[each]])


if __name__ == "__main__":
    main(*sys.argv[1:])
