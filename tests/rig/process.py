"""Child processes whose output a test can wait for, and which never outlive it."""

import contextlib
import os
import re
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

# Only a failing test waits this long, so it is set for a small machine under heavy load.
PATIENCE_SECONDS = 600.0

T = TypeVar("T")


def free_port() -> int:
    """For programs that cannot bind port 0 and report the result."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


class Process:
    """A program in a process group of its own, with stdout and stderr kept in files."""

    def __init__(self, name: str, command: Sequence[object], directory: Path) -> None:
        directory.mkdir(parents=True)
        self.name = name
        self._stdout = directory / "stdout"
        self._stderr = directory / "stderr"
        with self._stdout.open("wb") as stdout, self._stderr.open("wb") as stderr:
            self._child = subprocess.Popen(
                [str(word) for word in command],
                cwd=directory,
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
            )

    @property
    def stdout(self) -> str:
        return self._stdout.read_text(errors="replace")

    @property
    def stderr(self) -> str:
        return self._stderr.read_text(errors="replace")

    def until(self, probe: Callable[[], T | None], what: str) -> T:
        """The first true value of `probe`. Fails at once if the process ends without one."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            ended = self._child.poll() is not None
            if value := probe():
                return value
            assert not ended, f"{self.name} ended with status {self._child.returncode}: no {what}"
            assert time.monotonic() < deadline, f"{self.name} gave no {what}"
            time.sleep(0.05)

    def expect(self, pattern: str) -> re.Match[str]:
        """Waits for `pattern` in either stream."""
        return self.until(lambda: re.search(pattern, self.stdout + self.stderr), repr(pattern))

    def wait(self) -> int:
        return self._child.wait(PATIENCE_SECONDS)

    def signal(self, number: int) -> None:
        self._child.send_signal(number)

    def signal_group(self, number: int) -> None:
        """As a terminal delivers Ctrl-C."""
        os.killpg(self._child.pid, number)

    def close(self) -> None:
        self._child.terminate()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._child.wait(10)
        with contextlib.suppress(ProcessLookupError):
            self.signal_group(signal.SIGKILL)
        self._child.wait()


class Launcher:
    """Starts one test's processes, each in a fresh directory."""

    def __init__(self, directory: Path, cleanup: contextlib.ExitStack) -> None:
        self.directory = directory
        self.cleanup = cleanup
        self._started = 0

    def start(self, name: str, *command: object) -> Process:
        self._started += 1
        process = Process(name, command, self.directory / f"{self._started}-{name}")
        # pytest shows this only when the test fails.
        self.cleanup.callback(
            lambda: print(f"--- {name}\n{process.stdout[-3000:]}{process.stderr[-6000:]}")
        )
        self.cleanup.callback(process.close)
        return process


@contextlib.contextmanager
def launching(directory: Path) -> Iterator[Launcher]:
    with contextlib.ExitStack() as cleanup:
        yield Launcher(directory, cleanup)
