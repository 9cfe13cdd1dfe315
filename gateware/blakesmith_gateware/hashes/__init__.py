"""Each hash, described once."""
