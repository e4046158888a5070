"""Times the loading of a million triangles as STL, 3MF, OFF and FBX, against other programs' readers.

raypack's time is that of a whole `raypack check` process. A peer's is that of its one call that reads the file, without
starting Python or importing the library. Each is the best of several runs.

It needs numpy. The Python of --libraries needs lib3mf and trimesh, and that of --blender needs bpy.
"""

import json
import subprocess
import sys
import tempfile
import zipfile
from io import StringIO
from pathlib import Path

import numpy as np

from harness import Array, argument_parser, run, write_rows

# For each reader: what comes before the clock starts, and the call that is timed.
PEERS = {
    "Blender STL": ("import bpy", "bpy.ops.wm.stl_import(filepath=path)"),
    "Blender FBX": ("import bpy", "bpy.ops.wm.fbx_import(filepath=path)"),
    "lib3mf": (
        "import lib3mf; model = lib3mf.get_wrapper().CreateModel()",
        "model.QueryReader('3mf').ReadFromFile(path)",
    ),
    "trimesh": ("import trimesh", "trimesh.load_mesh(path, process=False)"),
}
RACES = {
    "binary.stl": "Blender STL",
    "text.stl": "Blender STL",
    "model.3mf": "lib3mf",
    "model.off": "trimesh",
    "model.fbx": "Blender FBX",
}
TIMED = """
import os, sys, time
path = sys.argv[1]
{}
wall, cpu = time.perf_counter(), time.process_time()
{}
print("\\ntimes", [time.perf_counter() - wall, time.process_time() - cpu], flush=True)
os._exit(0)
"""
TO_FBX = """
import os, sys, bpy
bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.ops.wm.stl_import(filepath=sys.argv[1])
bpy.ops.object.shade_smooth()
bpy.ops.export_scene.fbx(filepath=sys.argv[2])
os._exit(0)
"""


def bumpy_torus(around: int = 1000, across: int = 500) -> tuple[Array, Array]:
    i, j = (index.ravel() for index in np.indices((around, across)))
    u, v = 2 * np.pi * i / around, 2 * np.pi * j / across
    tube = 10 + np.sin(9 * u) * np.sin(7 * v + u)
    ring = 30 + tube * np.cos(v)
    vertices = np.stack([ring * np.cos(u), ring * np.sin(u), tube * np.sin(v)], axis=1)
    a, b, c, d = ((i + di) % around * across + (j + dj) % across for di, dj in [(0, 0), (1, 0), (1, 1), (0, 1)])
    return vertices, np.stack([a, b, c, a, c, d], axis=1).reshape(-1, 3)


def write_stl(folder: Path, corners: Array) -> None:
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    rows = np.hstack([normals / np.linalg.norm(normals, axis=1, keepdims=True), corners.reshape(-1, 9)])
    facets = np.zeros(len(rows), [("numbers", "<f4", 12), ("spare", "<u2")])
    facets["numbers"] = rows
    (folder / "binary.stl").write_bytes(bytes(80) + len(rows).to_bytes(4, "little") + facets.tobytes())
    with (folder / "text.stl").open("w") as file:
        file.write("solid torus\n")
        write_rows(file, "facet normal %e %e %e\nouter loop\n" + "vertex %e %e %e\n" * 3 + "endloop\nendfacet", rows)
        file.write("endsolid torus\n")


def write_3mf(path: Path, vertices: Array, faces: Array) -> None:
    opc, core = "http://schemas.openxmlformats.org/package/2006", "http://schemas.microsoft.com/3dmanufacturing"
    model = StringIO()
    model.write(f'<model unit="millimeter" xmlns="{core}/core/2015/02"><resources><object id="1"><mesh><vertices>\n')
    write_rows(model, '<vertex x="%.7g" y="%.7g" z="%.7g"/>', vertices)
    model.write("</vertices><triangles>\n")
    write_rows(model, '<triangle v1="%d" v2="%d" v3="%d"/>', faces)
    model.write('</triangles></mesh></object></resources><build><item objectid="1"/></build></model>')
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("3D/3dmodel.model", model.getvalue())
        archive.writestr(
            "[Content_Types].xml",
            f'<Types xmlns="{opc}/content-types">'
            '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
            '<Default Extension="model" ContentType="application/vnd.ms-package.3dmanufacturing-3dmodel+xml"/></Types>',
        )
        archive.writestr(
            "_rels/.rels",
            f'<Relationships xmlns="{opc}/relationships">'
            f'<Relationship Id="a" Target="/3D/3dmodel.model" Type="{core}/2013/01/3dmodel"/></Relationships>',
        )


def write_models(folder: Path, blender: Path) -> None:
    vertices, faces = bumpy_torus()
    write_stl(folder, vertices[faces])
    write_3mf(folder / "model.3mf", vertices, faces)
    with (folder / "model.off").open("w") as file:
        file.write(f"OFF\n{len(vertices)} {len(faces)} 0\n")
        write_rows(file, "%.7g %.7g %.7g", vertices)
        write_rows(file, "3 %d %d %d", faces)
    run([blender, "-c", TO_FBX, folder / "binary.stl", folder / "model.fbx"])


def peer_times(python: Path, peer: str, model: Path) -> list[float]:
    """Wall and CPU seconds."""
    command = [str(python), "-c", TIMED.format(*PEERS[peer]), str(model)]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return [float(seconds) for seconds in json.loads(output.rsplit("\ntimes", 1)[1].splitlines()[0])]


def main() -> None:
    parser = argument_parser(__doc__)
    for flag in ["--libraries", "--blender"]:
        parser.add_argument(flag, metavar="PYTHON", type=Path, default=Path(sys.executable), help="default: this one")
    parser.add_argument("--runs", type=int, default=3, help="default: 3")
    parser.add_argument("--keep", metavar="FOLDER", type=Path, help="keep the models there, and use them again")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        if not all((folder / name).exists() for name in RACES):
            write_models(folder, arguments.blender)
        print("| File | MB | raypack: wall, CPU | Peer | Peer: wall, CPU |\n|---|---|---|---|---|")
        for name, peer in RACES.items():
            model, python = folder / name, arguments.blender if "Blender" in peer else arguments.libraries
            costs = [run([arguments.raypack, "check", model]) for _ in range(arguments.runs)]
            ours = np.min([[cost.wall, cost.cpu] for cost in costs], axis=0)
            theirs = np.min([peer_times(python, peer, model) for _ in range(arguments.runs)], axis=0)
            own, other = (f"{wall:.2f} s, {cpu:.2f} s" for wall, cpu in [ours, theirs])
            print(f"| `{name}` | {model.stat().st_size / 1e6:.0f} | {own} | {peer} | {other} |", flush=True)


if __name__ == "__main__":
    main()
