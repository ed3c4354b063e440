#!/usr/bin/python3
"""Scores what flow is used for: small things, its confidence, interpolation and following.

It prints tables as cellmat-benchmark does, and needs the Python package, ffmpeg and opencv-doc.
"""

import argparse
import gzip
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import cellmat
import cv2
import numpy as np
from numpy.typing import NDArray

Image = NDArray[Any]
T = TypeVar("T")

PRESETS = ["fast", "balanced", "quality"]
FOOTAGE = Path("/usr/share/doc/opencv-doc")
# Each has the first of the frames that are taken.
CLIPS = {"vtest.avi": 100, "Megamind.avi": 20, "tree.avi": 48, "box.mp4.gz": 120, "cup.mp4.gz": 80}
CLIP_FRAMES = 17
BIDIRECTIONAL = ":mc_mode=aobmc:me_mode=bidir:vsbmc=1"


def table(title: str, headings: list[str], rows: Iterable[Iterable[str]]) -> None:
    print(f"### {title}\n")
    for cells in [headings, ["---"] + ["---:"] * (len(headings) - 1), *rows]:
        print("| " + " | ".join(cells) + " |")
    print(flush=True)


def timed(work: Callable[[], T], repeats: int = 2) -> tuple[T, float]:
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    return result, min(seconds)


def grey(image: Image) -> Image:
    return np.asarray(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY))


def frames_of(name: str, first: int, count: int) -> list[Image]:
    path = next(FOOTAGE.rglob(name))
    with tempfile.NamedTemporaryFile() as file:
        file.write(
            gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        )
        file.flush()
        video = cv2.VideoCapture(file.name)
        return [video.read()[1] for _ in range(first + count)][first:]


def clips_in(data: Path, count: int) -> dict[str, list[Image]]:
    street = sorted(data.glob("video/kitti_stereo/left/*"))[:count]
    clips = {name: frames_of(name, first, count) for name, first in CLIPS.items()}
    return clips | {"KITTI": [cv2.imread(str(path)) for path in street]}


def squares(back: Image, front: Image, random: np.random.Generator) -> tuple[Image, Image, Image]:
    """Two frames, and the true flow within the squares' rims."""
    height, width = np.array(back.shape[:2]) - 8
    u, v = random.integers(-3, 4, 2)
    frames = np.stack([back[4:, 4:][:height, :width], back[4 - v :, 4 - u :][:height, :width]])
    truth = np.full((height, width, 2), np.nan)
    for y in range(61, height - 85, 149):
        for x in range(61, width - 85, 149):
            angle = random.uniform(0, 2 * np.pi)
            u, v = (random.uniform(30, 60) * np.array([np.cos(angle), np.sin(angle)])).astype(int)
            top, left = random.integers(np.array(front.shape[:2]) - 24)
            frames[0, y:, x:][:24, :24] = front[top:, left:][:24, :24]
            frames[1, y + v :, x + u :][:24, :24] = front[top:, left:][:24, :24]
            truth[y + 2 :, x + 2 :][:20, :20] = u, v
    first, second = (frames + random.normal(0.5, 1.5, frames.shape)).clip(0, 255).astype(np.uint8)
    return first, second, truth


def flow_of(preset: str, first: Image, second: Image) -> cellmat.FlowResult:
    frames = (first, second) if preset == "quality" else (grey(first), grey(second))
    return cellmat.FlowEstimator(preset=preset).compute_all(*frames)


def small_things(data: Path) -> Iterator[list[str]]:
    photographs = [cv2.imread(str(path)) for path in sorted(data.glob("denoise/kodak/*.png"))]
    random = np.random.default_rng(1)
    scenes = [squares(each, photographs[i - 1], random) for i, each in enumerate(photographs)]

    def row(name: str, method: Callable[..., Image]) -> list[str]:
        errors = [np.linalg.norm(method(a, b) - truth, axis=2).ravel() for a, b, truth in scenes]
        return [
            name,
            f"{100 * (np.hstack(errors) <= 2).sum() / (np.hstack(errors) >= 0).sum():.0f}",
        ]

    dis = cv2.DISOpticalFlow_create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    yield row("DIS medium", lambda a, b: dis.calc(grey(a), grey(b), None))
    for preset in PRESETS:
        yield row(f"cellmat {preset}", partial(lambda p, a, b: flow_of(p, a, b).flow, preset))


def confidence(data: Path) -> Iterator[list[str]]:
    for name, has_large_motion in ("Middlebury", False), ("Sintel, KITTI", True):
        for preset in PRESETS:
            pixels = []
            for path in sorted(data.glob("flow/*")):
                if path.name.startswith(("sintel", "kitti")) != has_large_motion:
                    continue
                result = flow_of(preset, *(cv2.imread(f"{path}/frame{i}.png") for i in (0, 1)))
                truth = cv2.readOpticalFlow(str(path / "flow.flo"))
                known = (abs(truth) < 1e9).all(axis=2)
                error, length = (np.hypot(*each[known].T) for each in (result.flow - truth, truth))
                pixels.append([result.confidence[known], error <= np.maximum(2, 0.03 * length)])
            levels, is_right = np.hstack(pixels)
            shares = [is_right[abs(levels / 255 - at) < 0.025].mean() for at in (0.5, 0.9, 1)]
            yield [name, f"cellmat {preset}", *(f"{100 * share:.0f}" for share in shares)]


def minterpolate(frames: list[Image], settings: str) -> list[Image]:
    """It gives nothing for its last two frames."""
    height, width = frames[0].shape
    raw = "-f rawvideo -pix_fmt gray"
    command = f"ffmpeg -v error -threads 1 {raw} -s {width}x{height} -r 10 -i - "
    command += f"-vf minterpolate=fps=20:scd=none{settings} {raw} -"
    pixels = np.stack(frames + frames[-1:] * 2).tobytes()
    output = subprocess.run(command.split(), input=pixels, capture_output=True, check=True).stdout
    return list(np.frombuffer(output, np.uint8).reshape(-1, height, width))


def doubled(frames: list[Image], preset: str) -> list[Image]:
    return list(cellmat.FrameInterpolator(preset=preset, threads=1).retime(frames, 2))


def interpolation(data: Path) -> Iterator[list[str]]:
    gains, times = [], []
    for name, colours in clips_in(data, CLIP_FRAMES).items():
        frames = [grey(frame) for frame in colours][: (len(colours) - 1) // 2 * 2 + 1]
        peers = [partial(minterpolate, frames[::2], s) for s in ("", BIDIRECTIONAL)]
        runs = [timed(peer, 1) for peer in peers]
        runs += [timed(partial(doubled, frames[::2], preset)) for preset in PRESETS]
        scores = [
            np.mean([cv2.PSNR(made[i], frames[i]) for i in range(1, len(frames), 2)])
            for made, _ in runs
        ]
        gains.append(np.array(scores[2:]) - max(scores[:2]))
        times.append([seconds for _, seconds in runs])
        yield [name, f"{max(scores[:2]):.2f}", *(f"{gain:+.2f}" for gain in gains[-1])]
    yield ["Mean", "", *(f"{gain:+.2f}" for gain in np.mean(gains, axis=0))]
    total = np.sum(times, axis=0)
    yield ["Time / minterpolate", "1.00", *(f"{each / total[0]:.2f}" for each in total[2:])]


def following() -> Iterator[list[str]]:
    frames = frames_of("vtest.avi", 0, 400)
    still = np.median([grey(frame) for frame in frames[::10]], axis=0)
    for is_temporal in False, True:
        segmenter = cellmat.SuperpixelSegmenter(
            num_superpixels=2000, temporal=is_temporal, threads=1
        )
        overlaps, seconds = [], []
        for start in range(0, 390, 30):
            before, after = (abs(grey(frames[start + i]) - still) > 40 for i in (0, 10))
            segmenter.reset()
            labels = segmenter.compute(frames[start])
            is_picked = 2 * np.bincount(labels.flat, before.flat) > np.bincount(labels.flat)
            for frame in frames[start + 1 : start + 11]:
                labels, each = timed(partial(segmenter.compute, frame), 1)
                seconds.append(each)
            overlaps.append((is_picked[labels] & after).sum() / (is_picked[labels] | after).sum())
        name = "temporal" if is_temporal else "each frame afresh"
        yield [
            name,
            f"{np.mean(overlaps):.2f}",
            f"{min(overlaps):.2f}",
            f"{1000 * np.median(seconds):.1f}",
        ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    folder = parser.parse_args().data
    table("Small, fast things", ["Method", "Found %"], small_things(folder))
    right_at = [f"Right at {level}, %" for level in ("0.5", "0.9", "1")]
    table("Flow's confidence", ["Scenes", "Method", *right_at], confidence(folder))
    table("Interpolation", ["Clip", "minterpolate, dB", *PRESETS], interpolation(folder))
    table("Following", ["Superpixels", "Mean IoU", "Least IoU", "Time, ms"], following())
