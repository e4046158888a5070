"""Times raypack and POV-Ray as whole processes on course XML scenes.

POV-Ray gets the same geometry, first camera, lights, mirrors and depth, so both trace the same rays and write a PNG.
Its shading formulas differ, so only the times are compared. POV-Ray sleeps for much of a short run, so it is charged
only its CPU time spread over all cores; raypack is charged its wall time. If a folder `refs` beside a scene holds its
picture, raypack's must match it. The exit status is 1 if raypack misses the goal.

Scenes may have spheres, triangles, inline meshes, point lights and a `NearPlane` camera.
It needs Linux, `apt-get install povray` and `pip install numpy pillow`.
"""

import os
import statistics
import sys
import tempfile
from pathlib import Path
from xml.etree.ElementTree import Element, parse

import numpy as np
from PIL import Image

from harness import Array, argument_parser, run

UNTRANSLATED = ("Transformations", "Textures", "MeshInstance", "Plane", "AreaLight", "*[@plyFile]")


def child(node: Element, tag: str) -> Element:
    found = node.find(tag)
    if found is None:
        sys.exit(f"a `{node.tag}` has no `{tag}`, so the scene cannot be translated for POV-Ray")
    return found


def text(node: Element, tag: str) -> str:
    return (child(node, tag).text or "").strip()


def numbers(node: Element, tag: str) -> Array:
    return np.array(node.findtext(tag, "0 0 0").split(), float)


def vector(values: Array) -> str:
    return f"<{','.join(f'{value:.7g}' for value in values)}>"


def povray_camera(camera: Element) -> str:
    gaze = numbers(camera, "Gaze") / np.linalg.norm(numbers(camera, "Gaze"))
    right = np.cross(gaze, numbers(camera, "Up"))
    right /= np.linalg.norm(right)
    left_edge, right_edge, bottom, top = map(float, text(camera, "NearPlane").split())
    return (
        f"camera {{ location {vector(numbers(camera, 'Position'))}"
        f" direction {vector(gaze * numbers(camera, 'NearDistance'))}"
        f" right {vector(right * (right_edge - left_edge))} up {vector(np.cross(right, gaze) * (top - bottom))} }}"
    )


def povray_material(material: Element) -> str:
    mirror = numbers(material, "MirrorReflectance") * (material.get("type") == "mirror")
    pigment = f"rgb {vector(numbers(material, 'DiffuseReflectance'))}"
    finish = f"specular {numbers(material, 'SpecularReflectance').max():g} reflection rgb {vector(mirror)}"
    return f"#declare M{material.get('id')} = texture {{ pigment {{ {pigment} }} finish {{ {finish} }} }}"


def povray_shape(shape: Element, vertices: Array) -> str:
    texture = f"texture {{ M{text(shape, 'Material')} }}"
    if shape.tag == "Sphere":
        return f"sphere {{ {vector(vertices[int(text(shape, 'Center')) - 1])} {text(shape, 'Radius')} {texture} }}"
    corners = numbers(shape, "Faces" if shape.tag == "Mesh" else "Indices").astype(int) - 1
    used, faces = np.unique(corners, return_inverse=True)
    points, indices = (
        f"{len(rows)}, {', '.join(map(vector, rows))}" for rows in (vertices[used], faces.reshape(-1, 3))
    )
    return f"mesh2 {{ vertex_vectors {{ {points} }} face_indices {{ {indices} }} {texture} }}"


def to_povray(scene: Element) -> str:
    for pattern in UNTRANSLATED:
        for node in scene.iterfind(f".//{pattern}"):
            if len(node) or node.attrib:
                sys.exit(f"the scene's `{node.tag}` cannot be translated for POV-Ray")
    depth = int(scene.findtext("MaxRecursionDepth", "0")) + 1
    vertices = numbers(scene, "VertexData").reshape(-1, 3)
    lines = [
        f"#version 3.7; global_settings {{ assumed_gamma 1 max_trace_level {depth} }}",
        povray_camera(child(scene, "Cameras/Camera")),
        *(f"light_source {{ {vector(numbers(light, 'Position'))} rgb 0.7 }}" for light in scene.iter("PointLight")),
        *map(povray_material, child(scene, "Materials")),
        *(povray_shape(shape, vertices) for shape in child(scene, "Objects")),
    ]
    return "\n".join(lines)


def pixels(path: Path) -> Array:
    return np.asarray(Image.open(path).convert("RGB"), float)


def verify(image: Path, scene: Path, camera: Element) -> None:
    """A time counts only for the right picture."""
    width, height = map(int, text(camera, "ImageResolution").split())
    if not image.exists() or pixels(image).shape[:2] != (height, width):
        sys.exit(f"{scene.name}: no {width}x{height} image was written")
    reference = scene.parent / "refs" / f"{Path(text(camera, 'ImageName')).stem}.png"
    if reference.exists() and np.mean(np.abs(pixels(image) - pixels(reference)).max(2) <= 1) < 0.985:
        sys.exit(f"{scene.name}: the image does not match its reference")


def race(path: Path, binary: Path) -> float:
    """Prints both times, and returns raypack's lead."""
    scene = parse(path).getroot()
    camera = child(scene, "Cameras/Camera")
    width, height = text(camera, "ImageResolution").split()
    povray = ["povray", "-D", "-A", "+FN", f"+W{width}", f"+H{height}", "scene.pov"]
    raypack = [str(binary), "render", str(path), "--camera", camera.get("id", "1"), "-o", "out.png", "--quiet"]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "scene.pov").write_text(to_povray(scene))
        theirs = statistics.median(run(povray, folder).cpu for _ in range(3)) / len(os.sched_getaffinity(0))
        ours = statistics.median(run(raypack, folder).wall for _ in range(9))
        verify(folder / "out.png", path, camera)
    print(f"{path.stem:18} povray {theirs:.3f} s  raypack {ours:.4f} s  {theirs / ours:.1f}x", flush=True)
    return theirs / ours


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("--goal", type=float, default=15, help="the least geometric mean of the leads (default: 15)")
    parser.add_argument("scenes", nargs="+", type=Path, metavar="SCENE")
    args = parser.parse_args()
    leads = [race(path.resolve(), args.raypack) for path in args.scenes]
    mean = statistics.geometric_mean(leads)
    print(f"lead over POV-Ray: geometric mean {mean:.1f}x, least {min(leads):.1f}x")
    return int(mean < args.goal)


if __name__ == "__main__":
    sys.exit(main())
