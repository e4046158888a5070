"""Times how long raypack and Mitsuba take to load Mitsuba scenes, and measures their peak memory in a short render.

raypack is timed as the whole of `raypack check`, which also builds the BVH. Mitsuba is timed on `load_file` alone, in
whichever CPU variant does better. It fails unless raypack takes at most half the time and no more memory. The Python
that runs this needs `pip install mitsuba`.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import argument_parser

RUNS = 3
MITSUBA = """
import os, sys, time, mitsuba as mi
mi.set_variant(sys.argv[1])
start = time.perf_counter()
scene = mi.load_file(sys.argv[2])
print(time.perf_counter() - start, flush=True)
if sys.argv[3:]:
    mi.Bitmap(mi.render(scene, spp=1))
os._exit(0)
"""


def run(*command: object) -> tuple[float, float, str]:
    """The seconds, the peak megabytes and the output of a process."""
    start = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True)
    assert process.stdout
    output, (_, status, usage) = process.stdout.read(), os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command[0]} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1024, output


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("scenes", nargs="+", type=Path)
    arguments, passed = parser.parse_args(), True
    for scene in arguments.scenes:
        peers = [(sys.executable, "-c", MITSUBA, variant, scene) for variant in ("scalar_rgb", "llvm_ad_rgb")]
        seconds = min(run(arguments.raypack, "check", scene)[0] for _ in range(RUNS))
        their_seconds = min(float(run(*peer)[2].split()[-1]) for peer in peers for _ in range(RUNS))
        with tempfile.TemporaryDirectory() as scratch:
            peak = run(arguments.raypack, scene, "--spp", 1, "--quiet", "-o", Path(scratch, "out.exr"))[1]
        their_peak = min(run(*peer, "render")[1] for peer in peers)
        passed &= 2 * seconds <= their_seconds and peak <= their_peak
        print(f"{scene}: {seconds:.3f} s against {their_seconds:.3f}; {peak:.0f} MB against {their_peak:.0f}")
    sys.exit(not passed)


if __name__ == "__main__":
    main()
