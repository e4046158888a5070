"""Times every loader, shape, material, light, output format and command, on a small and a large generated input.

Each is run through the command line, as a whole process, and through the library. The features of a group do comparable
work, so one far above its group's median is a gap. Another --seed gives other inputs. It needs numpy and Pillow.
"""

import json
import math
import re
import statistics
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from feature_cases import Case, Group, loaders, rendering
from harness import argument_parser, run

GROUPS = {"meshes": loaders.MESHES, "objects": loaders.OBJECTS, "images": loaders.IMAGES, **rendering.GROUPS}
RUNS = 3


@dataclass(frozen=True)
class Timing:
    """Seconds. Commands other than `render` have no twin in the library."""

    command_line: float
    library: float = math.nan


def library_program() -> Path:
    command = ["cargo", "bench", "--bench", "library", "--no-run", "--message-format", "json"]
    messages = subprocess.check_output(command, cwd=Path(__file__).parent).splitlines()
    built = (json.loads(message) for message in messages if b'"executable":"' in message)
    return Path(next(own["executable"] for own in built if own["target"]["name"] == "library"))


def measure(case: Case, size: int, seed: int, raypack: Path, library: Path) -> Timing:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        case.write(folder / case.file, size, np.random.default_rng(seed))
        for line in case.setup:
            run([raypack, *line.split()], folder)

        def whole_process() -> float:
            (folder / "out.ckpt").unlink(missing_ok=True)
            return run([raypack, *(case.command or f"render {case.file} -o {case.output}").split()], folder).wall

        command_line = min(whole_process() for _ in range(RUNS))
        if case.command:
            return Timing(command_line)
        calls = (subprocess.check_output([library, case.file, case.output], cwd=folder) for _ in range(RUNS))
        return Timing(command_line, min(map(float, calls)))


def report(name: str, group: Group, timings: dict[str, list[Timing]]) -> None:
    median = statistics.median(large.command_line for _, large in timings.values())
    print(f"\n{name}, {group.sizes[0]:,} and {group.sizes[1]:,} {group.unit}: ms as a command, ms in the library")
    for feature, (small, large) in timings.items():
        cells = "".join(f"{own.command_line * 1e3:10.1f}{own.library * 1e3:8.1f}" for own in (small, large))
        print(f"  {feature:26}{cells.replace('nan', '  -')}{large.command_line / median:8.2f}x the median", flush=True)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--library", metavar="BINARY", type=Path, help="default: build benches/library.rs")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", metavar="REGEX", default="", help='matched against "group: feature"')
    args = parser.parse_args()
    library = args.library.resolve() if args.library else library_program()
    for name, group in GROUPS.items():
        cases = [case for case in group.cases if re.search(args.only, f"{name}: {case.name}")]
        timings = {
            own.name: [measure(own, size, args.seed, args.raypack, library) for size in group.sizes] for own in cases
        }
        if timings:
            report(name, group, timings)


if __name__ == "__main__":
    main()
