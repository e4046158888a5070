"""Races raypack's path tracer against Mitsuba 3 and OSPRay, to equal error.

Efficiency is 1 / (relative MSE x seconds) against a converged Mitsuba image, so fewer or better samples count as much
as faster ones. The peers are timed on rendering alone, after a warm-up; raypack is timed as a whole process, with
loading, building and writing. The exit status is 1 if raypack misses the goal or is biased by 1% on any scene.

To install the peers on Linux (--export needs only numpy):

    micromamba create -n peers -c conda-forge ospray=3.2 python=3.12 pip
    micromamba run -n peers pip install mitsuba numpy
    apt-get install libllvm19    # or name another LLVM library in DRJIT_LIBLLVM_PATH
    micromamba run -n peers python benches/path_race.py --models DIR
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

import mitsuba_peer
from harness import RELEASE_BINARY, Array, argument_parser, run, write_geometry
from ospray_peer import Ospray
from path_scenes import SCENES, Scene, write_obj

SIZE, SPP, BOUNCES, MAX_BIAS = 256, 64, 8, 0.01

Timed = tuple[Array, float]


def timed(render: Callable[[], Array]) -> Timed:
    start = time.perf_counter()
    return render(), time.perf_counter() - start


def load_in_mitsuba(scene: Scene) -> Any:
    world = mitsuba_peer.empty_scene(scene.eye, scene.target, scene.fov, SIZE, BOUNCES)
    with tempfile.TemporaryDirectory() as folder:
        for i, part in enumerate(scene.parts_and_lamp()):
            with Path(folder, f"part{i}.obj").open("w") as obj:
                write_geometry(obj, part.vertices, part.faces)
            bsdf = mitsuba_peer.diffuse(part.albedo)
            world[f"part{i}"] = {"type": "obj", "filename": obj.name, "face_normals": True, "bsdf": bsdf}
        world[f"part{len(scene.parts)}"]["emitter"] = {"type": "area", "radiance": mitsuba_peer.rgb(scene.radiance)}
        return mitsuba_peer.mitsuba().load_dict(world)


def by_mitsuba(scene: Scene) -> Timed:
    loaded = load_in_mitsuba(scene)
    mitsuba_peer.render(loaded, SPP)
    return timed(lambda: mitsuba_peer.render(loaded, SPP))


def by_ospray(scene: Scene, ospray: Ospray) -> Timed:
    world, camera = ospray.world(scene), ospray.camera(scene)
    ospray.render(world, camera, SIZE, 4, BOUNCES)
    return timed(lambda: ospray.render(world, camera, SIZE, SPP, BOUNCES))


def raypack_options(scene: Scene) -> list[str]:
    eye, target = (",".join(map(str, point)) for point in (scene.eye, scene.target))
    return (
        f"--quiet --integrator path --size {SIZE}x{SIZE} --spp {SPP} --max-depth {BOUNCES} --filter box"
        f" --eye={eye} --look-at={target} --fov {scene.fov}"
    ).split()


def by_raypack(scene: Scene, binary: Path) -> Timed:
    with tempfile.TemporaryDirectory() as folder:
        write_obj(scene, Path(folder, "scene.obj"))
        cost = run([binary, "render", "scene.obj", "-o", "out.exr", *raypack_options(scene)], Path(folder))
        return mitsuba_peer.read_exr(Path(folder, "out.exr")), cost.wall


def converged(scene: Scene, path: Path) -> Array:
    if not path.exists():
        print(f"rendering {path}, which takes minutes", flush=True)
        path.parent.mkdir(parents=True, exist_ok=True)
        loaded = load_in_mitsuba(scene)
        mitsuba_peer.write_exr(path, np.mean([mitsuba_peer.render(loaded, 1024, seed) for seed in range(1, 5)], 0))
    return mitsuba_peer.read_exr(path)


def score(name: str, truth: Array, runs: dict[str, Timed]) -> tuple[float, float]:
    """Prints one row a renderer; returns raypack's lead over the best peer, and its bias."""
    # Pixels on the lamp's edge would swamp the error of all the others.
    counted = truth.max(2) < 1.5
    for shift in (-1, 1):
        counted &= np.roll(counted, shift, 0) & np.roll(counted, shift, 1)
    efficiency, bias = {}, {}
    for renderer, (image, seconds) in runs.items():
        error = np.mean(((image - truth) ** 2 / (truth**2 + 1e-2))[counted])
        efficiency[renderer] = float(1 / (error * seconds))
        bias[renderer] = float(image[counted].mean() / truth[counted].mean() - 1)
        print(
            f"{name:8} {renderer:8} {seconds:6.2f} s {SIZE * SIZE * SPP / seconds / 1e6:6.2f} Mpaths/s"
            f"  relMSE {error:.5f}  bias {bias[renderer]:+.2%}  efficiency {efficiency[renderer]:7.1f}",
            flush=True,
        )
    ours = efficiency.pop("raypack")
    return ours / max(efficiency.values()), bias["raypack"]


def available(names: list[str], models: Path) -> Iterator[tuple[str, Scene]]:
    for name in names:
        try:
            yield name, SCENES[name](models)
        except FileNotFoundError as error:
            print(f"{name:8} skipped: {error.filename} is missing (see --models)")


def main() -> int:
    parser = argument_parser(__doc__)
    cache = RELEASE_BINARY.parent.parent / "references"
    parser.add_argument("--models", metavar="DIR", type=Path, default=".", help="has stanford-bunny.obj, kitchen.obj")
    parser.add_argument("--references", metavar="DIR", type=Path, default=cache, help="where converged images are kept")
    parser.add_argument("--export", metavar="DIR", type=Path, help="write each scene there as OBJ, and do not race")
    parser.add_argument("--goal", type=float, default=2, help="the least lead on every scene (default: 2)")
    parser.add_argument("scenes", nargs="*", default=list(SCENES), metavar="SCENE", help=", ".join(SCENES))
    args = parser.parse_args()
    if unknown := set(args.scenes) - set(SCENES):
        parser.error(f"there is no scene {min(unknown)}; choose from {', '.join(SCENES)}")
    scenes = available(args.scenes, args.models)
    if args.export:
        args.export.mkdir(parents=True, exist_ok=True)
        for name, scene in scenes:
            write_obj(scene, args.export / f"{name}.obj")
        return 0

    ospray = Ospray()  # before Mitsuba, which would bring in an older C++ runtime than OSPRay needs
    results = {}
    for name, scene in scenes:
        truth = converged(scene, args.references / f"{name}.exr")
        peers = {"mitsuba": by_mitsuba(scene), "ospray": by_ospray(scene, ospray)}
        results[name] = score(name, truth, {**peers, "raypack": by_raypack(scene, args.raypack)})
    if not results:
        print("no scene was raced")
        return 1
    leads = (f"{name} {lead:.2f}x (bias {bias:+.1%})" for name, (lead, bias) in results.items())
    print(f"lead over the best peer: {', '.join(leads)}")
    return int(not all(lead >= args.goal and abs(bias) < MAX_BIAS for lead, bias in results.values()))


if __name__ == "__main__":
    status = main()
    sys.stdout.flush()
    os._exit(status)  # with both peers loaded, an ordinary exit can hang
