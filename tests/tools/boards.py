"""A known stereo camera, and the frames that it would take of a board."""

import cv2
import numpy as np

SIZE = (400, 300)
MATRICES = [
    np.array([[330, 0, 204], [0, 331, 147], [0, 0, 1.0]]),
    np.array([[335, 0, 195], [0, 335, 153], [0, 0, 1.0]]),
]
DISTORTIONS = [np.array([-0.2, 0.05, 0.001, -0.002, 0]), np.array([-0.18, 0.03, 0, 0.001, 0])]
ROTATION = cv2.Rodrigues(np.array([0.01, 0.03, -0.02]))[0]
TRANSLATION = np.array([-0.06, 0.001, 0.002])
SQUARE = 0.03
PIXELS_PER_SQUARE = 60
# A turn, and where the board's middle is.
POSES = [
    ((0.5, 0, 0.1), (0.03, -0.07, 0.5)),
    ((-0.5, 0.1, 0), (0.03, 0.07, 0.5)),
    ((0, 0.5, -0.1), (0.13, 0.05, 0.5)),
    ((0.1, -0.5, 0), (-0.08, -0.05, 0.5)),
    ((0.3, 0.3, 1.57), (0.03, 0, 0.45)),
    ((-0.3, 0.3, 3), (0.12, -0.07, 0.52)),
    ((0.3, -0.3, 0.2), (-0.07, 0.06, 0.5)),
    ((-0.2, -0.3, -0.2), (0.03, 0, 0.36)),
]


def chessboard(across, down):
    squares = np.indices((down + 1, across + 1)).sum(0) % 2 * 255
    return np.kron(squares, np.ones((PIXELS_PER_SQUARE, PIXELS_PER_SQUARE))).astype(np.uint8)


def charuco(across, down, marker):
    dictionary = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_5X5_100)
    size = (across * PIXELS_PER_SQUARE, down * PIXELS_PER_SQUARE)
    if hasattr(cv2.aruco, "CharucoBoard_create"):  # Before OpenCV 4.7.
        return cv2.aruco.CharucoBoard_create(across, down, SQUARE, marker, dictionary).draw(size)
    return cv2.aruco.CharucoBoard((across, down), SQUARE, marker, dictionary).generateImage(size)


def pairs_of(board, poses=POSES, fisheye=False):
    """A fisheye has half the focal length, and the board comes nearer to it."""
    # Each frame is drawn at twice its size.
    pixels = np.indices((2 * SIZE[0], 2 * SIZE[1]), float).T.reshape(-1, 1, 2) / 2 - 0.25
    views = []
    for side, (turn, shift) in enumerate([(np.eye(3), np.zeros(3)), (ROTATION, TRANSLATION)]):
        if fisheye:
            matrix = MATRICES[side] @ np.diag([0.5, 0.5, 1])
            rays = cv2.fisheye.undistortPoints(pixels, matrix, np.zeros(4))
        else:
            rays = cv2.undistortPoints(pixels, MATRICES[side], DISTORTIONS[side])
        rays = rays.astype(np.float32).reshape(2 * SIZE[1], -1, 2)
        views.append([])
        for vector, middle in poses:
            axes = turn @ cv2.Rodrigues(np.array(vector, float))[0] * SQUARE / PIXELS_PER_SQUARE
            origin = turn @ (np.array(middle) * (1, 1, 0.45 if fisheye else 1)) + shift
            origin -= axes[:, :2] @ (np.array(board.shape[::-1]) - 1) / 2
            places = cv2.perspectiveTransform(rays, np.linalg.inv(np.c_[axes[:, :2], origin]))
            frame = cv2.remap(board, places, None, cv2.INTER_LINEAR, borderValue=255)
            views[side].append(cv2.resize(frame, SIZE, interpolation=cv2.INTER_AREA))
    return list(zip(*views, strict=True))
