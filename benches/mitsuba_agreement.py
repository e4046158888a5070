"""Checks raypack's metal, glass and environment maps against Mitsuba 3.

Both render a ball on a floor. The pictures are compared by the means of blocks of pixels, which removes most noise.
The exit status is 1 if any block differs by more than 2% in any channel.

It needs `pip install mitsuba numpy` and LLVM 19 (Debian's libllvm19, or set DRJIT_LIBLLVM_PATH).
"""

import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from harness import Array, argument_parser, run
from mitsuba_peer import Plugin, diffuse, empty_scene, mitsuba, read_exr, render, rgb, write_exr

SIZE, BLOCK, BOUNCES, TOLERANCE = 48, 8, 12, 0.02
EYE, TARGET, FOV = (0, 2.5, 5), (0, 0.9, 0), 30
BALL, FLOOR, FLOOR_RADIUS = (0, 1.05, 0), (0.6, 0.5, 0.4), 4
LAMP, LAMP_RADIUS, LAMP_RADIANCE, SKY = (-3, 5, 1), 2, (4, 4, 4), (0.2, 0.3, 0.4)


@dataclass(frozen=True)
class Case:
    """The ball's material in both renderers' words, and whether the light is an environment map or a lamp."""

    ours: str
    theirs: Plugin
    has_map: bool = False


SINGLE = "multiple_scattering = false"  # as Mitsuba's materials are defined


def metal(roughness: float, has_map: bool = False) -> Case:
    # Schlick's term is 1 at every angle for a colour of 1, as Mitsuba's is for the material "none".
    theirs = {"type": "roughconductor", "material": "none", "distribution": "ggx", "alpha": roughness**2}
    return Case(f"metal = {{ color = 1, roughness = {roughness}, {SINGLE} }}", theirs, has_map)


def glass(roughness: float) -> Case:
    facets = {"type": "roughdielectric", "distribution": "ggx", "alpha": roughness**2}
    theirs = {**(facets if roughness else {"type": "dielectric"}), "int_ior": 1.5, "ext_ior": 1.0}
    return Case(f"glass = {{ ior = 1.5, roughness = {roughness}, {SINGLE} }}", theirs)


CASES = {
    "glossy-metal": metal(0.3),
    "rough-metal": metal(0.7),
    "smooth-glass": glass(0),
    "glossy-glass": glass(0.3),
    "rough-glass": glass(0.7),
    "sun-on-diffuse": Case("diffuse.color = 0.7", diffuse((0.7, 0.7, 0.7)), has_map=True),
    "sun-on-metal": metal(0.7, has_map=True),
}


def sunny_sky() -> Array:
    """A sky that differs in every direction, with a sun of four texels that gives about half of the light."""
    v, u = np.meshgrid(np.linspace(0, 1, 64), np.linspace(0, 1, 128), indexing="ij")
    sky = np.stack([0.2 + 0.3 * u, 0.5 - 0.3 * v, 0.4 + 0.2 * np.sin(2 * np.pi * u)], 2)
    sky[16:18, 100:102] = (300, 260, 200)
    return sky


def in_mitsuba_layout(sky: Array) -> Array:
    """The same interpolated sky, for a renderer that has the middle along +z and the outer rows on the poles."""
    padded = np.concatenate([sky[:1], sky, sky[-1:]])
    rows = np.empty((2 * len(sky) + 1, *sky.shape[1:]))
    rows[0::2], rows[1::2] = (padded[:-1] + padded[1:]) / 2, sky
    return np.roll(rows, sky.shape[1] // 2, 1)


def by_raypack(case: Case, spp: int, binary: Path, folder: Path) -> Array:
    floor = [[x * FLOOR_RADIUS, 0, z * FLOOR_RADIUS] for x, z in [(-1, 1), (1, 1), (1, -1), (-1, -1)]]
    entities = [
        f"perspective.fov = {FOV}\ntransform = {{ translate = {list(EYE)}, look_at = {list(TARGET)} }}",
        f"sphere.center = {list(BALL)}\n{case.ours}",
        f"mesh.quad = {floor}\ndiffuse.color = {list(FLOOR)}",
    ]
    if case.has_map:
        write_exr(folder / "sky.exr", sunny_sky())
        entities.append('environment_map.file = "sky.exr"')
    else:
        entities.append(f"sky = {{ top = {list(SKY)}, bottom = {list(SKY)} }}")
        entities.append(
            f"sphere = {{ center = {list(LAMP)}, radius = {LAMP_RADIUS} }}\n"
            f"diffuse.color = 0\nemissive.radiance = {list(LAMP_RADIANCE)}"
        )
    settings = f"[render]\nsize = [{SIZE}, {SIZE}]\nsamples = {spp}\nmax_depth = {BOUNCES}"
    (folder / "scene.toml").write_text("\n[[entity]]\n".join([settings, *entities]))
    run([binary, "render", "scene.toml", "-o", "out.exr"], folder)
    return read_exr(folder / "out.exr")


def by_mitsuba(case: Case, spp: int) -> Array:
    scene = empty_scene(EYE, TARGET, FOV, SIZE, BOUNCES)
    flat = mitsuba().ScalarTransform4f().rotate((1, 0, 0), -90).scale(FLOOR_RADIUS)
    scene["ball"] = {"type": "sphere", "center": BALL, "bsdf": case.theirs}
    scene["floor"] = {"type": "rectangle", "to_world": flat, "bsdf": diffuse(FLOOR)}
    if case.has_map:
        scene["sky"] = {"type": "envmap", "bitmap": mitsuba().Bitmap(in_mitsuba_layout(sunny_sky()).astype("f4"))}
    else:
        scene["sky"] = {"type": "constant", "radiance": rgb(SKY)}
        scene["lamp"] = {"type": "sphere", "center": LAMP, "radius": LAMP_RADIUS, "bsdf": diffuse((0, 0, 0))}
        scene["lamp"]["emitter"] = {"type": "area", "radiance": rgb(LAMP_RADIANCE)}
    return render(mitsuba().load_dict(scene), spp)


def block_means(image: Array) -> Array:
    return np.asarray(image.reshape(SIZE // BLOCK, BLOCK, SIZE // BLOCK, BLOCK, 3).mean((1, 3)))


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("--spp", type=int, default=4096, help="samples per pixel; with fewer, noise can pass 2%%")
    parser.add_argument("--only", choices=CASES, metavar="NAME", help=", ".join(CASES))
    args = parser.parse_args()
    agreed = []
    for name in [args.only] if args.only else CASES:
        with tempfile.TemporaryDirectory() as folder:
            ours = by_raypack(CASES[name], args.spp, args.raypack, Path(folder))
        theirs = by_mitsuba(CASES[name], args.spp)
        difference = np.abs(block_means(ours) / block_means(theirs) - 1)
        agreed.append(difference.max() <= TOLERANCE)
        print(
            f"{name:15} mean {difference.mean():6.2%}  worst {difference.max():6.2%}"
            f"  whole picture {ours.mean() / theirs.mean() - 1:+.2%}  {'ok' if agreed[-1] else 'DIFFERS'}",
            flush=True,
        )
    return int(not all(agreed))


if __name__ == "__main__":
    sys.exit(main())
