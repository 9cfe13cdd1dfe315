"""Runs the product as its users do: as processes, joined by loopback sockets and ptys."""
