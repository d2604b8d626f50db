"""f-strings, `str.format` and `%`, where the template is a constant."""

from __future__ import annotations

import ast
import re
import string

from plywise.native.compiler import operators
from plywise.native.compiler.emitter import Emitter
from plywise.native.compiler.signals import CannotCompile
from plywise.native.compiler.types import Tuple, Value, items_of

_PERCENT_FIELD = re.compile(r"(%.)", re.DOTALL)


def _field(code: Emitter, value: Value, conversion: str | None, spec: str) -> Value:
    template = "{" + (f"!{conversion}" if conversion else "") + ":" + spec + "}"

    def each(member: Value) -> Value:
        if (folded := operators.fold(code, template.format, member)) is not None:
            return folded
        if spec not in ("", "d", "s") or conversion not in (None, "s"):
            raise CannotCompile(f"the format {template} has no native form", "Use str() and +.")
        return code.call(format, member, code.constant(spec))

    return code.dispatch(value, each)


def _joined(code: Emitter, pieces: list[Value]) -> Value:
    text = pieces[0] if pieces else code.constant("")
    for piece in pieces[1:]:
        text = operators.binary(code, "+", text, piece)
    return text


def f_string(code: Emitter, node: ast.JoinedStr) -> Value:
    pieces = []
    for part in node.values:
        if isinstance(part, ast.FormattedValue):
            spec = part.format_spec and code.needs_known(code.expression(part.format_spec), "a format")
            conversion = chr(part.conversion) if part.conversion > 0 else None
            pieces.append(_field(code, code.expression(part.value), conversion, spec or ""))
        else:
            pieces.append(code.expression(part))
    return _joined(code, pieces)


def format_method(code: Emitter, template: Value, /, *arguments: Value, **keywords: Value) -> Value:
    pieces, unnamed = [], iter(range(len(arguments)))
    fields = {str(number): value for number, value in enumerate(arguments)} | keywords
    for text, name, spec, conversion in string.Formatter().parse(code.needs_known(template, "a format")):
        pieces += [code.constant(text)] if text else []
        if name is not None:
            key = name or str(next(unnamed, None))
            if key not in fields:
                raise CannotCompile(f"the format field {{{name}}} has no native form", "Use an f-string.")
            pieces.append(_field(code, fields[key], conversion, spec or ""))
    return _joined(code, pieces)


def percent(code: Emitter, template: Value, given: Value) -> Value:
    values = items_of(given) if isinstance(given.type, Tuple) else [given]
    pieces = []
    for text in filter(None, _PERCENT_FIELD.split(code.needs_known(template, "a format"))):
        if text[0] != "%" or text == "%%":
            pieces.append(code.constant(text.replace("%%", "%")))
        elif text in ("%s", "%d", "%i") and values:
            value = values.pop(0)
            pieces.append(code.call(str, value if text == "%s" else code.call(int, value)))
        else:
            raise CannotCompile(f"the format {text} has no native form here", "Use an f-string.")
    if values:
        code.throw(TypeError)
    return _joined(code, pieces)
