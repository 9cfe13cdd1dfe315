"""Tool outputs, kept under a hash of all that went into them."""

import fcntl
import hashlib
import os
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

ENTRIES_PER_KIND = 48


def cache_folder(kind: str) -> Path:
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    folder = home / "blakesmith" / kind
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def fingerprint(files: Mapping[str, str]) -> str:
    return hashlib.sha256(repr(sorted(files.items())).encode()).hexdigest()[:16]


@contextmanager
def locked(path: Path) -> Iterator[None]:
    with path.open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def cached(kind: str, files: Mapping[str, str], produce: Callable[[Path], None]) -> Path:
    """A folder in which `produce` has run on `files`. They must name the tools' versions too."""
    entry = cache_folder(kind) / fingerprint(files)
    finished = entry / "finished"
    with locked(entry.with_suffix(".lock")):
        if not finished.exists():
            shutil.rmtree(entry, ignore_errors=True)
            entry.mkdir()
            for name, text in files.items():
                (entry / name).write_text(text)
            produce(entry)
            finished.touch()
        entry.touch()
    _drop_least_used(entry.parent)
    return entry


def _drop_least_used(folder: Path) -> None:
    with locked(folder / "pruning.lock"):
        entries = sorted(filter(Path.is_dir, folder.iterdir()), key=lambda e: e.stat().st_mtime)
        for entry in entries[:-ENTRIES_PER_KIND]:
            shutil.rmtree(entry, ignore_errors=True)
            entry.with_suffix(".lock").unlink(missing_ok=True)
