"""Generates, simulates and builds the blakesmith SoC. The command line is the public part."""
