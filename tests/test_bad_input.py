"""A mistake gets a message that names it."""

import pytest

from rig.product import GATEWARE, blakesmith, board_config, miner, practice_pool, simulator


def test_a_bitstream_for_another_algorithm(launcher):
    device = simulator(launcher, "blakecoin")
    mining = miner(launcher, "decred", practice_pool(launcher, "decred"), "-d", device)
    assert mining.wait() == 1
    assert f"{device}: the bitstream mines blakecoin, not decred" in mining.stderr


def test_a_serial_port_that_is_not_there(launcher, tmp_path):
    port = tmp_path / "ttyUSB9"
    mining = miner(launcher, "decred", practice_pool(launcher, "decred"), "-d", port)
    mining.expect(f"{port}.*no such port")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("hash", "-a", "x11", "0g" * 80), "not hex: Invalid character 'g' at position 1"),
        (("hash", "-a", "decred", "00" * 80), "180 bytes, not 80"),
        (("bench", "-a", "decred", "-d", "tcp://127.0.0.1"), "no port"),
    ],
    ids=["hex", "length", "device"],
)
def test_bad_arguments(launcher, arguments, cause):
    process = blakesmith(launcher, *arguments)
    assert process.wait() == 2
    assert cause in process.stderr


def test_a_misspelt_key_in_a_board_config(launcher, tmp_path):
    config = tmp_path / "board.toml"
    config.write_text(board_config("decred").read_text().replace("\nlanes =", "\nlames ="))
    process = launcher.start("simulator", *GATEWARE, "sim", config, "--listen", "127.0.0.1:0")
    assert process.wait() == 2
    assert all(word in process.stderr for word in (str(config), "lames", "lanes"))
    assert "Traceback" not in process.stderr
