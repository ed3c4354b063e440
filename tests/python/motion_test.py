"""Flow's confidence, frames between frames, and regions over time."""

import cellmat
import cv2
import numpy as np
import pytest

RANDOM = np.random.default_rng(3)
WIDE = cv2.resize(RANDOM.integers(0, 256, (30, 60, 3), np.uint8), None, fx=4, fy=4)
UNRELATED = RANDOM.integers(0, 256, (120, 160, 3), np.uint8)


def pan(shift):
    return WIDE[:, shift : shift + 160]


def test_flow_has_a_confidence_and_notices_a_cut():
    estimator = cellmat.FlowEstimator()
    result = estimator.compute_all(pan(0), pan(6))
    assert len(result) == 3
    assert np.median(result.confidence) > 230
    assert not result.is_cut
    confidence = np.ones((120, 160), np.uint8)
    estimator.next(UNRELATED, confidence=confidence)
    assert estimator.is_cut
    assert not confidence.any()


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.int16, np.float64])
def test_the_frame_between_has_the_frames_type(dtype):
    middle = cellmat.FrameInterpolator().compute(pan(0).astype(dtype), pan(8).astype(dtype), 0.25)
    assert middle.dtype == dtype
    assert abs(middle - pan(2).astype(float)).mean() < 1.5


def test_retiming_passes_frames_untouched_and_fills_the_duration():
    frames = list(cellmat.FrameInterpolator().retime((pan(5 * i) for i in range(4)), 60 / 24))
    assert len(frames) == 10
    assert (frames[5] == pan(10)).all()
    assert (frames[9] == pan(15)).all()
    assert abs(frames[3] - pan(6).astype(float)).mean() < 1.5


def test_means_leave_out_each_kind_of_invalid_pixel():
    segmenter = cellmat.SuperpixelSegmenter(num_superpixels=30)
    labels = segmenter.compute(pan(0))
    values = RANDOM.integers(1, 99, labels.shape)
    is_valid = (RANDOM.random(labels.shape) < 0.5) & (labels != 7)
    expected = [values[is_valid & (labels == i)].mean() if i != 7 else np.nan for i in range(30)]
    for dtype, invalid in ("f", -1), ("d", np.nan), ("f", np.inf), ("H", 0), ("h", -16):
        means = segmenter.means(np.where(is_valid, values, invalid).astype(dtype))
        np.testing.assert_allclose(means, expected, rtol=1e-6)
    flow = np.dstack([np.where(is_valid, values, 1e10), np.full(labels.shape, -1)])
    np.testing.assert_allclose(segmenter.means(flow)[:7], [(u, -1) for u in expected[:7]], 1e-6)
    assert segmenter.means(np.where(is_valid, 5, -17), invalid=-17)[0] == 5
    with pytest.raises(ValueError, match="the map"):
        segmenter.means(values[1:])


def test_a_density_may_have_any_of_stereos_invalid_pixels():
    segmenter = cellmat.SuperpixelSegmenter(num_superpixels=30)
    expected = segmenter.compute(pan(0), density=np.array([[3.0, 3.0, 9.0]]))
    for invalid in -1, -17, np.nan:
        assert (segmenter.compute(pan(0), density=np.array([[invalid, 3.0, 9]])) == expected).all()


def test_labels_age_until_a_cut():
    segmenter = cellmat.SuperpixelSegmenter(num_superpixels=30, temporal=True)
    for shift in 0, 3, 6:
        segmenter.compute(pan(shift))
    assert np.median(segmenter.ages) == 2
    segmenter.compute(UNRELATED)
    assert not segmenter.ages.any()
