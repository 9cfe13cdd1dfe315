"""The LiteX SoC around the lanes."""
