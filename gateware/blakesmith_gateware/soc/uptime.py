"""The firmware's clock."""

from litex.gen import LiteXModule
from litex.soc.interconnect.csr import CSRStatus
from migen import If, Signal


class Uptime(LiteXModule):
    """`clock_hz` is a whole number of megahertz."""

    def __init__(self, clock_hz: int) -> None:
        self.micros = CSRStatus(32, name="micros")
        self.tick = Signal()

        clocks_per_micro = clock_hz // 1_000_000
        clocks = Signal(max=clocks_per_micro)
        self.comb += self.tick.eq(clocks == clocks_per_micro - 1)
        self.sync += [
            clocks.eq(clocks + 1),
            If(self.tick, clocks.eq(0), self.micros.status.eq(self.micros.status + 1)),
        ]
