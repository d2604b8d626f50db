"""The part of a bot that is the same for every game. It runs in a namespace of its own."""

import builtins
import contextlib
import ctypes
import importlib.util
import io
import itertools
import math
import mmap
import pickle
import random
import struct
import sys
import threading
import time
import types
from typing import Any

_SOURCES: dict[str, str] = globals()["_SOURCES"]
_DATA: dict[str, Any] = globals()["_DATA"]
_STOPPED, _FORBIDDEN, _KEY_SIZE, _STACK_BYTES = 1, 2, 16, 64 << 20
_LARGE_BYTES = 12 << 20
_modules: dict[str, types.ModuleType] = {}
last_search = {"nodes": 0, "depth": 0}
"""What the last `choose` did."""


# The rules. Their modules are private to this file, so they never hide an installed one.


def _module(name: str) -> types.ModuleType:
    if name not in _modules:
        parent, _, own = name.rpartition(".")
        above = _module(parent) if parent else None
        if name in _modules:
            return _modules[name]
        module = _modules[name] = types.ModuleType(f"bot{id(_modules)}.{name}")
        sys.modules[module.__name__], text = module, _SOURCES.get(name) or _DATA["sources"][name]
        module.__package__, module.__file__ = _DATA["packages"][name], f"{own}.py"
        vars(module)["__builtins__"] = vars(builtins) | {"__import__": _import}
        exec(compile(text, module.__file__, "exec", dont_inherit=True), vars(module))
        if above:
            setattr(above, own, module)
    return _modules[name]


def _import(name: str, space: Any = None, _: Any = None, names: Any = (), level: int = 0) -> Any:
    name = importlib.util.resolve_name("." * level + name, space["__package__"]) if level else name
    if name not in _DATA["packages"]:
        return builtins.__import__(name, space, None, names)
    module = _module(name)
    for each in _DATA["packages"].keys() & {f"{name}.{each}" for each in names or ()}:
        _module(each)
    return module if names else _module(name.partition(".")[0])


class _Reader(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if module not in _DATA["packages"]:
            return super().find_class(module, name)
        found: Any = _module(module)
        for part in name.split("."):
            found = getattr(found, part)
        return found

    def persistent_load(self, named: Any) -> Any:
        return self.find_class(*named)


_values, _stand_in = _module("plywise.core.values"), _module("plywise")
_CLASS, _ARGUMENTS, _OPTIONS, _CODEC = _Reader(io.BytesIO(_DATA["objects"])).load()
_picking, _codec = _module("plywise.engines.mcts.picking"), _module("plywise.runtime.codec")


def new_game() -> Any:
    """The first position."""
    return _CLASS(*_values.clone(_ARGUMENTS), **_values.clone(_OPTIONS))


def _own_copy(game: Any, value: Any) -> Any:
    """The game may be of the same class as loaded by someone else, with other enums."""
    if isinstance(game, _CLASS):
        return value
    own = {n: each for name in _SOURCES for n, each in vars(_module(name)).items()}
    theirs = filter(None, map(sys.modules.get, [type(game).__module__, *_SOURCES]))
    sentinels = {id(v): n for m in theirs for n, v in vars(m).items() if type(v) is object}
    kept: list[Any] = []

    class Writer(pickle.Pickler):
        def persistent_id(self, thing: Any) -> int | None:
            name = getattr(thing, "__name__", "") if callable(thing) else sentinels.get(id(thing))
            if name not in own and not isinstance(thing, types.FunctionType):
                return None
            kept.append(own.get(name or "", thing))
            return len(kept) - 1

    class Reader(pickle.Unpickler):
        def persistent_load(self, number: int) -> Any:
            return kept[number]

    Writer(file := io.BytesIO()).dump(value)
    return Reader(io.BytesIO(file.getvalue())).load()


def _own_position(game: Any) -> Any:
    if isinstance(game, _CLASS):
        return game
    twin = object.__new__(_CLASS)
    for name, value in _own_copy(game, _values.attributes(game)).items():
        object.__setattr__(twin, name, value)
    return twin


def _constants_of(game: Any) -> Any:
    own = _values.attributes(game)
    return _values.freeze([own.get(name) for name in _DATA["constants"]], ordered=True)


# The engine.


def _view(kind: str, address: int, index: int = 0) -> Any:
    return _RECORDS[kind].from_address(address + index * ctypes.sizeof(_RECORDS[kind]))


_RECORDS: dict[str, Any] = {
    kind: type(
        kind, (ctypes.Structure,), {"_fields_": [(n, getattr(ctypes, t)) for n, t in fields]}
    )
    for kind, fields in _DATA["records"].items()
}
_CONSTANTS = _constants_of(new_game())


class _FaultError(Exception):
    pass


class _Engine:
    """One seat's memory, which keeps its table from move to move."""

    def __init__(self, seat: int) -> None:
        library, flags = ctypes.CDLL(None), mmap.MAP_PRIVATE
        self._pages = [mmap.mmap(-1, size, flags) for size, _, _ in _DATA["blocks"]]
        self._starts = [ctypes.addressof(ctypes.c_char.from_buffer(p)) for p in self._pages]
        for pages, (_, data, _) in zip(self._pages, _DATA["blocks"], strict=False):
            pages.write(data)
            if len(pages) > _LARGE_BYTES:
                with contextlib.suppress(OSError):
                    pages.madvise(mmap.MADV_HUGEPAGE)
        for (block, offset), target in _DATA["pointers"]:
            is_named = isinstance(target, str)
            to = (
                ctypes.cast(library[target], ctypes.c_void_p).value
                if is_named
                else self._at(target)
            )
            struct.pack_into("<Q", self._pages[block], offset, to)
        for start, (size, _, is_code) in zip(self._starts, _DATA["blocks"], strict=False):
            given = ctypes.c_void_p(start), ctypes.c_size_t(size), mmap.PROT_READ | mmap.PROT_EXEC
            if is_code and library.mprotect(*given):
                raise OSError("This system does not let a program run code that it has made.")
        self.address = self._at(_DATA["record"])
        self.record = _view("search", self.address)
        self.context = _view("context", self.record.rules)
        self.record.player = seat
        self._fresh = bytes(self.record)
        self._kernel = _function(self._at(_DATA["kernel"]), 2)
        self.best: bytes | None = None

    def _at(self, place: tuple[int, int]) -> int:
        return self._starts[place[0]] + place[1]

    def _rule(self, name: str, *arguments: int, result: Any = ctypes.c_int64) -> Any:
        rule = _function(getattr(self.context, f"{name}_at"), len(arguments) + 1, result)
        answer = rule(self.record.rules, *arguments)
        if self.context.fault:
            raise _FaultError
        return answer

    def _key_after(self, state: int, move: bytes | None = None) -> bytes:
        record, size = self.record, self.record.state_size
        if move is not None:
            ctypes.memmove(record.line, move, len(move))
            self._rule("play", state, record.states + size, record.line)
        self._rule("repetition_key", state if move is None else record.states + size, record.odds)
        return ctypes.string_at(record.odds, _KEY_SIZE)

    def _past_keys(self, root: int, past: Any) -> list[bytes]:
        """Up to the root's own. A position that `after` did not make has no past."""
        own, state, size = (
            self._key_after(root),
            self.record.states + 3 * self.record.state_size,
            len(self._state),
        )
        if not past:
            return [own]
        ctypes.memmove(state, bytes(_CODEC.encode(_own_position(past.start))), size)
        keys = [self._key_after(state)]
        for move in _own_copy(past.start, past.moves):
            keys.append(self._key_after(state, bytes(_CODEC.encode_move(move))))
            ctypes.memmove(state, self.record.states + size, size)
        return keys[-_DATA["past_room"] :] if keys[-1] == own else [own]

    def enter(self, game: Any, past: Any) -> None:
        record, self.best, self._state = self.record, None, bytes(_CODEC.encode(game))
        ctypes.memmove(self.address, self._fresh, len(self._fresh))
        self.context.fault = self.context.stop = 0
        root, size = self._at(_DATA["root"]), record.move_size
        ctypes.memmove(root, self._state, len(self._state))
        count = self._rule("legal_moves", root, record.moves, _DATA["root_room"])
        if count > _DATA["root_room"]:
            raise _FaultError
        self.moves = [ctypes.string_at(record.moves + n * size, size) for n in range(count)]
        if record.repetition:
            self.keys = self._past_keys(root, past)
            record.past = len(self.keys) - 1
            ctypes.memmove(record.keys, b"".join(self.keys), len(self.keys) * _KEY_SIZE)
        if record.repetition == _FORBIDDEN:
            self.moves = [m for m in self.moves if self._key_after(root, m) not in self.keys]
            ctypes.memmove(record.moves, b"".join(self.moves), len(self.moves) * size)
        self.best = self.moves[0] if self.moves else None

    def _order_root(self) -> None:
        record, order = self.record, list(range(len(self.moves)))
        record.root_count = record.root_room = len(order)
        if record.has_priority:
            moves = [record.moves + index * record.move_size for index in order]
            order.sort(
                key=lambda n: (
                    -self._rule("move_priority", record.states, moves[n], result=ctypes.c_double)
                )
            )
        for turn, index in enumerate(order):
            _view("root", record.roots, turn).index = index
        if record.table:
            status = _view("table", record.table)
            status.age = status.age % 255 + 1

    def deepen(self) -> None:
        record, is_alphabeta = self.record, "root" in _RECORDS
        if is_alphabeta:
            self._order_root()
        for depth in range(1, record.max_ply + 1):
            horizons = record.horizons
            self._kernel(self.address, depth)
            has_line = ctypes.c_int64.from_address(record.best_lengths).value > 0
            if has_line and (not self.context.fault or (is_alphabeta and record.improved)):
                self.best = ctypes.string_at(record.best_lines, record.move_size)
            if self.context.fault:
                return
            last_search["depth"] = depth
            is_decided = is_alphabeta and record.best_ending != record.level
            plies = abs(record.best_detail) * (1 + record.selective) if is_decided else depth + 1
            if record.horizons == horizons or (plies <= depth and _DATA["stops_at_a_win"]):
                return

    def simulate(self) -> None:
        record, root = self.record, _view("node", self.record.tree)
        ctypes.memset(record.tree, 0, ctypes.sizeof(root))
        ctypes.memset(record.root_totals, 0, 8 * (record.players + 1) * len(self.moves))
        if record.repetition:
            seen = (ctypes.c_int64 * _DATA["seen_slots"]).from_address(record.seen)
            ctypes.memset(seen, 0, ctypes.sizeof(seen))
            for key in self.keys:
                seen[int.from_bytes(key[:8], "little") % len(seen)] = 1 << 62
        self._kernel(self.address, 1 << 62)

        table = [cell for n in range(root.count) for cell in self._row(n, root.first + n)]
        if not table:
            return
        if record.players == 1 and not record.has_chance and not root.is_proven:
            best = _picking.best_of_puzzle(table, root.count)
        else:
            given = record.draw_utility, record.scale, record.players, root.is_proven
            best = _picking.pick(table, root.count, *given)
        size = record.move_size
        self.best = ctypes.string_at(record.edges + (root.first + best) * size, size)

    def _row(self, place: int, index: int) -> list[float]:
        record, width = self.record, self.record.players + 1
        node, totals = _view("node", record.tree, index), _floats(record.root_totals, place, width)
        worth = totals[1 + record.player] / totals[0] if totals[0] else record.draw_utility
        plies = _picking.UNPROVEN
        if node.is_proven:
            proof = _floats(record.proofs, index, width)
            worth, plies = proof[record.player], proof[-1]
        payoff, length = _floats(record.root_bests, place, 2) if totals[0] else (-math.inf, 0)
        return [node.visits, worth, node.prior, plies, payoff, length]

    def think(self, deadline: float) -> None:
        usual = threading.stack_size(_STACK_BYTES)
        thread = threading.Thread(target=self._search, daemon=True)
        thread.start()
        threading.stack_size(usual)
        try:
            thread.join(max(deadline - time.perf_counter(), 0.001))
        finally:
            self.context.stop = 1
            thread.join()
        last_search["nodes"] = self.record.nodes
        if self.context.fault > _STOPPED:
            raise _FaultError

    def _search(self) -> None:
        try:
            self.simulate() if "node" in _RECORDS else self.deepen()
        except _FaultError:
            return  # The context still has it.


def _function(address: int, count: int, result: Any = ctypes.c_int64) -> Any:
    return ctypes.CFUNCTYPE(result, *[ctypes.c_int64] * count)(address)


def _floats(address: int, row: int, width: int) -> list[float]:
    return list((ctypes.c_double * width).from_address(address + 8 * row * width))


def _by_random_games(game: Any, legal: list[Any], seat: int, deadline: float) -> Any:
    """In Python, for a position that the machine code cannot take."""
    payoffs: list[list[float]] = [[] for _ in legal]
    for number in itertools.cycle(range(len(legal))):
        position, moves = _values.clone(game), [legal[number]]
        while moves and time.perf_counter() < deadline:
            position.play(random.choice(moves))
            moves = _stand_in.legal_moves(position)
        if moves:
            break
        payoffs[number].append(position.utility(seat))
    means = [sum(each) / len(each) if each else -math.inf for each in payoffs]
    return legal[means.index(max(means))]


_engines: dict[int, _Engine] = {}
_one_at_a_time = threading.Lock()


def choose(game: Any, seconds: float = 0.1) -> Any:
    """A legal move for the player whose turn it is. The position is not changed."""
    deadline, legal = time.perf_counter() + seconds, _stand_in.legal_moves(game)
    if not legal or (seat := int(game.to_move())) < 0:
        raise ValueError("It is a chance turn." if legal else "The game is over.")
    last_search.update(nodes=0, depth=0)
    if len(legal) == 1:
        return legal[0]
    with _one_at_a_time:
        engine = _engines[seat] = _engines.get(seat) or _Engine(seat)
        engine.best, trouble = None, ""
        try:
            if _constants_of(own := _own_position(game)) != _CONSTANTS:
                trouble = "has other options or constants than this bot was exported with"
            else:
                engine.enter(own, getattr(game, "_plywise_history", None))
                engine.think(deadline)
        except _FaultError:
            trouble = "leads to one that outgrows what was compiled, or in which a rule fails"
        except _codec.DoesNotFit as error:
            name = f"self.{error.args[0]}" if error.args else "a value"
            trouble = f"has {name} of a size or a type that `export` never met"
        has_searched = not trouble or last_search["depth"] > 0
        found = engine.best and _values.freeze(_CODEC.decode_move(engine.best))
    same = [move for move in legal if engine.best and _values.freeze(move) == found]
    if trouble or not same:
        trouble = trouble or "has other legal moves natively"
        print(f"bot: The position {trouble}. This move may be weak.", file=sys.stderr)
    return same[0] if same and has_searched else _by_random_games(game, legal, seat, deadline)


EXPORTED = {"new_game": new_game, "choose": choose, "last_search": last_search}
EXPORTED[_CLASS.__name__] = _CLASS
