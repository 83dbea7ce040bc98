"""Builds what a run will measure: one task for each implementation and scenario."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from cipherrig.build import felics
from cipherrig.build.objects import Objects, compile_objects
from cipherrig.build.plan import Interface
from cipherrig.build.toolchain import BuildFailure, Toolchain
from cipherrig.build.unit import Unit, link_unit
from cipherrig.errors import ImplementationFault
from cipherrig.records.implementation import Implementation
from cipherrig.records.manifest import Convention, Scenario
from cipherrig.records.primitive import Cipher
from cipherrig.records.target import Target


@dataclass(frozen=True)
class Options:
    scenarios: tuple[Scenario, ...] = ()
    """Empty for all that each implementation serves."""
    convention: Convention = "callable"
    toolchain: Toolchain = field(default_factory=Toolchain)
    energy: bool = False


@dataclass(frozen=True)
class Task:
    """Has a unit, or the fault that kept it from having one."""

    implementation: Implementation
    scenario: Scenario
    log: str
    unit: Unit | None = None
    witness: Unit | None = None
    """With no model: the single-block routine that the scenario is checked against."""
    expander: Unit | None = None
    """For `ctr`: the key setup."""
    fault: ImplementationFault | None = None

    @property
    def units(self) -> list[Unit]:
        """Those that go on the board together."""
        return [unit for unit in (self.unit, self.witness) if unit]


def build_tasks(implementation: Implementation, target: Target, options: Options) -> tuple[list[Task], list[str]]:
    """Returns the tasks, and a notice for each thing that was asked for and is passed over."""
    manifest, name = implementation.manifest, implementation.name
    if options.convention == "bare" and not manifest.bare and not implementation.fault:
        return [], [f"{name}: passed over, as it does not serve the bare convention."]
    declared = ("hash",) if implementation.kind == "hash" else manifest.scenarios
    possible: Sequence[Scenario] = declared or ("block", "cbc", "ctr", "batch")
    if not implementation.sources.files:  # It could not be loaded, so nobody knows what it serves.
        possible = declared = options.scenarios or ("block",)
    if not _wanted(possible, options):
        return [], _not_served(name, possible, options)
    try:
        implementation, objects = compile_implementation(implementation, target, options)
    except ImplementationFault as fault:
        scenarios = _wanted(possible if declared or options.scenarios else ("block", "cbc"), options)
        return _excused([Task(implementation, scenario, _log(fault, ""), fault=fault) for scenario in scenarios], [])

    interface = Interface(implementation, objects.symbols, options.convention)
    tasks, notices = [], _not_served(name, interface.scenarios(), options)
    for scenario in _wanted(interface.scenarios(), options):
        if interface.lacks_bare_mode(scenario):
            notices.append(f"{name}: {scenario} is passed over, as the bare convention needs its own mode routines.")
            continue
        try:
            tasks.append(_link_task(implementation, objects, interface, scenario))
        except ImplementationFault as fault:
            tasks.append(Task(implementation, scenario, _log(fault, objects.log), fault=fault))
    return _excused(tasks, notices)


def compile_implementation(
    implementation: Implementation, target: Target, options: Options
) -> tuple[Implementation, Objects]:
    """The implementation that it returns knows its sizes, which a FELICS folder does not until it is compiled."""
    if implementation.fault:
        raise ImplementationFault(implementation.fault)
    if implementation.sources.is_felics:
        return felics.build(implementation, "block", target, options.toolchain)
    return implementation, compile_objects(implementation, target, options.convention, options.toolchain)


def _link_task(implementation: Implementation, objects: Objects, interface: Interface, scenario: Scenario) -> Task:
    timed, timed_interface = objects, interface
    if implementation.sources.is_felics and scenario != "block":
        timed = felics.build_mode(implementation, scenario, objects)
        timed_interface = Interface(implementation, timed.symbols, "callable")
    unit = link_unit(implementation, timed, timed_interface.plan(scenario))
    witness = expander = None
    if isinstance(cipher := implementation.primitive, Cipher):
        if cipher.encrypt is None and scenario != "block":
            witness = link_unit(implementation, objects, interface.witness_plan(cipher))
        if scenario == "ctr":
            expander = link_unit(implementation, objects, interface.expansion_plan(cipher))
    return Task(implementation, scenario, timed.log, unit, witness, expander)


def _excused(tasks: list[Task], notices: list[str]) -> tuple[list[Task], list[str]]:
    """A FELICS tree also holds code for other processors, and primitives of other kinds."""
    if tasks and all(task.fault for task in tasks):
        implementation = tasks[0].implementation
        if implementation.sources.is_felics and (excuse := felics.excuse(implementation.sources)):
            return [], [f"{implementation.name}: passed over, as {excuse}."]
    return tasks, notices


def _wanted(served: Sequence[Scenario], options: Options) -> list[Scenario]:
    return [scenario for scenario in dict.fromkeys(options.scenarios or served) if scenario in served]


def _not_served(name: str, served: Sequence[Scenario], options: Options) -> list[str]:
    missing = [scenario for scenario in dict.fromkeys(options.scenarios) if scenario not in served]
    return [f"{name}: passed over for {' and '.join(missing)}, which it does not serve."] if missing else []


def _log(fault: ImplementationFault, so_far: str) -> str:
    return so_far + (fault.log if isinstance(fault, BuildFailure) else "")
