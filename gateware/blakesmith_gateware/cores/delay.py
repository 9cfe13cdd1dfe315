"""A signal at any later clock."""

from migen import Module, Signal
from migen.fhdl.structure import _Value as Value


class DelayLine:
    """`line[n]` is the signal `n` clocks later. Registers are made as they are asked for."""

    def __init__(self, module: Module, signal: Value, name: str) -> None:
        self._module = module
        self._name = name
        self._taps = [signal]

    @property
    def registers(self) -> int:
        return len(self._taps) - 1

    def __getitem__(self, clocks: int) -> Value:
        while len(self._taps) <= clocks:
            register = Signal(len(self._taps[0]), name=f"{self._name}_d{len(self._taps)}")
            self._module.sync += register.eq(self._taps[-1])
            self._taps.append(register)
        return self._taps[clocks]
