"""Installs each peer on first use, at a pinned version, in the user's cache."""

import fcntl
import os
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path


def go_program(module: str, version: str) -> Path:
    """A directory that holds the module's program as `program`."""
    # `go install` refuses these modules for their replace directives; a dependent ignores them.
    return _install(
        f"{module.rpartition('/')[2]}-{version}",
        [
            ["go", "mod", "init", "peer"],
            ["go", "get", "-tool", f"{module}@{version}"],
            ["go", "build", "-o", "program", module],
        ],
    )


def go_source(installed: Path, module: str) -> Path:
    """Where the source of a module from `go_program` is, for the data files that it ships."""
    _run(["go", "mod", "download", module], installed)  # The module cache may have been cleaned.
    return Path(_run(["go", "list", "-m", "-f", "{{.Dir}}", module], installed).strip())


def npm_packages(*packages: str) -> Path:
    """A directory whose `node_modules` holds the packages, each given as `name@version`."""
    name = "+".join(packages).replace("/", "-")
    options = ["--prefix=.", "--ignore-scripts", "--no-audit", "--no-fund"]
    return _install(name, [["npm", "install", *options, *packages]])


def _install(name: str, commands: Sequence[list[str]]) -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    directory = cache / "blakesmith" / "peers" / name
    directory.parent.mkdir(parents=True, exist_ok=True)
    finished = directory / "installed"
    # Tests run in several processes at once.
    with (directory.parent / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not finished.exists():
            shutil.rmtree(directory, ignore_errors=True)
            directory.mkdir()
            for command in commands:
                _run(command, directory)
            finished.touch()
    return directory


def _run(command: list[str], directory: Path) -> str:
    environment = {**os.environ, "CGO_ENABLED": "0"}
    done = subprocess.run(command, cwd=directory, env=environment, capture_output=True, text=True)
    if done.returncode != 0:
        raise RuntimeError(f"`{' '.join(command)}` failed in {directory}:\n{done.stderr}")
    return done.stdout
