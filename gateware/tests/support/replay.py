"""Plays a list of inputs, one for each clock, into a module under Verilator."""

import subprocess
from pathlib import Path

from blakesmith_gateware.sim.verilator import verilate
from blakesmith_gateware.verilog import standalone


class _Record:
    """Named fields in one port."""

    def __init__(self, port, signals):
        self.fields = {}
        self.connections = []
        offset = 0
        for name, signal in signals.items():
            self.fields[name] = offset, (1 << len(signal)) - 1
            self.connections.append(f".{name}({port}[{offset} +: {len(signal)}])")
            offset += len(signal)
        # Above 64 bits, Verilator always stores a port as an array of 32-bit words.
        self.size = 4 * max(3, -(-offset // 32))

    def pack(self, values):
        number = sum(value << self.fields[name][0] for name, value in values.items())
        return number.to_bytes(self.size, "little")

    def unpack(self, data):
        number = int.from_bytes(data, "little")
        return {name: number >> offset & mask for name, (offset, mask) in self.fields.items()}


class Replay:
    def __init__(self, sources, name, inputs, outputs):
        self._stimulus = _Record("stimulus", inputs)
        self._response = _Record("response", outputs)
        connections = ", ".join(self._stimulus.connections + self._response.connections)
        wrapper = f"""
            module replay(input clk, input [{8 * self._stimulus.size - 1}:0] stimulus,
                          output [{8 * self._response.size - 1}:0] response);
                {name} tested(.clk(clk), {connections});
            endmodule
        """
        harness = Path(__file__).with_name("replay.cpp").read_text()
        files = {**sources, "replay.v": wrapper, "replay.cpp": harness}
        self._program = verilate(files, "replay", optimise=False)

    @classmethod
    def of(cls, module, inputs, outputs):
        verilog = standalone(module, "tested", inputs | outputs)
        return cls({"tested.v": verilog}, "tested", inputs, outputs)

    def run(self, clocks):
        """Inputs that a clock's dictionary leaves out are 0."""
        data = subprocess.check_output(
            [self._program], input=b"".join(map(self._stimulus.pack, clocks))
        )
        size = self._response.size
        assert len(data) == size * len(clocks)
        return [self._response.unpack(data[i : i + size]) for i in range(0, len(data), size)]
