"""Stops the lanes when the chip is hot or the host is gone, whatever the firmware is doing."""

from litex.gen import LiteXModule
from litex.soc.interconnect.csr import CSRStatus
from migen import Cat, If, Signal
from migen.fhdl.structure import _Value as Value
from migen.genlib.cdc import MultiReg

# The junction temperature in Celsius for each code of the ECP5's sensor (Lattice TN1266).
CELSIUS = (
    *(-58, -56, -54, -52, *range(-45, -35), -30, -20, -10, -4, 0, 4, 10, *range(21, 30)),
    *(40, 50, 60, 70, 76, *range(80, 90), *range(95, 109), 116, 120, 124, 128, 132),
)
# A dead sensor reads all ones, so that code is never believed.
FAULT_CODE = 63
# The top of the commercial grade's range.
TRIP_CODE = CELSIUS.index(85)
RESUME_CODE = CELSIUS.index(70)

# A conversion takes under 100 microseconds.
SAMPLE_MICROS = 4096
START_PULSE_MICROS = 2


def sensor_pins(celsius: int) -> int:
    """What a finished conversion shows at about this temperature."""
    return 0x80 | min(range(len(CELSIUS)), key=lambda code: abs(CELSIUS[code] - celsius))


class Guard(LiteXModule):
    """`tick` marks each microsecond, and `heard_host` each byte received.

    `sensor_start` and `sensor` are the pins of the ECP5's DTR cell.
    """

    def __init__(
        self, tick: Value, heard_host: Value, silence_micros: int, has_sensor: bool
    ) -> None:
        self.sensor_start = Signal()
        self.sensor = Signal(8)
        self.hold = Signal()

        # The last code read, or FAULT_CODE if there is none.
        self.temperature = CSRStatus(6, reset=FAULT_CODE, name="temperature")
        # One bit for each reason, as the link's `hold` numbers them.
        self.reasons = CSRStatus(3, name="reasons")

        hot, sensor_fault, host_silent = Signal(), Signal(), Signal()
        self.comb += [
            self.reasons.status.eq(Cat(hot, sensor_fault, host_silent)),
            self.hold.eq(self.reasons.status != 0),
        ]

        quiet = Signal(max=silence_micros + 1)
        self.sync += If(heard_host, quiet.eq(0)).Elif(tick & ~host_silent, quiet.eq(quiet + 1))
        self.comb += host_silent.eq(quiet == silence_micros)

        if not has_sensor:
            return
        phase = Signal(max=SAMPLE_MICROS)
        reading = Signal(8)
        self.specials += MultiReg(self.sensor, reading)
        code = reading[:6]
        believable = reading[7] & (code != FAULT_CODE)
        self.sync += [
            If(tick, phase.eq(phase + 1)),
            self.sensor_start.eq(phase < START_PULSE_MICROS),
            If(
                tick & (phase == SAMPLE_MICROS // 16),
                sensor_fault.eq(~believable),
                self.temperature.status.eq(FAULT_CODE),
                If(
                    believable,
                    self.temperature.status.eq(code),
                    If(code >= TRIP_CODE, hot.eq(1)).Elif(code <= RESUME_CODE, hot.eq(0)),
                ),
            ),
        ]
