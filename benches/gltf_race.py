"""Races raypack against Blender's Cycles on Khronos's sample models, under one environment map.

Efficiency is 1 / (noise x seconds). Noise is the relative variance between two renders with different seeds, and the
seconds are those of rendering alone, after a warm-up. Both follow 12 scattering events with a box filter, and neither
clamps, denoises or samples adaptively. The exit status is 1 if raypack's lead is below 4x as a geometric mean or 2x on
any model.

FOLDER holds the models and a MANIFEST.tsv with the columns name, file, width, height, eye and look_at. The Python that
runs this needs `pip install bpy numpy`.
"""

import csv
import json
import math
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import bpy
import numpy as np
from mathutils import Vector

from harness import Array, argument_parser

MODELS = [
    "ToyCar",
    "SheenChair",
    "GlassVaseFlowers",
    "MetalRoughSpheresNoTextures",
    "AttenuationTest",
    "ClearCoatTest",
    "AnisotropyStrengthTest",
    "EmissiveStrengthTest",
]
SCALE, SPP, DEPTH, FOV, SEEDS = 2, 64, 12, 45, (1, 2)

Row = dict[str, str]
Run = list[tuple[Array, float]]


def size_of(row: Row) -> tuple[int, int]:
    return SCALE * int(row["width"]), SCALE * int(row["height"])


def read(path: Path) -> Array:
    image = bpy.data.images.load(str(path))
    return np.array(image.pixels, "f4").reshape(image.size[1], image.size[0], -1)[..., :3]


def by_raypack(binary: Path, model: Path, row: Row, environment: Path, scratch: Path) -> Run:
    def render(seed: int) -> tuple[Array, float]:
        output = scratch / f"raypack-{seed}.exr"
        flags = (
            f"--size {size_of(row)[0]}x{size_of(row)[1]} --spp {SPP} --max-depth {DEPTH} --seed {seed} --fov {FOV}"
            f" --eye={row['eye']} --look-at={row['look_at']} --camera 1 --quiet --stats=json"
        )
        stats = subprocess.check_output([binary, model, "--env", environment, "-o", output, *flags.split()])
        return read(output), json.loads(stats)["seconds"]["render"]

    return [render(seed) for seed in SEEDS]


def set_up_cycles(model: Path, row: Row, environment: Path) -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(model), loglevel=40)
    scene = bpy.context.scene
    scene.world = bpy.data.worlds.new("sky")
    nodes, link = scene.world.node_tree.nodes, scene.world.node_tree.links.new
    sky, turn = nodes.new("ShaderNodeTexEnvironment"), nodes.new("ShaderNodeMapping")
    sky.image = bpy.data.images.load(str(environment))
    # Blender has the image's middle along +x, and raypack along glTF's -z, which is Blender's +y.
    turn.inputs["Rotation"].default_value = (0, 0, -math.pi / 2)
    link(nodes.new("ShaderNodeTexCoord").outputs["Generated"], turn.inputs[0])
    link(turn.outputs[0], sky.inputs[0])
    link(sky.outputs[0], nodes["Background"].inputs[0])

    points = [[float(number) for number in row[key].split(",")] for key in ("eye", "look_at")]
    eye, target = (Vector((x, -z, y)) for x, y, z in points)
    scene.camera = bpy.data.objects.new("camera", bpy.data.cameras.new("camera"))
    scene.collection.objects.link(scene.camera)
    scene.camera.location, scene.camera.rotation_euler = eye, (eye - target).to_track_quat("Z", "Y").to_euler()
    lens = scene.camera.data
    lens.sensor_fit, lens.clip_start, lens.clip_end = "VERTICAL", 1e-5, 1e4
    lens.angle_y = math.radians(FOV)

    scene.render.engine, scene.render.use_persistent_data = "CYCLES", True
    scene.render.resolution_x, scene.render.resolution_y = size_of(row)
    scene.render.image_settings.file_format = "OPEN_EXR"
    cycles = scene.cycles
    cycles.use_adaptive_sampling = cycles.use_denoising = False
    cycles.sample_clamp_indirect = cycles.light_sampling_threshold = cycles.blur_glossy = 0
    cycles.max_bounces = cycles.diffuse_bounces = cycles.glossy_bounces = cycles.transmission_bounces = DEPTH - 1
    cycles.pixel_filter_type, cycles.filter_width = "BOX", 1


def by_cycles(model: Path, row: Row, environment: Path, scratch: Path) -> Run:
    def render(samples: int, seed: int) -> tuple[Array, float]:
        scene, output = bpy.context.scene, scratch / f"cycles-{seed}.exr"
        scene.cycles.samples, scene.cycles.seed, scene.render.filepath = samples, seed, str(output)
        start = time.perf_counter()
        bpy.ops.render.render(write_still=True)
        seconds = time.perf_counter() - start
        return read(output), seconds

    set_up_cycles(model, row, environment)
    render(1, 0)
    overhead = render(1, 0)[1]
    return [(image, seconds - overhead) for image, seconds in (render(SPP, seed) for seed in SEEDS)]


def around(image: Array, reach: int) -> Array:
    """Each pixel's square neighbourhood, along a new last axis."""
    padded = np.pad(image, [(reach, reach), (reach, reach), (0, 0)], "edge")
    return np.stack([padded[y:, x:][: len(image), : image.shape[1]] for y, x in np.ndindex(*[2 * reach + 1] * 2)], -1)


def judge(name: str, ours: Run, theirs: Run) -> float:
    """Prints a row, and returns raypack's lead."""
    peer = (theirs[0][0] + theirs[1][0]) / 2
    smooth = np.median(around(peer, 1), -1)
    level = np.median(smooth[smooth > 0])
    # The edges of the brightest things would swamp the noise of all other pixels.
    counted = around(smooth, 2).max((2, 3)) < 30 * level
    cells, costs = [], []
    for (first, one), (second, other) in (ours, theirs):
        errors = np.sort(((first - second) ** 2 / 2 / (smooth**2 + (0.2 * level) ** 2))[counted].mean(1))
        brightness = ((first + second) / 2)[counted].mean() / peer[counted].mean()
        noise, seconds = errors[: -len(errors) // 1000].mean() / brightness**2, (one + other) / 2
        cells.append(f"{noise:.4f}, {seconds:.2f}")
        costs.append((noise * seconds, brightness))
    lead = float(costs[1][0] / costs[0][0])
    print(f"| {name} | {cells[0]} | {cells[1]} | {costs[0][1] - 1:+.1%} | {lead:.1f}× |", file=sys.stderr, flush=True)
    return lead


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("folder", metavar="FOLDER", type=Path)
    parser.add_argument("environment", metavar="MAP.hdr", type=Path)
    parser.add_argument("models", nargs="*", default=MODELS, help="default: eight that Cycles shows as specified")
    arguments = parser.parse_args()
    with (arguments.folder / "MANIFEST.tsv").open() as manifest:
        rows = {row["name"]: row for row in csv.DictReader(manifest, delimiter="\t")}
    print(
        "| Model | raypack: noise, s | Cycles: noise, s | Brightness | Lead |\n|---|---|---|---|---|", file=sys.stderr
    )
    leads = []
    for name in arguments.models:
        with tempfile.TemporaryDirectory() as scratch:
            job = (
                arguments.folder.resolve() / rows[name]["file"],
                rows[name],
                arguments.environment.resolve(),
                Path(scratch),
            )
            leads.append(judge(name, by_raypack(arguments.raypack, *job), by_cycles(*job)))
    mean = float(np.exp(np.log(leads).mean()))
    print(f"lead over Cycles: mean {mean:.2f}x, least {min(leads):.2f}x", file=sys.stderr)
    sys.exit(int(mean < 4 or min(leads) < 2))


if __name__ == "__main__":
    main()
