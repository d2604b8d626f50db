"""`export`: set a search up as the library would, and write down its code and its memory."""

from __future__ import annotations

import base64
import logging
import os
import pickle
import random
import sys
import zlib
from dataclasses import replace
from pathlib import Path
from typing import Any

import plywise
from plywise.bots.bundling import Bundle
from plywise.bots.image import Image, Place
from plywise.bots.linking import link
from plywise.bots.trial import try_out
from plywise.compiler.program import NativeTable
from plywise.core import contract, overwriting
from plywise.core.game import CHANCE, Game, defines
from plywise.core.history import Walk, bare_copy, past_of
from plywise.core.making import made_again
from plywise.core.weights import Weights
from plywise.engines.alphabeta import records, transpositions
from plywise.engines.alphabeta.deepening import AlphaBeta
from plywise.engines.mcts import nodes
from plywise.engines.mcts.monte_carlo import MonteCarlo
from plywise.engines.networks import nnue_kernel, ntuple_kernel, td_kernel
from plywise.engines.networks.convolutional import kernel as convolutional
from plywise.engines.run.root import root_of
from plywise.engines.search import playouts
from plywise.engines.search.engine import Engine
from plywise.engines.search.settings import MONTE_CARLO, Settings
from plywise.engines.searching import SearchJob, run_search
from plywise.runtime import abi, jit
from plywise.runtime.evaluation import Evaluator
from plywise.runtime.table import address_of
from plywise.support import storage
from plywise.support.errors import Unsupported, unknown

_NETWORKS = nnue_kernel.evaluate, ntuple_kernel.evaluate, td_kernel.evaluate, convolutional.evaluate
PLATFORMS = {
    "linux-x86_64": jit.Target("x86_64-unknown-linux-gnu", "x86-64-v2"),
    "linux-aarch64": jit.Target("aarch64-unknown-linux-gnu", "generic"),
}
METHODS = ("auto", "alphabeta", "expectiminimax", "maxn", "uct", "mcts")
_CHECKSUM = b"# Add your own lines below. Checksum of those above: "
_ROOT_ROOM, _PAST_ROOM, _TABLE_NODES = 4096, 2000, 1 << 16
_TABLE_MEMORY = "48MB"
"""A table is touched all over, and a larger one would spend the first move on fresh pages."""
_TRIAL_GAMES, _TRIAL_PLIES, _TRIAL_SEARCHES, _TRIAL_NODES = 3, 300, 5, 5000
_TREE_PARTS = ("has_guide", "has_rave", "has_averages", "has_batch", "has_patterns", "is_shared")
_C_TYPES = {"f8": "c_double", "f4": "c_float", "i8": "c_int64", "i4": "c_int32", "i1": "c_int8"}
_C_TYPES |= {"i2": "c_int16"}
_BOT = '''"""A bot for {game}, {maker}. It searches by {method}.

It needs {needs}, on {platform} ({processor}).
`new_game()` gives the first position, and `choose(game, seconds=0.1)` a move.
Its machine code was made from the rules below: after an edit, export it again.
"""

import base64, os, pickle, sys, zlib

_HERE = sys.platform + ("-" + os.uname().machine if hasattr(os, "uname") else "")
if _HERE != "{platform}":
    raise ImportError("This bot was built for {platform}, and cannot run on " + _HERE + ".")

_SOURCES = {{
{sources}}}
_DATA = pickle.loads(zlib.decompress(base64.b64decode("""
{packed}
""")))
exec(_DATA["program"], _inside := {{"__name__": __name__, "_SOURCES": _SOURCES, "_DATA": _DATA}})
globals().update(_inside["EXPORTED"])
'''


def export(
    game: Game,
    out: storage.FilePath,
    *,
    weights: Weights | None = None,
    evaluate: Evaluator | None = None,
    method: str = "auto",
    memory: int | str | None = None,
    platform: str | None = None,
    force: bool = False,
) -> None:
    """Write a bot: one file with `new_game()` and `choose(game, seconds)`, and no need of Plywise.

    `platform` is `linux-x86_64`, or `linux-aarch64`, which is the default only on such a machine.
    """
    contract.require_game(game)
    here = f"{sys.platform}-{os.uname().machine}" if hasattr(os, "uname") else sys.platform
    platform = platform or (here if here in PLATFORMS else "linux-x86_64")
    for what, given, known in (("platform", platform, PLATFORMS), ("method", method, METHODS)):
        if given not in known:
            raise unknown(f"{what} for a bot", given, known)
    if defines(game, "observe"):
        raise Unsupported(f"{type(game).__name__} hides information, and a bot would see it all.")
    overwriting.claim(out, _unless_a_bot, force)
    start, bundle = past_of(game).start, Bundle.of(type(game))
    own = {"weights": weights, "evaluate": evaluate, "method": method, "memory": memory}
    engine = _engine_for(start, Settings.checked(**own, native="require"))
    texts = {
        name: _text(engine, bundle, name, _contents(engine, bundle, start, PLATFORMS[name]))
        for name in {platform, here} & PLATFORMS.keys()
    }
    if here in texts:
        try_out(texts[here], start, needs_site=bool(bundle.others))
    text = texts[platform]
    if bundle.others:
        logging.getLogger("plywise").warning(
            "The rules import %s, which the bot will need too.", " and ".join(sorted(bundle.others))
        )
    storage.replace(out, text.encode() + _CHECKSUM + b"%08x\n" % zlib.crc32(text.encode()))


def _unless_a_bot(path: Path) -> str | None:
    """People add their own lines to a bot, and those would be lost."""
    body, mark, checksum = path.read_bytes().replace(b"\r\n", b"\n").rpartition(_CHECKSUM)
    if not mark:
        return "it is no exported bot"
    return None if checksum == b"%08x\n" % zlib.crc32(body) else "it has been edited"


def _positions(start: Game) -> list[Game]:
    """Some in which a player has a move, from all through a few random games."""
    found, rng = [], random.Random(0)
    for _ in range(_TRIAL_GAMES):
        walk, met = Walk(start), []
        while len(walk.played) < _TRIAL_PLIES and (moves := walk.moves()):
            met += [tuple(walk.played)] if walk.game.to_move() != CHANCE else []
            walk.play(rng.choice(moves))
        found += [start.after(*line) for line in met[:: len(met) // _TRIAL_SEARCHES + 1]]
    return found


def _engine_for(start: Game, settings: Settings) -> Engine:
    """A bot cannot compile again, so trial searches first widen whatever guesses they can."""
    name, job = type(start).__name__, SearchJob(start, settings)
    if job.settings.network is not None:
        raise Unsupported(
            "A network from alphazero runs in NumPy. Export one from nnue, ntuple or td."
        )
    job.open()
    if not (positions := _positions(start)):
        raise Unsupported(f"No player of {name} has a move to choose.")
    for position in positions:
        job.rules.open(position, job.needed, (), "require")
        run_search(position, replace(job.settings, method=job.method, nodes=_TRIAL_NODES), {})
    if settings.memory is None and job.method not in MONTE_CARLO:
        job.settings = replace(job.settings, memory=_TABLE_MEMORY)
    job.open()
    program = job.rules.program
    assert program is not None
    again = made_again(start, 2)
    if not again or not all(map(program.has_constants_of, again)):
        raise Unsupported(
            f"A new {name} has other constants than this one, and a bot holds only one game's. "
            "Draw random ones on chance turns, give the rest as options, and make any lambda "
            "among them a function at the top level."
        )
    program.grow_arena()
    table, root = job.open(), root_of(bare_copy(positions[0]), sort_moves=False)
    assert root is not None
    widest = replace(root, moves=[root.moves[0]] * _ROOT_ROOM)
    engine = job.engine(widest, table, job.rules.profile, job.settings, job.method, job.open)
    engine.space.enter_root()
    engine.record["nodes"] = _TABLE_NODES  # Expectiminimax sizes its table by that.
    engine.prepare_for_any_root()
    _make_general(engine)
    return engine


def _make_general(engine: Engine) -> None:
    """Take out of the record what holds only for one root."""
    space, record = engine.space, engine.record
    space.reserve("keys", (_PAST_ROOM + space.max_ply + 2, 2))
    if not engine.keeps_states:
        space.states = engine.table.new_states(4)  # The bot replays a game's past in the last.
        space.root, record["states"] = space.states[2], address_of(space.states)
        record["root_state"] = address_of(space.root)
    if isinstance(engine, AlphaBeta) and record["selective"]:
        space.reserved("past_filter").fill(1)


def _link_code(image: Image, engine: Engine, target: jit.Target) -> Place:
    """Gives the place of the engine's kernel."""
    table = engine.table
    assert isinstance(table, NativeTable)
    for module in table.program.modules:
        block = image.add(module.large_constants, len(module.large_constants) + abi.SLACK)
        for at in module.pointers.tolist():
            offset = int.from_bytes(module.large_constants[at : at + abi.WORD], "little")
            image.pointers.append(((block, at), (block, offset)))
        given = {abi.LARGE_CONSTANTS: (block, 0)}
        functions = link(image, jit.compile_text(module.text, target), given)
        image.known |= {table.program.addresses[r]: functions[f"rule.{r}"] for r in module.rules}
    networks = _NETWORKS if table.context["network"] else ()
    parts = _TREE_PARTS if isinstance(engine, MonteCarlo) else ()
    fixed = {name: int(engine.record[name]) for name in parts}  # A bot's size may be limited.
    for kernel in (engine.kernel, *networks):
        if kernel is engine.kernel or kernel.address() == table.context["evaluate_at"]:
            code = jit.generate(
                kernel.bitcode(), target, fixed if kernel is engine.kernel else None
            )
            image.known[kernel.address()] = link(image, code, {})[jit.KERNEL_ENTRY]
    return image.known[engine.kernel.address()]


def _contents(engine: Engine, bundle: Bundle, start: Game, target: jit.Target) -> dict[str, Any]:
    image, space, table = Image(), engine.space, engine.table
    assert isinstance(table, NativeTable)
    kernel = _link_code(image, engine, target)
    record, root = image.copy_memory(engine, space.address, address_of(space.root))
    kinds = {"search": engine.record_type, "context": abi.CONTEXT}
    if isinstance(engine, AlphaBeta):
        kinds |= {"root": records.ROOT, "table": transpositions.STATUS}
    if isinstance(engine, MonteCarlo):
        kinds |= {"node": nodes.NODE}
    origin: Any = getattr(start, "_plywise_origin")  # noqa: B009
    bundle.pickled(origin, whole=True)
    return {
        "program": Path(__file__).with_name("template.py").read_text(encoding="utf-8"),
        "sources": bundle.library,
        "packages": bundle.packages,
        "objects": bundle.pickled((type(start), *origin, table.program.codec)),
        "constants": sorted(table.program.constants_used),
        "records": {
            kind: [(name, _C_TYPES[dtype[name].str[1:]]) for name in dtype.names or ()]
            for kind, dtype in kinds.items()
        },
        "blocks": image.blocks,
        "pointers": image.pointers,
        "kernel": kernel,
        "record": record,
        "root": root,
        "root_room": _ROOT_ROOM,
        "past_room": _PAST_ROOM,
        "seen_slots": playouts.SEEN_SLOTS,
        "stops_at_a_win": engine.profile.payoffs.simply_won_or_lost,
    }


def _literal(text: str) -> str:
    """A line for each of its own, so that the rules can be read in the bot."""
    return "(\n" + "".join(f"        {line!r}\n" for line in text.splitlines(True)) + "    )"


def _text(engine: Engine, bundle: Bundle, platform: str, contents: dict[str, Any]) -> str:
    packed = base64.b64encode(zlib.compress(pickle.dumps(contents, 4), 9)).decode()
    return _BOT.format(
        game=type(engine.root.game).__name__,
        maker=f"exported by Plywise {plywise.__version__}",
        method=engine.method,
        needs=", ".join(["Python 3.10 or later", *sorted(bundle.others)]),
        platform=platform,
        processor=PLATFORMS[platform].processor,
        sources="".join(f"    {name!r}: {_literal(text)},\n" for name, text in bundle.own.items()),
        packed="\n".join(packed[at : at + 4000] for at in range(0, len(packed), 4000)),
    )
