"""Puts the tools' messages in the user's terms, and names the mend for the usual failures."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from cipherrig.records.implementation import Sources
from cipherrig.sources.selection import relative_to_manifest


@dataclass(frozen=True)
class _Mend:
    """`{}` stands for the name that the tool's message gave."""

    in_code: str
    in_manifest: str = ""
    """This is left out for a folder in another tool's format, which has no manifest."""

    def text(self, sources: Sources, name: str = "") -> str:
        return f"{self.in_code} {self.in_manifest if sources.has_own_manifest else ''}".format(name).strip()


_MAX_WARNINGS = 8
_LIST_ITS_FILE = "Add its file to `sources`."
_HARMLESS = ("[-Wunused-", "[-Wsign-compare]", "[-Wmissing-field-initializers]")
_OTHER_DIALECTS = {
    r"pseudo-op: `\.(def|undef|cseg|dseg|eseg|db|dw|device|endmacro|message|listmac)'|\w+def\.inc|`(low|high)'": _Mend(
        "This is the syntax of Atmel's assembler (avrasm2 or avra), and cipherrig uses the GNU assembler. Write "
        "`#define NAME r18` for .def, .text for .cseg, .byte for .db, and lo8() and hi8() for low() and high(). "
        "Include <avr/io.h>, and make each routine .global."
    ),
    r"unknown opcode `(rseg|public|extern|name|module|aseg)'": _Mend(
        "This is the syntax of IAR's assembler. For the GNU assembler, write .text for RSEG and .global for PUBLIC."
    ),
    r"pseudo-op: `\.(thumb|syntax|cpu|intel_syntax|option)\w*'|unknown opcode `(movq|movl|pushq|ldr|section)'": _Mend(
        "This assembly is for another processor.", "List only the files for this chip in `sources`."
    ),
}
_MENDS = {
    r"multiple definition of `([^']+)'": _Mend(
        "{} is defined twice. If it is a variable in a header, declare it extern there and define it in one file.",
        'Or add cflags = ["-fcommon"]. If two files are alternatives, list one of them in `sources`.',
    ),
    r"undefined reference to `(millis|micros|delay\w*|yield|random\w*|Serial|Print|(?:digital|analog)\w+|pinMode)\b": (
        _Mend("{} is part of the Arduino core, which does not run beside the harness. Leave that call out.")
    ),
    r"error: '(String|Serial\d|EEPROM|B[01]{4,8})' (?:does not name a type|was not declared|has not been declared)": (
        _Mend("{} is part of the Arduino core, and not of cipherrig's <Arduino.h>. Leave out the code that needs it.")
    ),
    r"undefined reference to `(operator new)": _Mend("{} needs a heap, and there is none. Make the object static."),
    r"error: conflicting (?:types for|declaration of C function) '(?:void )?(\w+)(?s:.*)cipherrig\.h:": _Mend(
        "Give {} the types that cipherrig.h has, with their `const`, or do not include that header."
    ),
    r"undefined reference to `([\w:]+)\(": _Mend(
        '{} is not defined. If it is in C or assembly, declare it extern "C" for C++.', _LIST_ITS_FILE
    ),
    r"undefined reference to `(\w+)'": _Mend(
        '{} is not defined. It must be .global in assembly and extern "C" in C++, '
        "and an `inline` function in C must be static.",
        _LIST_ITS_FILE,
    ),
    r"cannot find (-l\S+)": _Mend("", "In place of {}, list the library's .a file in `sources`."),
    r"fatal error: (c(?:std\w+|string|math|limits|assert)|array|vector|string|iostream|algorithm): No such": _Mend(
        "<{}> is part of the C++ library, which this compiler lacks. Use C's headers, such as <stdint.h>."
    ),
    r"(stray) '\\\d+' in program": _Mend(
        "Retype the {} character: it is a quotation mark or a space from a word processor."
    ),
}
_ASKS_FOR_ARDUINO = re.compile(rb"#[ \t]*(?:el)?if[^\n]{0,200}\bARDUINO\b")
_MISSING_FILE = re.compile(r"fatal error: (.+): No such file|can't open (.+) for reading|file not found: (.+)")


def in_own_paths(log: str, sources: Sources, objects: Mapping[str, str]) -> str:
    """Paths become relative to the manifest, and each object file gets its source's name."""
    parts = sources.manifest_path.split("/")[:-1]
    prefixes = {
        "/".join(["source", *parts[:depth], ""]): "../" * (len(parts) - depth) for depth in range(len(parts) + 1)
    }
    names = prefixes | dict(objects)
    pattern = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    log = re.sub(r"(?m)^.*ld: Disabling relaxation.*\n", "", log)
    log = re.sub(
        rf"(?:(?<![\w./-])(?:\./)?|(?<!\S)/\S*/cipherrig-scratch-[^/]*/)({pattern})", lambda found: names[found[1]], log
    )
    return re.sub(r"(?m)^([^:\n]+):(?:source/)?\1:", r"\1:", log)  # The linker names both the object and its source.


def advise(log: str, sources: Sources) -> str:
    return (next(_advice(log, sources), "") + _arduino_advice(sources)).strip()


def _advice(log: str, sources: Sources) -> Iterator[str]:
    for pattern, mend in _OTHER_DIALECTS.items():
        if re.search(pattern, log, re.IGNORECASE):
            yield mend.text(sources)
    for pattern, mend in _MENDS.items():
        if found := re.search(pattern, log):
            yield mend.text(sources, found[1])
    if missing := _MISSING_FILE.search(log):
        yield _missing_file_advice(next(filter(None, missing.groups())), sources)


def _arduino_advice(sources: Sources) -> str:
    if not sources.has_own_manifest or not any(_ASKS_FOR_ARDUINO.search(content) for content in sources.files.values()):
        return ""
    return ' The code tests ARDUINO, which its IDE defines. If you have not, add defines = ["ARDUINO=10819"].'


def _missing_file_advice(wanted: str, sources: Sources) -> str:
    plain = wanted.replace("\\", "/")
    for name in sources.files:
        if posixpath.basename(name).lower() == posixpath.basename(plain).lower():
            path = relative_to_manifest(sources, name)
            if path.endswith(f"/{wanted}") and sources.has_own_manifest:
                return f'It is {path}. Add include_dirs = ["{path.removesuffix(f"/{wanted}")}"] to the manifest.'
            return f'Write "{path}" there: capitals matter here, and folders are separated by /.'
    if not sources.has_own_manifest:
        return f"Put {wanted} beside the file that includes it."
    return f"Add the folder that holds {wanted} to include_dirs in the manifest."


def warnings_in(log: str) -> str:
    """Gives the warnings that may explain a wrong answer, as lines to follow its message."""
    lines = [line[:300] for line in dict.fromkeys(log.splitlines()) if re.search(r"\b[Ww]arning: ", line)]
    lines = [line for line in lines if "[-Wunused-parameter]" not in line]
    lines.sort(key=lambda line: any(kind in line for kind in _HARMLESS))
    more = [f"and {len(lines) - _MAX_WARNINGS:,} more"] * (len(lines) > _MAX_WARNINGS)
    return "\n  ".join(["\nThe compiler warned:", *lines[:_MAX_WARNINGS], *more]) if lines else ""
