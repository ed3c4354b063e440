"""The denoiser, and training it for a camera."""

import json

import cv2
import numpy as np
import pytest
from clips import error, image, images, probe, read, write

TILES = np.random.default_rng(1).integers(40, 210, (3, 6, 3)).repeat(32, axis=0).repeat(32, axis=1)
CLEAN = np.stack([TILES[:, 2 * i :][:, :128] for i in range(12)]).astype(np.uint8)
NOISY = (CLEAN + np.random.default_rng(2).normal(0.5, 9, CLEAN.shape)).astype(np.uint8)


@pytest.mark.parametrize("layout", ["yuv420p", "yuv422p10le", "gray", "bgr0"])
def test_a_video_is_cleaned_in_its_own_format(cellmat, layout):
    for name, frames in ("clean", CLEAN), ("noisy", NOISY):
        write(f"{name}.mkv", frames, f"-c:v ffv1 -pix_fmt {layout}")
    report = json.loads(cellmat("denoise noisy.mkv -o out.mkv --json"))
    assert report["frames"] == 12 and report["cuts"] == [] and report["findings"]["noise"] > 4
    assert probe("out.mkv", "stream=pix_fmt") == probe("noisy.mkv", "stream=pix_fmt")
    clean = read("clean.mkv")
    assert error(read("out.mkv"), clean) < 0.4 * error(read("noisy.mkv"), clean)


def test_numbered_files_are_a_video_and_one_image_is_scored(cellmat):
    for i in range(5):
        cv2.imwrite(f"in{i}.png", NOISY[i, ..., ::-1])
    cv2.imwrite("truth.png", CLEAN[4, ..., ::-1])
    cellmat("denoise in%d.png -o out%d.png")
    scores = json.loads(cellmat("denoise in4.png -o still.png --truth truth.png --json"))
    assert scores["denoised"]["mae"] == pytest.approx(error(image("still.png"), CLEAN[4]))
    assert error(image("out4.png"), CLEAN[4]) < 0.8 * scores["denoised"]["mae"]
    cellmat("denoise in%d.png -o same%d.png --strength 0")
    assert (images("same%d.png", range(5)) == NOISY[:5]).all()
    cellmat.refuses("denoise in0.png -o x.png --filter auto --strength 2", "leave out --filter")
    cellmat.refuses("denoise in0.png -o x.png --filtered-channels 1", "add --filter auto")
    cellmat.refuses("denoise in0.png -o x.png --bayer rggb", "a mosaic must be grey")


@pytest.mark.parametrize("material", ["--noisy noisy.mkv", "--pair clean.mkv noisy.mkv"])
def test_a_camera_is_learnt_with_its_stuck_pixels(cellmat, material):
    noisy = NOISY.copy()
    noisy[:, 50, 60] = 255
    write("noisy.mkv", noisy)
    write("clean.mkv", CLEAN)
    camera = json.loads(cellmat(f"train {material} -o camera.stackfilter --json"))["camera"]
    assert camera["stuck_pixels"] == 1 and camera["noise"] == pytest.approx(9, abs=1)
    assert camera["psnr"]["trained"] > camera["psnr"]["noisy"] + 2
    assert "camera.stuck_pixels: 1" in cellmat("inspect camera.stackfilter")
    cellmat("denoise noisy.mkv --filter camera.stackfilter -o out.mkv")
    assert error(read("out.mkv"), CLEAN) < 1.5
    assert error(read("out.mkv")[:, 50, 60], CLEAN[:, 50, 60]) < 8


def test_training_refuses_a_short_clip_and_flags_that_have_no_effect(cellmat):
    write("noisy.mkv", NOISY[:5])
    outcome = cellmat.run("train --noisy noisy.mkv -o camera.stackfilter")
    assert outcome.returncode == 1 and "at least 8 frames" in outcome.stderr
    cellmat.refuses(
        "train --noisy noisy.mkv --window 5x5 -o c.stackfilter", "--window has no effect"
    )
    cellmat.refuses("train --noisy noisy.mkv -o noisy.mkv", "noisy.mkv")
