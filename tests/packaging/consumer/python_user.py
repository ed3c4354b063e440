"""Runs each capability on a scene whose truth is known. It needs only NumPy."""

import cellmat
import numpy as np

world = np.random.default_rng(1).integers(40, 216, (24, 36), np.uint8).repeat(4, 0).repeat(4, 1)
left, between, right = (world[:, shift : shift + 128] for shift in (0, 2, 4))


def error(found, truth):
    return np.median(abs(found.astype(float) - truth))


assert error(cellmat.StereoMatcher().compute(left, right), 4) < 0.2
assert error(cellmat.FlowEstimator().compute(left, right), (-4, 0)) < 0.2
assert error(cellmat.FrameInterpolator().compute(left, right), between) < 2
assert 20 < len(np.unique(cellmat.SuperpixelSegmenter(num_superpixels=40).compute(left))) < 60
ramp = np.tile(np.arange(64, 192, dtype=np.uint8), (96, 1))
assert error(cellmat.Denoiser().apply(cellmat.add_noise(ramp, "gaussian:15")), ramp) < 4
specked = cellmat.add_noise(ramp, "salt-pepper:0.1")
assert abs(cellmat.StackFilter().apply(specked) - ramp.astype(float)).mean() < 1
