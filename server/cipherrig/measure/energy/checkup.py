"""The doctor's checks of a rig's instruments."""

import functools
from collections.abc import Callable, Mapping

from cipherrig.errors import RigFault
from cipherrig.measure.energy.budget import mean_watts
from cipherrig.measure.energy.calibration import current_calibration
from cipherrig.measure.energy.figure import implausibility
from cipherrig.measure.energy.gauge import Gauge
from cipherrig.measure.energy.workloads import busy_wait
from cipherrig.measure.kit import Kit
from cipherrig.measure.shots import Shooter
from cipherrig.records.image import Image
from cipherrig.records.instruments import Role
from cipherrig.rig.board import Board
from cipherrig.rig.instruments.driver import ChipWhispererShot, Rejected, ScopeShot, Setup, Shot

Checks = dict[str, Callable[[], str]]

_PULSE_LOOPS = 4000
_LOOP_CYCLES = 6


def contact_checks(kit: Kit) -> Checks:
    """They come before the board's, since an instrument may power or clock it."""
    return {role: functools.partial(_identity, kit, role) for role in kit.drivers}


def measuring_checks(kit: Kit, board: Board, image: Image) -> Checks:
    checks: Checks = {}
    for role in kit.drivers.keys() - {"meter"}:
        checks["no trigger"] = functools.partial(_waits_for_trigger, kit, role)
        checks["pulse"] = functools.partial(_times_pulse, kit, role, board, image)
    if not kit.rig.gives_joules:
        return checks | {"energy": lambda: "traces only: a ChipWhisperer is AC-coupled, so joules need a meter too"}
    return checks | {
        "calibration": lambda: current_calibration(kit).id,
        "current": functools.partial(_draws_plausibly, kit, board, image),
    }


def _identity(kit: Kit, role: Role) -> str:
    return kit.drivers[role].describe().identity


def _full_depth(kit: Kit, role: Role) -> Setup:
    description = kit.drivers[role].describe()
    window_s = 1.1 * _PULSE_LOOPS * _LOOP_CYCLES / kit.rig.chip.clock_hz
    return Setup(max(description.ranges, default=0), window_s, points=description.most_points)


def _waits_for_trigger(kit: Kit, role: Role) -> str:
    driver = kit.drivers[role]
    driver.configure(_full_depth(kit, role))
    driver.arm()
    try:
        driver.fetch()
    except Rejected as rejection:
        if rejection.cause != "untriggered":
            raise
        return "armed with the chip at rest, it waits and gives no record"
    raise RigFault(f"the {role} triggered while the chip was at rest. Check the trigger wire and its ground.")


def _times_pulse(kit: Kit, role: Role, board: Board, image: Image) -> str:
    shooter, setup = Shooter(kit), _full_depth(kit, role)

    def judge(shots: Mapping[Role, Shot], cycles: int) -> str:
        if isinstance(shot := shots[role], ScopeShot):
            shooter.scope_window(shot, cycles, setup.span)
            points = len(shot.shunt.codes)
        else:
            assert isinstance(shot, ChipWhispererShot)
            shooter.check_chipwhisperer(shot, cycles)
            points = len(shot.codes)
        return f"agrees with the chip on a pulse of {cycles:,} cycles, in a record of {points:,} points"

    return shooter.take(lambda: {role: setup}, lambda: busy_wait(board, image).prepare(_PULSE_LOOPS, 0), judge)


def _draws_plausibly(kit: Kit, board: Board, image: Image) -> str:
    watts = mean_watts(Gauge(Shooter(kit), current_calibration(kit)).slopes(busy_wait(board, image)), kit.rig)
    for warning in implausibility(watts, kit.rig):
        raise RigFault(warning)
    return f"the chip takes {1e3 * watts:.1f} mW in a busy wait, which suits its datasheet"
