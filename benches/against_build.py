"""Times this build against another on the races' scenes, as whole processes, by the median of alternating runs.

Course scenes are rendered as in the POV-Ray race, and the path race's scenes as there. Meshes, such as the Embree
race's, are framed and path traced. The exit status is 1 if any scene is slower by more than the allowance.
"""

import statistics
import sys
import tempfile
from pathlib import Path

from harness import argument_parser, program, run
from path_race import available, raypack_options
from path_scenes import SCENES, write_obj

# A run of a quick scene repeats it for about this many seconds.
SHORTEST_RUN = 0.3


def medians(binaries: list[Path], arguments: list[str], folder: Path, runs: int) -> list[float]:
    def once(binary: Path) -> float:
        return run([binary, "render", *arguments], folder).wall

    repeats = max(1, round(SHORTEST_RUN / min(map(once, binaries))))
    times: list[list[float]] = [[] for _ in binaries]
    for _ in range(runs):
        rounds = [[once(binary) for binary in binaries] for _ in range(repeats)]
        for own, seconds in zip(times, zip(*rounds, strict=True), strict=True):
            own.append(statistics.median(seconds))
    return [statistics.median(own) for own in times]


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("other", type=program, help="the build to compare with")
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE", help="course scenes, native scenes and meshes")
    parser.add_argument("--models", metavar="DIR", type=Path, help="adds the path race, whose models are there")
    parser.add_argument("--runs", type=int, default=7)
    parser.add_argument("--allowance", metavar="PERCENT", type=float, default=3)
    args = parser.parse_intermixed_args()
    ratios = []
    with tempfile.TemporaryDirectory() as name:
        folder, cases = Path(name), {}
        for file in args.files:
            small = [] if file.suffix == ".xml" else ["--size", "400x300", "--spp", "32"]
            cases[file.name] = [str(file.resolve()), "--camera", "1", "--quiet", "-o", "out.png", *small]
        for title, scene in available(list(SCENES), args.models) if args.models else []:
            write_obj(scene, folder / f"{title}.obj")
            cases[f"path race: {title}"] = [f"{title}.obj", "-o", "out.exr", *raypack_options(scene)]
        for title, arguments in cases.items():
            ours, theirs = medians([args.raypack, args.other], arguments, folder, args.runs)
            ratios.append(ours / theirs)
            print(f"{title:24} {ours * 1e3:9.2f} ms  other {theirs * 1e3:9.2f} ms  {ratios[-1] - 1:+.1%}", flush=True)
    if not ratios:
        parser.error("name some files, or --models")
    print(f"geometric mean {statistics.geometric_mean(ratios) - 1:+.1%}, worst {max(ratios) - 1:+.1%}")
    return int(max(ratios) > 1 + args.allowance / 100)


if __name__ == "__main__":
    sys.exit(main())
