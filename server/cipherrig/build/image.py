"""Packs units into flash images: the harness, its directory, then each unit at an aligned address."""

import hashlib
import struct
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import replace

from cipherrig.build.harness import IMAGE_END, Harness
from cipherrig.build.unit import Unit, place_unit
from cipherrig.errors import DoesNotFit, ImplementationFault
from cipherrig.records.image import Image, Plan, Slot

MOST_UNITS = 127
"""Each may have two slots, and one byte counts those."""
LEAST_STACK_BYTES = 16

_PAGE_BYTES = 256
_ROOMY_RAM_BYTES = 2048

# struct directory and struct slot in firmware/harness/protocol.h.
_DIRECTORY = struct.Struct("<8sB")
_GUARDS = 5
_SLOT = struct.Struct(f"<4H{_GUARDS}H6HB6HB")


def check_fit(harness: Harness, units: Sequence[Unit]) -> None:
    """Refuses units that would not fit even with the chip to themselves."""
    target = harness.target
    end = _addresses(harness, units)[-1]
    if end > harness.image_limit_bytes:
        needed = sum(unit.flash_bytes for unit in units)
        raise DoesNotFit(
            f"does not fit: it needs {needed:,} bytes of flash, and the {target.name} has "
            f"{needed - (end - harness.image_limit_bytes):,} beside the harness"
            + (" in the first 64 KB." if target.flash_bytes > 0x10000 else ".")
        )
    for unit in units:
        room = target.harness_ram_start - target.harness_stack_bytes - target.ram_start
        needed = _buffer_layout(harness, unit)[2] + LEAST_STACK_BYTES - target.ram_start
        if needed > room:
            raise DoesNotFit(
                f"does not fit: it needs {needed:,} bytes of RAM with its buffers and their guards, "
                f"and the {target.name} has {room:,} beside the harness."
            )


def pack(harness: Harness, groups: Sequence[Sequence[Unit]]) -> list[list[int]]:
    """Shares groups out among few images, by first fit in order of size. Returns their numbers, image by image."""
    images: list[list[int]] = []
    for number in sorted(range(len(groups)), key=lambda each: -sum(unit.flash_bytes for unit in groups[each])):
        for members in images:
            units = [unit for each in sorted([*members, number]) for unit in groups[each]]
            if len(units) <= MOST_UNITS and _addresses(harness, units)[-1] <= harness.image_limit_bytes:
                members.append(number)
                break
        else:
            images.append([number])
    return sorted(map(sorted, images))


def assemble(harness: Harness, units: Sequence[Unit], pool: Executor) -> Image:
    addresses = _addresses(harness, units)
    content = bytearray(harness.flash.ljust(addresses[-1], b"\xff"))
    slots, descriptors, second_descriptors = [], b"", b""
    for index, (unit, address, elf) in enumerate(zip(units, addresses, pool.map(place_unit, units, addresses))):  # noqa: B905
        if len(elf.flash) != unit.linked_bytes:
            raise ImplementationFault("its size depends on its address. Remove any fixed address from the code.")
        flash, schedules = elf.flash, {}
        for key, schedule in unit.flash_schedules.items():
            schedules[key] = address + len(flash)
            flash += schedule
        content[address : address + len(flash)] = flash
        buffers, guards, stack_floor = _buffer_layout(harness, unit)
        entries = {name: elf.symbols[routine.symbol] for name, routine in unit.plan.routines.items()}
        slot = Slot(index, unit.plan, entries, buffers, stack_floor, schedules)
        values = address + unit.linked_bytes - unit.sizes.data_bytes
        descriptors += _descriptor(harness, unit, slot, values, guards)
        if _slots_per_unit(harness) > 1:
            second = _across_pages(slot, len(units) + index, unit.sizes.static_end)
            second_descriptors += _descriptor(harness, unit, second, values, [])
            slot = replace(slot, across_pages=second)
        slots.append(slot)
    descriptors += second_descriptors
    build_id = hashlib.sha256(content + descriptors).digest()[:8]
    directory = _DIRECTORY.pack(build_id, len(descriptors) // _SLOT.size) + descriptors
    content[len(harness.flash) : len(harness.flash) + len(directory)] = directory
    return Image(bytes(content) + IMAGE_END, build_id, harness.empty_routine, harness.delay_routine, tuple(slots))


def _descriptor(harness: Harness, unit: Unit, slot: Slot, values_address: int, guards: list[int]) -> bytes:
    return _SLOT.pack(
        values_address,
        harness.target.ram_start + unit.sizes.data_bytes,
        unit.sizes.static_end,
        slot.stack_floor,
        *(guards + [0] * _GUARDS)[:_GUARDS],
        *_simple_calls(slot),
    )


def _slots_per_unit(harness: Harness) -> int:
    return 2 if harness.target.ram_bytes >= _ROOMY_RAM_BYTES else 1


def _across_pages(slot: Slot, index: int, end: int) -> Slot:
    """Each buffer starts at an odd address, and a page ends in its first half. The stack may not fit above them."""
    buffers = {}
    for name, size in slot.plan.buffers.items():
        before = min(size, _PAGE_BYTES) // 4 | 1
        buffers[name] = end + -(end + before) % _PAGE_BYTES
        end = buffers[name] + size
    return replace(slot, index=index, addresses=_with_inner_key(slot.plan, buffers), stack_floor=end)


def _with_inner_key(plan: Plan, buffers: dict[str, int]) -> dict[str, int]:
    return buffers if plan.key_offset_bytes is None else buffers | {"key": buffers["schedule"] + plan.key_offset_bytes}


def _addresses(harness: Harness, units: Sequence[Unit]) -> list[int]:
    """Each unit's, then the image's end."""
    end = len(harness.flash) + _DIRECTORY.size + len(units) * _slots_per_unit(harness) * _SLOT.size
    addresses = []
    for unit in units:
        addresses.append(end + -end % unit.sizes.alignment)
        end = addresses[-1] + unit.flash_bytes
    return [*addresses, end]


def _buffer_layout(harness: Harness, unit: Unit) -> tuple[dict[str, int], list[int], int]:
    """Returns the buffers' addresses, the guards' addresses and the floor of the stack."""
    guard_bytes = harness.target.guard_bytes
    buffers, guards = {}, [unit.sizes.static_end]
    for name, size in unit.plan.buffers.items():
        buffers[name] = guards[-1] + guard_bytes
        guards.append(buffers[name] + size)
    return _with_inner_key(unit.plan, buffers), guards, guards[-1] + guard_bytes


def _simple_calls(slot: Slot) -> list[int]:
    """SimpleSerial's plaintext and key commands serve the slots that encrypt blocks with no mode."""
    plan = slot.plan
    if plan.key_bytes is None or "encrypt" not in plan.routines or "iv" in plan.buffers:
        return [0] * 14
    fields = []
    for operation, buffer, size in ("encrypt", "data", plan.buffers["data"]), ("setup", "key", plan.key_bytes):
        arguments = [slot.addresses[name] for name in plan.routines[operation].arguments]
        fields += [slot.entries[operation] // 2, *arguments, 0, 0, slot.addresses[buffer], size if size < 256 else 0]
    return fields
