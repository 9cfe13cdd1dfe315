"""Other people's nodes and pools, unmodified, on loopback: the judges of what the miner sends."""
