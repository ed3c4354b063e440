"""Stereo, optical flow, superpixels and trained denoising filters, on NumPy arrays.

    disparity = cellmat.StereoMatcher().compute(left, right)
    flow = cellmat.FlowEstimator(preset="fast").compute(first, second)
    middle = cellmat.FrameInterpolator().compute(first, second, 0.5)
    labels = cellmat.SuperpixelSegmenter(num_superpixels=600).compute(image)
    clean = cellmat.StackFilter().apply(noisy)

An image is uint8, uint16 or floats, with the shape (height, width), (height, width, 3) or
(height, width, 4). Colours are in OpenCV's order, unless `channel_order` is "rgb". An array is
copied only if the pixels of a row are not side by side, or its floats are not float32.

Tensors of PyTorch, CuPy, JAX and others come in through DLPack. If they are on a GPU, so are the
results.

Options are keyword arguments and attributes. An object keeps its memory from call to call, so reuse
it. Calls release the GIL; threads that share an object take turns.

`cellmat.cv` has the same methods behind the calls of OpenCV's classes.
"""

from . import _core, cv
from ._core import BackendError
from ._tensors import DeviceArray
from .denoiser import Denoiser, DenoiserFindings
from .flow import FlowEstimator, FlowResult
from .interpolation import FrameInterpolator
from .stack_filter import StackFilter, StackFindings
from .stereo import (
    RowDrift,
    StereoGeometry,
    StereoMatcher,
    StereoReport,
    StereoResult,
    StereoWarning,
)
from .superpixels import Regions, SuperpixelResult, SuperpixelSegmenter
from .training import Score, StackTrainer, add_noise

__all__ = [
    "BackendError",
    "Denoiser",
    "DenoiserFindings",
    "DeviceArray",
    "FlowEstimator",
    "FlowResult",
    "FrameInterpolator",
    "Regions",
    "RowDrift",
    "Score",
    "StackFilter",
    "StackFindings",
    "StackTrainer",
    "StereoGeometry",
    "StereoMatcher",
    "StereoReport",
    "StereoResult",
    "StereoWarning",
    "SuperpixelResult",
    "SuperpixelSegmenter",
    "add_noise",
    "cv",
]
__version__: str = _core.version
