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
from regression import SAMPLES, Image, regression, terms_at, write_weights

Scene = tuple[Image, Image, Image]

# In the order of estimator.cpp.
PRESET_GROUPS = [["balanced", "quality"], ["fast"]]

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


def fogged(scene: Scene) -> Scene:
    """Faint, soft and noisy. Middlebury's scenes alone would teach it to trust plain surfaces."""
    contrast, blur, noise = random.uniform((0.05, 0.5, 0.3), (0.5, 4, 1.5))
    first, second = (
        cv2.GaussianBlur(np.float32(frame), (0, 0), blur) * contrast
        + random.normal(100, noise, frame.shape)
        for frame in scene[:2]
    )
    return first.astype(np.uint8), second.astype(np.uint8), scene[2]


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


def training_scenes(data: Path) -> Iterator[Scene]:
    for scene in photographed(data):
        yield from (scene, scene, fogged(scene), fogged(scene))  # Presets take turns.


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
    scenes = list(training_scenes(Path(data)))
    write_weights("flow", [fit(scenes, presets) for presets in PRESET_GROUPS])


if __name__ == "__main__":
    main(*sys.argv[1:])
