"""An ELF object as one block of code that runs at any address, so that a bot needs no linker.

The relocations are those of position-independent code in the System V ABIs for x86-64 and AArch64.
"""

from __future__ import annotations

import io
from collections.abc import Mapping
from typing import Any

from elftools.elf.constants import SH_FLAGS
from elftools.elf.descriptions import describe_reloc_type
from elftools.elf.elffile import ELFFile

from plywise.bots.image import Image, Place
from plywise.runtime.abi import WORD
from plywise.support.errors import Unsupported

_JUMP_BY_NEXT_WORD = {
    "EM_X86_64": bytes.fromhex("ff2502000000 9090"),  # jmp *2(%rip)
    "EM_AARCH64": bytes.fromhex("50000058 00021fd6"),  # ldr x16, 8; br x16
}
_UNNAMED = {299: "R_AARCH64_LDST128_ABS_LO12_NC"}
"""By pyelftools."""
_PAGE_BITS = 12
_LOW_BITS_DROPPED = {"ADD": 0, "LDST8": 0, "LDST16": 1, "LDST32": 2, "LDST64": 3, "LDST128": 4}


def link(image: Image, object_code: bytes, given: Mapping[str, Place]) -> dict[str, Place]:
    """Add the code to the image, and give the places of its functions."""
    linker = _Linker(ELFFile(io.BytesIO(object_code)), image, given)
    linker.relocate()
    image.add(bytes(linker.code), is_code=True)
    functions = (s for s in linker.symbols if s["st_info"]["type"] == "STT_FUNC")
    return {each.name: (linker.block, linker.offset_of(each)) for each in functions}


class _Linker:
    def __init__(self, file: Any, image: Image, given: Mapping[str, Place]) -> None:
        self._file, self._image, self._given = file, image, given
        self.block, self.code = len(image.blocks), bytearray()
        self.symbols = list(file.get_section_by_name(".symtab").iter_symbols())
        self._starts: dict[int, int] = {}
        self._stubs: dict[tuple[Any, int], int] = {}
        for number, section in enumerate(file.iter_sections()):
            if section["sh_flags"] & SH_FLAGS.SHF_ALLOC and section.name != ".eh_frame":
                self._starts[number] = self._append(section.data(), section["sh_addralign"])

    def _append(self, data: bytes, alignment: int) -> int:
        self.code += bytes(-len(self.code) % max(alignment, 1))
        self.code += data
        return len(self.code) - len(data)

    def _target(self, symbol: Any, addend: int) -> Place | str:
        if symbol["st_shndx"] != "SHN_UNDEF":
            return self.block, self.offset_of(symbol) + addend
        if place := self._given.get(symbol.name):
            return place[0], place[1] + addend
        return str(symbol.name)

    def _stub(self, symbol: Any) -> int:
        """A jump to the symbol. Its second word is the symbol's entry in the table of addresses."""
        if (key := (symbol.name, symbol["st_value"])) not in self._stubs:
            jump = _JUMP_BY_NEXT_WORD[self._file["e_machine"]]
            start = self._stubs[key] = self._append(jump + bytes(WORD), 2 * WORD)
            self._image.pointers.append(((self.block, start + WORD), self._target(symbol, 0)))
        return self._stubs[key]

    def offset_of(self, symbol: Any) -> int:
        if symbol["st_shndx"] == "SHN_UNDEF":
            return self._stub(symbol)
        return int(self._starts[symbol["st_shndx"]] + symbol["st_value"])

    def relocate(self) -> None:
        for section in self._file.iter_sections("SHT_RELA"):
            for each in section.iter_relocations() if section["sh_info"] in self._starts else ():
                number = each["r_info_type"]
                kind = _UNNAMED.get(number) or describe_reloc_type(number, self._file)
                at = self._starts[section["sh_info"]] + each["r_offset"]
                symbol, addend = self.symbols[each["r_info_sym"]], each["r_addend"]
                if kind in ("R_X86_64_64", "R_AARCH64_ABS64"):
                    self._image.pointers.append(((self.block, at), self._target(symbol, addend)))
                else:
                    target = self._stub(symbol) + WORD if "GOT" in kind else self.offset_of(symbol)
                    self._patch(kind, at, target + addend)

    def _patch(self, kind: str, at: int, target: int) -> None:
        def put(number: int, bits: int, shift: int = 0) -> None:
            word, mask = int.from_bytes(self.code[at : at + 4], "little"), (1 << bits) - 1 << shift
            self.code[at : at + 4] = (word & ~mask | number << shift & mask).to_bytes(4, "little")

        name = kind.removeprefix("R_X86_64_").removeprefix("R_AARCH64_")
        if name in ("PC32", "PLT32", "GOTPCREL", "GOTPCRELX", "REX_GOTPCRELX", "PREL32"):
            put(target - at, 32)
        elif name in ("CALL26", "JUMP26"):
            put(target - at >> 2, 26)
        elif name in ("ADR_PREL_PG_HI21", "ADR_GOT_PAGE"):
            pages = (target >> _PAGE_BITS) - (at >> _PAGE_BITS)
            put(pages, 2, 29)
            put(pages >> 2, 19, 5)
        elif name.endswith("LO12_NC"):
            dropped = _LOW_BITS_DROPPED[name.partition("_")[0].replace("LD64", "LDST64")]
            put(target % (1 << _PAGE_BITS) >> dropped, _PAGE_BITS, 10)
        else:
            raise Unsupported(f"The machine code cannot be linked: it has a {kind}.")
