"""Fits the weights of stereo's confidence, and writes them into the source.

    PYTHONPATH=build/python /usr/bin/python3 scripts/confidence/fit_stereo.py SCENES PHOTOGRAPHS

SCENES has a folder for each Middlebury scene, with left.png, right.png and disp.png, which is the
disparity times 256. Folders of KITTI's scenes are left out, as their terms allow only scoring.
PHOTOGRAPHS is a folder of Kodak images. Run it again whenever the matcher's results change.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cellmat
import cv2
import numpy as np
from regression import SAMPLES, Image, read_photographs, regression, terms_at, write_weights

Scene = tuple[Image, Image, Image]

PRESETS = ["fast", "balanced", "quality"]
# In the order of confidence.cpp.
MATCHERS: list[dict[str, Any]] = [
    {"model": model, "cross_check_tolerance": tolerance}
    for model in ("robust", "published")
    for tolerance in (0, -1)
]
SPOILED_COPIES = 6
PAINTED_COPIES = 3

random = np.random.default_rng(0)


def cues_of(disparity: Image, passed: Image) -> Image:
    """As ErrorCues defines them, in the last axis."""
    sixteenths = np.where(disparity < 0, -(2**15), 16 * disparity)
    padded = np.pad(sixteenths, 40, mode="edge")
    height, width = disparity.shape

    def rise(dx: int, dy: int) -> Image:
        there = padded[40 + dy : 40 + dy + height, 40 + dx : 40 + dx + width]
        return np.asarray(np.clip(there - sixteenths, -1024, 1024))

    def dip(dx: int, dy: int) -> Image:
        inner = (rise(-dx, -dy) + rise(dx, dy))[dy : height - dy, dx : width - dx]
        return np.pad(inner, ((dy, dy), (dx, dx)))

    dips = dip(32, 0), dip(0, 6), np.minimum(dip(0, 16), rise(0, -16))
    cues = [255 * (passed == 0), 3 * (abs(dip(1, 0)) + abs(dip(0, 1)))]
    cues += [4 * (depth - 8) for depth in dips]
    cues.append((passed != 0) * ((sixteenths - 70 * 16) // 8))
    return np.asarray(np.dstack(cues).clip(0, 255), np.float32)


def spoiled(scene: Scene, photographs: list[Image]) -> Scene:
    """Adds what footage has and the studio lacks: slants, posts, reflections, blur and noise."""
    left, right, truth = (np.array(image, np.float32) for image in scene)
    height, width = truth.shape
    rows, columns = np.mgrid[:height, :width].astype(np.float32)

    def photograph() -> Image:
        chosen = photographs[random.integers(len(photographs))]
        return np.asarray(cv2.resize(chosen, (width + 64, height)), np.float32)

    # Ground below a horizon, or a scene that leans towards the camera, as a ceiling does.
    below = rows - height * random.uniform(0.3, 1)
    ground = random.uniform(0, 0.25) * np.maximum(below if random.random() < 0.6 else -below, 0)
    squeeze = 1 - random.uniform(0, 0.15) * random.integers(2)  # Turns the scene sideways.
    drifted = rows + random.uniform(-0.3, 0.3)
    right = cv2.remap(
        right, (columns + ground) / squeeze, drifted, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE
    )
    truth = np.where(truth > 0, columns - (columns - truth) * squeeze + ground, 0)

    reflection = cv2.GaussianBlur(photograph(), (0, 0), random.uniform(0.5, 3))
    blobs = cv2.resize(random.random((5, 7)), (width + 64, height), interpolation=cv2.INTER_CUBIC)
    gloss = np.clip(5 * (blobs - 0.7), 0, 1)[..., None] * random.uniform(0.3, 0.9)
    for view, shift in ((left, 0), (right, random.integers(int(np.median(truth)) // 2 + 1) % 64)):
        view += gloss[:, shift : shift + width] * (reflection[:, shift : shift + width] - view)

    near = int(truth.max()) + 4
    for x in random.integers(near, width - 16, 2):
        top, side = random.integers(height - 120), random.integers(5, 16)
        post = photograph()[top : top + 120, x : x + side]
        left[top : top + 120, x : x + side] = post
        right[top : top + 120, x - near : x - near + side] = post
        truth[top : top + 120, x : x + side] = near

    # Something that only the right camera sees, such as a drop on its lens or a damaged block.
    top, x, side = random.integers((0, 0, 20), (height - 100, width - 150, 100))
    cover = photograph() if random.integers(2) else random.uniform(0, 255, right.shape)
    right[top : top + side, x : x + 2 * side] = cover[:, :width][top : top + side, x : x + 2 * side]

    gamma, gain, blur, noise = random.uniform((1, 0.8, 0.3, 0), (2, 2, 1, 5))

    def filmed(view: Image) -> Image:
        lit = 255 * (view.clip(0) / 255) ** gamma * gain * random.uniform(0.93, 1.07)
        grain = cv2.GaussianBlur(random.normal(0, noise, view.shape), (0, 0), 0.6)
        return np.asarray((cv2.GaussianBlur(lit, (0, 0), blur) + grain).clip(0, 255), np.uint8)

    return filmed(left), filmed(right), truth


def painted(scene: Scene, photographs: list[Image]) -> Scene:
    """Puts a slanted board before the scene. It has a few flat tones, as signs and boxes do."""
    left, right, truth = (np.array(image) for image in scene)
    height, width = truth.shape
    rows, columns = np.mgrid[:height, :width].astype(np.float32)
    grey = photographs[random.integers(len(photographs))][..., 1]
    blurred = cv2.GaussianBlur(cv2.resize(grey, (width, height)), (0, 0), random.uniform(4, 10))
    paint = np.asarray(random.uniform(20, 240, 16)[blurred // 16], np.float32)
    across, down = random.uniform(-0.2, 0.2, 2)
    shift = truth.max() + abs(across) * width / 3 + abs(down) * height / 3 + random.uniform(0, 60)
    shift += down * (rows - height / 2) - across * width / 2
    for view, source in ((left, columns), (right, (columns + shift) / (1 - across))):
        is_board = (abs(source - 0.6 * width) < width / 3) & (abs(rows - height / 2) < height / 3)
        view[is_board] = cv2.remap(paint, source, rows, cv2.INTER_LINEAR)[is_board, None]
        if view is left:
            truth[is_board] = (shift + across * columns)[is_board]
    return left, right, truth


def training_scenes(folder: Path, photographs: list[Image]) -> Iterator[Scene]:
    for path in sorted(folder.iterdir()):
        if "kitti" in path.name:
            continue
        left, right, truth = (
            cv2.imread(str(path / f"{name}.png"), flags)
            for name, flags in (
                ("left", cv2.IMREAD_COLOR),
                ("right", cv2.IMREAD_COLOR),
                ("disp", cv2.IMREAD_UNCHANGED),
            )
        )
        scene = left, right, truth / 256
        yield from [scene] * len(PRESETS)
        for _ in range(SPOILED_COPIES):
            yield spoiled(scene, photographs)
        for _ in range(PAINTED_COPIES):
            yield spoiled(painted(scene, photographs), photographs)


def fit(scenes: list[Scene], options: dict[str, Any]) -> Image:
    matchers = [cellmat.StereoMatcher(preset=preset, **options) for preset in PRESETS]
    terms, is_wrong = [], []
    for index, (left, right, truth) in enumerate(scenes):
        result = matchers[index % len(matchers)].compute_all(left, right)
        known = np.argwhere((truth > 0) & (result.disparity >= 0))
        rows, columns = known[random.integers(len(known), size=SAMPLES)].T
        passed = result.mask | (options["cross_check_tolerance"] < 0)
        terms.append(terms_at(cues_of(result.disparity, passed), rows, columns))
        is_wrong.append(
            (abs(result.disparity - truth) > np.maximum(2, 0.03 * truth))[rows, columns]
        )
    return regression(np.vstack(terms), np.hstack(is_wrong))


def main(scene_folder: str, photograph_folder: str) -> None:
    scenes = list(training_scenes(Path(scene_folder), read_photographs(photograph_folder)))
    write_weights("stereo", [fit(scenes, options) for options in MATCHERS])


if __name__ == "__main__":
    main(*sys.argv[1:])
