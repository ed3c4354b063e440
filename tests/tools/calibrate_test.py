"""cellmat calibrate finds a known rig, and cellmat stereo gives metres with it."""

import json
from pathlib import Path

import boards
import cv2
import numpy as np
import pytest
from clips import ffmpeg

SAMPLES = Path("/usr/share/doc/opencv-doc/examples/data")
CHESSBOARD = "calibrate -o rig.json --board 7x5 --square 0.03 "


def save(pairs):
    for side, name in enumerate(("left", "right")):
        Path(name).mkdir(exist_ok=True)
        for i, pair in enumerate(pairs):
            cv2.imwrite(f"{name}/{i}.png", pair[side])


def assert_is_the_true_rig(lens="pinhole"):
    rig = json.loads(Path("rig.json").read_text())
    for camera, matrix in zip((rig["left"], rig["right"]), boards.MATRICES, strict=True):
        assert camera["lens"] == lens
        assert camera["fx"] == pytest.approx(matrix[0, 0] / (1 + (lens == "fisheye")), rel=0.01)
        assert (camera["cx"], camera["cy"]) == pytest.approx(matrix[:2, 2], abs=3)
    assert rig["translation"] == pytest.approx(boards.TRANSLATION, abs=0.001)
    assert rig["rotation"] == pytest.approx(boards.ROTATION.ravel(), abs=0.01)


@pytest.fixture(scope="module")
def pairs():
    return boards.pairs_of(boards.chessboard(7, 5))


def test_a_chessboard_gives_the_rig_and_bad_pairs_are_left_out(cellmat, pairs):
    blank = np.full_like(pairs[0][0], 128)
    # The board moved between the two views.
    moved = tuple(
        np.roll(view, (9, shift), (0, 1)) for view, shift in zip(pairs[7], (9, 15), strict=True)
    )
    save([*pairs, (pairs[0][0], blank), pairs[1], moved])
    found = json.loads(cellmat(CHESSBOARD + "--left left --right right --json"))
    assert_is_the_true_rig()
    assert found["error"] < 0.15 and len(found["used"]) == 8
    assert {each["pair"]: each["reason"] for each in found["left_out"]} == {
        "left/8.png": "no board in the right view",
        "left/9.png": "much like another pair",
        "left/10.png": "it does not fit the others",
    }


def test_a_packed_video_gives_a_rational_lens(cellmat, pairs):
    for i, pair in enumerate(pairs):
        cv2.imwrite(f"{i}.png", np.hstack(pair))
    ffmpeg("-i %d.png -c:v ffv1 both.mkv")
    said = cellmat(CHESSBOARD + "--left both.mkv --packing side-by-side --lens rational")
    assert "8 used, 0 left out" in said
    assert_is_the_true_rig("rational")


def test_a_fisheye_is_recognised_and_a_square_board_may_be_turned(cellmat):
    poses = [(turn, (2.2 * x - 0.04, 1.9 * y, z)) for turn, (x, y, z) in boards.POSES]
    save(boards.pairs_of(boards.chessboard(5, 5), poses, fisheye=True))
    cellmat("calibrate -o rig.json --board 5x5 --square 0.03 --left left --right right")
    assert_is_the_true_rig("fisheye")


def test_a_charuco_board_may_be_partly_out_of_view(cellmat):
    poses = [(turn, (1.2 * x, 1.2 * y, 0.62 * z)) for turn, (x, y, z) in boards.POSES]
    save(boards.pairs_of(boards.charuco(9, 6, 0.021), poses))
    arguments = "calibrate -o rig.json --square 0.03 --marker 0.021 --left left --right right "
    cellmat(arguments + "--board 9x6 --lens pinhole")
    assert_is_the_true_rig()


def test_what_gives_no_sound_rig_is_refused(cellmat, pairs):
    save(pairs[:4])
    cellmat.refuses(CHESSBOARD + "--left right --right left", "exchange the two")
    cellmat.refuses(CHESSBOARD + "--left left/0.png --right right/0.png", "only 1 different pose")
    cellmat.refuses(CHESSBOARD + "--left left/0.png left/1.png --right right/0.png", "names 2")
    one = "calibrate --left left/0.png --right right/0.png "
    cellmat.refuses(one + "-o rig.json --board 8x6 --square 0.03", "count its inner corners")
    cellmat.refuses(one + "-o rig.json --board 7 --square 0.03", "with an x between")
    cellmat.refuses(one + "-o rig.json --board 7x5 --square 30", "must be in metres")
    cellmat.refuses(one + "-o left/0.png --board 7x5 --square 0.03", "it would be lost")
    flat = [((0, 0, turn[2] / 9), middle) for turn, middle in boards.POSES[:4]]
    save(boards.pairs_of(boards.chessboard(7, 5), flat))
    cellmat.refuses(CHESSBOARD + "--left left --right right", "do not settle the focal length")
    assert not Path("rig.json").exists()


@pytest.mark.skipif(not SAMPLES.exists(), reason="opencv-doc is not installed")
def test_a_real_board_that_was_left_out_is_at_its_depth(cellmat):
    left, right = (sorted(map(str, SAMPLES.glob(f"{side}??.jpg"))) for side in ("left", "right"))
    cellmat(
        f"calibrate -o rig.json --board 9x6 --square 0.025 --lens pinhole "
        f"--left {' '.join(left[1:])} --right {' '.join(right[1:])}"
    )
    outputs = "--depth-map mm.png --rectified view.png --json"
    found = json.loads(cellmat(f"stereo --calibration rig.json {left[0]} {right[0]} {outputs}"))

    # The board's pose in the left view alone gives the truth.
    corners = cv2.findChessboardCornersSB(cv2.imread("view.png"), (9, 6))[1][:, 0]
    focal, cx, cy = (found["geometry"][name] for name in ("focal", "cx", "cy"))
    board = np.c_[np.indices((9, 6)).T.reshape(-1, 2) * 25.0, np.zeros(54)]
    matrix = np.array([[focal, 0, cx], [0, focal, cy], [0, 0, 1]])
    _, turn, shift = cv2.solvePnP(board, corners, matrix, None)
    truth = board @ cv2.Rodrigues(turn)[0][2] + shift[2]
    x, y = np.rint(corners).astype(int).T
    depth = cv2.imread("mm.png", cv2.IMREAD_UNCHANGED)[y, x]
    assert np.mean(abs(depth / truth - 1) < 0.03) >= 0.9

    # Optical flow errs on this pair's board, which must not pass for a fault of the rig.
    assert (
        json.loads(cellmat(f"stereo --calibration rig.json {left[4]} {right[4]} -o d.pfm --json"))[
            "fault"
        ]
        == "none"
    )
