"""Trains the filters that "auto" chooses from. scripts/train-built-ins runs it.

Its arguments are a folder and some photographs. It reads impulse.stackfilter in that folder, and
writes auto.repertoire there.
"""

import random
import struct
import sys
import tempfile
import zlib
from pathlib import Path
from typing import Any

import cellmat
import cv2
import numpy as np
from numpy.typing import NDArray

Image = NDArray[Any]

SMALL = "3x3"
LARGE = "diamond13"
# For each kind of impulses and each share in thousandths, the window and the number of stages. The
# small window is ten times as fast. The filters for pepper are those for salt, turned over.
LADDERS = {
    "random": {
        2: (SMALL, 1),
        10: (SMALL, 2),
        20: (SMALL, 3),
        50: (SMALL, 3),
        100: (SMALL, 2),
        200: (LARGE, 3),
        320: (LARGE, 5),
        500: (LARGE, 6),
    },
    "salt-pepper": {
        10: (SMALL, 2),
        35: (SMALL, 3),
        100: (SMALL, 4),
        200: (SMALL, 6),
        320: (LARGE, 5),
        450: (LARGE, 6),
        550: (LARGE, 7),
        680: (LARGE, 8),
    },
    "salt": {10: (SMALL, 2), 100: (SMALL, 3), 200: (SMALL, 4), 400: (SMALL, 5)},
}
# From this share of salt and pepper on, the colour of the paper says more than the strokes do.
DENSE = 450
# A filter also serves somewhat larger shares than its own, so it learns from these multiples.
SPREAD = (0.9, 1.25)
MOST_EXCESS = 0.04
# The blurs that make smooth pictures of the photographs, in pixels.
BLURS = (1.2, 2.5)
# The scale of OpenCV's font, the width of its strokes, and whether they are antialiased.
PLAIN, SOFT = cv2.LINE_8, cv2.LINE_AA
THIN_FACES = [(0.3, 1, PLAIN), (0.6, 1, PLAIN), (0.7, 2, PLAIN), (1.0, 2, PLAIN), (1.5, 4, PLAIN)]
BOLD_FACES = [(0.8, 2, SOFT), (1.3, 3, SOFT), (1.2, 3, PLAIN), (1.8, 5, PLAIN), (3.0, 12, PLAIN)]
PAGE_SIDE = 384
# The deviations of heavy grain, and the shares of random impulses that have a filter for it.
GRAINS = (18, 28)
GRAINY = (200, 320, 500)


def page(tone: tuple[int, int], face: tuple[float, int, int]) -> Image:
    """Random text above, and lines at random slants below."""
    (paper, ink), (scale, width, line_type) = tone, face
    draw = random.Random(f"{paper} {scale} {line_type}").random
    sheet = np.full((PAGE_SIDE, PAGE_SIDE), paper, np.uint8)
    foot = PAGE_SIDE * 3 // 4
    for y in range(int(28 * scale), foot, int(36 * scale)):
        words = "".join(chr(33 + int(90 * draw())) for _ in range(60))
        cv2.putText(sheet, words, (2, y), cv2.FONT_HERSHEY_SIMPLEX, scale, [ink], width, line_type)
    for _ in range(12):
        ends = [(int(PAGE_SIDE * draw()), y) for y in (foot, PAGE_SIDE - 1)]
        cv2.line(sheet, ends[0], ends[1], [ink], width, line_type)
    return sheet


def subjects(impulses: str, thousandths: int, photos: list[Image]) -> dict[str, list[Image]]:
    tones = [(255, 0), (210, 50) if impulses == "random" else (0, 255)]
    images = {
        # At half the size they have finer detail.
        "photo": photos + [photo[::2, ::2] for photo in photos],
        "bold": [page(tone, face) for tone in tones for face in BOLD_FACES],
        "thin": [page(tone, face) for tone in tones for face in THIN_FACES],
    }
    if impulses == "random":
        images["smooth"] = [cv2.GaussianBlur(p, (0, 0), blur) for p in photos for blur in BLURS]
        if thousandths in GRAINY:
            images["grainy"] = photos
    if impulses == "salt-pepper" and thousandths >= DENSE:
        del images["thin"]
        images["paper"] = [page((255, 0), face) for face in THIN_FACES + BOLD_FACES]
    return images


def spoiled(image: Image, impulses: str, share: float, seed: int) -> Image:
    if impulses == "random":
        return cellmat.add_noise(image, f"impulse:{share}", seed=seed)
    if impulses == "salt-pepper":
        return cellmat.add_noise(image, f"salt-pepper:{share}", seed=seed)
    salted: Image = cellmat.add_noise(image, f"salt-pepper:{2 * share}", seed=seed)
    return np.where(salted == 255, salted, image)


def without_record(file: bytes) -> bytes:
    """A filter file, cut after its stages. docs/filter-file.md has the layout."""
    end = 17
    for _ in range(file[16]):
        end += 1 + 3 * file[end] + 3
        end += 4 + struct.unpack_from("<I", file, end)[0]
    body = file[:12] + struct.pack("<I", end + 4) + file[16:end]
    return body + struct.pack("<I", zlib.crc32(body))


def trained(
    images: list[Image], impulses: str, subject: str, share: float, shape: tuple[str, int]
) -> bytes:
    window, stages = shape
    trainer = cellmat.StackTrainer(
        window,
        stages=stages,
        gate="auto" if impulses == "random" else "extremes",
        symmetry="geometric" if impulses == "salt" or subject == "paper" else "full",
    )
    for i, image in enumerate(images):
        for j, multiple in enumerate(SPREAD):
            amount = min(share * multiple, share + MOST_EXCESS)
            seed, under = len(SPREAD) * i + j, image
            if subject == "grainy":
                under = cellmat.add_noise(image, f"gaussian:{GRAINS[j]}", seed=1000 + seed)
            trainer.add(image, spoiled(under, impulses, amount, seed))
    with tempfile.TemporaryDirectory() as folder:
        trainer.train().save(Path(folder) / "filter")
        return without_record((Path(folder) / "filter").read_bytes())


def main() -> None:
    folder = Path(sys.argv[1])
    photos = [cv2.imread(path, cv2.IMREAD_GRAYSCALE) for path in sys.argv[2:]]
    repertoire = b""
    for impulses, ladder in LADDERS.items():
        for thousandths, shape in ladder.items():
            for subject, images in subjects(impulses, thousandths, photos).items():
                if (impulses, subject, thousandths) == ("random", "photo", 100):
                    contents = (folder / "impulse.stackfilter").read_bytes()
                else:
                    contents = trained(images, impulses, subject, thousandths / 1000, shape)
                heading = f"{impulses} {subject} {thousandths} {len(contents)}\n"
                print(heading, end="", flush=True)
                repertoire += heading.encode() + contents
    (folder / "auto.repertoire").write_bytes(repertoire)


if __name__ == "__main__":
    main()
