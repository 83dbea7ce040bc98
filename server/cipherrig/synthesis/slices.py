"""What a LUT netlist takes of a Xilinx slice: LUTs, wide multiplexers and carry cells."""

from collections import defaultdict
from dataclasses import dataclass

from cipherrig.synthesis.netlist import Netlist, Node

_LUT_INPUTS = 6
_PAIR_INPUTS = 5


@dataclass(frozen=True)
class LutCost:
    luts: int
    paired_luts: int
    levels: int
    carry_cells: int
    wide_muxes: int


def count(netlist: Netlist) -> LutCost:
    """A function of 7 or 8 inputs is 2 or 4 LUTs under a tree of MUXF7 and MUXF8."""
    tables = {name: node for name, node in netlist.items() if _is_lut(node)}
    luts = sum(1 << _mux_levels(node) for node in tables.values())
    return LutCost(
        luts=luts,
        paired_luts=luts - _pairs(tables, {node.inputs[0] for node in netlist.values() if node.carry_cell is not None}),
        levels=_levels(netlist),
        carry_cells=len({node.carry_cell for node in netlist.values()} - {None}),
        wide_muxes=luts - len(tables),
    )


def _is_lut(node: Node) -> bool:
    """Constants and wires are free; an inverter is not."""
    return node.carry_cell is None and bool(node.inputs) and node.cover != ("1 1",)


def _mux_levels(node: Node) -> int:
    return max(0, len(node.inputs) - _LUT_INPUTS)


def _levels(netlist: Netlist) -> int:
    """Cells on the longest path. A path that stays inside one CARRY4 passes one cell."""
    depth: dict[str, int] = {}
    for name, node in netlist.items():
        if node.carry_cell is None:
            own = 1 + _mux_levels(node) if _is_lut(node) else 0
            depth[name] = own + max((depth.get(each, 0) for each in node.inputs), default=0)
        else:
            inside = {each for each in node.inputs if each in netlist and netlist[each].carry_cell == node.carry_cell}
            depth[name] = max(depth.get(each, 0) + (each not in inside) for each in node.inputs)
    return max((level for name, level in depth.items() if name.startswith("ciphertext[")), default=0)


def _pairs(tables: Netlist, carry_selects: set[str]) -> int:
    """Greedily pairs functions that share an input and have five between them, widest first, as a LUT6_2 can.

    A LUT on the carry chain stays single: the slice's second output is taken by the sum.
    """
    free = {
        name: set(node.inputs)
        for name, node in tables.items()
        if len(node.inputs) <= _PAIR_INPUTS and name not in carry_selects
    }
    readers = defaultdict(list)
    for name, inputs in free.items():
        for signal in inputs:
            readers[signal].append(name)
    pairs = 0
    for name in sorted(free, key=lambda name: -len(free[name])):
        inputs = free.pop(name, set())
        partners = [
            (len(inputs & free[other]), other)
            for signal in inputs
            for other in readers[signal]
            if other in free and len(inputs | free[other]) <= _PAIR_INPUTS
        ]
        if partners:
            del free[max(partners)[1]]
            pairs += 1
    return pairs
