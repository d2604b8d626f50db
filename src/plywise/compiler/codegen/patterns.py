"""The `match` statement."""

from __future__ import annotations

import ast
from collections import deque
from contextlib import suppress
from functools import partial

from plywise.compiler.codegen import attributes, integers, iteration, names, operators
from plywise.compiler.codegen.classes import class_of
from plywise.compiler.codegen.emitter import Emitter
from plywise.compiler.codegen.scopes import Exits
from plywise.compiler.codegen.signals import CannotCompile, Unreachable
from plywise.compiler.codegen.types import Value, integer

_MATCH_THEMSELVES = (bool, int, float, str, list, tuple, set, frozenset, dict)


def lower_match(code: Emitter, node: ast.Match) -> None:
    subject = code.expression(node.subject)
    done: Exits = []
    with suppress(Unreachable):
        for case in node.cases:
            failed: Exits = []
            code.follow(code.leave(), partial(_case, code, case, subject, failed), done)
            code.merge(failed)
        code.jump(done)
    code.merge(done)


def _case(code: Emitter, case: ast.match_case, subject: Value, failed: Exits) -> None:
    _match(code, case.pattern, subject, failed)
    if case.guard:
        code.leave_unless(code.truth(code.expression(case.guard)), failed)
    code.statements(case.body)


def _match(code: Emitter, pattern: ast.pattern, subject: Value, failed: Exits) -> None:
    """Go on if the pattern matches, with its names bound. Otherwise leave by `failed`."""
    if isinstance(pattern, ast.MatchValue):
        code.leave_unless(operators.equal(code, subject, code.expression(pattern.value)), failed)
    elif isinstance(pattern, ast.MatchSingleton):
        code.leave_unless(operators.identical(code, subject, code.constant(pattern.value)), failed)
    elif isinstance(pattern, ast.MatchAs | ast.MatchStar):
        if isinstance(pattern, ast.MatchAs) and pattern.pattern:
            _match(code, pattern.pattern, subject, failed)
        if pattern.name:
            names.bind(code, pattern.name, subject)
    elif isinstance(pattern, ast.MatchOr):
        matched: Exits = []
        with suppress(Unreachable):
            for option in pattern.patterns:
                missed: Exits = []
                code.follow(code.leave(), partial(_match, code, option, subject, missed), matched)
                code.merge(missed)
            code.jump(failed)
        code.merge(matched)
    elif isinstance(pattern, ast.MatchSequence):
        code.by_class(subject, partial(_match_sequence, code, pattern, failed))
    elif isinstance(pattern, ast.MatchClass):
        code.by_class(subject, partial(_match_class, code, pattern, failed))
    elif isinstance(pattern, ast.MatchMapping) and pattern.rest is None:
        code.by_class(subject, partial(_match_mapping, code, pattern, failed))
    else:
        raise CannotCompile("a pattern with ** has no native form")


def _match_sequence(
    code: Emitter, pattern: ast.MatchSequence, failed: Exits, subject: Value
) -> None:
    if not issubclass(class_of(code, subject), list | tuple | deque | range):
        code.jump(failed)
    parts = pattern.patterns
    star = next((n for n, part in enumerate(parts) if isinstance(part, ast.MatchStar)), None)
    needed = integer(len(parts) - (star is not None))
    fits = integers.compare(code, "==" if star is None else ">=", code.call(len, subject), needed)
    code.leave_unless(fits, failed)
    for part, item in zip(parts, iteration.unpack(code, subject, len(parts), star), strict=True):
        _match(code, part, item, failed)


def _match_class(code: Emitter, pattern: ast.MatchClass, failed: Exits, subject: Value) -> None:
    cls = code.needs_known(code.expression(pattern.cls), "the class in a pattern")
    if not issubclass(class_of(code, subject), cls):
        code.jump(failed)
    if cls in _MATCH_THEMSELVES and len(pattern.patterns) == 1:
        _match(code, pattern.patterns[0], subject, failed)
        return
    positional = getattr(cls, "__match_args__", ())[: len(pattern.patterns)]
    if len(positional) < len(pattern.patterns):
        code.throw(TypeError)
    fields = zip(
        [*positional, *pattern.kwd_attrs], pattern.patterns + pattern.kwd_patterns, strict=True
    )
    for name, part in fields:
        _match(code, part, attributes.get(code, subject, name, lambda: code.jump(failed)), failed)


def _match_mapping(code: Emitter, pattern: ast.MatchMapping, failed: Exits, subject: Value) -> None:
    if not issubclass(class_of(code, subject), dict):
        code.jump(failed)
    for key_node, part in zip(pattern.keys, pattern.patterns, strict=True):
        key = code.expression(key_node)
        code.leave_unless(operators.contains(code, subject, key), failed)
        _match(code, part, operators.get_item(code, subject, key), failed)
