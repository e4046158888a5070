"""OSPRay 3's path tracer, through its C interface. The library is looked for in Python's own conda environment."""

import ctypes
import sys
from pathlib import Path
from typing import Any

import numpy as np

from harness import Array, Vector
from path_scenes import Scene

Handle = ctypes.c_void_p
Parameter = tuple[int, Any]  # an OSPDataType, and a C value

# From OSPEnums.h.
DATA, MODEL, INSTANCE, LIGHT, MATERIAL = (0x8000000 + n for n in (100, 104, 108, 109, 110))
INT, UINT, VEC3UI, FLOAT, VEC3F = 4000, 4500, 4502, 6000, 6002
RADIANCE, BOX_FILTER, RGBA32F, COLOR, TASK_FINISHED = 0, 1, 3, 1, 100000


def vector(values: Vector | Array) -> Parameter:
    return VEC3F, (ctypes.c_float * 3)(*values)


def real(value: float) -> Parameter:
    return FLOAT, ctypes.c_float(value)


def whole(value: int, kind: int = INT) -> Parameter:
    return kind, ctypes.c_int(value)


class Ospray:
    def __init__(self) -> None:
        self.library = ctypes.CDLL(str(Path(sys.prefix, "lib/libospray.so")))
        self.library.ospInit(None, None)
        self.shared: list[Array] = []  # OSPRay reads these in place, so they must stay alive

    def call(self, name: str, *args: Any) -> Handle:
        function = getattr(self.library, name)
        function.restype = Handle
        return Handle(function(*args))

    def new(self, kind: str, *args: Any, **parameters: Parameter) -> Handle:
        made = self.call("ospNew" + kind, *args)
        for name, (code, value) in parameters.items():
            self.library.ospSetParam(made, name.replace("_", ".").encode(), code, ctypes.byref(value))
        self.library.ospCommit(made)
        return made

    def data(self, kind: int, values: Array, dtype: str) -> Parameter:
        self.shared.append(np.ascontiguousarray(values, dtype))
        counts_and_strides = map(ctypes.c_uint64, (len(values), 0, 1, 0, 1, 0))
        start = Handle(self.shared[-1].ctypes.data)
        return DATA, self.call("ospNewSharedData", start, kind, *counts_and_strides, None, None)

    def handles(self, kind: int, items: list[Handle]) -> Parameter:
        return self.data(kind, np.array([item.value for item in items]), "u8")

    def world(self, scene: Scene) -> Handle:
        models = []
        for part in scene.parts:
            vertices, faces = self.data(VEC3F, part.vertices, "f4"), self.data(VEC3UI, part.faces, "u4")
            mesh = self.new("Geometry", b"mesh", vertex_position=vertices, index=faces)
            material = self.new("Material", b"obj", kd=vector(part.albedo))
            models.append(self.new("GeometricModel", mesh, material=(MATERIAL, material)))
        corner = scene.light[0]
        light = self.new(
            "Light",
            b"quad",
            position=vector(corner),
            edge1=vector(scene.light[1] - corner),
            edge2=vector(scene.light[3] - corner),
            color=vector(scene.radiance),
            intensityQuantity=whole(RADIANCE, UINT),
        )
        instance = self.new("Instance", self.new("Group", geometry=self.handles(MODEL, models)))
        return self.new("World", instance=self.handles(INSTANCE, [instance]), light=self.handles(LIGHT, [light]))

    def camera(self, scene: Scene) -> Handle:
        return self.new(
            "Camera",
            b"perspective",
            position=vector(scene.eye),
            direction=vector(np.subtract(scene.target, scene.eye)),
            up=vector((0, 1, 0)),
            fovy=real(scene.fov),
            aspect=real(1),
        )

    def render(self, world: Handle, camera: Handle, size: int, spp: int, bounces: int) -> Array:
        renderer = self.new(
            "Renderer",
            b"pathtracer",
            pixelSamples=whole(spp),
            maxPathLength=whole(bounces - 1),  # 0 is direct light
            pixelFilter=whole(BOX_FILTER, UINT),
        )
        frame = self.new("FrameBuffer", size, size, RGBA32F, COLOR)
        self.library.ospWait(self.call("ospRenderFrame", frame, renderer, camera, world), TASK_FINISHED)
        pixels = ctypes.cast(self.call("ospMapFrameBuffer", frame, COLOR), ctypes.POINTER(ctypes.c_float))
        return np.ctypeslib.as_array(pixels, (size, size, 4))[::-1, :, :3].copy()
