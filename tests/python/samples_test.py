"""The samples and the manual's code, run as a user would run them."""

import re
import subprocess
import sys
from pathlib import Path

import cellmat
import cv2
import numpy as np
import pytest
from scenes import BOX, pair

ROOT = Path(__file__).parents[2]
LEFT, RIGHT, TRUTH = pair()


@pytest.fixture(autouse=True)
def images(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cv2.imwrite("left.png", LEFT)
    cv2.imwrite("right.png", RIGHT)


def run(sample, *arguments):
    subprocess.run([sys.executable, ROOT / "samples/python" / sample, *arguments], check=True)


def test_pair_draws_four_panels():
    run("pair.py", "left.png", "right.png", "out.png", "--num-disparities", "16")
    picture = cv2.imread("out.png").astype(int)
    assert picture.shape == (192, 320, 3)
    for panel in (picture[:96, 160:], picture[96:, :160]):
        assert abs(np.median(panel[BOX], axis=(0, 1)) - np.median(panel, axis=(0, 1))).max() > 50


def test_train_writes_a_filter_that_denoises():
    run("train.py", "left.png", "right.png", "-o", "my.stackfilter")
    noisy = cellmat.add_noise(LEFT, "impulse:0.1", seed=9)
    denoised = cellmat.StackFilter.load("my.stackfilter").apply(noisy)
    assert cv2.PSNR(denoised, LEFT) > cv2.PSNR(noisy, LEFT) + 8


def test_the_manuals_code_runs():
    names = {}
    for block in re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.S):
        exec(block, names)
    assert np.mean(abs(names["disparity"] - TRUTH) < 1) > 0.9
