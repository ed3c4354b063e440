"""cellmat.cv, in code that was written for OpenCV's classes."""

import cellmat
import cv2
import numpy as np
import pytest
from scenes import BOX, pair

LEFT, RIGHT, TRUTH = pair()


@pytest.mark.parametrize("create", [cv2.StereoSGBM_create, cellmat.cv.StereoDLS_create])
def test_stereo_code_runs_on_both(create):
    matcher = create(minDisparity=1, numDisparities=32)
    matcher.setNumDisparities(16)
    matcher.setBlockSize(5)
    matcher.setDisp12MaxDiff(1)
    disparity = matcher.compute(LEFT, RIGHT)
    assert (disparity.dtype, matcher.getMinDisparity()) == (np.int16, 1)
    assert np.mean(abs(disparity / 16 - TRUTH)[:, 20:] <= 1) > 0.85
    matcher.setSpeckleWindowSize(5000)
    matcher.setSpeckleRange(1)
    assert np.median(matcher.compute(LEFT, RIGHT, disparity)[BOX]) == 0


def test_the_right_matcher_feeds_the_wls_filter():
    matcher = cellmat.cv.StereoDLS_create(0, 16)
    right = matcher.createRightMatcher().compute(RIGHT, LEFT)
    wls = cv2.ximgproc.createDisparityWLSFilterGeneric(True)
    filtered = wls.filter(matcher.compute(LEFT, RIGHT), LEFT, None, right)
    assert matcher.getMinDisparity() == 0
    assert np.mean(abs(filtered / 16 - TRUTH) <= 1) > 0.85


@pytest.mark.parametrize("create", [cv2.DISOpticalFlow_create, cellmat.cv.OpticalFlowDLS_create])
def test_flow_code_runs_on_both(create):
    estimator = create()
    flow = estimator.calc(LEFT[..., 1].copy(), RIGHT[..., 1].copy(), None)
    estimator.collectGarbage()
    assert np.median(flow, axis=(0, 1)) == pytest.approx([-3, 0], abs=0.3)


def test_a_reused_flow_is_initial_only_on_request():
    estimator = cellmat.cv.OpticalFlowDLS_create()
    fresh = estimator.calc(LEFT, RIGHT, None)
    assert np.array_equal(estimator.calc(LEFT, RIGHT, fresh.copy()), fresh)
    estimator.setUseInitialFlow(True)
    assert not np.array_equal(estimator.calc(LEFT, RIGHT, fresh.copy()), fresh)


@pytest.mark.parametrize(
    "create", [cv2.ximgproc.createSuperpixelSLIC, cellmat.cv.createSuperpixelSPASM]
)
def test_superpixel_code_runs_on_both(create):
    segmenter = create(LEFT, region_size=16)
    segmenter.iterate(10)
    segmenter.enforceLabelConnectivity(min_element_size=25)
    labels = segmenter.getLabels()
    assert labels.max() + 1 == segmenter.getNumberOfSuperpixels() == pytest.approx(60, abs=15)
    assert set(np.unique(segmenter.getLabelContourMask(thick_line=False))) == {0, 255}


def test_choices_are_numbers_and_other_methods_are_missing():
    matcher = cellmat.cv.StereoDLS_create(preset=cellmat.cv.PRESET_REFERENCE)
    assert matcher.getModel() == cellmat.cv.StereoDLS.MODEL_PUBLISHED
    with pytest.raises(ValueError, match="preset is 9; it must be from 0 to 3"):
        matcher.setPreset(9)
    with pytest.raises(ValueError, match="blockSize is -1"):
        matcher.setBlockSize(blockSize=-1)
    assert "setDisp12MaxDiff" in dir(matcher)
    right = matcher.createRightMatcher()
    right.setPreset(cellmat.cv.PRESET_FAST)
    assert right.getModel() == cellmat.cv.StereoDLS.MODEL_ROBUST
    with pytest.raises(AttributeError, match="setP3"):
        matcher.setP3(200)


def test_no_peers_argument_is_read_as_something_else():
    cv = cellmat.cv
    matcher = cv.StereoDLS_create(0, 16, 3, 72, 288)
    assert (matcher.getPreset(), matcher.getBlockSize(), matcher.getP2()) == (1, 3, 288)
    assert cv.StereoDLS_create(0, 16, cv.PRESET_FAST).getPreset() is cv.PRESET_FAST
    matcher = cv.StereoDLS_createBM(32, 9)
    assert (matcher.getMinDisparity(), matcher.getNumDisparities()) == (0, 32)
    medium = cv2.DISOPTICAL_FLOW_PRESET_MEDIUM
    assert cv.OpticalFlowDLS_create(medium).getPreset() is cv.PRESET_BALANCED
    assert cv.OpticalFlowDLS_create(cv.PRESET_QUALITY).getPreset() is cv.PRESET_QUALITY
    for arguments in [(16,), (cv2.ximgproc.SLICO, 16), (cv2.ximgproc.SLIC, 16, 10.0)]:
        assert cv.createSuperpixelSPASM(LEFT, *arguments).getNumberOfSuperpixels() == 60
    with pytest.raises(ValueError, match="SLIC's algorithm or a region size"):
        cv.createSuperpixelSPASM(LEFT, cv2.ximgproc.SLICO)


@pytest.mark.parametrize(
    ("create", "kept"),
    [(cellmat.cv.StereoDLS_create, True), (cellmat.cv.StereoDLS_createBM, False)],
)
def test_the_speckle_range_counts_what_the_peers_does(create, kept):
    matcher = create()
    matcher.setSpeckleWindowSize(5000)
    matcher.setSpeckleRange(16)
    assert (np.median(matcher.compute(LEFT, RIGHT)[BOX]) > 0) == kept
    assert matcher.getNumDisparities() == 16


def test_each_constant_selects_the_choice_of_its_name():
    checked = 0
    for made in (cellmat.cv.StereoDLS_create(), cellmat.cv.createSuperpixelSPASM(pair()[0])):
        for option, info in made._inner._options.describe().items():
            for index, choice in enumerate(info.choices):
                name = f"{option}_{choice}".upper().replace("-", "_")
                assert getattr(made, name, getattr(cellmat.cv, name, None)) == index, name
                checked += 1
    assert checked > 20


def test_speckles_are_removed_as_opencv_does():
    random = np.random.default_rng(1)
    for area, step in (1, 0), (4, 16), (30, 16), (300, 32), (10**6, 48):
        disparity = 16 * random.integers(-1, 6, (41, 70), np.int16)[:, :57]
        expected = cv2.filterSpeckles(disparity.copy(), -16, area, step)[0]
        cellmat._core.remove_speckles(disparity, -16, area, step)
        assert np.array_equal(disparity, expected)
