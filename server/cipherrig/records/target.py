"""The chips, one row each, from their datasheets."""

from dataclasses import dataclass, replace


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
    """Each UART's receiving and transmitting pin."""
    working_fuses: tuple[int, int, int]
    """Low, high and extended fuses that suit the harness. Virtual boards start with them."""
    active_amps: float
    """The typical supply current at 5 V and 8 MHz."""
    timer: str = "timer_pair"
    """Names the harness's timer macros, and their decoder in rig/timer.py."""
    software_uart: bool = False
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

    def typical_amps(self, supply_volts: float, clock_hz: int) -> float:
        """CMOS current follows voltage times clock. The ATmega128's figure for 3 V and 4 MHz agrees within 2%."""
        return self.active_amps * (supply_volts / 5) * (clock_hz / 8e6)


ATMEGA128 = Target(
    name="atmega128",
    avrdude_part="m128",
    signature=bytes.fromhex("1e9702"),
    flash_bytes=128 * 1024,
    ram_start=0x100,
    ram_bytes=4096,
    pins={**dict.fromkeys("ABCDEF", 8), "G": 5},
    uart_pins=(("PE0", "PE1"), ("PD2", "PD3")),
    working_fuses=(0xFF, 0xC9, 0xFF),
    active_amps=0.017,
)

ATMEGA328P = Target(
    name="atmega328p",
    avrdude_part="m328p",
    signature=bytes.fromhex("1e950f"),
    flash_bytes=32 * 1024,
    ram_start=0x100,
    ram_bytes=2048,
    pins={"B": 6, "C": 6, "D": 8},
    uart_pins=(("PD0", "PD1"),),
    working_fuses=(0xFF, 0xD9, 0xFF),
    active_amps=0.0052,
    timer="timer_trio",
)

ATMEGA2560 = Target(
    name="atmega2560",
    avrdude_part="m2560",
    signature=bytes.fromhex("1e9801"),
    flash_bytes=256 * 1024,
    ram_start=0x200,
    ram_bytes=8192,
    pins={**dict.fromkeys("ABCDEFHJKL", 8), "G": 6},
    uart_pins=(("PE0", "PE1"), ("PD2", "PD3"), ("PH0", "PH1"), ("PJ0", "PJ1")),
    working_fuses=(0xFF, 0xD9, 0xFF),
    active_amps=0.010,
    return_address_bytes=3,
    ret_cycles=5,
)

ATTINY85 = Target(
    name="attiny85",
    avrdude_part="t85",
    signature=bytes.fromhex("1e930b"),
    flash_bytes=8 * 1024,
    ram_start=0x60,
    ram_bytes=512,
    pins={"B": 5},
    uart_pins=(("PB3", "PB4"), ("PB2", "PB1")),
    working_fuses=(0xE2, 0xDF, 0xFF),
    active_amps=0.005,
    timer="timer_single",
    software_uart=True,
    payload_bytes=28,
    guard_bytes=2,
    harness_static_bytes=70,
    harness_stack_bytes=26,
)

ATTINY45 = replace(
    ATTINY85, name="attiny45", avrdude_part="t45", signature=bytes.fromhex("1e9206"), flash_bytes=4096, ram_bytes=256
)

TARGETS = {target.name: target for target in (ATMEGA128, ATMEGA328P, ATMEGA2560, ATTINY45, ATTINY85)}
