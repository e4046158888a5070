"""The generated inputs of `features.py`."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

Random = np.random.Generator
Writer = Callable[[Path, int, Random], None]


@dataclass(frozen=True)
class Case:
    """One feature. `write` makes `file` at a size; `command` replaces `render FILE -o OUTPUT`, after `setup`."""

    name: str
    file: str
    write: Writer
    output: str = "out.png"
    command: str | None = None
    setup: tuple[str, ...] = ()


@dataclass(frozen=True)
class Group:
    """Features that do comparable work at the same two sizes."""

    unit: str
    sizes: tuple[int, int]
    cases: list[Case]
