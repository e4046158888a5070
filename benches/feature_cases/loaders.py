"""Files in every input format, with pictures so small that reading is nearly all the work."""

import base64
import io
import json
import math
import struct
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from feature_cases import Case, Group, Random
from harness import Array, write_rows

TOML_VIEW = "[render]\nsize = [32, 32]\nsamples = 1\n[[entity]]\nperspective = {}\ntransform.translate = [0, 0, 4]\n"
TEXT_VIEW = "eye 0 0 4\nviewdir 0 0 -1\nupdir 0 1 0\nvfov 45\nimsize 32 32\nbkgcolor 0 0 0\nmtlcolor 1 1 1\n"
COURSE_CAMERA = {
    "Position": "0 0 4",
    "Gaze": "0 0 -1",
    "Up": "0 1 0",
    "NearPlane": "-1 1 -1 1",
    "NearDistance": "2",
    "ImageResolution": "32 32",
}


def rows(line: str, values: Array) -> str:
    text = io.StringIO()
    write_rows(text, line, values)
    return text.getvalue()


def relief(triangles: int, random: Random) -> tuple[Array, Array]:
    """The vertices and the quads of a rough sheet."""
    side = math.isqrt(triangles // 2) + 1
    x, y = np.indices((side, side)).reshape(2, -1) / (side - 1) * 2 - 1
    corners = np.arange(side * side).reshape(side, side)[:-1, :-1].reshape(-1, 1)
    return np.stack([x, y, random.random(side * side) / side], 1), corners + np.array([0, side, side + 1, 1])


def halves(quads: Array) -> Array:
    return quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def host(path: Path, model: str, content: str | bytes) -> None:
    """A model in a native scene, which gives it the small picture."""
    path.with_name(model).write_bytes(content.encode() if isinstance(content, str) else content)
    path.write_text(f'{TOML_VIEW}[[entity]]\nmodel = "{model}"\n')


def obj(kind: str, path: Path, count: int, random: Random) -> None:
    vertices, quads = relief(count, random)
    faces, points = halves(quads) + 1, rows("v %.6f %.6f %.6f", vertices)
    match kind:
        case "plain":
            text = points + rows("f %d %d %d", faces)
        case "attributes":
            text = points + rows("vt %.6f %.6f", vertices[:, :2]) + rows("vn %.4f %.4f 1", vertices[:, :2])
            text += rows("f" + " %d/%d/%d" * 3, faces.repeat(3, 1))
        case "quads":
            text = points + "s 1\n" + rows("f %d %d %d %d", quads + 1)
        case "colors":
            text = rows("v" + " %.6f" * 6, np.hstack([vertices, abs(vertices)])) + rows("f %d %d %d", faces)
        case "relative":
            text = points + rows("f %d %d %d", faces - len(vertices) - 1)
        case _:
            parts = np.array_split(faces, count // 100)
            text = "mtllib a.mtl\n" + points
            text += "".join(f"usemtl m{at}\n" + rows("f %d %d %d", part) for at, part in enumerate(parts))
            path.with_name("a.mtl").write_text("".join(f"newmtl m{at}\nKd 0.5\n" for at in range(len(parts))))
    host(path, "a.obj", text)


def ply(encoding: str, attributes: bool, path: Path, count: int, random: Random) -> None:
    vertices, quads = relief(count, random)
    faces, names = halves(quads), "x y z nx ny nz" if attributes else "x y z"
    vertices, colors = np.tile(vertices, 1 + attributes), random.integers(0, 256, (len(vertices), 3 * attributes))
    header = f"ply\nformat {encoding} 1.0\nelement vertex {len(vertices)}\n"
    header += "".join(f"property float {name}\n" for name in names.split())
    header += "".join(f"property uchar {name}\n" for name in ("red", "green", "blue") * attributes)
    header += f"element face {len(faces)}\nproperty list uchar int vertex_indices\nend_header\n"
    if encoding == "ascii":
        line = " ".join(["%.6f"] * vertices.shape[1] + ["%d"] * colors.shape[1])
        return host(path, "a.ply", header + rows(line, np.hstack([vertices, colors])) + rows("3 %d %d %d", faces))
    points = np.hstack([vertices.astype("<f4").view("u1"), colors.astype("u1")])
    corners = np.hstack([np.full((len(faces), 1), 3, "u1"), faces.astype("<i4").view("u1")])
    host(path, "a.ply", header.encode() + points.tobytes() + corners.tobytes())


def gltf(path: Path, binary: bool, mesh: tuple[Array, Array], places: Array) -> None:
    vertices, faces = mesh[0].astype("<f4"), halves(mesh[1]).astype("<u4")
    data = vertices.tobytes() + faces.tobytes()
    uri = {} if binary else {"uri": "data:application/octet-stream;base64," + base64.b64encode(data).decode()}
    positions = {"bufferView": 0, "componentType": 5126, "count": len(vertices), "type": "VEC3"}
    indices = {"bufferView": 0, "byteOffset": vertices.nbytes, "componentType": 5125, "count": faces.size}
    document = {
        "asset": {"version": "2.0"},
        "buffers": [{"byteLength": len(data), **uri}],
        "bufferViews": [{"buffer": 0, "byteLength": len(data)}],
        "accessors": [positions, {**indices, "type": "SCALAR"}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "nodes": [{"mesh": 0, "translation": place} for place in places.round(5).tolist()],
    }
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(data), b"BIN") + data
    host(path, "a.gltf", struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks if binary else text)


def gltf_mesh(binary: bool, path: Path, count: int, random: Random) -> None:
    gltf(path, binary, relief(count, random), np.zeros((1, 3)))


def as_xml(name: str, content: object) -> str:
    if isinstance(content, list):
        return "".join(as_xml(name, item) for item in content)
    if not isinstance(content, dict):
        return f"<{name}>{content}</{name}>\n"
    attributes = "".join(f' {key[1:]}="{value}"' for key, value in content.items() if key[0] == "_" and key != "_data")
    members = "".join(as_xml(key, value) for key, value in content.items() if key[0] != "_")
    return f"<{name}{attributes}>{content.get('_data', '')}{members}</{name}>\n"


def course(path: Path, vertices: Array, objects: dict[str, object], **more: object) -> None:
    scene = {
        "Cameras": {"Camera": COURSE_CAMERA},
        "Materials": {"Material": {"_id": "1", "DiffuseReflectance": "1 1 1"}},
        "VertexData": rows("%.6f %.6f %.6f", vertices),
        "Objects": objects,
        **more,
    }
    path.write_text(as_xml("Scene", scene) if path.suffix == ".xml" else json.dumps({"Scene": scene}))


def scene_mesh(path: Path, count: int, random: Random) -> None:
    vertices, quads = relief(count, random)
    faces = halves(quads)
    if path.suffix == ".txt":
        path.write_text(TEXT_VIEW + rows("v %.6f %.6f %.6f", vertices) + rows("f %d %d %d", faces + 1))
    elif path.suffix == ".toml":
        positions, triangles = rows("[%.6f, %.6f, %.6f],", vertices), rows("[%d, %d, %d],", faces)
        path.write_text(f"{TOML_VIEW}[[entity]]\nmesh.positions = [{positions}]\nmesh.triangles = [{triangles}]\n")
    else:
        course(path, vertices, {"Mesh": {"Material": "1", "Faces": rows("%d %d %d", faces + 1)}})


def objects(kind: str, path: Path, count: int, random: Random) -> None:
    places, ids = random.uniform(-1, 1, (count, 3)) * count ** (1 / 3), range(1, count + 1)
    match kind:
        case "text spheres":
            path.write_text(TEXT_VIEW + rows("sphere %.5f %.5f %.5f 0.4", places))
        case "native spheres":
            line = "[[entity]]\nsphere = { center = [%.5f, %.5f, %.5f], radius = 0.4 }"
            path.write_text(TOML_VIEW + rows(line, places))
        case "course spheres":
            spheres = [{"_id": at, "Material": "1", "Center": str(at), "Radius": "0.4"} for at in ids]
            course(path, places, {"Sphere": spheres})
        case "course triangles":
            triangles = [{"_id": at, "Material": "1", "Indices": f"{3 * at - 2} {3 * at - 1} {3 * at}"} for at in ids]
            course(path, places.repeat(3, 0) + random.random((3 * count, 3)), {"Triangle": triangles})
        case "course instances":
            moves = rows("%.5f %.5f %.5f", places).splitlines()
            listed = {"Translation": [{"_id": at, "_data": move} for at, move in enumerate(moves, 1)]}
            copies = [{"_id": at + 1, "_baseMeshId": 1, "Transformations": f"t{at}"} for at in ids]
            base = {"_id": 1, "Material": "1", "Faces": "1 2 3"}
            course(path, np.eye(3), {"Mesh": base, "MeshInstance": copies}, Transformations=listed)
        case "glTF nodes":
            gltf(path, False, relief(200, random), places)
        case _:
            obj("plain", path, 200, random)
            line = '[[entity]]\nmodel = "a.obj"\ntransform.translate = [%.5f, %.5f, %.5f]'
            path.write_text(TOML_VIEW + rows(line, places))


def write_image(path: Path, side: int, random: Random) -> None:
    """Soft blotches with some grain, which compress as photographs do."""
    blotches = Image.fromarray(random.integers(0, 240, (16, 16, 3), "u1")).resize((side, side))
    pixels = np.asarray(blotches) + random.integers(0, 8, (side, side, 3), "u1")
    if path.suffix == ".txt":
        path.write_text(f"P3\n{side} {side}\n255\n" + rows("%d %d %d", pixels.reshape(-1, 3)))
    elif path.suffix == ".hdr":
        header = f"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {side} +X {side}\n".encode()
        path.write_bytes(header + np.dstack([pixels | 8, np.full((side, side), 128, "u1")]).tobytes())
    else:
        Image.fromarray(pixels).save(path)


def textured(name: str, use: str, path: Path, texels: int, random: Random) -> None:
    write_image(path.with_name(name), math.isqrt(texels), random)
    path.write_text(f'{TOML_VIEW}[[entity]]\nsphere = {{}}\n{use}.file = "{name}"\n')


def material_library(path: Path, texels: int, random: Random) -> None:
    names = [f"{number}.png" for number in range(16)]
    for name in names:
        write_image(path.with_name(name), math.isqrt(texels // 16), random)
    path.with_name("a.mtl").write_text("".join(f"newmtl {name}\nmap_Kd {name}\n" for name in names))
    faces = "".join(f"usemtl {name}\nf 1 2 3\n" for name in names)
    host(path, "a.obj", f"mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\n{faces}")


OBJ_KINDS = "plain", "attributes", "quads", "colors", "relative", "materials"
MESHES = Group(
    "triangles",
    (2_000, 1_000_000),
    [
        *(Case(f"OBJ, {kind}", "a.toml", partial(obj, kind)) for kind in OBJ_KINDS),
        *(
            Case(f"PLY, {encoding[:6]}{', attributes' * attributes}", "a.toml", partial(ply, encoding, attributes))
            for encoding in ("binary_little_endian", "ascii")
            for attributes in (False, True)
        ),
        Case("GLB", "a.toml", partial(gltf_mesh, True)),
        Case("glTF, base64", "a.toml", partial(gltf_mesh, False)),
        *(Case(f"mesh in .{suffix}", f"a.{suffix}", scene_mesh) for suffix in ("xml", "json", "txt", "toml")),
    ],
)
OBJECT_KINDS = {
    "text spheres": ["txt"],
    "native spheres": ["toml"],
    "course spheres": ["xml", "json"],
    "course triangles": ["xml"],
    "course instances": ["xml"],
    "glTF nodes": ["toml"],
    "models": ["toml"],
}
OBJECTS = Group(
    "objects",
    (100, 100_000),
    [
        Case(f"{kind} in .{suffix}", f"a.{suffix}", partial(objects, kind))
        for kind, suffixes in OBJECT_KINDS.items()
        for suffix in suffixes
    ],
)
IMAGE_KINDS = {"PNG": "png", "JPEG": "jpg", "P6": "ppm", "P3": "txt", "TGA": "tga", "BMP": "bmp", "HDR": "hdr"}
IMAGES = Group(
    "texels",
    (128**2, 2048**2),
    [
        *(
            Case(kind, "a.toml", partial(textured, f"a.{suffix}", "diffuse.color.image"))
            for kind, suffix in IMAGE_KINDS.items()
        ),
        Case("16 PNGs in an MTL", "a.toml", material_library),
        Case("HDR environment", "a.toml", partial(textured, "a.hdr", "environment_map")),
    ],
)
