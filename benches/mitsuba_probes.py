"""Renders one small Mitsuba scene for each plugin and option with both Mitsuba and raypack, and compares them.

Each renders twice, so that noise is told from error. A probe fails if its mean colour is off by more than 1.5%, or
more than 2% of its blocks of 4 x 4 pixels differ. The Python that runs this needs `pip install mitsuba numpy`.
"""

import re
import struct
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path

import mitsuba as mi
import numpy as np

from harness import Array, argument_parser

SPP, BLOCK, TOLERANCE = 256, 4, 0.015


def values(**given: object) -> str:
    """Properties, each with the tag that its value suggests. Text that starts with `<` is an element with no name."""

    def one(name: str, value: object) -> str:
        if isinstance(value, str) and value.startswith("<"):
            return re.sub(r"<(\w+)", rf'<\1 name="{name}"', value, count=1)
        if isinstance(value, tuple):
            return f'<rgb name="{name}" value="{", ".join(map(str, value))}"/>'
        if isinstance(value, list):
            return f'<point name="{name}" value="{", ".join(map(str, value))}"/>'
        tag = {bool: "boolean", int: "integer", float: "float", str: "string"}[type(value)]
        return f'<{tag} name="{name}" value="{str(value).lower() if tag == "boolean" else value}"/>'

    return "".join(one(name, value) for name, value in given.items())


def plugin(tag: str, kind: str, *inner: str, **given: object) -> str:
    return f'<{tag} type="{kind}">{values(**given)}{"".join(inner)}</{tag}>'


def bsdf(kind: str, *inner: str, **given: object) -> str:
    return plugin("bsdf", kind, *inner, **given)


def shape(kind: str, *inner: str, **given: object) -> str:
    return plugin("shape", kind, *inner, **given)


def emitter(kind: str, **given: object) -> str:
    return plugin("emitter", kind, **given)


def bitmap(name: str = "paint.png", **given: object) -> str:
    return plugin("texture", "bitmap", filename=name, **given)


def place(*steps: str) -> str:
    return f"<transform>{''.join(f'<{step}/>' for step in steps)}</transform>"


EYE = place('lookat origin="1, 2.4, 5" target="0, 0.9, 0" up="0, 1, 0"')
LIFTED = place('rotate x="0.96" y="0.28" angle="-50"', 'translate y="1.1"')
MIRRORED = place('scale x="-1" y="0.8" z="0.7"', 'rotate x="0.96" y="0.28" angle="-50"', 'translate y="1.1"')
ABOVE = ['rotate x="0.96" z="0.28" angle="80"', 'translate x="0.5" y="2.6" z="0.3"']
FLOOR = shape(
    "rectangle",
    bsdf("diffuse", reflectance=plugin("texture", "checkerboard", to_uv=place('scale value="3"'))),
    to_world=place('scale value="4"', 'rotate x="1" angle="-90"'),
)
SKY = emitter("envmap", filename="sky.exr", to_world=place('rotate y="1" angle="30"'))
PAINTED, RED, GOLD = bsdf("diffuse", reflectance=bitmap()), (0.7, 0.2, 0.1), bsdf("roughconductor", material="Au")
GLOW, MASK = emitter("area", radiance=(6, 5, 4)), bitmap(raw=True)
BRUSHED = {"alpha_u": 0.08, "alpha_v": 0.35}


def sensor(kind: str = "perspective", film: str = "", rfilter: str = "", **given: object) -> str:
    film = plugin("film", "hdrfilm", film, rfilter or plugin("rfilter", "box"), width=64, height=48)
    return plugin("sensor", kind, film, **{"to_world": EYE} | given)


def ball(*inner: str, **given: object) -> str:
    return shape("sphere", *inner, **{"center": [0, 1, 0]} | given)


def scene(subject: str = ball(PAINTED), light: str = SKY, camera: str = sensor(fov=40.0), **path: object) -> str:
    integrator = plugin("integrator", "path", **{"max_depth": 8} | path)
    return f'<scene version="3.0.0">{integrator}{camera}{FLOOR}{subject}{light}</scene>'


def principled(kind: str = "principled", **given: object) -> str:
    return bsdf(kind, **{"base_color": (0.7, 0.4, 0.2), "roughness": 0.35} | given)


MATERIALS = {
    "brushed-beckmann": bsdf("roughconductor", material="Cu", **BRUSHED),
    "textured-alpha": bsdf("roughconductor", distribution="ggx", alpha=MASK, specular_reflectance=RED),
    "conductor-spectra": bsdf("conductor", eta='<spectrum value="350:1.5, 550:0.4, 800:0.2"/>', k=2.5),
    "dielectric": bsdf("dielectric", int_ior="diamond", ext_ior="water", specular_reflectance=RED),
    "bubble": bsdf("dielectric", int_ior=1.0, ext_ior=1.33, specular_transmittance=(0.8, 0.9, 1)),
    "brushed-glass": bsdf("roughdielectric", distribution="ggx", **BRUSHED),
    "plastic": bsdf("plastic", diffuse_reflectance=bitmap(), specular_reflectance=0.5),
    "white-roughplastic": bsdf("roughplastic", distribution="ggx", alpha=0.3, diffuse_reflectance=0.8, nonlinear=True),
    "principled-metal": principled(metallic=0.8, anisotropic=0.7, spec_tint=0.6, specular=0.9),
    "principled-cloth": principled(roughness=MASK, sheen=1.0, sheen_tint=0.7, flatness=0.6),
    "principled-coat": principled(clearcoat=1.0, clearcoat_gloss=0.2, base_color=0.02),
    "principled-glass": principled(spec_trans=0.8, eta=1.4),
    "principledthin": principled("principledthin", spec_trans=0.5, diff_trans=0.9, sheen=0.4, spec_tint=0.5, eta=1.3),
    "textured-blend": bsdf("blendbsdf", GOLD, bsdf("blendbsdf", PAINTED, bsdf("plastic"), weight=0.3), weight=MASK),
    "null-blend": bsdf("blendbsdf", bsdf("null"), PAINTED, weight=0.6),
    "srgb-mask": bsdf("mask", bsdf("twosided", GOLD, PAINTED), opacity=bitmap()),
    "bumpmap": bsdf("bumpmap", GOLD, map=bitmap("bumps.exr"), scale=0.03),
    "normalmap": bsdf("normalmap", GOLD, normalmap=bitmap("normals.exr", raw=True)),
    "spectrum": bsdf("diffuse", reflectance='<spectrum filename="green.spd"/>'),
    "nearest-mirror": bsdf(
        "diffuse", reflectance=bitmap(filter_type="nearest", wrap_mode="mirror", to_uv=place('scale value="2.5"'))
    ),
    "clamped-turned": bsdf(
        "diffuse", reflectance=bitmap(wrap_mode="clamp", to_uv=place('rotate z="1" angle="25"', 'translate x="0.3"'))
    ),
}
NORMALS = MATERIALS["normalmap"]
# On a metal ring, the dark rims that Mitsuba leaves would hide whether the tangents agree.
MATTE_NORMALS = bsdf("normalmap", bsdf("diffuse"), normalmap=bitmap("normals.exr", raw=True))
SHAPES = {
    "rectangle": shape("rectangle", NORMALS, to_world=MIRRORED),
    "cube": shape(
        "cube", PAINTED, to_world=place('scale value="0.7"', 'rotate x="0.6" y="0.8" angle="50"', 'translate y="1"')
    ),
    "cube-behind": shape(
        "cube", PAINTED, to_world=place('scale value="0.7"', 'rotate x="0.8" z="0.6" angle="200"', 'translate y="1"')
    ),
    "disk": shape("disk", PAINTED, to_world=LIFTED),
    "cylinder": shape("cylinder", bsdf("twosided", PAINTED, GOLD), p0=[-0.8, 0.6, 1], p1=[0.5, 1.3, -1], radius=0.6),
    "inverted-cylinder": shape("cylinder", PAINTED, flip_normals=True, to_world=LIFTED),
    "turned-sphere": shape("sphere", PAINTED, radius=0.9, to_world=LIFTED),
    "obj": shape("obj", PAINTED, filename="ring.obj", to_world=LIFTED),
    "obj-normalmap": shape("obj", MATTE_NORMALS, filename="ring.obj", face_normals=True, to_world=LIFTED),
    "obj-unflipped": shape(
        "obj", PAINTED, filename="ring.obj", face_normals=True, flip_tex_coords=False, to_world=LIFTED
    ),
    "obj-mirrored": shape("obj", PAINTED, filename="ring.obj", flip_normals=True, to_world=MIRRORED),
    "ply": shape("ply", PAINTED, filename="ring.ply", to_world=LIFTED),
    "serialized": shape("serialized", PAINTED, filename="rings.serialized", shape_index=1, to_world=LIFTED),
    "merge": shape("merge", shape("ply", GOLD, filename="ring.ply", to_world=LIFTED)),
} | {
    name: shape(
        "ply",
        bsdf("diffuse", reflectance=plugin("texture", "mesh_attribute", name=name, scale=0.8)),
        filename="ring.ply",
        to_world=LIFTED,
    )
    for name in ("vertex_color", "vertex_heat")
}
LIGHTS = {
    "constant": emitter("constant", radiance='<spectrum value="0.8"/>'),
    "disk-light": shape("disk", GLOW, to_world=place('scale x="0.5" y="0.9"', *ABOVE)),
    "tube-light": shape("cylinder", GLOW, p0=[-2, 0.4, 1.5], p1=[2, 1.9, 1.3], radius=0.1),
    "hollow-light": ball(emitter("area"), radius=20.0, flip_normals=True),
    "screen": shape("rectangle", emitter("area", radiance=bitmap()), to_world=place('translate x="-1.5" y="1" z="-1"')),
    "directional": emitter("directional", irradiance=3.0, to_world=place(*ABOVE)),
    "spot": emitter("spot", intensity=20.0, cutoff_angle=60.0, to_world=place(*ABOVE)),
    "tokyo": emitter("sunsky", to_world=place('rotate x="1" angle="-90"')),
    "evening": emitter(
        "sunsky", latitude=48.0, longitude=2.0, timezone=1.0, month=10, hour=16.0, turbidity=6.5, albedo=RED,
        sun_aperture=6.0, to_world=place('rotate x="1" angle="-90"', 'rotate y="1" angle="150"'),
    ),
}  # fmt: skip
CAMERAS = {
    "focal-length": sensor(focal_length="35mm"),
    "thinlens": sensor("thinlens", fov=40.0, aperture_radius=0.3, focus_distance=4.0),
    "orthographic": sensor("orthographic", to_world=EYE.replace("<lookat", '<scale value="2.5"/><lookat')),
    "clipped": sensor(fov=40.0, near_clip=4.5, far_clip=7.0),
    "offset": sensor(fov=40.0, principal_point_offset_x=0.2, principal_point_offset_y=-0.1),
    "crop": sensor(film=values(crop_offset_x=20, crop_offset_y=4, crop_width=40, crop_height=28), fov=40.0),
    "gaussian": sensor(rfilter=plugin("rfilter", "gaussian", stddev=1.0), fov=40.0),
    "tent": sensor(rfilter=plugin("rfilter", "tent", radius=2.0), fov=40.0),
} | {f"fov-{axis}": sensor(fov=45.0, fov_axis=axis) for axis in ("y", "diagonal", "smaller", "larger")}
OLD = bsdf("roughplastic", intIOR=1.7, diffuseReflectance=bitmap(uscale=2.0, voffset=0.3))
OLD_SCENE = scene(ball(OLD), emitter("constant")).replace("3.0.0", "0.6.0").replace("to_world", "toWorld")
PROBES = (
    {name: scene(ball(own)) for name, own in MATERIALS.items()}
    | {name: scene(own) for name, own in SHAPES.items()}
    | {name: scene(ball(bsdf("roughplastic")), light=own) for name, own in LIGHTS.items()}
    | {name: scene(camera=own) for name, own in CAMERAS.items()}
    | {"one-bounce": scene(max_depth=2), "hidden-sky": scene(hide_emitters=True), "old-names": OLD_SCENE}
    | {"all-lights": scene(ball(GOLD), SKY + LIGHTS["spot"] + LIGHTS["disk-light"] + LIGHTS["tube-light"])}
)


def write_assets(folder: Path) -> None:
    def image(name: str, height: int, width: int, color: object) -> None:
        v, u = np.mgrid[0 : 1 : height * 1j, 0 : 1 : width * 1j]
        assert callable(color)
        pixels = np.stack(color(u, v), -1).astype("f4")
        mi.Bitmap((pixels * 255).astype("u1") if name.endswith("png") else pixels).write(str(folder / name))

    image("paint.png", 16, 16, lambda u, v: [0.15 + 0.8 * u, 0.15 + 0.8 * v, 0.2 + 0.7 * ((u < 0.4) & (v < 0.3))])
    image(
        "sky.exr",
        16,
        32,
        lambda u, v: [1.2 - v + 12 * np.exp(-200 * ((u - 0.1) ** 2 + (v - 0.25) ** 2)), 0.3 + u, 1 - u * v],
    )
    image("bumps.exr", 256, 256, lambda u, v: [np.sin(25 * u) * np.cos(18 * v) / 2 + 0.5] * 3)
    image("normals.exr", 64, 64, lambda u, v: [0.5 + 0.1 * np.sin(9 * u), 0.45 + 0.2 * v, 0.95 + 0 * u])
    (folder / "green.spd").write_text("# nm, share\n380 0.1\n480 0.2\n540 0.7\n620 0.2\n780 0.1\n")

    # A ring that is fine enough for Mitsuba to leave no black rim on it.
    rings, sides = 64, 32
    around, across = np.mgrid[:rings, :sides].reshape(2, -1)
    turn, twist = around * 2 * np.pi / rings, across * 2 * np.pi / sides
    radius = 0.65 + 0.35 * np.cos(twist)
    points = np.stack([radius * np.cos(turn), radius * np.sin(turn), 0.4 * np.sin(twist)], -1).astype("f4")
    a, b, c, d = ((around + i) % rings * sides + (across + j) % sides for i, j in ((0, 0), (1, 0), (1, 1), (0, 1)))
    faces = np.stack([a, b, c, a, c, d], -1).reshape(-1, 3).astype("u4")
    uvs = points[:, :2] / 2 + 0.5

    def rows(prefix: str, table: Array) -> str:
        return "".join(f"{prefix}{' '.join(map(str, row))}\n" for row in table.tolist())

    corners = "".join("f " + " ".join(f"{at}/{at}" for at in face) + "\n" for face in faces + 1)
    (folder / "ring.obj").write_text(rows("v ", points) + rows("vt ", uvs) + corners)
    names = "".join(f"property float {name}\n" for name in [*"xyzuv", "red", "green", "blue", "heat_0"])
    header = f"ply\nformat ascii 1.0\nelement vertex {len(points)}\n{names}element face {len(faces)}\n"
    header += "property list uchar int vertex_indices\n"
    table = np.hstack([points, uvs, points / 2 + 0.5, uvs[:, :1]])
    (folder / "ring.ply").write_text(header + "end_header\n" + rows("", table) + rows("3 ", faces))

    def packed(scale: float) -> bytes:
        body = struct.pack("<I5sQQ", 0x1002, b"ring", len(points), len(faces))
        body += (points * scale).tobytes() + uvs.tobytes() + faces.tobytes()
        return struct.pack("<HH", 0x041C, 4) + zlib.compress(body)

    (folder / "rings.serialized").write_bytes(packed(0.3) + packed(1.0) + struct.pack("<QQI", 0, len(packed(0.3)), 2))


def blocks(image: Array) -> Array:
    return np.asarray(image.reshape(image.shape[0] // BLOCK, BLOCK, -1, BLOCK, 3).mean((1, 3)))


def compare(ours: list[Array], theirs: list[Array]) -> tuple[float, float]:
    """The worst channel's mean relative error, and the share of blocks that differ beyond noise."""
    got, wanted = blocks((ours[0] + ours[1]) / 2), blocks((theirs[0] + theirs[1]) / 2)
    noise = np.sqrt(sum(blocks((a - b) ** 2 / 4) for a, b in (ours, theirs))) / BLOCK
    scale = wanted.mean(-1, keepdims=True) + 0.1 * wanted.mean() + 1e-4
    errors = ((got - wanted) / scale).mean((0, 1))
    return errors[abs(errors).argmax()], (abs(got - wanted) > 3 * TOLERANCE * scale + 4 * noise).any(-1).mean()


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--only", default="", metavar="REGEX", help="the probes to run")
    parser.add_argument("--pictures", type=Path, metavar="FOLDER", help="gets each pair, with raypack's on the left")
    arguments, failed = parser.parse_args(), []
    mi.set_variant("scalar_rgb")
    mi.set_log_level(mi.LogLevel.Error)
    with tempfile.TemporaryDirectory() as scratch:
        path, output = Path(scratch, "probe.xml"), Path(scratch, "out.exr")
        write_assets(path.parent)
        for name in filter(re.compile(arguments.only).search, PROBES):
            path.write_text(PROBES[name])
            loaded, ours = mi.load_file(str(path)), []
            theirs = [np.array(mi.render(loaded, spp=SPP, seed=seed))[..., :3] for seed in (1, 2)]
            for seed in "12":
                subprocess.run(
                    [arguments.raypack, path, "--spp", str(SPP), "--seed", seed, "--quiet", "-o", output], check=True
                )
                ours.append(np.array(mi.Bitmap(str(output)), "f4")[..., :3])
            error, differing = compare(ours, theirs)
            failed += [name] * int(abs(error) > TOLERANCE or differing > 0.02)
            print(f"{name:20} mean {error:+6.1%}   blocks that differ {differing:5.1%}", flush=True)
            if arguments.pictures:
                arguments.pictures.mkdir(parents=True, exist_ok=True)
                pair = np.hstack([ours[0], theirs[0]]).clip(0, 1) ** (1 / 2.2)
                mi.Bitmap((pair * 255).astype("u1")).write(str(arguments.pictures / f"{name}.png"))
    print("failed: " + ", ".join(failed) if failed else "all agree")
    sys.exit(bool(failed))


if __name__ == "__main__":
    main()
