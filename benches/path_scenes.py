"""Diffuse scenes with one quad light, which every path tracer in the race can express exactly."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from harness import Array, Vector, write_geometry

Mesh = tuple[Array, Array]

WHITE, RED, GREEN, BLACK = (0.73, 0.71, 0.68), (0.63, 0.07, 0.05), (0.14, 0.45, 0.09), (0, 0, 0)
QUAD = np.array([[0, 1, 2], [0, 2, 3]])
BOX_SIDES = {
    "left": [0, 1, 3, 2],
    "right": [4, 6, 7, 5],
    "floor": [0, 4, 5, 1],
    "ceiling": [2, 3, 7, 6],
    "back": [0, 2, 6, 4],
    "front": [1, 5, 7, 3],
}


@dataclass
class Part:
    vertices: Array
    faces: Array
    albedo: Vector


@dataclass
class Scene:
    parts: list[Part]
    light: Array  # four corners, facing down
    radiance: Vector
    eye: Vector
    target: Vector
    fov: float

    def parts_and_lamp(self) -> list[Part]:
        return [*self.parts, Part(self.light, QUAD, BLACK)]


def read_obj(path: Path) -> Mesh:
    vertices, faces = [], []
    for words in map(str.split, path.read_text().splitlines()):
        if words[:1] == ["v"]:
            vertices.append([float(word) for word in words[1:4]])
        elif words[:1] == ["f"]:
            ids = [int(word.split("/")[0]) for word in words[1:]]
            ids = [i - 1 if i > 0 else len(vertices) + i for i in ids]
            faces += [[ids[0], b, c] for b, c in pairwise(ids[1:])]
    return np.array(vertices), np.array(faces)


def write_obj(scene: Scene, path: Path) -> None:
    parts = scene.parts_and_lamp()
    with path.open("w") as obj, path.with_suffix(".mtl").open("w") as mtl:
        obj.write(f"mtllib {path.stem}.mtl\n")
        first = 1
        for i, part in enumerate(parts):
            emission = scene.radiance if part is parts[-1] else BLACK
            albedo_text, emission_text = (" ".join(map(str, color)) for color in (part.albedo, emission))
            mtl.write(f"newmtl m{i}\nillum 1\nKd {albedo_text}\nKs 0 0 0\nKe {emission_text}\n")
            obj.write(f"o part{i}\nusemtl m{i}\ns off\n")
            write_geometry(obj, part.vertices, part.faces, first)
            first += len(part.vertices)


def placed(mesh: Mesh, size: float, x: float, z: float, turn: float) -> Part:
    """Stands a mesh on the floor, with its longest side `size` long."""
    vertices, faces = mesh
    low, high = vertices.min(0), vertices.max(0)
    foot = [(low[0] + high[0]) / 2, low[1], (low[2] + high[2]) / 2]
    cos, sin = np.cos(turn), np.sin(turn)
    spin = np.array([[cos, 0, sin], [0, 1, 0], [-sin, 0, cos]])
    return Part((vertices - foot) * size / (high - low).max() @ spin + [x, 1e-3, z], faces, WHITE)


def box(half: float, height: float) -> dict[str, Array]:
    corners = np.array([[x, y, z] for x in (-half, half) for y in (0, height) for z in (-half, half)])
    return {name: corners[ids] for name, ids in BOX_SIDES.items()}


def room(half: float, height: float, closed: bool) -> list[Part]:
    paint = {"left": RED, "right": GREEN}
    sides = box(half, height).items()
    return [Part(corners, QUAD, paint.get(name, WHITE)) for name, corners in sides if closed or name != "front"]


def block(half: float, height: float) -> Mesh:
    return np.concatenate(list(box(half, height).values())), np.concatenate([QUAD + 4 * i for i in range(6)])


def lamp(x: float, y: float, z: float, half: float) -> Array:
    return np.array([[x + a, y, z + b] for a, b in [(-half, -half), (half, -half), (half, half), (-half, half)]])


def in_cornell_box(parts: list[Part]) -> Scene:
    return Scene(room(1, 2, closed=False) + parts, lamp(0, 1.999, 0, 0.25), (17, 12, 4), (0, 1, 3.9), (0, 1, 0), 38)


def cornell(_models: Path) -> Scene:
    tall, short = placed(block(0.3, 1.2), 1.2, -0.35, -0.3, 0.3), placed(block(0.3, 0.6), 0.6, 0.35, 0.35, -0.3)
    return in_cornell_box([tall, short])


def bunny(models: Path) -> Scene:
    return in_cornell_box([placed(read_obj(models / "stanford-bunny.obj"), 1.4, 0, 0, 0)])


def kitchen(models: Path) -> Scene:
    parts = [Part(*read_obj(models / "kitchen.obj"), WHITE)]
    return Scene(parts, lamp(0.5, 2.4374, 0, 0.4), (14, 14, 14), (3, 1.5, 1.4), (-3.9, 1.5, -1.7), 60)


def crowd(models: Path) -> Scene:
    mesh = read_obj(models / "stanford-bunny.obj")
    herd = [placed(mesh, 2, i % 4 * 2.2 - 3.3, i // 4 * 2.2 - 3.3, i * 2.4) for i in range(16)]
    return Scene(room(6, 5, closed=True) + herd, lamp(0, 4.999, 0, 1.2), (14, 14, 14), (5, 3.5, 5.5), (0, 0.5, 0), 53)


SCENES: dict[str, Callable[[Path], Scene]] = {scene.__name__: scene for scene in (cornell, bunny, kitchen, crowd)}
