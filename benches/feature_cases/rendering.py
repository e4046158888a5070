"""Native scenes that differ in one shape, material, light, output or command."""

import math
from functools import partial
from pathlib import Path

from feature_cases import Case, Group, Random
from feature_cases.loaders import write_image

SHAPES = {
    "sphere": "sphere = {}",
    "ellipsoid": "sphere = {}\ntransform.matrix = [[1, 0, 0, 0], [0, 0.6, 0, 0], [0, 0, 1.2, 0]]",
    "cylinder": "cylinder = { base = [0, -1, 0], length = 2, radius = 0.8 }",
    "moving sphere": "sphere = {}\nmotion.shift = [0, 0.05, 0]",
    "merged boxes": "mesh.box_size = 1.5",
    "instances": 'mesh = "flat"',
    "smooth instances": 'mesh = "smooth"',
    "moving instances": 'mesh = "flat"\nmotion.shift = [0, 0.05, 0]',
}
BASE = "{ diffuse = 0.2, specular = 0.3, exponent = 30, mirror = 0.5 }"
MATERIALS = {
    "diffuse": "diffuse = {}",
    "metal": "metal = {}",
    "rough metal": "metal.roughness = 0.3",
    "fuzzy metal": "fuzzy_metal.fuzz = 0.3",
    "glass": "glass = {}",
    "rough glass": "glass.roughness = 0.3",
    "pbr": "pbr = {}",
    "clear pbr": "pbr = { transmission = 1, solid = true, roughness = 0.1 }",
    "phong": "phong = { diffuse = 0.2, specular = 0.3, exponent = 30 }",
    "conductor": f"conductor.base = {BASE}",
    "dielectric": f"dielectric.base = {BASE}",
    "translucent": f"translucent = {{ opacity = 0.3, base = {BASE} }}",
    "image": 'diffuse.color = "image"',
    "checker": "diffuse.color.checker.scale = 9",
    "noise": "diffuse.color.noise.scale = 9",
    "normal map": 'diffuse = {}\nnormal_map.texture = "image"',
    "bump map": 'diffuse = {}\nbump_map = { texture = "image", height = 0.01 }',
    "noise bumps": "diffuse = {}\nbump_map = { texture.noise.scale = 9, height = 0.05 }",
    "cutout": 'diffuse = {}\ncutout = { texture.image = { file = "a.png", grey_alpha = true }, threshold = 0.5 }',
}
LIGHTS = {
    "point": "point_light.intensity = 60",
    "spot": "spot_light = { intensity = 60, direction = [0, -1, 0], outer_angle = 60 }",
    "directional": "directional_light.direction = [1, -2, -1]",
    "panel": "panel_light.radiance = 60",
    "emitting sphere": "sphere.radius = 0.5\nemissive.radiance = 60",
    "emitting quad": "mesh.quad = [[0, 0, 0], [1, 0, 0], [1, 0, 1], [0, 0, 1]]\nemissive.radiance = 60",
    "emitting mesh": "mesh.icosphere = 4\nemissive.radiance = 20",
    "emitting map": "mesh.quad = [[0, 0, 0], [1, 0, 0], [1, 0, 1], [0, 0, 1]]\nemissive.radiance.image.file = 'a.png'",
    "emitting plane": "plane.normal = [0, -1, 0]\nemissive = {}",
    "sky": "sky = {}",
    "environment map": 'environment_map.file = "a.png"',
}


def field(
    path: Path,
    samples: int,
    random: Random,
    *,
    integrator: str = "path",
    shape: str = "sphere",
    material: str = "diffuse",
    light: str = "point",
    count: int = 30,
    per_pixel: int = 16,
    more: str = "",
) -> None:
    """`count` objects on a floor, which cover about the same share of it at any count."""
    side, radius = math.isqrt(samples // per_pixel), 2 / math.sqrt(count)
    write_image(path.with_name("a.png"), 512, random)
    path.write_text(
        f'[render]\nsize = [{side}, {side}]\nsamples = {per_pixel}\nintegrator = "{integrator}"\n'
        f"max_depth = 6\n{more}\n"
        "[meshes]\nflat.icosphere = 3\nsmooth = { icosphere = 3, smooth = true }\n"
        f'[textures]\nimage.image.file = "a.png"\n[materials.own]\n{MATERIALS[material]}\n'
        "[[entity]]\nperspective = {}\ntransform = { translate = [0, 7, 9], look_at = 0 }\n[[entity]]\nplane = {}\n"
        f"[[entity]]\n{LIGHTS[light]}\ntransform.translate = [1, 8, 2]\n"
        + "".join(
            f'[[entity]]\n{SHAPES[shape]}\nmaterial = "own"\ntransform.scale = {radius}\n'
            f"transform.translate = [{x:.4f}, {radius}, {z:.4f}]\n"
            for x, z in random.uniform(-4, 4, (count, 2))
        )
    )


def poster(path: Path, pixels: int, random: Random, more: str = "") -> None:
    field(path, pixels, random, integrator="whitted", material="noise", per_pixel=1, more=more)


SAMPLES = 64**2 * 16, 512**2 * 16
GROUPS = {
    f"{count} shapes": Group(
        "samples", SAMPLES, [Case(name, "a.toml", partial(field, shape=name, count=count)) for name in SHAPES]
    )
    for count in (6, 3000)
}
for way in ("whitted", "path"):
    GROUPS[f"{way} materials"] = Group(
        "samples", SAMPLES, [Case(name, "a.toml", partial(field, integrator=way, material=name)) for name in MATERIALS]
    )
    GROUPS[f"{way} lights"] = Group(
        "samples", SAMPLES, [Case(name, "a.toml", partial(field, integrator=way, light=name)) for name in LIGHTS]
    )

PIXELS = 128**2, 3072**2
GROUPS["outputs"] = Group(
    "pixels",
    PIXELS,
    [
        *(Case(kind, "a.toml", poster, output=f"out.{kind}") for kind in ("png", "ppm", "exr", "pfm")),
        Case("transparent png", "a.toml", partial(poster, more="transparent = true")),
        Case("photographic png", "a.toml", partial(poster, more='display.tonemap = "photographic"')),
    ],
)
SHARDS = tuple(f"render a.toml --shard {number}/2 -o {number}.exr" for number in (1, 2))
COMMANDS = {
    "render": ("render a.toml -o out.png", ()),
    "render --aov": ("render a.toml -o out.exr --aov albedo,normal,depth,entity", ()),
    "render --checkpoint": ("render a.toml -o out.png --checkpoint out.ckpt", ()),
    "render --shard": (SHARDS[0], ()),
    "merge": ("merge 1.exr 2.exr -o out.png", SHARDS),
    "diff, png": ("diff 1.png 2.png -o out.png", ("a.toml 1.png", "a.toml 2.png --fov 41")),
    "diff, exr": ("diff 1.exr 2.exr", ("a.toml 1.exr", "a.toml 2.exr --fov 41")),
    "check": ("check a.toml", ()),
    "pixel": ("pixel a.toml 50 50", ()),
    "slurm --dry-run": ("slurm --tasks 8 --dry-run a.toml -o out.png", ()),
    "types": ("types", ()),
}
GROUPS["commands"] = Group(
    "pixels",
    PIXELS,
    [Case(name, "a.toml", poster, command=line, setup=setup) for name, (line, setup) in COMMANDS.items()],
)
