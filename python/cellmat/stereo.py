"""Dense disparity and depth from a stereo camera."""

import os
import warnings
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _arrays, _core, _declared
from ._options import LocalSearch, Value


class StereoWarning(UserWarning):
    """The views seem to be swapped, not rectified or unrelated, or do not fit the range."""


class RowDrift(NamedTuple):
    """How many rows lower than the left view the right one showed a point.

    That is `offset` in the middle, `roll` more at the right edge, and `zoom` more at the bottom.
    """

    offset: float
    roll: float
    zoom: float


class StereoGeometry(NamedTuple):
    """The rectified left camera: depth = focal * baseline / (disparity + offset).

    The baseline is in metres, and the others are in pixels.
    """

    focal: float
    baseline: float
    cx: float
    cy: float
    offset: float


class _Findings(NamedTuple):
    num_disparities: int
    consistent_share: float
    levels: tuple[float, float]
    fault: str
    warning: str


class StereoReport(_Findings):
    """What the matcher found out about a pair.

    `num_disparities` is as it was set, or as the pair needs it. `consistent_share` of the pixels
    passed the cross-check, and it is NaN if there was none. `levels` are the values of black and
    white. `fault` is "none", "swapped", "not-rectified", "out-of-range" or "unrelated", and
    `warning` says it in a sentence. It unpacks into those five, and also has the `drift` that was
    corrected.
    """

    drift = RowDrift(0.0, 0.0, 0.0)


class _Maps(NamedTuple):
    disparity: NDArray[np.float32]
    mask: NDArray[np.uint8]
    picture: NDArray[np.uint8]


class StereoResult(_Maps):
    """The disparity; a mask that is 255 where the cross-check passed; and a picture of it.

    It unpacks into those three, and also has the pair's `report` and the `confidence`, which is
    255 times each pixel's chance of being right to 2 pixels or to 3%. With a calibration it has
    the `depth` in metres, which is NaN where it is unknown or unsure, the `rectified` left view,
    and that view's `geometry`. Without one, those are None.
    """

    report: StereoReport
    confidence: NDArray[np.uint8]
    depth: NDArray[np.float32] | None = None
    rectified: NDArray[np.uint8] | None = None
    geometry: StereoGeometry | None = None

    def points(self) -> NDArray[np.float32]:
        """Each pixel's x (rightwards), y (downwards) and z, in metres; NaN where it is unknown."""
        if self.depth is None or self.geometry is None:
            raise ValueError("points need a calibration")
        focal, _, cx, cy, _ = self.geometry
        y, x = np.indices(self.depth.shape)
        rays = np.dstack([(x - cx) / focal, (y - cy) / focal, np.ones_like(x)])
        return np.asarray(rays * np.asarray(self.depth)[..., None], np.float32)


class StereoMatcher(
    LocalSearch[_core.Stereo], _declared.Stereo, capability=_core.Capability.stereo
):
    """Finds the left view's disparity d, for which left[y, x] matches right[y, x - d].

    The range is found from the pair, unless `num_disparities` is set. A pixel is invalid, which is
    min_disparity - 1, if it lies beyond the range, or is hidden while `fill_occlusions` is off.
    A pair that cannot be matched draws a StereoWarning.

    The views must be rectified, unless `calibration` names a rig file. Every result is then on the
    rectified left view's grid.
    """

    def set(self, **options: Value | os.PathLike[str] | None) -> None:
        """Changes several options, or raises and changes none. `calibration` may be None."""
        rig = options.get("calibration", "")
        if rig is None or isinstance(rig, os.PathLike):
            options["calibration"] = os.fspath(rig or "")
        super().set(**cast(dict[str, Value], options))

    def compute(
        self, left: ArrayLike, right: ArrayLike, *, out: NDArray[np.float32] | None = None
    ) -> NDArray[np.float32]:
        """The disparity in pixels, with the views' height and width, in `out` if it is given."""
        views = _arrays.image("left", left), _arrays.image("right", right)
        out = _arrays.output(out, views[0], np.float32)
        self._match(*views, disparity=out)
        return out

    def compute_sixteenths(
        self, left: ArrayLike, right: ArrayLike, *, out: NDArray[np.int16] | None = None
    ) -> NDArray[np.int16]:
        """The disparity times 16, as OpenCV's matchers give it."""
        views = _arrays.image("left", left), _arrays.image("right", right)
        out = _arrays.output(out, views[0], np.int16)
        self._match(*views, sixteenths=out)
        return out

    def compute_depth(
        self,
        left: ArrayLike,
        right: ArrayLike,
        dtype: DTypeLike = np.float32,
        *,
        out: NDArray[Any] | None = None,
    ) -> NDArray[Any]:
        """The depth: as float32 in metres, or as uint16 in `depth_unit`; NaN or 0 if unknown."""
        kind = np.dtype(dtype).type
        if kind not in (np.float32, np.uint16):
            raise TypeError(f"dtype is {np.dtype(dtype)}; it must be float32 or uint16")
        views = _arrays.image("left", left), _arrays.image("right", right)
        out = _arrays.output(out, views[0], kind)
        self._match(*views, **{"depth" if kind is np.float32 else "encoded_depth": out})
        return out

    def compute_all(self, left: ArrayLike, right: ArrayLike) -> StereoResult:
        """`compute`, with every other result. The picture runs from blue (far) to red (near)."""
        views = _arrays.image("left", left), _arrays.image("right", right)
        size = views[0].shape[:2]
        result = StereoResult(
            _arrays.new_map(views[0], np.float32),
            _arrays.new_map(views[0], np.uint8),
            _arrays.new_map(views[0], np.uint8, 3),
        )
        result.confidence = _arrays.new_map(views[0], np.uint8)
        with self._lock:
            if self.calibration:
                result.geometry = StereoGeometry(*self._engine().geometry(size[1], size[0]))
                result.depth = _arrays.new_map(views[0], np.float32)
                result.rectified = _arrays.new_map(views[0], np.uint8, 3)
            result.report = self._match(
                *views,
                **result._asdict(),
                confidence=result.confidence,
                depth=result.depth,
                rectified=result.rectified,
            )
        return result

    @property
    def report(self) -> StereoReport:
        """What was found out about the last pair."""
        with self._lock:
            found = self._engine().report()
        report = StereoReport(*found[:5])
        report.drift = RowDrift(*found[5])
        return report

    def _match(
        self, left: NDArray[Any], right: NDArray[Any], **outputs: NDArray[Any] | None
    ) -> StereoReport:
        with self._lock:
            self._engine().compute(self._is_rgb, left, right, **outputs)
            report = self.report
        if report.warning:
            warnings.warn(report.warning, StereoWarning, stacklevel=3)
        return report

    def _make(self, options: _core.Options) -> _core.Stereo:
        return _core.Stereo(options)
