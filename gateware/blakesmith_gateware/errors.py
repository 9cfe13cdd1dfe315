class GatewareError(Exception):
    """A failure that the user can act on. The message names the cause."""


class ConfigError(GatewareError):
    """Bad usage or a bad board config."""
