"""What the benchmark scripts share: finding raypack, timing a process, and reading and writing arrays."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

from numpy.typing import NDArray

Array = NDArray[Any]
Vector = tuple[float, float, float]

RELEASE_BINARY = Path(__file__).resolve().parent.parent / "target/release/raypack"


def program(name: str) -> Path:
    found = shutil.which(name)
    if found is None:
        raise argparse.ArgumentTypeError(f"there is no program {name}")
    return Path(found).resolve()


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument(
        "--raypack", metavar="BINARY", type=program, default=RELEASE_BINARY, help="default: the release build"
    )
    return parser


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    peak_bytes: int


def run(command: Sequence[str | Path], folder: Path | None = None) -> Cost:
    """Runs a process to its end, and exits if it fails. Linux reports no peak memory below this process's own."""
    if shutil.which(command[0]) is None:
        sys.exit(f"there is no program {command[0]}: build or install it first")
    with tempfile.TemporaryFile("w+") as messages:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=messages)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            messages.seek(0)
            sys.exit(f"{' '.join(map(str, command))} ended with status {process.returncode}:\n{messages.read()}")
    return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024))


def write_rows(file: TextIO, line: str, rows: Array) -> None:
    """Like `numpy.savetxt`, and several times as fast."""
    for start in range(0, len(rows), 10_000):
        chunk = rows[start : start + 10_000]
        file.write((line + "\n") * len(chunk) % tuple(chunk.ravel().tolist()))


def write_geometry(obj: TextIO, vertices: Array, faces: Array, first: int = 1) -> None:
    """Appends a mesh to an OBJ file, in which its first vertex has the number `first`."""
    write_rows(obj, "v %.7g %.7g %.7g", vertices)
    write_rows(obj, "f %d %d %d", faces + first)
