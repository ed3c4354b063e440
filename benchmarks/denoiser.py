#!/usr/bin/python3
"""Scores the denoiser beside FFmpeg's and OpenCV's filters, on video and on stills.

It prints tables as cellmat-benchmark does, and needs the Python package, ffmpeg and opencv-doc.
"""

import argparse
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

import cellmat
import cv2
import numpy as np
from motion import PRESETS, Image, clips_in, grey, table, timed

FRAMES = 20
random = np.random.default_rng(1)


def psnr(results: Iterable[Image], truths: Iterable[Image]) -> float:
    return float(np.mean([min(cv2.PSNR(*pair), 60) for pair in zip(results, truths, strict=True)]))


def grainy(image: Image, deviation: float | Image) -> Image:
    return np.asarray((image + random.normal(0.5, deviation, image.shape)).clip(0, 255), np.uint8)


def ffmpeg(frames: Image, graph: str) -> Image:
    raw = "-f rawvideo -pix_fmt gray"
    size = f"{frames.shape[2]}x{frames.shape[1]}"
    command = f"ffmpeg -v error -filter_threads 1 {raw} -s {size} -i - -vf {graph} {raw} -"
    output = subprocess.run(
        command.split(), input=frames.tobytes(), capture_output=True, check=True
    )
    return np.frombuffer(output.stdout, np.uint8).reshape(frames.shape)


def peers(sigma: float) -> Iterator[str]:
    yield from (f"nlmeans=s={k * sigma}" for k in (0.6, 0.8))
    yield from (f"hqdn3d={a * sigma}:0:{b * sigma}:0" for a in (1, 1.6, 2.4) for b in (1, 2))
    for a, b in (4, 8), (5, 14):
        yield f"atadenoise=0a={min(a * sigma / 255, 0.3)}:0b={b * sigma / 255}:s=9"


def cleaned(denoiser: cellmat.Denoiser, frames: Iterable[Image]) -> list[Image]:
    return list(denoiser.apply_video(frames))


def video(clips: dict[str, Image]) -> Iterator[list[str]]:
    times = []
    for sigma in 10, 20:
        gains = []
        for name, clean in clips.items():
            noisy = grainy(clean, sigma)
            runs = [timed(partial(ffmpeg, noisy, graph), 1) for graph in peers(sigma)]
            best = max(psnr(frames, clean) for frames, _ in runs)
            ours = [
                timed(partial(cleaned, cellmat.Denoiser(preset=p, threads=1), noisy), 3)
                for p in PRESETS
            ]
            gains.append([psnr(frames, clean) - best for frames, _ in ours])
            idle = timed(partial(ffmpeg, noisy, "null"))[1]
            times.append([min(runs[0][1], runs[1][1]) - idle, *(seconds for _, seconds in ours)])
            yield [f"{name}, {sigma}", f"{best:.2f}", *(f"{gain:+.2f}" for gain in gains[-1])]
        yield [f"Mean, {sigma}", "", *(f"{gain:+.2f}" for gain in np.mean(gains, axis=0))]
    total = np.sum(times, axis=0)
    yield ["Time / nlmeans", "1.000", *(f"{each / total[0]:.3f}" for each in total[1:])]


def switching_median(noisy: Image) -> Image:
    result = noisy
    for side in 3, 5, 7:
        result = np.where((result == 0) | (result == 255), cv2.medianBlur(noisy, side), result)
    return result


def stills(data: Path, clips: dict[str, Image]) -> Iterator[list[str]]:
    def row(
        name: str, pairs: list[tuple[Image, Image]], peer: Callable[[Image], Image]
    ) -> list[str]:
        methods = [peer, *(cellmat.Denoiser(preset=preset, threads=1).apply for preset in PRESETS)]
        runs = [[timed(partial(method, noisy)) for noisy, _ in pairs] for method in methods]
        scores = [psnr([each for each, _ in run], [clean for _, clean in pairs]) for run in runs]
        seconds = [sum(each for _, each in run) for run in runs]
        ratio = "" if peer is np.copy else f"{seconds[2] / seconds[0]:.3f}"
        return [name, *(f"{score:.2f}" for score in scores), ratio]

    def spoilt(noise: str) -> list[tuple[Image, Image]]:
        return [
            (cellmat.add_noise(each, noise, seed=i), each) for i, each in enumerate(photographs)
        ]

    def read(pattern: str, flags: int = cv2.IMREAD_COLOR) -> list[Image]:
        return [cv2.imread(str(path), flags) for path in sorted(data.glob("denoise/" + pattern))]

    photographs = read("bsd68/*", cv2.IMREAD_GRAYSCALE)
    shots = list(zip(read("camera/*/noisy.jpg"), read("camera/*/clean.jpg"), strict=True))
    yield row("Real cameras; bilateral", shots, lambda x: cv2.bilateralFilter(x, 9, 30, 3))
    yield row(
        "gaussian:15; non-local means",
        spoilt("gaussian:15"),
        lambda x: cv2.fastNlMeansDenoising(x, None, 12, 5, 21),
    )
    yield row(
        "The same and impulse:0.05; median",
        spoilt("gaussian:15+impulse:0.05"),
        lambda x: cv2.medianBlur(x, 3),
    )
    for share in 0.1, 0.3, 0.5, 0.7:
        yield row(
            f"salt-pepper:{share}; switching median",
            spoilt(f"salt-pepper:{share}"),
            switching_median,
        )
    for name, images in ("bsd68", photographs), ("kodak", read("kodak/*")):
        yield row(f"Clean {name}; a copy", [(each, each) for each in images], np.copy)
    footage = [
        [psnr(cleaned(cellmat.Denoiser(preset=p), clip), clip) for clip in clips.values()]
        for p in PRESETS
    ]
    yield ["Clean footage; a copy", "60.00", *(f"{np.mean(each):.2f}" for each in footage), ""]


def filmed(clean: Image, stuck: Image) -> Image:
    """With shot and read noise, both blurred, and stuck pixels wherever `stuck` is not negative."""
    noise = cv2.GaussianBlur(random.normal(0, 1, clean.shape), (0, 0), 0.7)
    noisy = (clean + noise / noise.std() * np.sqrt(0.6 * clean + 16) + 0.5).clip(0, 255)
    return np.where(stuck >= 0, stuck, noisy).astype(np.uint8)


def training(clips: dict[str, Image], command: Path) -> Iterator[list[str]]:
    for name, clean in clips.items():
        if len(clean) < FRAMES:
            continue
        is_stuck = random.random(clean[0].shape) < 0.0005
        stuck = np.where(is_stuck, random.choice([0, 200, 255], is_stuck.shape), -1)
        seen, unseen = ([filmed(frame, stuck) for frame in part] for part in (clean, clean[::-1]))
        scores = [psnr(unseen, clean[::-1]), psnr(cleaned(cellmat.Denoiser(), unseen), clean[::-1])]
        with tempfile.TemporaryDirectory() as folder:
            for i, frames in enumerate(zip(clean, seen, strict=True)):
                for kind, frame in zip("cn", frames, strict=True):
                    cv2.imwrite(f"{folder}/{kind}{i}.png", frame)
            for material in "--noisy n%d.png", "--pair c%d.png n%d.png":
                line = [
                    str(command.resolve()),
                    "train",
                    *material.split(),
                    "-o",
                    "camera.stackfilter",
                ]
                subprocess.run(line, cwd=folder, capture_output=True, check=True)
                denoiser = cellmat.Denoiser.load(f"{folder}/camera.stackfilter")
                scores.append(psnr(cleaned(denoiser, unseen), clean[::-1]))
        yield [name, *(f"{score:.2f}" for score in scores)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("command", type=Path, help="the cellmat program")
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    greys = {
        name: np.stack([grey(frame) for frame in clip])
        for name, clip in clips_in(arguments.data, FRAMES).items()
    }
    table("The denoiser on video", ["Clip, deviation", "Best peer, dB", *PRESETS], video(greys))
    table(
        "The denoiser on stills",
        ["Noise; peer", "Peer, dB", *PRESETS, "Time / peer"],
        stills(arguments.data, greys),
    )
    table(
        "Training for a camera",
        ["Clip", "Noisy, dB", "Untrained", "From noisy frames", "From pairs"],
        training(greys, arguments.command),
    )
