"""The logistic regression behind a confidence, as imaging/confidence.h defines it."""

from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Image = NDArray[Any]

SOURCE = Path(__file__).parents[2] / "common-cuda/src"
LEVELS = 6
SAMPLES = 8000  # From each pair.
RIDGE = 2000.0  # It keeps the weights of neighbouring levels from cancelling each other.


def read_photographs(folder: str) -> list[Image]:
    return [cv2.imread(str(path)) for path in sorted(Path(folder).glob("*.png"))]


def terms_at(cues: Image, rows: Image, columns: Image) -> Image:
    """What the weights multiply at some pixels: 1, and the cues' roots at each level."""
    taps = np.array([1, 3, 3, 1]) / 8
    terms: list[Image] = [np.ones((len(rows), 1))]
    sizes: list[tuple[int, ...]] = []
    for _ in range(LEVELS):
        roots = np.sqrt(cues)
        for height, width in reversed(sizes):
            roots = cv2.resize(roots, None, fx=2, fy=2)[:height, :width]
        terms.append(roots[rows, columns])
        sizes.append(cues.shape[:2])
        blurred = cv2.sepFilter2D(
            cues, -1, taps, taps, anchor=(1, 1), borderType=cv2.BORDER_REPLICATE
        )
        cues = np.floor(blurred[::2, ::2] + 0.5)
    return np.hstack(terms)


def regression(terms: Image, is_wrong: Image) -> Image:
    """Logistic, by Newton's method."""
    weights = np.zeros(terms.shape[1])
    ridge = np.diag([0] + [RIDGE] * (len(weights) - 1))
    for _ in range(10):
        chance = 1 / (1 + np.exp(-terms @ weights))
        curvature = (terms.T * (chance * (1 - chance))) @ terms + ridge
        weights -= np.linalg.solve(curvature, terms.T @ (chance - is_wrong) + ridge @ weights)
    return weights


def initializer(weights: Image) -> str:
    levels = (
        ", ".join(f"{weight:.4f}F" for weight in level) for level in weights[1:].reshape(LEVELS, -1)
    )
    return f"{{{weights[0]:.4f}F,\n {{{{" + "},\n  {".join(levels) + "}}},\n"


def write_weights(capability: str, fitted: list[Image]) -> None:
    heading = f"// Written by scripts/confidence/fit_{capability}.py.\n"
    text = heading + "".join(map(initializer, fitted))
    (SOURCE / capability / "confidence_weights.inc").write_text(text)
