"""Mitsuba 3 on the CPU, in its vectorised variant. It needs `pip install mitsuba` and LLVM 19."""

import functools
import os
from pathlib import Path
from typing import Any

import numpy as np

from harness import Array, Vector

Plugin = dict[str, Any]


@functools.cache
def mitsuba() -> Any:
    os.environ.setdefault("DRJIT_LIBLLVM_PATH", "libLLVM.so.19.1")  # Mitsuba's compiler aborts on LLVM 15
    import mitsuba as module

    module.set_variant("llvm_ad_rgb")
    return module


def rgb(value: Vector) -> Plugin:
    return {"type": "rgb", "value": list(value)}


def diffuse(albedo: Vector) -> Plugin:
    return {"type": "twosided", "side": {"type": "diffuse", "reflectance": rgb(albedo)}}


def empty_scene(eye: Vector, target: Vector, fov: float, size: int, bounces: int) -> Plugin:
    """A path tracer and a square camera. Mitsuba's depth counts the camera ray too."""
    return {
        "type": "scene",
        "integrator": {"type": "path", "max_depth": bounces + 1},
        "sensor": {
            "type": "perspective",
            "fov": fov,
            "fov_axis": "y",
            "to_world": mitsuba().ScalarTransform4f().look_at(eye, target, (0, 1, 0)),
            "film": {"type": "hdrfilm", "width": size, "height": size, "rfilter": {"type": "box"}},
            "sampler": {"type": "multijitter"},
        },
    }


def render(loaded: Any, spp: int, seed: int = 0) -> Array:
    return np.array(mitsuba().render(loaded, spp=spp, seed=seed))


def read_exr(path: Path) -> Array:
    return np.array(mitsuba().Bitmap(str(path)), "f4")[..., :3]


def write_exr(path: Path, image: Array) -> None:
    mitsuba().Bitmap(image.astype("f4")).write(str(path))
