"""From Verilog to a loaded board."""
