"""The whole build, from a config to `build/<config name>/`."""

import json
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

from ..config import BoardConfig
from ..firmware.image import build_rom, rom_text
from ..soc.soc import TOP, placeholder_rom
from ..tools import run_tool
from .board import board_design, tool_versions
from .chip import SHARE
from .layout import lay_out
from .nextpnr import Netlist
from .synthesis import lane_netlist, soc_netlist
from .timing import closing_mhz, sign_off

SUMMARY_VERSION = 1


def build_folder(config: BoardConfig) -> Path:
    return Path("build", config.name)


def bitstream_path(config: BoardConfig) -> Path:
    return build_folder(config) / f"{config.name}.bit"


def build(config: BoardConfig) -> str:
    """Gives a line that sums up the result."""
    design = board_design(config)
    folder = build_folder(config)
    folder.mkdir(parents=True, exist_ok=True)
    # A failed build must not leave the last one looking like its result.
    for stale in (bitstream_path(config), folder / "summary.json", folder / "nextpnr.json"):
        stale.unlink(missing_ok=True)

    rom = build_rom(design.bindings)
    routed = sign_off(design, routed_netlist(config))
    report = json.loads(Path(shutil.copy(routed.report, folder)).read_text())
    closing = closing_mhz(config, report, routed.clock_nets)
    bitstream_path(config).write_bytes(_pack(routed.text_config, rom))

    rate = config.lanes * config.hash_clock_hz // design.clocks_per_hash
    summary = {
        "version": SUMMARY_VERSION,
        "algorithm": config.algorithm.name,
        "lanes": config.lanes,
        "default_lanes": config.default_lanes,
        "clocks_per_hash": design.clocks_per_hash,
        "hash_clock_hz": config.hash_clock_hz,
        "hashes_per_second": rate,
        "closes_at_mhz": {clock: round(mhz, 2) for clock, mhz in closing.items()},
        "luts": report["utilization"]["TRELLIS_COMB"]["used"],
        "flip_flops": report["utilization"]["TRELLIS_FF"]["used"],
        "build_id": design.build_id,
        "seed": config.seed,
        "tools": tool_versions(),
    }
    (folder / "summary.json").write_text(json.dumps(summary, indent=2) + "\n")
    return f"{bitstream_path(config)}: {rate / 1e6:g} MH/s, placed and routed with timing met"


def routed_netlist(config: BoardConfig) -> Netlist:
    """It has a stand-in for the hash clock, so that trying another rate needs no new route."""
    design = board_design(replace(config, hash_clock_hz=2 * config.system_clock_hz))
    return lay_out(design, soc_netlist(design.sources, TOP, lane_netlist(config.lane)), config.seed)


def _pack(text_config: Path, rom: list[int]) -> bytes:
    """The firmware goes in after routing, so that a change to it needs no new route."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copy(text_config, folder / "routed.config")
        (folder / "placeholder.hex").write_text(rom_text(placeholder_rom()))
        (folder / "firmware.hex").write_text(rom_text(rom))
        # YoWASP's ecpbram does not mount the chip database by itself.
        mounts = {"YOWASP_MOUNT": f"/w={folder}:/share={SHARE}"}
        swap = ["yowasp-ecpbram", "-i", "/w/routed.config", "-o", "/w/final.config"]
        swap += ["-f", "/w/placeholder.hex", "-t", "/w/firmware.hex"]
        run_tool("Inserting the firmware", swap, folder / "ecpbram.log", mounts)
        pack = ["yowasp-ecppack", "--compress", "final.config", "final.bit"]
        run_tool("Packing the bitstream", pack, folder / "ecppack.log")
        return (folder / "final.bit").read_bytes()
