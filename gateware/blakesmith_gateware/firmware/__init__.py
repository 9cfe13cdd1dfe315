"""Builds the firmware image for an SoC."""
