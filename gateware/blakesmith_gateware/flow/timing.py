"""Judges nextpnr's report. A bitstream that misses timing is a failed build."""

from collections.abc import Mapping
from math import isclose
from typing import Any

from ..config import BoardConfig
from ..errors import GatewareError

# nextpnr gives the rates that it derives from the PLL to a tenth of a megahertz.
CONSTRAINT_TOLERANCE_MHZ = 0.11


def closing_mhz(config: BoardConfig, report: Mapping[str, Any]) -> dict[str, float]:
    """The highest rate of each clock. Raises unless both were constrained, and both are met."""
    wanted = {"system": config.system_clock_hz / 1e6, "hash": config.hash_clock_hz / 1e6}
    closing: dict[str, float] = {}
    for clock, mhz in wanted.items():
        achieved = [
            timing["achieved"]
            for timing in report["fmax"].values()
            if isclose(timing["constraint"], mhz, abs_tol=CONSTRAINT_TOLERANCE_MHZ)
        ]
        if not achieved:
            raise GatewareError(f"nextpnr did not time the {clock} clock at {mhz:g} MHz")
        closing[clock] = min(achieved)
        if closing[clock] < mhz:
            raise GatewareError(
                f"timing not met: the {clock} clock closes at {closing[clock]:.2f} MHz, and the "
                f"config asks for {mhz:g}. Lower clocks.{clock}_mhz, or try another build.seed"
            )
    return closing
