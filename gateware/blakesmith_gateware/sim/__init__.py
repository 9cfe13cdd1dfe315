"""Verilator models."""
