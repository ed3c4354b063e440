"""Draws the README's picture: the four results, on a scene that is ray-traced here."""

import argparse

import cellmat
import cv2
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Picture = NDArray[np.uint8]

WIDTH, HEIGHT = 640, 360
FOCAL_LENGTH = 560
SUN = np.array([-0.5, 0.7, -0.5]) / np.sqrt(0.99)
# Each has a centre, a radius, a colour as BGR, and its motion in a frame. y is up and z is away.
BALLS = [
    ((-1.35, 0.6, 4.4), 0.6, (60, 70, 235), (0.045, 0, 0)),
    ((0.35, 0.95, 6.2), 0.95, (215, 150, 60), (0, 0.06, 0)),
    ((1.25, 0.42, 3.7), 0.42, (60, 205, 245), (-0.035, 0, 0)),
    ((2.9, 0.8, 7.0), 0.8, (110, 190, 80), (0.03, -0.05, 0)),
    ((-2.9, 2.1, 7.5), 0.55, (200, 110, 190), (-0.04, -0.05, 0)),
]
WALL_DEPTH = 10


def grain(points: Floats) -> Floats:
    """A solid texture, around 1."""
    random = np.random.default_rng(1)
    total = np.ones(points.shape[:-1], np.float32)
    single = points.astype(np.float32)
    for frequency in np.geomspace(3, 70, 24):
        wave = (random.normal(size=3) * frequency / 1.7).astype(np.float32)
        total += 0.028 * np.sin(single @ wave + random.uniform(0, 6))
    return total.astype(np.float64)


def distance_to_ball(origins: Floats, rays: Floats, centre: Floats, radius: float) -> Floats:
    along = ((centre - origins) * rays).sum(-1)
    square = along**2 - ((centre - origins) ** 2).sum(-1) + radius**2
    return np.where((square > 0) & (along > 0), along - np.sqrt(abs(square)), np.inf)


def render(camera_x: float, time: int) -> Picture:
    x, y = np.meshgrid(np.arange(WIDTH) - WIDTH / 2, 0.4 * HEIGHT - np.arange(HEIGHT) + 0.5)
    rays = np.stack([x, y, np.full_like(x, FOCAL_LENGTH)], -1)
    rays /= np.linalg.norm(rays, axis=-1, keepdims=True)
    eye = np.array([camera_x, 1.4, 0])

    to_floor = np.where(rays[..., 1] < 0, -eye[1] / rays[..., 1], np.inf)
    distance = np.minimum(to_floor, WALL_DEPTH / rays[..., 2])
    points = eye + rays * distance[..., None]
    is_floor = (distance == to_floor)[..., None]
    tiles = np.floor(points[..., :1] * 0.8) + np.floor(points[..., 2:] * 0.8)
    colours = np.where(
        is_floor, np.where(tiles % 2, (150, 175, 195), (205, 220, 230)), (225, 210, 195)
    )
    normals = np.where(is_floor, (0.0, 1, 0), (0.0, 0, -1))
    texture_points = points.copy()

    balls = [(np.add(at, np.multiply(step, time)), size, bgr) for at, size, bgr, step in BALLS]
    for centre, radius, colour in balls:
        to_ball = distance_to_ball(eye, rays, centre, radius)
        hit = to_ball < distance
        distance[hit] = to_ball[hit]
        points[hit] = eye + rays[hit] * to_ball[hit, None]
        texture_points[hit] = points[hit] - centre
        normals[hit] = texture_points[hit] / radius
        colours[hit] = colour

    light = 0.5 + 0.55 * np.maximum(normals @ SUN, 0)
    shaded: Picture = np.clip(colours * (light * grain(texture_points))[..., None], 0, 255).astype(
        np.uint8
    )
    return shaded


def titled(picture: Picture, title: str) -> Picture:
    panel = picture.copy()
    (width, _), _ = cv2.getTextSize(title, cv2.FONT_HERSHEY_DUPLEX, 0.7, 1)
    panel[:36, : width + 20] = 30
    cv2.putText(panel, title, (10, 25), cv2.FONT_HERSHEY_DUPLEX, 0.7, (255,) * 3, 1, cv2.LINE_AA)
    return np.pad(panel, ((3, 3), (3, 3), (0, 0)), constant_values=255)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("output")
arguments = parser.parse_args()

left, right, later = render(0, 0), render(0.3, 0), render(0, 1)
noisy = cellmat.add_noise(left, "impulse:0.1")
half_denoised = cellmat.StackFilter("impulse").apply(noisy)
half_denoised[:, : WIDTH // 2] = noisy[:, : WIDTH // 2]
superpixels = cellmat.SuperpixelSegmenter(num_superpixels=300).compute_all(left)
stereo = cellmat.StereoMatcher(min_disparity=12, num_disparities=56).compute_all(left, right)
flow = cellmat.FlowEstimator().compute_all(left, later, picture_range=6)

rows = [
    [titled(half_denoised, "Noisy | stack filter"), titled(superpixels.picture, "Superpixels")],
    [titled(stereo.picture, "Stereo"), titled(flow.picture, "Optical flow")],
]
if not cv2.imwrite(
    arguments.output, np.vstack([np.hstack(row) for row in rows]), [cv2.IMWRITE_JPEG_QUALITY, 85]
):
    parser.error(f"cannot write {arguments.output}")
