"""`solve`, `solve_all` and `open_solution`."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Executor

from plywise.core.game import Game
from plywise.core.payoffs import outcome
from plywise.core.results import SolveProgress, SolveResult
from plywise.engines.run.worker import Event
from plywise.engines.solve import files
from plywise.engines.solve.graphs.solution import SOLUTION, Solution
from plywise.engines.solve.jobs import Job
from plywise.engines.solve.settings import ALPHABETA, DFPN, Settings
from plywise.engines.solve.solver import Solver
from plywise.engines.solve.splitting import Split
from plywise.support.errors import FormatError, Unsupported
from plywise.support.options import Native, whole_number
from plywise.support.storage import FilePath


def solve(
    game: Game,
    *,
    seconds: float | None = None,
    threads: int = 1,
    book: bool | FilePath | Solution = True,
    all_moves: bool = False,
    method: str = "auto",
    shortest: bool | None = None,
    hooks: bool = True,
    face_up: bool = False,
    endgames: FilePath | None = None,
    checkpoint: FilePath | None = None,
    executor: Executor | None = None,
    split: int = 1,
    memory: int | str | None = None,
    native: Native = True,
    stop: Event | None = None,
    on_progress: Callable[[SolveProgress], object] | None = None,
) -> SolveResult:
    """The position's value with perfect play, proven. The game is not changed.

    If the time or the memory runs out, `LimitExceeded.proven` says what is known. With a
    `checkpoint` file, the same call later goes on from there. `shortest=False` spares the proof
    of the number of plies, and `hooks=False` ignores what the game says it knows. With
    `face_up`, a game's hidden information is laid open. On an `executor`, each position `split`
    plies on is solved by itself.
    """
    given = {
        name: value for name, value in locals().items() if name not in ("game", "executor", "split")
    }
    solver, split = Solver(Settings.checked(**given)), whole_number("split", split, 1)
    if executor is not None and endgames is not None:
        raise FormatError("endgames= is probed in this process, and not on an executor.")
    if executor is None or outcome(game) is not None:
        return solver.solve(game)
    return solver.attempt(game, lambda job: Split(job, split).solve(executor))


def solve_all(
    game: Game,
    *,
    seconds: float | None = None,
    method: str = "auto",
    face_up: bool = False,
    memory: int | str | None = None,
    native: Native = True,
    stop: Event | None = None,
    on_progress: Callable[[SolveProgress], object] | None = None,
) -> Solution:
    """The value of every position that can be reached from this one."""
    given = {name: value for name, value in locals().items() if name != "game"}
    solver = Solver(Settings.checked(**given, hooks=False))
    if solver.settings.method in (ALPHABETA, DFPN):
        raise Unsupported(f"{solver.settings.method} solves one position, not all. Use auto.")
    return solver.attempt(game, solver.tabulate)


def open_solution(
    path: FilePath,
    game: Game,
    *,
    native: Native = True,
    on_progress: Callable[[SolveProgress], object] | None = None,
) -> Solution:
    """What `Solution.save` stored. Give any position of the same rules."""
    solver = Solver(
        Settings.checked(native=native, on_progress=on_progress, hooks=False, face_up=True)
    )

    def work(job: Job) -> Solution:
        return solver.reopen(job, files.open_for(path, game, job.rules, SOLUTION))

    return solver.attempt(game, work)
