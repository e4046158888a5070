"""Checks that raypack's time and memory grow in step with its input, and that it starts quickly.

Each input is generated in a temporary folder (up to 400 MB), at a tenth of its size and at full size, and rendered by
a whole process, of which the fastest of five counts. A peak below this script's own, about 35 MB, shows as that.
The exit status is 1 if a figure is past its limit. It needs numpy.
"""

import math
import statistics
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from harness import Array, Cost, argument_parser, run, write_geometry, write_rows

MAX_GROWTH, MAX_BYTES_A_TRIANGLE, MAX_STARTUP = 12, 200, 3
# A virtual machine's first touch of memory that it has given back to its host can double the time of a large input.
RUNS = 5
LIGHTS, LIGHTS_SIDE, LIGHTS_SPP = 10_000, 256, 64
ONE_RAY = ("--integrator", "whitted", "--spp", "1")

Writer = Callable[[Path, int], None]


def terrain(triangles: int) -> tuple[Array, Array]:
    side = math.isqrt(triangles // 2 - 1) + 2
    x, z = np.indices((side, side)).reshape(2, -1) / (side - 1)
    corners = np.arange(side * side, dtype="i4").reshape(side, side)[:-1, :-1].reshape(-1, 1)
    faces = (corners + np.array([0, 1, side, 1, side + 1, side], "i4")).reshape(-1, 3)
    return np.stack([x, 0.05 * np.sin(20 * x) * np.cos(17 * z), z], 1), faces[:triangles]


def write_ply(path: Path, triangles: int) -> None:
    vertices, faces = terrain(triangles)
    records = np.empty(len(faces), [("count", "u1"), ("corners", "<i4", 3)])
    records["count"], records["corners"] = 3, faces
    with path.open("wb") as ply:
        ply.write(
            f"ply\nformat binary_little_endian 1.0\nelement vertex {len(vertices)}\n"
            "property float x\nproperty float y\nproperty float z\n"
            f"element face {len(faces)}\nproperty list uchar int vertex_indices\nend_header\n".encode()
        )
        vertices.astype("<f4").tofile(ply)
        records.tofile(ply)


def write_obj(path: Path, triangles: int) -> None:
    with path.open("w") as obj:
        write_geometry(obj, *terrain(triangles))


def write_spheres(path: Path, count: int, side: int = 512) -> None:
    """A cloud of spheres that fills the same share of a cube at any count."""
    with path.open("w") as scene:
        scene.write(
            f"eye 0 0 4\nviewdir 0 0 -1\nupdir 0 1 0\nvfov 45\nimsize {side} {side}\nbkgcolor 0.1 0.1 0.2\n"
            "light -3 5 4 1 1 1 1\nmtlcolor 0.8 0.3 0.1 1 1 1 0.2 0.6 0.3 40\n"
        )
        centers = np.random.default_rng(1).uniform(-1, 1, (count, 3))
        write_rows(scene, f"sphere %.5f %.5f %.5f {0.4 / count ** (1 / 3):.5f}", centers)


def write_image(path: Path, pixels: int) -> None:
    write_spheres(path, 10, math.isqrt(pixels))


def write_lights(path: Path, count: int, emitting: bool) -> None:
    """A ball on a floor, under lights that are out of sight and have the same total power at any count."""
    light = f"point_light = {{ position = [%.4f, %.4f, %.4f], intensity = {60 / count} }}"
    if emitting:
        light = f"sphere = {{ center = [%.4f, %.4f, %.4f], radius = 0.02 }}\nemissive.radiance = {48_000 / count}"
    with path.open("w") as scene:
        scene.write(
            f"[render]\nsize = [{LIGHTS_SIDE}, {LIGHTS_SIDE}]\nsamples = {LIGHTS_SPP}\n"
            "[[entity]]\nperspective = {}\ntransform = { translate = [0, 3, 5], look_at = [0, 0.5, 0] }\n"
            "[[entity]]\nplane = {}\n[[entity]]\nsphere.center = [0, 1, 0]\n"
        )
        write_rows(scene, f"[[entity]]\n{light}", np.random.default_rng(1).uniform((-5, 4, -5), (5, 6, 5), (count, 3)))


@dataclass(frozen=True)
class Input:
    file: str
    write: Writer
    count: int
    unit: str
    options: tuple[str, ...] = ()


INPUTS = {
    "ply": Input("terrain.ply", write_ply, 10_000_000, "triangles", (*ONE_RAY, "--size", "512x512")),
    "obj": Input("terrain.obj", write_obj, 10_000_000, "triangles", (*ONE_RAY, "--size", "512x512")),
    "spheres": Input("cloud.txt", write_spheres, 1_000_000, "spheres"),
    "point-lights": Input("lights.toml", partial(write_lights, emitting=False), LIGHTS, "lights"),
    "emitting-spheres": Input("lights.toml", partial(write_lights, emitting=True), LIGHTS, "lights"),
    "image": Input("poster.txt", write_image, 16_384**2, "pixels"),
}


def measure(binary: Path, scene: Input, count: int) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        # Written by another process, or this one's peak memory would be charged to raypack.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(scene.write, Path(folder, scene.file), count).result()
        command: list[str | Path] = [binary, "render", scene.file, "-o", "out.png", *scene.options]
        cost = min((run(command, Path(folder)) for _ in range(RUNS)), key=lambda own: own.wall)
    print(f"  {count:11,} {scene.unit:9} {cost.wall:7.3f} s  CPU {cost.cpu:7.3f} s  {cost.peak_bytes / 1e6:6.0f} MB")
    return cost


def within(label: str, value: float, limit: float) -> bool:
    print(f"  {label}: {value:.1f} (limit {limit}){'' if value <= limit else '  TOO HIGH'}", flush=True)
    return value <= limit


def scales(binary: Path, scene: Input) -> bool:
    tenth, full = (measure(binary, scene, count) for count in (scene.count // 10, scene.count))
    checks = [
        within("growth of wall time", full.wall / tenth.wall, MAX_GROWTH),
        within("growth of CPU time", full.cpu / tenth.cpu, MAX_GROWTH),
        within("growth of memory", full.peak_bytes / tenth.peak_bytes, MAX_GROWTH),
    ]
    if scene.unit == "triangles":
        checks.append(within("peak bytes a triangle", full.peak_bytes / scene.count, MAX_BYTES_A_TRIANGLE))
    if scene.unit == "lights":
        few, many = (cost.cpu / (LIGHTS_SIDE**2 * LIGHTS_SPP) * 1e9 for cost in (measure(binary, scene, 10), full))
        print(f"  CPU time a sample, with loading: {many:.0f} ns, against {few:.0f} ns for 10: {many / few:.1f}x")
    return all(checks)


def starts_quickly(binary: Path) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        write_spheres(Path(folder, "tiny.txt"), 10, side=64)
        commands = ["--version"], ["render", "tiny.txt", "-o", "out.png"]
        rounds = [[run([binary, *command], Path(folder)) for command in commands] for _ in range(51)]
    walls = []
    for label, costs in zip(("--version", "a 64x64 scene"), zip(*rounds, strict=True), strict=True):
        walls.append(statistics.median(cost.wall for cost in costs))
        print(f"  {label:14} {walls[-1] * 1e3:6.2f} ms  CPU {statistics.median(c.cpu for c in costs) * 1e3:6.2f} ms")
    return within("ratio of wall times", walls[1] / walls[0], MAX_STARTUP)


def main() -> int:
    names = [*INPUTS, "startup"]
    parser = argument_parser(__doc__)
    parser.add_argument("--only", choices=names, metavar="NAME", help=", ".join(names))
    args = parser.parse_args()
    passed = []
    for name in [args.only] if args.only else names:
        print(name, flush=True)
        passed.append(scales(args.raypack, INPUTS[name]) if name in INPUTS else starts_quickly(args.raypack))
    return int(not all(passed))


if __name__ == "__main__":
    sys.exit(main())
