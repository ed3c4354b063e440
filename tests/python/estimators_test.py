"""Stereo, flow and superpixels, against the truth of generated scenes."""

import cellmat
import cv2
import numpy as np
import pytest
from scenes import BOX, pair

LEFT, RIGHT, TRUTH = pair()


def test_stereo_finds_the_disparity_in_each_form():
    matcher = cellmat.StereoMatcher(min_disparity=-2, num_disparities=20, fill_occlusions=False)
    disparity, mask, picture = matcher.compute_all(LEFT, RIGHT)
    assert np.mean(abs(disparity - TRUTH) < 1) > 0.9
    assert np.array_equal(disparity == -3, mask == 0)
    assert np.array_equal(matcher.compute(LEFT, RIGHT), disparity)
    assert abs(matcher.compute_sixteenths(LEFT, RIGHT) / 16 - disparity).max() <= 1 / 32
    blue, _, red = picture[10, 30].astype(int)
    assert blue > red


def test_options_apply_after_the_preset_and_at_the_next_call():
    matcher = cellmat.StereoMatcher(rounds=3, preset="fast", record_energies=True)
    assert repr(matcher) == "StereoMatcher(preset='fast', rounds=3, record_energies=True)"
    for rounds in (3, 1):
        matcher.rounds = rounds
        matcher.compute(LEFT, RIGHT)
        assert matcher.energies()[-1][:2] == (0, rounds)


def test_rgb_order_gives_the_result_of_bgr_and_pictures_in_rgb():
    for cls, count in [
        (cellmat.StereoMatcher, 2),
        (cellmat.FlowEstimator, 2),
        (cellmat.SuperpixelSegmenter, 1),
    ]:
        views = [LEFT, RIGHT][:count]
        bgr = cls().compute_all(*views)
        rgb = cls(channel_order="rgb").compute_all(*(view[..., ::-1] for view in views))
        assert np.array_equal(rgb[0], bgr[0])
        assert np.array_equal(rgb.picture[..., ::-1], bgr.picture)


def test_flow_runs_from_the_first_frame_to_the_second():
    flow, mask, picture = cellmat.FlowEstimator().compute_all(LEFT, RIGHT)
    assert np.mean(np.hypot(flow[..., 0] + TRUTH, flow[..., 1]) < 0.5) > 0.8
    assert mask.mean() > 200
    assert not np.array_equal(
        cellmat.FlowEstimator().compute_all(LEFT, RIGHT, style="arrows").picture, picture
    )


def test_flow_on_video_equals_that_of_pairs():
    video, pairs = cellmat.FlowEstimator(), cellmat.FlowEstimator()
    assert not video.next(LEFT).any()
    assert np.array_equal(video.next(RIGHT), pairs.compute(LEFT, RIGHT))
    assert np.median(video.next(LEFT, direction="backward")[..., 0]) == pytest.approx(-3, abs=0.1)
    video.reset()
    assert not video.next(RIGHT).any()


def test_an_initial_flow_is_used_only_on_request():
    estimator = cellmat.FlowEstimator()
    fresh = estimator.compute(LEFT, RIGHT)
    truth = np.dstack([-TRUTH, 0 * TRUTH])
    assert np.array_equal(estimator.compute(LEFT, RIGHT, out=truth.copy()), fresh)
    assert not np.array_equal(estimator.compute(LEFT, RIGHT, initial=truth.astype(float)), fresh)
    with pytest.raises(ValueError, match=r"initial has the shape \(96, 160\)"):
        estimator.compute(LEFT, RIGHT, initial=TRUTH)


def test_stereo_reports_its_range_and_warns_of_swapped_views():
    matcher = cellmat.StereoMatcher()
    result = matcher.compute_all(LEFT, RIGHT)
    _, mask, _ = result
    assert result.report == matcher.report == (16, np.mean(mask > 0), (0, 255), "none", "")
    with pytest.warns(cellmat.StereoWarning, match="seem to be swapped"):
        assert np.mean(matcher.compute(RIGHT, LEFT) < 0) > 0.9


def test_a_disparity_with_invalid_pixels_serves_as_a_density():
    matcher = cellmat.StereoMatcher(num_disparities=8)
    with pytest.warns(cellmat.StereoWarning, match="above 7"):
        maps = matcher.compute(LEFT, RIGHT), matcher.compute_sixteenths(LEFT, RIGHT)
    segmenter = cellmat.SuperpixelSegmenter(num_superpixels=40)
    for disparity in maps:
        assert disparity.min() < 0
        labels = segmenter.compute(LEFT, density=disparity)
        unknown = np.where(disparity < 0, np.nan, disparity)
        assert np.array_equal(labels, segmenter.compute(LEFT, density=unknown))


@pytest.mark.parametrize("dtype", [np.uint16, np.int16, np.float32, np.float64])
def test_deep_colour_on_an_offset_scores_as_eight_bits(dtype):
    left, right = (view.astype(dtype) * 3 + 29300 for view in (LEFT, RIGHT))
    assert np.mean(abs(cellmat.StereoMatcher().compute(left, right) - TRUTH) <= 1) > 0.95
    estimator = cellmat.FlowEstimator()
    assert np.median(estimator.compute(left, right)[..., 0]) == pytest.approx(-3, abs=0.05)
    assert estimator.levels == pytest.approx((left.min(), left.max()), abs=150)


def test_views_that_do_not_fit_together_are_named():
    with pytest.raises(ValueError, match="left view is 160x96 but the right view is 160x95"):
        cellmat.StereoMatcher().compute(LEFT, RIGHT[1:])
    with pytest.raises(ValueError, match="first has the shape .* but second has"):
        cellmat.FlowEstimator().compute(LEFT, RIGHT[..., 0])
    with pytest.raises(TypeError, match="right is int32"):
        cellmat.StereoMatcher().compute(LEFT, RIGHT.astype(np.int32))
    with pytest.raises(ValueError, match="style is 'hsv'; it must be one of color, arrows"):
        cellmat.FlowEstimator().compute_all(LEFT, RIGHT, style="hsv")


def test_superpixels_are_described_as_numpy_would():
    segmenter = cellmat.SuperpixelSegmenter(num_superpixels=40)
    with pytest.raises(ValueError, match="call compute first"):
        segmenter.adjacency()
    labels = segmenter.compute(LEFT)
    segmenter.threads = 1  # The result outlives a move.
    centers, colors, areas = segmenter.regions(LEFT)
    assert segmenter.count == 40
    assert np.array_equal(areas, np.bincount(labels.ravel()))
    for label in range(40):
        inside = labels == label
        assert cv2.connectedComponents(inside.astype(np.uint8), connectivity=4)[0] == 2
        assert centers[label] == pytest.approx(np.argwhere(inside).mean(axis=0)[::-1], abs=1e-3)
        assert colors[label] == pytest.approx(LEFT[inside].mean(axis=0), abs=1e-3)

    across, down = np.diff(labels, axis=1) != 0, np.diff(labels, axis=0) != 0
    touching = np.vstack(
        [
            np.c_[labels[:, :-1][across], labels[:, 1:][across]],
            np.c_[labels[:-1][down], labels[1:][down]],
        ]
    )
    assert np.array_equal(segmenter.adjacency(), np.unique(np.sort(touching), axis=0))
    thin = np.pad(across, [(0, 0), (0, 1)]) | np.pad(down, [(0, 1), (0, 0)])
    assert np.array_equal(segmenter.contour_mask(thick=False), thin * 255)
    assert np.bincount(segmenter.absorb_small(LEFT, 400).ravel()).min() >= 400
    assert segmenter.count < 40


@pytest.mark.parametrize("dtype", [np.uint8, np.int64, np.float32, np.float64])
def test_superpixels_crowd_where_the_density_is_high(dtype):
    segmenter = cellmat.SuperpixelSegmenter(num_superpixels=200)
    labels = segmenter.compute(LEFT, density=TRUTH[::2, ::2].astype(dtype))
    assert len(np.unique(labels[BOX])) > 1.5 * len(np.unique(segmenter.compute(LEFT)[BOX]))
