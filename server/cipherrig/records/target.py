"""The chips, one row each, from their datasheets."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Target:
    name: str
    avrdude_part: str
    signature: bytes
    flash_bytes: int
    ram_start: int
    ram_bytes: int
    pins: dict[str, int]
    """How many pins each port has."""
    uart_pins: tuple[tuple[str, str], ...]
    crystal_fuses: tuple[int, int, int]
    """Low, high and extended fuses that suit the harness on a crystal. Virtual boards start with them."""
    timer: str = "timer_pair"
    """Names the harness's timer macros, and their decoder in rig/timer.py."""
    link_source: str = "link_uart.c"
    return_address_bytes: int = 2
    ret_cycles: int = 4
    payload_bytes: int = 249
    guard_bytes: int = 16
    harness_static_bytes: int = 296
    harness_stack_bytes: int = 32

    @property
    def harness_ram_start(self) -> int:
        """The harness keeps its variables at the top of RAM, and the stack grows down from them."""
        return self.ram_start + self.ram_bytes - self.harness_static_bytes

    @property
    def image_limit_bytes(self) -> int:
        """Images stay within the reach of `lpm`."""
        return min(self.flash_bytes, 0xFFFE)


ATMEGA128 = Target(
    name="atmega128",
    avrdude_part="m128",
    signature=bytes.fromhex("1e9702"),
    flash_bytes=128 * 1024,
    ram_start=0x100,
    ram_bytes=4096,
    pins={**dict.fromkeys("ABCDEF", 8), "G": 5},
    uart_pins=(("PE0", "PE1"), ("PD2", "PD3")),
    crystal_fuses=(0xFF, 0xC9, 0xFF),
)

TARGETS = {target.name: target for target in (ATMEGA128,)}
