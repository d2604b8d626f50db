"""f-strings, `str.format` and `%`, where the template is a constant."""

from __future__ import annotations

import ast
import re
import string

from plywise.compiler.codegen import operators
from plywise.compiler.codegen.emitter import Emitter
from plywise.compiler.codegen.signals import CannotCompile
from plywise.compiler.codegen.types import Float, Number, Tuple, Value, items_of

_PERCENT_FIELD = re.compile(r"(%\d*.)", re.DOTALL)
_SPEC = re.compile(r"(?:(?P<fill>.)?(?P<align>[<>]))?(?P<zero>0)?(?P<width>\d+)?(?P<kind>[dsbx])?")


def _field(code: Emitter, value: Value, conversion: str | None, spec: str) -> Value:
    template = "{" + (f"!{conversion}" if conversion else "") + ":" + spec + "}"

    def each(member: Value) -> Value:
        if (folded := operators.fold(code, template.format, member)) is not None:
            return folded
        found = _SPEC.fullmatch(spec)
        if not found or conversion == "a":
            raise CannotCompile(f"the format {template} has no native form", "Use str() and +.")
        member = code.call({"r": repr, "s": str}[conversion], member) if conversion else member
        is_number = isinstance(member.type, Number)
        if isinstance(member.type, Float):
            raise CannotCompile("a float is made into text", "Round it to an int first.")
        member = code.call(int, member) if spec and is_number else member
        if found["kind"] in ("b", "x"):
            text = code.call(bin if found["kind"] == "b" else hex, member)
            prefix = code.constant("0" + found["kind"]), code.constant("")
            text = code.method(code.as_run(text), "replace", *prefix, code.constant(1))
        else:
            text = code.call(str, member)
        if not found["width"]:
            return text
        width = code.constant(int(found["width"]))
        fill = found["fill"] or ("0" if found["zero"] else " ")
        if found["zero"] and is_number and not found["align"]:
            return code.method(code.as_run(text), "zfill", width)
        to_the_right = found["align"] == ">" or (is_number and not found["align"])
        return code.method(
            code.as_run(text), "rjust" if to_the_right else "ljust", width, code.constant(fill)
        )

    return code.dispatch(value, each)


def format_function(code: Emitter, value: Value, spec: Value | None = None) -> Value:
    return _field(code, value, None, code.needs_known(spec, "a format") if spec else "")


def _joined(code: Emitter, pieces: list[Value]) -> Value:
    text = pieces[0] if pieces else code.constant("")
    for piece in pieces[1:]:
        text = operators.binary(code, "+", text, piece)
    return text


def f_string(code: Emitter, node: ast.JoinedStr) -> Value:
    pieces = []
    for part in node.values:
        if isinstance(part, ast.FormattedValue):
            spec = part.format_spec and code.needs_known(
                code.expression(part.format_spec), "a format"
            )
            conversion = chr(part.conversion) if part.conversion > 0 else None
            pieces.append(_field(code, code.expression(part.value), conversion, spec or ""))
        else:
            pieces.append(code.expression(part))
    return _joined(code, pieces)


def format_method(code: Emitter, template: Value, /, *arguments: Value, **keywords: Value) -> Value:
    pieces, unnamed = [], iter(range(len(arguments)))
    fields = {str(number): value for number, value in enumerate(arguments)} | keywords
    for text, name, spec, conversion in string.Formatter().parse(
        code.needs_known(template, "a format")
    ):
        pieces += [code.constant(text)] if text else []
        if name is not None:
            key = name or str(next(unnamed, None))
            if key not in fields:
                raise CannotCompile(
                    f"the format field {{{name}}} has no native form", "Use an f-string."
                )
            pieces.append(_field(code, fields[key], conversion, spec or ""))
    return _joined(code, pieces)


def percent(code: Emitter, template: Value, given: Value) -> Value:
    values = items_of(given) if isinstance(given.type, Tuple) else [given]
    pieces = []
    for text in filter(None, _PERCENT_FIELD.split(code.needs_known(template, "a format"))):
        if text[0] != "%" or text == "%%":
            pieces.append(code.constant(text.replace("%%", "%")))
        elif text == "%s" and values:
            pieces.append(code.call(str, values.pop(0)))
        elif text[-1] in "di" and values:
            pieces.append(_field(code, code.call(int, values.pop(0)), None, text[1:-1]))
        else:
            raise CannotCompile(f"the format {text} has no native form here", "Use an f-string.")
    if values:
        code.throw(TypeError)
    return _joined(code, pieces)
