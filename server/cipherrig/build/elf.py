"""Reads sizes, symbols and flash contents from ELF files."""

from dataclasses import dataclass
from pathlib import Path

from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

RAM_OFFSET = 0x800000
"""The linker tells RAM from flash by adding this to its addresses."""


@dataclass(frozen=True)
class Section:
    size_bytes: int
    alignment: int
    end: int


@dataclass(frozen=True)
class Elf:
    sections: dict[str, Section]
    """Those that take room on the chip."""
    symbols: dict[str, int]
    """The global ones that it defines."""
    flash: bytes
    """Of a linked file: code and tables, then the initial values of its variables."""

    def size(self, section: str) -> int:
        return self.sections[section].size_bytes if section in self.sections else 0


def read_elf(path: Path) -> Elf:
    sections, symbols, contents = {}, {}, {}
    with path.open("rb") as file:
        for section in ELFFile(file).iter_sections():
            size = section["sh_size"]
            if isinstance(section, SymbolTableSection):
                # Global symbols follow the local ones, of which unrolled code has thousands.
                for symbol in map(section.get_symbol, range(section["sh_info"], section.num_symbols())):
                    if symbol["st_shndx"] != "SHN_UNDEF":
                        symbols[symbol.name] = symbol["st_value"]
            elif size and (section["sh_flags"] & SH_FLAGS.SHF_ALLOC or section.name.startswith((".init", ".progmem"))):
                sections[section.name] = Section(size, section["sh_addralign"], section["sh_addr"] + size)
                if section.name in (".text", ".data"):
                    contents[section.name] = section.data()
    return Elf(sections, symbols, contents.get(".text", b"") + contents.get(".data", b""))
