"""Fits the weights of flow's confidence, and writes them into the source.

    PYTHONPATH=build/python /usr/bin/python3 scripts/confidence/fit_flow.py DATA

DATA is the benchmark's folder. Sintel's and KITTI's scenes are left out, as their terms allow only
scoring. Run it again whenever the estimator's results change.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import cellmat
import cv2
import numpy as np
from regression import SAMPLES, Image, read_photographs, regression, terms_at, write_weights

Scene = tuple[Image, Image, Image]

# In the order of estimator.cpp.
PRESET_GROUPS = [["balanced", "quality"], ["fast"]]
COPIES = 2  # Of each photographed scene.
LAYERED_SCENES = 80
SIZE = np.array([640, 400])
MARGIN = 200

random = np.random.default_rng(0)


def places_in(image: Image) -> Image:
    return np.asarray(np.indices(image.shape[:2])[::-1].transpose(1, 2, 0), np.float32)


def cues_of(frames: list[Image], result: cellmat.FlowResult, is_blurred: bool) -> Image:
    """As FindFlowCues defines them, in the last axis."""

    def differences(image: Image, taps: list[float]) -> list[Image]:
        row = np.array([taps], np.float32)
        return [cv2.filter2D(image, -1, k, borderType=cv2.BORDER_REPLICATE) for k in (row, row.T)]

    def gradient(frame: Image) -> Image:
        taps = np.array([1, 6, 1]) / 8 if is_blurred else np.ones(1)
        grey = cv2.sepFilter2D(cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY), -1, taps, taps)
        return np.dstack(differences(grey.astype(np.float32), [-1, 0, 1]))

    def length(vectors: Image) -> Image:
        return np.asarray(abs(vectors).sum(axis=2))

    moved = places_in(result.flow) + result.flow
    seen = moved.clip(0, np.array(moved.shape[1::-1], np.float32) - 1)
    own, other = gradient(frames[0]), cv2.remap(gradient(frames[1]), seen, None, cv2.INTER_NEAREST)
    cues = [
        255 - result.mask,
        48 * length(np.dstack(differences(result.flow, [1, -2, 1]))),
        2 * length(result.flow),
        255 * length(own - other) / (length(own) + length(other) + 3),
        255 * 3 / (length(own) + 3),
        255 * (seen != moved).any(axis=2),
    ]
    return np.asarray(np.floor(np.dstack(cues).clip(0, 255)), np.float32)


def silhouette(centre: Image) -> Image:
    """A body with a few limbs."""
    mask = np.zeros(SIZE[::-1] + 2 * MARGIN, np.uint8)
    radius = random.uniform(10, 110)
    axes = 2 * radius, radius * random.uniform(0.8, 2)
    cv2.ellipse(mask, (tuple(centre + MARGIN), axes, random.uniform(0, 180)), 255, -1)
    for end in centre + random.normal(0, 1.3 * radius, (random.integers(5), 2)):
        ends = [(point + MARGIN).astype(int).tolist() for point in (centre, end)]
        cv2.line(mask, *ends, 255, int(random.integers(6, 26)))
    return np.asarray(cv2.GaussianBlur(mask, (0, 0), 0.7) / 255, np.float32)


def layered(photographs: list[Image]) -> Scene:
    """Parts of photographs that move and bend, before one that fills the frame."""
    frames = np.zeros((2, *SIZE[::-1], 3), np.float32)
    places = places_in(frames[0])
    truth = np.zeros_like(places)
    speed, noise, contrast = random.uniform((0.05, 0, 0.3), (2, 1.8, 1))
    blur = 0.4 * 15 ** random.random()
    for layer in range(random.integers(2, 8)):
        centre = random.uniform(0, SIZE)
        mask = silhouette(centre) if layer else np.ones(SIZE[::-1] + 2 * MARGIN, np.float32)
        zoom, turn = random.normal(0, 0.05 * speed, 2)
        matrix = [[zoom, turn], [-turn, zoom]] + random.normal(0, 0.03 * speed, (2, 2))
        relief = random.normal(0, 3 * speed * random.random(), (*random.integers(3, 12, 2), 2))
        motion = (places - centre) @ matrix.T + random.normal(0, (25 if layer else 15) * speed, 2)
        motion = np.float32(motion + cv2.resize(relief, SIZE, interpolation=cv2.INTER_CUBIC))
        photograph = cv2.resize(photographs[random.integers(len(photographs))], mask.shape[::-1])
        texture = cv2.GaussianBlur(np.float32(photograph), (0, 0), blur) * contrast**2
        for frame, source in zip(frames, (places + motion, places), strict=True):
            cover, colour = (
                cv2.remap(each, source + MARGIN, None, cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT)
                for each in (mask, texture)
            )
            frame += cover[..., None] * (colour * random.normal(1, 0.02) - frame)
            if source is not places:
                truth[cover > 0.5] = motion[cover > 0.5]
    filmed = (frames + random.normal(0.5, noise**2, frames.shape)).clip(0, 255).astype(np.uint8)
    return filmed[0], filmed[1], truth


def photographed(data: Path) -> Iterator[Scene]:
    """Middlebury's flows, also at twice the size, and its stereo pairs as flows."""
    for path in sorted([*data.glob("flow/*"), *data.glob("stereo/*")]):
        if path.name.startswith(("sintel", "kitti")):
            continue
        if path.parent.name == "flow":
            first, second = (cv2.imread(str(path / f"frame{i}.png")) for i in (0, 1))
            truth = cv2.readOpticalFlow(str(path / "flow.flo"))
            larger = [cv2.resize(frame, None, fx=2, fy=2) for frame in (first, second)]
            yield larger[0], larger[1], 2 * truth.repeat(2, axis=0).repeat(2, axis=1)
        else:
            first, second = (cv2.imread(str(path / f"{view}.png")) for view in ("left", "right"))
            shift = cv2.imread(str(path / "disp.png"), cv2.IMREAD_UNCHANGED)[..., None] / 256
            truth = np.where(shift > 0, shift * [-1, 0], 1e10)
        yield first, second, truth


def training_scenes(data: Path, photographs: list[Image]) -> Iterator[Scene]:
    for scene in photographed(data):
        yield from [scene] * COPIES
    for _ in range(LAYERED_SCENES):
        yield layered(photographs)


def fit(scenes: list[Scene], presets: list[str]) -> Image:
    estimators = [cellmat.FlowEstimator(preset=preset) for preset in presets]
    terms, is_wrong = [], []
    for index, (first, second, truth) in enumerate(scenes):
        estimator = estimators[index % len(estimators)]
        result = estimator.compute_all(first, second)
        if result.is_cut:
            continue
        known = np.argwhere((abs(truth) < 1e9).all(axis=2))
        rows, columns = known[random.integers(len(known), size=SAMPLES)].T
        terms.append(terms_at(cues_of([first, second], result, estimator.blur), rows, columns))
        found, true = result.flow[rows, columns], truth[rows, columns]
        is_wrong.append(np.hypot(*(found - true).T) > np.maximum(2, 0.03 * np.hypot(*true.T)))
    return regression(np.vstack(terms), np.hstack(is_wrong))


def main(data: str) -> None:
    scenes = list(training_scenes(Path(data), read_photographs(data + "/denoise/kodak")))
    write_weights("flow", [fit(scenes, presets) for presets in PRESET_GROUPS])


if __name__ == "__main__":
    main(*sys.argv[1:])
