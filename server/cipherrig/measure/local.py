"""A run of the user's own sources, as the command line and the Python API start it. Its Python models are run."""

import json
import os
import shutil
from collections.abc import Sequence

from cipherrig.build import catalog
from cipherrig.build.model import with_model
from cipherrig.build.toolchain import Toolchain
from cipherrig.errors import UsageError
from cipherrig.measure.tasks import Options
from cipherrig.process import run_tool
from cipherrig.records.implementation import Implementation


def load_local(selectors: Sequence[str], levels: Sequence[str]) -> list[Implementation]:
    """With no selector, all that are shipped."""
    found = catalog.select(selectors) if selectors else catalog.select_all()
    return catalog.at_levels([with_model(implementation) for implementation in found], levels)


def named_toolchain(compiler: str | os.PathLike[str] | None) -> Toolchain:
    """`compiler` is a program's path, or its name on the PATH."""
    if compiler is None:
        return Toolchain()
    if (found := shutil.which(os.path.expanduser(compiler))) is None:  # noqa: PTH111 (a Path would lose a leading ./)
        raise UsageError(f"--compiler: {compiler} is not a program. Give the path of an avr-gcc.")
    if run_tool([found, "-dumpmachine"], timeout_s=60).stdout.strip() != "avr":
        raise UsageError(f"--compiler: {compiler} does not compile for AVR. Give the path of an avr-gcc.")
    return Toolchain(compiler=os.path.abspath(found))  # noqa: PTH100


def name_request(selectors: Sequence[str], levels: Sequence[str], options: Options) -> str:
    """The same for runs that should have the same results, however the folders were spelt."""
    names = {os.path.realpath(each) if os.path.exists(each) else each.lower() for each in selectors}  # noqa: PTH110
    flags = *options.toolchain.flags, *sorted(catalog.level_flags(levels))
    return json.dumps([sorted(names), sorted(set(options.scenarios)), options.convention, flags])
