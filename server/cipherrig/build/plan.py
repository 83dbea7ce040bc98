"""Decides which routines and buffers serve each scenario."""

import difflib
import math
from collections.abc import Mapping, Set

from cipherrig.build.sources import compiled_files
from cipherrig.errors import ImplementationFault
from cipherrig.records.image import Plan, Routine
from cipherrig.records.implementation import Implementation
from cipherrig.records.manifest import Convention, Scenario
from cipherrig.records.primitive import Cipher, Hash

CBC_BYTES = 128
CTR_BYTES = 16
HASH_LENGTHS = (0, 16, 64, 256, 1024)

_ARGUMENTS = {
    "setup": ("schedule", "key"),
    "setup_decrypt": ("schedule", "key"),
    "setup_flash": ("schedule", "key"),
    "encrypt": ("data", "schedule"),
    "decrypt": ("data", "schedule"),
    "encrypt_flash": ("data", "flash_schedule"),
    "encrypt_batch": ("data", "schedule"),
    "decrypt_batch": ("data", "schedule"),
    "cbc_encrypt": ("data", "schedule", "iv", "blocks"),
    "cbc_decrypt": ("data", "schedule", "iv", "blocks"),
    "ctr_encrypt": ("data", "flash_schedule", "counter"),
    "init": ("state",),
    "update": ("state", "message", "length"),
    "final": ("state", "digest"),
}
MODE_LOOP_PREFIX = "cipherrig_"
_UNDEFINED_ADVICE = "Check its spelling, and that it is not static (in assembly, that it is .global)."

# A FELICS folder is built once for each scenario, and its Encrypt reads from flash in the build for ctr.
_FELICS_ROUTINES = {
    "setup": Routine("RunEncryptionKeySchedule", ("key", "schedule")),
    "setup_decrypt": Routine("RunDecryptionKeySchedule", ("key", "schedule")),
    "encrypt": Routine("Encrypt", _ARGUMENTS["encrypt"]),
    "decrypt": Routine("Decrypt", _ARGUMENTS["decrypt"]),
    "encrypt_flash": Routine("Encrypt", _ARGUMENTS["encrypt_flash"]),
}


def possible_routines(implementation: Implementation) -> Mapping[str, Routine]:
    """The name and the arguments that each function has, if the implementation defines it."""
    if implementation.sources.is_felics:
        return _FELICS_ROUTINES
    defines = dict(define.partition("=")[::2] for define in implementation.manifest.defines)
    prefix = defines.get(f"{implementation.kind.upper()}_PREFIX", f"{implementation.kind}_")
    return {function: Routine(prefix + function, arguments) for function, arguments in _ARGUMENTS.items()}


def ctr_blocks(cipher: Cipher) -> int:
    return math.ceil(CTR_BYTES / cipher.block_bytes)


def _key_buffers(cipher: Cipher, key_offset_bytes: int | None, schedule_bytes: int) -> dict[str, int]:
    return ({"key": cipher.key_bytes} if key_offset_bytes is None else {}) | {"schedule": schedule_bytes}


class Interface:
    """The functions that an implementation turned out to define."""

    def __init__(self, implementation: Implementation, symbols: Set[str], convention: Convention) -> None:
        self._manifest = implementation.manifest
        self._primitive = implementation.primitive
        self._convention = convention
        self._possible = possible_routines(implementation)
        self._defined = {function for function, routine in self._possible.items() if routine.symbol in symbols}
        self._strangers = set(symbols) - {routine.symbol for routine in self._possible.values()}
        self._files = ", ".join(compiled_files(implementation.sources, self._manifest, implementation.name))

    def scenarios(self) -> tuple[Scenario, ...]:
        if isinstance(self._primitive, Hash):
            return ("hash",)
        served_by: dict[Scenario, set[str]] = {
            "block": {"encrypt"},
            "cbc": {"encrypt", "cbc_encrypt"},
            "ctr": {"encrypt_flash", "ctr_encrypt"},
            "batch": {"encrypt_batch"},
        }
        found = tuple(scenario for scenario, functions in served_by.items() if functions & self._defined)
        # With none found, `block` fails and names the missing function.
        return self._manifest.scenarios or found or ("block",)

    def lacks_bare_mode(self, scenario: Scenario) -> bool:
        """The harness's mode loops rely on call-saved registers."""
        return self._convention == "bare" and scenario in ("cbc", "ctr") and f"{scenario}_encrypt" not in self._defined

    def plan(self, scenario: Scenario) -> Plan:
        primitive = self._primitive
        if isinstance(primitive, Hash):
            state_bytes = self._manifest.state_bytes or 0
            return Plan(
                {function: self._routine(function) for function in ("init", "update", "final")},
                {"message": max(HASH_LENGTHS), "digest": primitive.digest_bytes, "state": state_bytes},
            )
        size = primitive.block_bytes
        if scenario == "ctr":
            blocks = self._whole_orders(ctr_blocks(primitive), scenario)
            encrypt = self._mode("ctr_encrypt", "encrypt_flash")
            return Plan({"encrypt": encrypt}, {"counter": size, "data": blocks * size}, blocks)
        if scenario == "cbc":
            self._whole_orders(1, scenario)
            blocks = math.ceil(CBC_BYTES / size)
            if blocks % self._manifest.cbc_step_blocks:
                raise ImplementationFault(f"cbc_step_blocks must divide the {blocks} blocks of the cbc scenario.")
            routines = {"encrypt": self._mode("cbc_encrypt", "encrypt")}
            if self._decrypts("cbc_decrypt", "decrypt"):
                routines["decrypt"] = self._mode("cbc_decrypt", "decrypt")
            return self._keyed(primitive, routines, {"iv": size, "data": blocks * size}, blocks)
        blocks = self._whole_orders(self._manifest.batch_blocks if scenario == "batch" else 1, scenario)
        suffix = "_batch" if scenario == "batch" and (blocks > 1 or "encrypt_batch" in self._defined) else ""
        routines = {"encrypt": self._routine(f"encrypt{suffix}")}
        # A batch is only encrypted, unless its decryption is a routine that `block` does not measure.
        only_here = f"decrypt{suffix}" in self._defined and (bool(suffix) or "block" not in self.scenarios())
        if self._decrypts(f"decrypt{suffix}") and (scenario == "block" or only_here):
            routines["decrypt"] = self._routine(f"decrypt{suffix}")
        return self._keyed(primitive, routines, {"data": blocks * size}, blocks)

    def witness_plan(self, cipher: Cipher) -> Plan:
        """For checking a mode with no model. It leaves decryption out, since it shares the chip with the mode."""
        self._whole_orders(1, "block")
        return self._keyed(cipher, {"encrypt": self._routine("encrypt")}, {"data": cipher.block_bytes}, 1)

    def expansion_plan(self, cipher: Cipher) -> Plan:
        """For making the schedules that `ctr` reads from flash."""
        sizes = [self._manifest.flash_schedule_bytes or 0, self._manifest.schedule_bytes or 0]
        function = "setup_flash" if "setup_flash" in self._defined else "setup"
        offset = self._manifest.key_offset_bytes if function == "setup" else None
        buffers = _key_buffers(cipher, offset, max(sizes))
        return Plan({"setup": self._routine(function)}, buffers, None, cipher.key_bytes, offset)

    def _keyed(self, cipher: Cipher, work: dict[str, Routine], buffers: dict[str, int], blocks: int) -> Plan:
        routines = {"setup": self._routine("setup"), "encrypt": work["encrypt"]}
        if "decrypt" in work:
            if "setup_decrypt" in self._defined:
                routines["setup_decrypt"] = self._routine("setup_decrypt")
            routines["decrypt"] = work["decrypt"]
        offset = self._manifest.key_offset_bytes
        buffers = buffers | _key_buffers(cipher, offset, self._manifest.schedule_bytes or 0)
        return Plan(routines, buffers, blocks, cipher.key_bytes, offset)

    def _decrypts(self, *functions: str) -> bool:
        stated = self._manifest.decrypts
        return bool(self._defined.intersection(functions)) if stated is None else stated

    def _whole_orders(self, blocks: int, scenario: Scenario) -> int:
        bits = len(self._manifest.bit_order or ())
        if bits and 8 * blocks * self._primitive.block_bytes % bits:
            raise ImplementationFault(f"bit_order covers more than {scenario} encrypts at once. List its `scenarios`.")
        return blocks

    def _mode(self, function: str, single_block: str) -> Routine:
        if function in self._defined or self._convention == "bare":
            return self._routine(function)
        self._routine(single_block)
        return Routine(MODE_LOOP_PREFIX + function, _ARGUMENTS[function])

    def _routine(self, function: str) -> Routine:
        routine = self._possible[function]
        if function not in self._defined:
            close = difflib.get_close_matches(routine.symbol, sorted(self._strangers), n=1, cutoff=0.75)
            raise ImplementationFault(
                f"{routine.symbol}({', '.join(routine.arguments)}) is not defined in {self._files:.200}. "
                + (f"Should {close[0]} have that name?" if close else _UNDEFINED_ADVICE)
            )
        return routine
