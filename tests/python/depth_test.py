"""Rectifying and depth, against OpenCV's lens models."""

import json
import pickle

import cellmat
import cv2
import numpy as np
import pytest
from scenes import pair, texture

WIDTH, HEIGHT = 320, 200
MATRICES = [
    np.array([[250, 0, 162], [0, 252, 97], [0, 0, 1.0]]),
    np.array([[255, 0, 155], [0, 254, 104], [0, 0, 1.0]]),
]
LENSES = {
    "pinhole": [-0.25, 0.08, 0.002, -0.001, -0.01],
    "rational": [0.4, 0.1, 0.002, -0.001, 0.02, 0.7, 0.15, 0.03],
    "fisheye": [0.05, -0.02, 0.01, -0.002],
}
ROTATION = cv2.Rodrigues(np.array([0.02, -0.03, 0.015]))[0]
TRANSLATION = np.array([-0.1, 0.003, 0.002])


def write_rig(path, lens, **more):
    def camera(k):
        focus = {"fx": k[0, 0], "fy": k[1, 1], "cx": k[0, 2], "cy": k[1, 2]}
        return {"lens": lens, **focus, "distortion": LENSES[lens]}

    rig = {"format": "cellmat-rig", "version": 1, "width": WIDTH, "height": HEIGHT}
    rig |= {"left": camera(MATRICES[0]), "right": camera(MATRICES[1])}
    rig |= {"rotation": ROTATION.ravel().tolist(), "translation": TRANSLATION.tolist()}
    path.write_text(json.dumps(rig | more))
    return path


def frames_of_a_wall(lens, distance):
    """The wall faces the left camera."""
    wall = texture(600, 800)
    pixels = np.indices((WIDTH, HEIGHT), float).T.reshape(-1, 1, 2)
    model = cv2.fisheye if lens == "fisheye" else cv2
    for matrix, turn, shift in zip(
        MATRICES, (np.eye(3), ROTATION), (np.zeros(3), TRANSLATION), strict=True
    ):
        rays = model.undistortPoints(pixels, matrix, np.array(LENSES[lens]))[:, 0]
        rays, eye = np.c_[rays, np.ones(len(rays))] @ turn, -shift @ turn
        hits = eye + rays * (distance - eye[2]) / rays[:, 2:]
        places = hits[:, :2] * 220 / distance + (400, 300)
        places = places.reshape(HEIGHT, WIDTH, 2).astype(np.float32)
        yield cv2.remap(wall, places, None, cv2.INTER_CUBIC)


@pytest.mark.parametrize("lens", LENSES)
def test_the_rectified_view_is_opencvs(lens, tmp_path):
    size, none = (WIDTH, HEIGHT), np.zeros(5)
    turn = cv2.stereoRectify(MATRICES[0], none, MATRICES[1], none, size, ROTATION, TRANSLATION)[0]
    ideal = {"focal": 190, "cx": 150, "cy": 100, "offset": 0, "rotation": turn.ravel().tolist()}
    rig = write_rig(tmp_path / "rig.json", lens, rectified=ideal)
    result = cellmat.StereoMatcher(calibration=rig).compute_all(*frames_of_a_wall(lens, 1))
    frame = next(frames_of_a_wall(lens, 1))

    x, y = (cv2.fisheye if lens == "fisheye" else cv2).initUndistortRectifyMap(
        MATRICES[0],
        np.array(LENSES[lens]),
        turn,
        np.array([[190, 0, 150], [0, 190, 100], [0, 0, 1.0]]),
        size,
        cv2.CV_32F,
    )
    expected = cv2.remap(frame, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    beyond = np.maximum(abs(x - 159.5) - WIDTH / 2, abs(y - 99.5) - HEIGHT / 2)
    assert cv2.absdiff(result.rectified, expected)[beyond < -0.1].max() <= 3
    assert (beyond > 0.1).mean() > 0.05
    assert not result.rectified[beyond > 0.1].any()
    assert (result.disparity[beyond > 0.1] == -1).all()
    assert np.isnan(result.depth[beyond > 0.1]).all()
    assert result.geometry == pytest.approx((190, np.linalg.norm(TRANSLATION), 150, 100, 0))


@pytest.mark.parametrize("lens", LENSES)
def test_a_wall_is_flat_and_at_its_distance_at_any_scale(lens, tmp_path):
    matcher = cellmat.StereoMatcher(calibration=str(write_rig(tmp_path / "rig.json", lens)))
    frames = list(frames_of_a_wall(lens, 1.2))
    for scale in 1, 0.75:
        result = matcher.compute_all(*(cv2.resize(f, None, fx=scale, fy=scale) for f in frames))
        points = result.points()[~np.isnan(result.depth)]
        assert len(points) > 0.7 * result.depth.size
        normal = np.linalg.lstsq(points, np.ones(len(points)), rcond=None)[0]
        assert 1 / np.linalg.norm(normal) == pytest.approx(1.2, rel=0.005)
        assert np.percentile(abs(points @ normal - 1), 90) < 0.01
        assert result.report.drift == (0, 0, 0)


def test_depth_has_a_unit_and_a_limit(tmp_path):
    frames = list(frames_of_a_wall("pinhole", 1.2))
    rig = write_rig(tmp_path / "rig.json", "pinhole")
    matcher = pickle.loads(pickle.dumps(cellmat.StereoMatcher(calibration=rig)))
    metres = matcher.compute_depth(*frames)
    assert (
        abs(matcher.compute_depth(*frames, np.uint16) - np.nan_to_num(metres) * 1000).max() < 0.51
    )
    matcher.set(depth_unit=0.01, max_depth=1.2)
    expected = np.where(metres <= np.float32(1.2), metres * 100, 0)
    assert 0.1 < (expected > 0).mean() < 0.7
    assert abs(matcher.compute_depth(*frames, np.uint16) - expected).max() < 0.51


def test_what_needs_a_calibration_says_so(tmp_path):
    left, right, _ = pair()
    matcher = cellmat.StereoMatcher(calibration=None)
    assert matcher.compute_all(left, right).depth is None
    with pytest.raises(ValueError, match="depth needs a calibration"):
        matcher.compute_depth(left, right)
    with pytest.raises(ValueError, match="only if there is a calibration"):
        cellmat.StereoMatcher(max_depth=3)
    with pytest.raises(OSError, match="No such file"):
        matcher.calibration = tmp_path / "absent.json"
    matcher.calibration = write_rig(tmp_path / "rig.json", "pinhole")
    with pytest.raises(ValueError, match="160x96 but the calibration is for 320x200"):
        matcher.compute(left, right)


def test_the_confidence_picks_the_pixels_that_have_a_depth(tmp_path):
    frames = list(frames_of_a_wall("pinhole", 1.2))
    frames[1][60:140, 100:200] = texture(80, 100)
    matcher = cellmat.StereoMatcher(calibration=write_rig(tmp_path / "rig.json", "pinhole"))
    result = matcher.compute_all(*frames)
    assert result.confidence.dtype == np.uint8
    assert np.array_equal(np.isnan(result.depth), result.confidence < 0.6 * 255)
    assert np.isnan(result.depth[80:120, 140:200]).mean() > 0.9
    matcher.min_confidence = 0.9
    expected = np.where(result.confidence < 0.9 * 255, -1, result.disparity)
    assert np.array_equal(matcher.compute(*frames), expected)


def test_drift_is_reported():
    world = texture(HEIGHT + 2, WIDTH + 9)
    matcher = cellmat.StereoMatcher()
    assert abs(matcher.compute(world[2:, :-9], world[:-2, 9:]) - 9).mean() < 0.05
    assert matcher.report.drift == pytest.approx((2, 0, 0), abs=0.05)
    assert len(matcher.report) == 5
