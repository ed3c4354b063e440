"""Dense disparity from a rectified pair."""

import warnings
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arrays, _core, _declared
from ._options import LocalSearch


class StereoWarning(UserWarning):
    """The views seem to be swapped, not rectified or unrelated, or do not fit the range."""


class StereoReport(NamedTuple):
    """What the matcher found out about a pair.

    `num_disparities` is as it was set, or as the pair needs it. `consistent_share` of the pixels
    passed the cross-check, and it is NaN if there was none. `levels` are the values of black and
    white. `fault` is "none", "swapped", "not-rectified", "out-of-range" or "unrelated", and
    `warning` says it in a sentence.
    """

    num_disparities: int
    consistent_share: float
    levels: tuple[float, float]
    fault: str
    warning: str


class _Maps(NamedTuple):
    disparity: NDArray[np.float32]
    mask: NDArray[np.uint8]
    picture: NDArray[np.uint8]


class StereoResult(_Maps):
    """The disparity; a mask that is 255 where the cross-check passed; and a picture of it.

    It unpacks into those three, and also has the pair's `report`.
    """

    report: StereoReport


class StereoMatcher(
    LocalSearch[_core.Stereo], _declared.Stereo, capability=_core.Capability.stereo
):
    """Finds the left view's disparity d, for which left[y, x] matches right[y, x - d].

    The range is found from the pair, unless `num_disparities` is set. A pixel is invalid, which is
    min_disparity - 1, if it lies beyond the range, or is hidden while `fill_occlusions` is off.
    A pair that cannot be matched draws a StereoWarning.
    """

    def compute(
        self, left: ArrayLike, right: ArrayLike, *, out: NDArray[np.float32] | None = None
    ) -> NDArray[np.float32]:
        """The disparity in pixels, with the views' height and width, in `out` if it is given."""
        views = _arrays.image("left", left), _arrays.image("right", right)
        out = _arrays.output(out, views[0].shape[:2], np.float32)
        self._match(*views, out, None, None, None)
        return out

    def compute_sixteenths(
        self, left: ArrayLike, right: ArrayLike, *, out: NDArray[np.int16] | None = None
    ) -> NDArray[np.int16]:
        """The disparity times 16, as OpenCV's matchers give it."""
        views = _arrays.image("left", left), _arrays.image("right", right)
        out = _arrays.output(out, views[0].shape[:2], np.int16)
        self._match(*views, None, out, None, None)
        return out

    def compute_all(self, left: ArrayLike, right: ArrayLike) -> StereoResult:
        """`compute`, with the mask and a picture that runs from blue (far) to red (near)."""
        views = _arrays.image("left", left), _arrays.image("right", right)
        size = views[0].shape[:2]
        result = StereoResult(
            np.empty(size, np.float32), np.empty(size, np.uint8), _arrays.new_picture(views[0])
        )
        result.report = self._match(*views, result.disparity, None, result.mask, result.picture)
        return result

    @property
    def report(self) -> StereoReport:
        """What was found out about the last pair."""
        with self._lock:
            return StereoReport(*self._engine().report())

    def _match(self, *arrays: Any) -> StereoReport:
        with self._lock:
            self._engine().compute(self._is_rgb, *arrays)
            report = self.report
        if report.warning:
            warnings.warn(report.warning, StereoWarning, stacklevel=3)
        return report

    def _make(self, options: _core.Options) -> _core.Stereo:
        return _core.Stereo(options)
