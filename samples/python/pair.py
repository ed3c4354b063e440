"""Draws a stereo pair's left view, its disparity, its flow, and superpixels that follow depth."""

import argparse

import cellmat
import cv2
import numpy as np

parser = argparse.ArgumentParser(description=__doc__)
for name in ("left", "right", "output"):
    parser.add_argument(name)
parser.add_argument("--num-disparities", type=int, default=0)
arguments = parser.parse_args()

left, right = cv2.imread(arguments.left), cv2.imread(arguments.right)
if left is None or right is None:
    parser.error(f"cannot read {arguments.left if left is None else arguments.right}")

stereo = cellmat.StereoMatcher(num_disparities=arguments.num_disparities).compute_all(left, right)
flow = cellmat.FlowEstimator().compute_all(left, right, picture_range=-1)
superpixels = cellmat.SuperpixelSegmenter().compute_all(left, density=stereo.disparity)

panels = np.vstack(
    [np.hstack([left, stereo.picture]), np.hstack([flow.picture, superpixels.picture])]
)
if not cv2.imwrite(arguments.output, panels):
    parser.error(f"cannot write {arguments.output}")
