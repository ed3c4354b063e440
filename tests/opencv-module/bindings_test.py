"""cv2.cellmat, as OpenCV generates it. scripts/test-opencv-tree runs this."""

import cv2
import numpy as np
import pytest

SHIFT = 5
WORLD = cv2.resize(
    np.random.default_rng(1).integers(9, 240, (40, 70, 3), np.uint8), None, fx=3, fy=3
)
FIRST, SECOND = WORLD[:, :-SHIFT], WORLD[:, SHIFT:]


def test_stereo_is_a_stereo_matcher():
    matcher = cv2.cellmat.StereoDLS_create(numDisparities=16, preset=cv2.cellmat.PRESET_FAST)
    assert isinstance(matcher, cv2.StereoMatcher)
    assert np.median(matcher.compute(FIRST, SECOND)) == SHIFT * 16
    assert np.median(matcher.createRightMatcher().compute(SECOND, FIRST)) == -SHIFT * 16
    _, mask = matcher.computeWithMask(FIRST, SECOND)
    assert mask.mean() > 200


def test_flow_is_a_dense_optical_flow():
    estimator = cv2.cellmat.OpticalFlowDLS_create()
    assert isinstance(estimator, cv2.DenseOpticalFlow)
    flow = estimator.calc(FIRST, SECOND, None)
    assert np.median(flow, axis=(0, 1)) == pytest.approx([-SHIFT, 0], abs=0.05)


def test_superpixels_have_slics_calls_and_their_own():
    spasm = cv2.cellmat.createSuperpixelSPASM(FIRST, region_size=20)
    spasm.iterate()
    count = spasm.getNumberOfSuperpixels()
    assert np.array_equal(np.unique(spasm.getLabels()), np.arange(count))
    assert np.array_equal(
        cv2.cellmat.SuperpixelSPASM_create(count).compute(FIRST), spasm.getLabels()
    )
    assert spasm.getLabelContourMask(thick_line=False).sum() < spasm.getLabelContourMask().sum()
    assert spasm.getStats(FIRST)[2].sum() == FIRST.shape[0] * FIRST.shape[1]


def test_a_filter_is_trained_stored_and_applied(tmp_path):
    assert np.array_equal(
        cv2.cellmat.StackFilter_create("median3x3").apply(WORLD), cv2.medianBlur(WORLD, 3)
    )
    noisy = np.where(np.random.default_rng(2).random(WORLD.shape) < 0.1, np.uint8(255), WORLD)
    trainer = cv2.cellmat.StackFilterTrainer_create("3x3")
    trainer.add(WORLD, noisy)
    trainer.train().toFile(path := str(tmp_path / "my.stackfilter"))
    denoised = cv2.cellmat.StackFilter_fromFile(path).apply(noisy)
    assert cv2.PSNR(denoised, WORLD) > cv2.PSNR(cv2.medianBlur(noisy, 3), WORLD)


def test_settings_survive_a_file_and_bad_ones_raise(tmp_path):
    cv2.cellmat.StereoDLS_create(-3, 40).save(path := str(tmp_path / "stereo.yml"))
    matcher = cv2.cellmat.StereoDLS_create()
    storage = cv2.FileStorage(path, cv2.FILE_STORAGE_READ)
    matcher.read(storage.getFirstTopLevelNode())
    assert (matcher.getMinDisparity(), matcher.getNumDisparities()) == (-3, 40)
    with pytest.raises(cv2.error, match="blockSize is -4"):
        matcher.setBlockSize(-4)
