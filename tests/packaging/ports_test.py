"""OpenCV's own samples, from Debian's opencv-doc, with one line changed."""

import shutil
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
from conftest import run

EXAMPLES = Path("/usr/share/doc/opencv-doc/examples")
DISPARITY = 24

# In place of windows, the samples' pictures are saved, and Escape is pressed at the third.
CPP_PRELUDE = """
#include <opencv2/cellmat.hpp>
#include <opencv2/highgui.hpp>
#include <opencv2/imgcodecs.hpp>
#define imshow(name, picture) cv::imwrite(std::string(name) + ".tiff", picture)
#define waitKey(...) [] { static int calls; return ++calls < 3 ? -1 : 27; }()
"""
PYTHON_PRELUDE = """
import cellmat, cv2, numpy
keys = iter([-1, ord("3"), 27])
cv2.imshow, cv2.waitKey = numpy.save, lambda *_: next(keys)
cv2.destroyAllWindows = lambda: None
"""


def ported(sample, old, new, prelude, folder):
    text = (EXAMPLES / sample).read_text().replace("from __future__ import print_function", "")
    assert text.count(old) == 1
    copy = folder / Path(sample).name
    copy.write_text(prelude + text.replace(old, new))
    return copy


@pytest.fixture
def footage(tmp_path):
    """Frames in which everything moves left by DISPARITY pixels."""
    random = np.random.default_rng(1)
    layers = (random.integers(0, 80, (200 // s, 600 // s, 3), np.uint8) for s in (2, 6, 18))
    world = sum(cv2.resize(layer, (600, 200)) for layer in layers)
    for i in range(5):
        cv2.imwrite(str(tmp_path / f"{i}.png"), world[:, i * DISPARITY :][:, :480])
    return tmp_path


@pytest.mark.parametrize(
    ("algorithm", "old", "new"),
    [
        ("sgbm", "StereoSGBM::create", "cellmat::StereoDLS::create"),
        ("bm", "StereoBM::create", "cellmat::StereoDLS::createBM"),
    ],
)
def test_stereo_match_in_cpp(algorithm, old, new, footage, flags_of):
    source = ported("cpp/stereo_match.cpp", old, new, CPP_PRELUDE, footage)
    run("c++", source, "-o", footage / "port", *flags_of("opencv-cellmat"))
    options = f"--algorithm={algorithm} --max-disparity=64 --blocksize=21 --no-display -o=d.png"
    run("./port", "0.png", "1.png", *options.split(), cwd=footage)
    # Unlike the peers', the result reaches the left border.
    levels = cv2.imread(str(footage / "d.png"), 0)
    assert np.mean(abs(levels * (64 / 255) - DISPARITY) < 1) > 0.99


def test_dis_in_cpp(footage, flags_of):
    old, new = "= DISOpticalFlow::create", "= cellmat::OpticalFlowDLS::create"
    prelude = (
        CPP_PRELUDE + '#define split(flow, uv) split(flow, uv); printf("%f ", mean(flow)[0])\n'
    )
    source = ported("cpp/dis_opticalflow.cpp", old, new, prelude, footage)
    run("c++", source, "-o", footage / "port", *flags_of("opencv-cellmat"))
    motions = run("./port", "%d.png", cwd=footage).split()
    assert list(map(float, motions)) == pytest.approx([-DISPARITY] * 2, abs=0.2)


def test_stereo_match_in_python(footage, paths):
    old, new = "cv.StereoSGBM_create", "cellmat.cv.StereoDLS_create"
    sample = ported("python/stereo_match.py", old, new, PYTHON_PRELUDE, footage)
    # It halves the views, and shows the range from 16 to 112 as 0 to 1.
    shutil.copy(footage / "0.png", footage / "aloeL.jpg")
    shutil.copy(footage / "2.png", footage / "aloeR.jpg")
    run(sys.executable, sample, cwd=footage, **paths)
    assert np.mean(abs(np.load(footage / "disparity.npy") * 96 + 16 - DISPARITY) < 1) > 0.99


def test_dis_in_python(footage, paths):
    old, new = "cv.DISOpticalFlow.create", "cellmat.cv.OpticalFlowDLS.create"
    prelude = f"{PYTHON_PRELUDE}import sys; sys.path.append('{EXAMPLES}/python')\n"
    sample = ported("python/dis_opt_flow.py", old, new, prelude, footage)
    sample.write_text(sample.read_text().replace("draw_flow(gray, flow))", "flow)"))
    run(sys.executable, sample, "%d.png", cwd=footage, **paths)
    assert np.load(footage / "flow.npy").mean((0, 1)) == pytest.approx((-DISPARITY, 0), abs=0.2)
