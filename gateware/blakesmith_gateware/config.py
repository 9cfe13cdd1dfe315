"""Board configs: `configs/boards/*.toml`."""

import difflib
import tomllib
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from .cores.lane import LaneDesign
from .errors import ConfigError
from .hashes.algorithms import ALGORITHMS, Algorithm
from .soc.serial_line import INITIAL_BAUD, OVERSAMPLING

FORMAT_VERSION = 1
MAX_BYTES = 64 * 1024
MAX_LANES = 16
STAGES_PER_G = (0.5, 1, 2, 4)
PLACEMENTS = ("timing", "wirelength")

KEYS = (
    *("version", "algorithm"),
    *("board.platform", "board.device", "board.loader", "board.max_baud", "board.sensor"),
    *("core.lanes", "core.default_lanes", "core.stages_per_g", "core.ring_half_rounds"),
    *("clocks.system_mhz", "clocks.hash_mhz"),
    *("build.placement", "build.seed"),
)

Choice = TypeVar("Choice")


@dataclass(frozen=True)
class BoardConfig:
    name: str
    lane: LaneDesign
    lanes: int
    default_lanes: int
    system_clock_hz: int
    hash_clock_hz: int
    # A module of `litex_boards.platforms`, and its `device` argument.
    platform: str
    device: str
    # The board's name in openFPGALoader.
    loader: str
    max_baud: int
    has_sensor: bool
    placement: str
    seed: int

    @property
    def algorithm(self) -> Algorithm:
        return self.lane.algorithm


def load_config(path: Path) -> BoardConfig:
    try:
        return _parse(path.stem, _Settings(_read(path)))
    except ConfigError as error:
        raise ConfigError(f"{path}: {error}") from None


def nearest(wrong: str, choices: Collection[str]) -> str:
    close = difflib.get_close_matches(wrong, choices, n=1)
    return f"did you mean {close[0]}?" if close else f"the choices are {', '.join(choices)}"


def _read(path: Path) -> dict[str, object]:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise ConfigError(f"larger than {MAX_BYTES} bytes, so not a board config")
        return tomllib.loads(data.decode("utf-8-sig"))
    except OSError as error:
        raise ConfigError(error.strerror) from None
    except UnicodeDecodeError:
        raise ConfigError("not UTF-8 text: save it as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        raise ConfigError(f"not valid TOML: {error}") from None


class _Settings:
    def __init__(self, document: dict[str, object]) -> None:
        self.values: dict[str, object] = {}
        for key, value in document.items():
            if isinstance(value, dict):
                self.values |= {f"{key}.{inner}": item for inner, item in value.items()}
            else:
                self.values[key] = value

    def refuse_unknown_keys(self) -> None:
        for key in self.values:
            if key not in KEYS:
                raise ConfigError(f"unknown key {key!r}: {nearest(key, KEYS)}")

    def get(self, key: str, default: object = None) -> object:
        value = self.values.get(key, default)
        if value is None:
            raise ConfigError(f"{key} is missing")
        return value

    def text(self, key: str) -> str:
        value = self.get(key)
        if not isinstance(value, str):
            raise ConfigError(f"{key} must be text in quotes, not {value!r}")
        return value

    def number(self, key: str, low: int, high: int, default: int | None = None) -> float:
        value = self.get(key, default)
        if isinstance(value, bool) or not isinstance(value, int | float):
            raise ConfigError(f"{key} must be a number, without quotes, not {value!r}")
        if not low <= value <= high:
            raise ConfigError(f"{key} must be from {low} to {high}, not {value}")
        return value

    def integer(self, key: str, low: int, high: int, default: int | None = None) -> int:
        value = self.number(key, low, high, default)
        if value != int(value):
            raise ConfigError(f"{key} must be a whole number, not {value}")
        return int(value)

    def choice(self, key: str, choices: Collection[Choice], default: object = None) -> Choice:
        value = self.get(key, default)
        for choice in choices:
            if value == choice and isinstance(value, bool) == isinstance(choice, bool):
                return choice
        raise ConfigError(f"{key} must be one of {', '.join(map(repr, choices))}, not {value!r}")


def _parse(name: str, settings: _Settings) -> BoardConfig:
    # The version first: a later format may well have keys that are unknown here.
    settings.choice("version", [FORMAT_VERSION])
    settings.refuse_unknown_keys()
    algorithm = ALGORITHMS[settings.choice("algorithm", ALGORITHMS)]
    ring_half_rounds = None
    if "core.ring_half_rounds" in settings.values:
        total = len(algorithm.last_block.schedule)
        divisors = [count for count in range(1, total + 1) if total % count == 0]
        ring_half_rounds = settings.choice("core.ring_half_rounds", divisors)
    stages_per_g = settings.choice("core.stages_per_g", STAGES_PER_G)
    lanes = settings.integer("core.lanes", 1, MAX_LANES, default=1)
    system_clock_hz = settings.integer("clocks.system_mhz", 12, 100) * 1_000_000
    highest_baud = system_clock_hz // OVERSAMPLING
    return BoardConfig(
        name=name,
        lane=LaneDesign(algorithm, stages_per_g, ring_half_rounds),
        lanes=lanes,
        default_lanes=settings.integer("core.default_lanes", 1, lanes, default=1),
        system_clock_hz=system_clock_hz,
        hash_clock_hz=round(settings.number("clocks.hash_mhz", 12, 400) * 1e6),
        platform=settings.text("board.platform"),
        device=settings.text("board.device"),
        loader=settings.text("board.loader"),
        max_baud=settings.integer("board.max_baud", INITIAL_BAUD, highest_baud, INITIAL_BAUD),
        has_sensor=settings.choice("board.sensor", (True, False), default=True),
        placement=settings.choice("build.placement", PLACEMENTS, default="timing"),
        seed=settings.integer("build.seed", 1, 2**31 - 1, default=1),
    )
