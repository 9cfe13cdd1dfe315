from collections.abc import Iterator
from pathlib import Path

import pytest

from rig.process import Launcher, launching


@pytest.fixture
def launcher(tmp_path: Path) -> Iterator[Launcher]:
    with launching(tmp_path) as launcher:
        yield launcher
