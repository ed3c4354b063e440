"""The calls of OpenCV's matchers, flows and SLIC, for code that already uses them.

    stereo = cellmat.cv.StereoDLS_create(0, 128, 5)         # for cv2.StereoSGBM_create
    stereo = cellmat.cv.StereoDLS_createBM(128, 15)         # for cv2.StereoBM_create
    dis = cellmat.cv.OpticalFlowDLS_create()                # for cv2.DISOpticalFlow_create
    slic = cellmat.cv.createSuperpixelSPASM(image, 20)      # for ximgproc.createSuperpixelSLIC

They have those peers' arguments, calls and result types, on NumPy arrays. A peer's setting that has
no counterpart here is accepted, and has no effect. Each option also has a getter and a setter,
named as in the contrib module.
"""

import contextlib
import copy
import enum
import re
from collections.abc import Callable
from typing import Any, ClassVar, Generic, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arrays, _core
from ._hints import Self
from ._options import Estimator, Value, within
from .flow import FlowEstimator
from .stereo import StereoMatcher
from .superpixels import SuperpixelSegmenter


class Preset(enum.IntEnum):
    """Its own type tells a preset from a number that was meant for a peer."""

    FAST, BALANCED, QUALITY, REFERENCE = range(4)


PRESET_FAST, PRESET_BALANCED, PRESET_QUALITY, PRESET_REFERENCE = Preset
BACKEND_AUTO, BACKEND_CPU, BACKEND_CUDA = range(3)
FRONTIERS_SHIFTING, FRONTIERS_SYNCHRONIZED = range(2)
START_PYRAMID, START_ZERO, START_RANDOM, START_WINNER_TAKES_ALL = range(4)

Inner = TypeVar("Inner", bound=Estimator[Any])
Scalar = TypeVar("Scalar", bound=np.generic)

_SCALE = 16
_SLIC_ALGORITHMS = range(100, 103)


def _reused(
    out: NDArray[Any] | None, image: NDArray[Any], dtype: type[Scalar], *channels: int
) -> NDArray[Scalar]:
    """OpenCV replaces an output that does not fit. Its results are always NumPy's."""
    if isinstance(out, np.ndarray):
        with contextlib.suppress(TypeError, ValueError):
            return _arrays.output(out, image, dtype, *channels)
    return np.empty((*image.shape[:2], *channels), dtype)


class _Algorithm(Generic[Inner]):
    MODEL_ROBUST, MODEL_PUBLISHED = range(2)

    # The peer's settings that have no counterpart, with their defaults.
    _INERT: ClassVar[dict[str, Any]] = {}

    def __init__(self, inner: Inner, preset: int) -> None:
        self._inner = inner
        self._inert = dict(self._INERT)
        self.setPreset(preset)

    def clear(self) -> None:
        """Forgets the last frame."""
        self._inner.reset()

    def getPreset(self) -> Preset:
        return Preset[str(self._inner._get("preset")).upper()]

    def __copy__(self) -> Self:
        return copy.deepcopy(self)

    def __dir__(self) -> list[str]:
        names = [*self._names(), *self._INERT]
        return [*super().__dir__(), *(verb + name for name in names for verb in ("get", "set"))]

    def __getattr__(self, method: str) -> Callable[..., Any]:
        verb, name = method[:3], method[3:]
        if verb == "get" and name in self._INERT:
            return lambda: self._inert[name]
        if verb == "set" and name in self._INERT:
            return lambda value: self._inert.update({name: value})
        if verb not in ("get", "set") or name not in self._names():
            raise AttributeError(f"{type(self).__name__} has no method {method!r}")
        option, argument = self._names()[name], name[0].lower() + name[1:]
        choices = info.choices if (info := self._inner._options.describe().get(option)) else []

        def getter() -> Value:
            value = self._inner._get(option)
            return choices.index(cast(str, value)) if choices else value

        def setter(*given: Any, **named: Any) -> None:
            if len(given) + len(named) != 1 or set(named) - {argument}:
                raise TypeError(f"{method} takes one argument, {argument}")
            value = given[0] if given else named[argument]
            if choices:
                value = choices[within(argument, value, 0, len(choices) - 1)]
            elif isinstance(getter(), bool) and isinstance(value, int):
                value = bool(value)
            try:
                self._inner.set(**{option: value})
            except (TypeError, ValueError) as error:
                raise type(error)(re.sub(f"^{option} ", f"{argument} ", str(error))) from None

        return getter if verb == "get" else setter

    def _names(self) -> dict[str, str]:
        """Each option, under what follows "get" and "set"."""
        return {name.title().replace("_", ""): name for name in self._inner.options}


class StereoDLS(_Algorithm[StereoMatcher]):
    """As cv2.StereoSGBM."""

    DATA_COST_ABSOLUTE, DATA_COST_EUCLIDEAN, DATA_COST_SQUARED, DATA_COST_GRADIENT = range(4)
    PRIOR_LINEAR, PRIOR_CONSTANT, PRIOR_TRUNCATED = range(3)

    FAULT_NONE, FAULT_SWAPPED, FAULT_NOT_RECTIFIED, FAULT_OUT_OF_RANGE, FAULT_UNRELATED = range(5)

    _INERT: ClassVar[dict[str, Any]] = dict.fromkeys(
        ("P1", "P2", "PreFilterCap", "UniquenessRatio", "Mode"), 0
    )
    _SPECKLE_UNIT = _SCALE
    _found_disparities = 0
    _speckle_window_size = 0
    _speckle_range = 0

    @classmethod
    def create(
        cls,
        minDisparity: int = StereoMatcher().min_disparity,
        numDisparities: int = StereoMatcher().num_disparities,
        blockSize: int = StereoMatcher().window,
        P1: int = 0,
        P2: int = 0,
        disp12MaxDiff: int = StereoMatcher().cross_check_tolerance,
        preFilterCap: int = 0,
        uniquenessRatio: int = 0,
        speckleWindowSize: int = 0,
        speckleRange: int = 0,
        mode: int = 0,
        *,
        preset: int = PRESET_BALANCED,
    ) -> "StereoDLS":
        """The arguments are StereoSGBM's. With no number of disparities, the range is found."""
        if isinstance(blockSize, Preset):
            blockSize, preset = StereoMatcher().window, blockSize
        matcher = cls(StereoMatcher(), preset)
        matcher.setNumDisparities(numDisparities)
        matcher.setMinDisparity(minDisparity)
        matcher.setBlockSize(blockSize)
        matcher.setDisp12MaxDiff(disp12MaxDiff)
        matcher.setSpeckleWindowSize(speckleWindowSize)
        matcher.setSpeckleRange(speckleRange)
        matcher._inert.update(
            P1=P1, P2=P2, PreFilterCap=preFilterCap, UniquenessRatio=uniquenessRatio, Mode=mode
        )
        return matcher

    @staticmethod
    def createBM(
        numDisparities: int = StereoMatcher().num_disparities,
        blockSize: int = StereoMatcher().window,
        preset: int = PRESET_BALANCED,
    ) -> "StereoDLS":
        """The arguments are StereoBM's, and as there, speckleRange counts sixteenths of a pixel."""
        return _StereoDLSAsBM.create(0, numDisparities, blockSize, preset=preset)

    def compute(
        self, left: ArrayLike, right: ArrayLike, disparity: NDArray[np.int16] | None = None
    ) -> NDArray[np.int16]:
        """The left view's disparity times 16, or (minDisparity - 1) * 16 where it is invalid."""
        left = _arrays.image("left", left)
        disparity = _reused(disparity, left, np.int16)
        self._inner.compute_sixteenths(left, right, out=disparity)
        is_found = self._inner.num_disparities == 0
        self._found_disparities = self._inner.report.num_disparities if is_found else 0
        if self._speckle_window_size > 0:
            invalid = (self._inner.min_disparity - 1) * _SCALE
            step = min(self._speckle_range * self._SPECKLE_UNIT, _core.max_disparities * _SCALE)
            _core.remove_speckles(disparity, invalid, self._speckle_window_size, step)
        return disparity

    def createRightMatcher(self) -> "StereoDLS":
        """Its compute(right, left) gives the disparities that ximgproc's WLS filter takes."""
        if self._inner.calibration:
            raise ValueError("a matcher with a calibration has no right matcher")
        other = copy.deepcopy(self)
        count = self._inner.num_disparities or _core.max_disparities
        other._inner.set(min_disparity=1 - self._inner.min_disparity - count, num_disparities=count)
        return other

    def getNumDisparities(self) -> int:
        """As it was set; or, if that is 0, as the last pair needed it."""
        return self._inner.num_disparities or self._found_disparities

    def getConsistentShare(self) -> float:
        return self._inner.report.consistent_share

    def getFault(self) -> int:
        return int(getattr(self, "FAULT_" + self._inner.report.fault.upper().replace("-", "_")))

    def getWarning(self) -> str:
        return self._inner.report.warning

    def getLevels(self) -> tuple[float, float]:
        return self._inner.report.levels

    def getDrift(self) -> tuple[float, float, float]:
        return self._inner.report.drift

    def setBlockSize(self, blockSize: int) -> None:
        """Takes the nearest side that a census window can have."""
        side = within("blockSize", blockSize, 0) or StereoMatcher().window
        self._inner.window = min(max(side | 1, _core.least_window), _core.widest_window)

    def setSpeckleWindowSize(self, speckleWindowSize: int) -> None:
        self._speckle_window_size = within("speckleWindowSize", speckleWindowSize, 0)

    def getSpeckleWindowSize(self) -> int:
        return self._speckle_window_size

    def setSpeckleRange(self, speckleRange: int) -> None:
        self._speckle_range = within("speckleRange", speckleRange, 0)

    def getSpeckleRange(self) -> int:
        return self._speckle_range

    def _names(self) -> dict[str, str]:
        return super()._names() | {"BlockSize": "window", "Disp12MaxDiff": "cross_check_tolerance"}


class _StereoDLSAsBM(StereoDLS):
    _INERT: ClassVar[dict[str, Any]] = {
        "PreFilterType": 1,
        "PreFilterSize": 9,
        "PreFilterCap": 31,
        "TextureThreshold": 10,
        "UniquenessRatio": 15,
        "SmallerBlockSize": 0,
        "ROI1": (0, 0, 0, 0),
        "ROI2": (0, 0, 0, 0),
    }
    _SPECKLE_UNIT = 1


class OpticalFlowDLS(_Algorithm[FlowEstimator]):
    """As cv2.DISOpticalFlow."""

    _INERT: ClassVar[dict[str, Any]] = {
        "FinestScale": 1,
        "CoarsestScale": -1,
        "PatchSize": 8,
        "PatchStride": 3,
        "GradientDescentIterations": 25,
        "VariationalRefinementIterations": 5,
        "VariationalRefinementAlpha": 20.0,
        "VariationalRefinementDelta": 5.0,
        "VariationalRefinementGamma": 10.0,
        "VariationalRefinementEpsilon": 0.01,
        "UseMeanNormalization": True,
        "UseSpatialPropagation": True,
    }
    _use_initial_flow = False

    @classmethod
    def create(cls, preset: int = PRESET_BALANCED) -> "OpticalFlowDLS":
        """One of this module's presets. A plain number is taken to be one of DIS's."""
        return cls(FlowEstimator(), preset) if isinstance(preset, Preset) else cls.createDIS(preset)

    @classmethod
    def createDIS(cls, preset: int = 1) -> "OpticalFlowDLS":
        """DIS's medium preset is our balanced one, and its faster ones are our fast one."""
        ours = PRESET_FAST, PRESET_FAST, PRESET_BALANCED
        return cls(FlowEstimator(), ours[within("preset", preset, 0, len(ours) - 1)])

    def getLevels(self) -> tuple[float, float]:
        return self._inner.levels

    def calc(
        self, I0: ArrayLike, I1: ArrayLike, flow: NDArray[np.float32] | None = None
    ) -> NDArray[np.float32]:
        """The flow. What `flow` holds is ignored, unless setUseInitialFlow was called."""
        I0 = _arrays.image("I0", I0)
        initial = flow if self._use_initial_flow and flow is not None and flow.size else None
        out = _reused(flow, I0, np.float32, 2)
        return self._inner.compute(I0, _arrays.image("I1", I1), initial=initial, out=out)

    def collectGarbage(self) -> None:
        """Frees the scratch memory."""
        self._inner = copy.copy(self._inner)

    def setUseInitialFlow(self, useInitialFlow: bool) -> None:
        self._use_initial_flow = bool(useInitialFlow)

    def getUseInitialFlow(self) -> bool:
        return self._use_initial_flow


class SuperpixelSPASM(_Algorithm[SuperpixelSegmenter]):
    """As cv2.ximgproc.SuperpixelSLIC."""

    TOPOLOGY_QUAD, TOPOLOGY_RHOMBUS, TOPOLOGY_HEXAGONAL = range(3)

    def __init__(self, image: ArrayLike, region_size: int = 10, *, preset: int = PRESET_BALANCED):
        self._image = np.array(_arrays.image("image", image), order="C")
        height, width = self._image.shape[:2]
        count = _core.superpixels_of_size(within("region_size", region_size, 1), width, height)
        self._labels: NDArray[np.int32] | None = None
        super().__init__(SuperpixelSegmenter(num_superpixels=count), preset)

    def iterate(self, num_iterations: int = 0) -> None:
        """Segments the image with that many rounds of clustering; 0 means the preset's."""
        usual = self._inner.batch_rounds
        rounds = min(within("num_iterations", num_iterations, 0), _core.max_clustering_rounds)
        self._inner.batch_rounds = rounds or usual
        try:
            self._labels = self._inner.compute(self._image)
        finally:
            self._inner.batch_rounds = usual

    def enforceLabelConnectivity(self, min_element_size: int = 25) -> None:
        """Joins superpixels of less than that percentage of the mean area to a neighbour."""
        percent = within("min_element_size", min_element_size, 0, 100)
        least_area = self._result().size * percent // (100 * self._inner.count)
        self._labels = self._inner.absorb_small(self._image, least_area)

    def getLabels(self, labels_out: NDArray[np.int32] | None = None) -> NDArray[np.int32]:
        labels = _reused(labels_out, self._result(), np.int32)
        labels[...] = self._result()
        return labels

    def getLevels(self) -> tuple[float, float]:
        self._result()
        return self._inner.levels

    def getNumberOfSuperpixels(self) -> int:
        self._result()
        return self._inner.count

    def getLabelContourMask(
        self, image: NDArray[np.uint8] | None = None, thick_line: bool = True
    ) -> NDArray[np.uint8]:
        """255 on the boundaries. `image` is OpenCV's name for an array to write to."""
        mask = _reused(image, self._result(), np.uint8)
        mask[...] = self._inner.contour_mask(bool(thick_line))
        return mask

    def _result(self) -> NDArray[np.int32]:
        if self._labels is None:
            self._labels = self._inner.compute(self._image)
        return self._labels


def createSuperpixelSPASM(
    image: ArrayLike, *given: Any, preset: int = PRESET_BALANCED, **named: Any
) -> SuperpixelSPASM:
    """Takes a region size, or createSuperpixelSLIC's algorithm, region_size and ruler.

    The algorithm and the ruler have no effect.
    """
    if len(given) == 2 and isinstance(given[1], Preset):
        return SuperpixelSPASM(image, given[0], preset=given[1])
    if len(given) == 1 and "region_size" not in named:
        if given[0] in _SLIC_ALGORITHMS:
            raise ValueError(
                f"{given[0]} may be SLIC's algorithm or a region size; "
                "name it as algorithm= or region_size="
            )
        return SuperpixelSPASM(image, given[0], preset=preset, **named)

    def as_slic(algorithm: int = 101, region_size: int = 10, ruler: float = 10) -> SuperpixelSPASM:
        within("algorithm", algorithm, _SLIC_ALGORITHMS[0], _SLIC_ALGORITHMS[-1])
        return SuperpixelSPASM(image, region_size, preset=preset)

    return as_slic(*given, **named)


StereoDLS_create = StereoDLS.create
StereoDLS_createBM = StereoDLS.createBM
OpticalFlowDLS_create = OpticalFlowDLS.create
OpticalFlowDLS_createDIS = OpticalFlowDLS.createDIS
