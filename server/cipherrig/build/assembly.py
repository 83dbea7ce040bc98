"""Builds one assembly file so that its alignment holds, and finds how many of its bytes are padding."""

import re
from collections.abc import Sequence
from pathlib import Path

from cipherrig.build.elf import read_elf
from cipherrig.build.toolchain import BuildFailure, Toolchain

_ALIGN = re.compile(rb"(?<![\w.])\.(?:balign|p2align|align)[wl]?[ \t][^\n$]*", re.IGNORECASE)


def settle_alignment(toolchain: Toolchain, flags: Sequence[str], source: str, output: Path) -> dict[str, int]:
    """Builds `output` again from `source` if its alignment needs that. Returns the padding in each section.

    An object file does not mark padding, so it is taken as what a copy without the alignment directives is shorter by.
    """
    folder, sections = output.parent, read_elf(output).sections
    code = {name: section for name, section in sections.items() if section.is_code}
    # A table of odd length among the code would put whatever is linked next between two instruction words.
    evening = "".join(f"\n.section {name}\n.balign 2\n" for name, section in code.items() if section.size_bytes % 2)
    if not evening and all(section.alignment <= 1 for section in sections.values()):
        return {}
    # When it shortens a call, the linker of binutils 2.26 misaddresses an aligned table later in the same section.
    unrelaxed = any(section.alignment > 2 for section in code.values())
    flags = [*flags, "-Wa,-mno-link-relax"] if unrelaxed else flags

    def assemble(text: bytes, name: str) -> None:
        (folder / "copy.s").write_bytes(text)
        toolchain.run([*flags, "-c", "copy.s", "-o", name], folder)

    try:
        if preprocessed := source.endswith(".S"):
            toolchain.run([*flags, "-E", source, "-o", "copy.s"], folder)
        text = (folder / ("copy.s" if preprocessed else source)).read_bytes()
        if evening or unrelaxed:
            assemble(text + evening.encode(), output.name)
        try:
            assemble(_ALIGN.sub(b"", text), "copy.obj")
        except BuildFailure:  # The source asserts its alignment.
            return {}
        padded, tight = read_elf(output), read_elf(folder / "copy.obj")
        return {name: max(0, padded.size(name) - tight.size(name)) for name in sections}
    finally:
        for scrap in folder.glob("copy.*"):
            scrap.unlink()
