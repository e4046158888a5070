#!/usr/bin/env python3
"""Measures the figures in docs/long-renders.md and docs/cluster.md.

usage: benches/long/measure.py RAYPACK [balance] [costs] [denoise] [adaptive] [stop]

Times are CPU seconds of one thread, so that other work on the machine matters little. `denoise` needs OIDN_DIR.
"""

import json
import math
import resource
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

BOX, OPEN, UNEVEN = (Path(__file__).resolve().with_name(name) for name in ("box.toml", "open.toml", "uneven.toml"))


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run(*words: object) -> tuple[float, bytes]:
    """Returns the CPU seconds and the standard output of one command."""
    before = cpu_seconds()
    command = [str(RAYPACK), *map(str, words), "--threads", "1", "--quiet"]
    output = subprocess.run(command, cwd=FOLDER, check=True, stdout=subprocess.PIPE).stdout
    return cpu_seconds() - before, output


def best(*words: object) -> float:
    return min(run(*words)[0] for _ in range(3))


def error(name: str) -> float:
    """The root mean square difference from truth.ppm, in 8-bit levels."""
    image, truth = ([int(word) for word in (FOLDER / file).read_text().split()[4:]] for file in (name, "truth.ppm"))
    return math.dist(image, truth) / math.sqrt(len(truth))


def balance() -> None:
    """Sixteen shards, and for contrast sixteen rectangles. The time to load the scene is taken off."""
    load = best(UNEVEN, "--spp", 1, "--crop", "0,0,8,8", "-o", "out.exr")
    render = [UNEVEN, "--spp", 256, "--save-every", "1h", "-o", "out.exr", "--stats=json"]
    shards = [["--shard", f"{number}/16"] for number in range(1, 17)]
    rectangles = [["--crop", f"{at % 4 * 320},{at // 4 * 180},320,180"] for at in range(16)]
    for name, parts, rounds in (("shards", shards, 3), ("rectangles", rectangles, 1)):
        runs = list(zip(*([run(*render, *part) for part in parts] for _ in range(rounds)), strict=True))
        seconds = [min(seconds for seconds, _ in own) - load for own in runs]
        rays = [json.loads(own[0][1])["rays"]["total"] for own in runs]
        print(
            f"{name}: mean {sum(seconds) / 16:.3f} s; most / mean: time {16 * max(seconds) / sum(seconds):.3f}, "
            f"rays {16 * max(rays) / sum(rays):.3f}"
        )


def costs() -> None:
    """What does not shrink with more shards, at 1920 x 1080."""
    render = [UNEVEN, "--size", "1920x1080", "--spp", 1]
    print(f"load: {best(*render, '--crop', '0,0,8,8', '-o', 'out.exr'):.3f} s")
    for count in (4, 16, 64):
        names = [f"{number}.exr" for number in range(1, count + 1)]
        each = sorted(run(*render, "--shard", f"{at + 1}/{count}", "-o", name)[0] for at, name in enumerate(names))
        size = sum((FOLDER / name).stat().st_size for name in names) / 1e6
        print(
            f"{count} shards of one sample: median {each[count // 2]:.3f} s, {size:.1f} MB in all; "
            f"merge {best('merge', *names, '-o', 'out.png'):.3f} s"
        )


def denoise() -> None:
    run(BOX, "--spp", 4096, "--seed", 1, "-o", "truth.ppm")
    for flags in ("--spp 16", "--spp 128", "--spp 16 --denoise"):
        seconds, _ = run(BOX, *flags.split(), "-o", "out.ppm")
        print(f"{flags}: error {error('out.ppm'):.2f}, {seconds:.2f} s")


def adaptive() -> None:
    uniform = [f"--spp {samples}" for samples in (64, 128, 256, 512)]
    for scene, size in ((OPEN, "192x108"), (UNEVEN, "320x180")):
        render = [scene, "--size", size, "--save-every", "1h"]
        run(*render, "--spp", 4096, "--seed", 1, "-o", "truth.ppm")
        for flags in uniform + [f"--spp 4096 --noise-threshold {share}" for share in (0.02, 0.01, 0.005, 0.002)]:
            seconds, _ = run(*render, *flags.split(), "-o", "out.ppm")
            print(f"{scene.name} {flags}: error {error('out.ppm'):.3f}, {seconds:.2f} s")


def stop() -> None:
    """From SIGTERM to the exit, on the clock and with all threads."""
    for size in ("1920x1080", "3840x2160"):
        words = [RAYPACK, BOX, "-q", "--size", size, "--spp", "100000", "--checkpoint", size, "--save-every", "1h"]
        render = subprocess.Popen([str(word) for word in words], cwd=FOLDER)
        time.sleep(10)
        start = time.monotonic()
        render.send_signal(signal.SIGTERM)
        render.wait()
        print(f"{size}: {time.monotonic() - start:.2f} s, checkpoint {(FOLDER / size).stat().st_size / 1e6:.0f} MB")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (balance, costs, denoise, adaptive, stop)}
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= parts.keys():
        sys.exit(__doc__)
    RAYPACK: Path = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as folder:
        FOLDER: Path = Path(folder)
        for name in sys.argv[2:] or parts:
            print(f"# {name}", flush=True)
            parts[name]()
