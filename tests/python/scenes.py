"""Generated images whose truth is known."""

import cv2
import numpy as np

BOX = np.s_[28:68, 60:110]


def texture(height=96, width=160, seed=1):
    random = np.random.default_rng(seed)
    layers = (
        random.integers(5, 80, (height // s + 2, width // s + 2, 3), np.uint8) for s in (2, 6, 18)
    )
    return sum(cv2.resize(layer, (width, height)) for layer in layers)


def pair(background=3, box=11):
    """Two views, in which the background and a box move left by these many pixels."""
    world = texture(width=200)
    left, right = world[:, :160].copy(), world[:, background : 160 + background].copy()
    left[BOX] = right[28:68, 60 - box : 110 - box] = texture(40, 50, 2) // 2 + 100
    truth = np.full((96, 160), background, np.float32)
    truth[BOX] = box
    return left, right, truth
