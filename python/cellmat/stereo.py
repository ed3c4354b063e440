"""Dense disparity from a rectified pair."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arrays, _core
from ._options import Option
from ._search import LocalSearch


class StereoResult(NamedTuple):
    """The disparity; a mask that is 255 where the cross-check passed; and a picture of it."""

    disparity: NDArray[np.float32]
    mask: NDArray[np.uint8]
    picture: NDArray[np.uint8]


class StereoMatcher(LocalSearch[_core.Stereo], capability=_core.Capability.stereo):
    """Finds the left view's disparity d, for which left[y, x] matches right[y, x - d].

    Every pixel gets a value, unless `fill_occlusions` is off. An invalid one is min_disparity - 1.
    """

    min_disparity: Option[int] = Option()
    num_disparities: Option[int] = Option()
    cross_check_tolerance: Option[int] = Option()
    fill_occlusions: Option[bool] = Option()
    votes: Option[bool] = Option()
    medians: Option[int] = Option()
    smoothings: Option[int] = Option()
    data_cost: Option[str] = Option()
    prior: Option[str] = Option()
    prior_weight: Option[int] = Option()
    prior_cap: Option[int] = Option()

    def compute(
        self, left: ArrayLike, right: ArrayLike, *, out: NDArray[np.float32] | None = None
    ) -> NDArray[np.float32]:
        """The disparity in pixels, with the views' height and width, in `out` if it is given."""
        views = _arrays.image("left", left), _arrays.image("right", right)
        out = _arrays.output(out, views[0].shape[:2], np.float32)
        with self._lock:
            self._engine().compute(self._is_rgb, *views, out, None, None, None)
        return out

    def compute_sixteenths(
        self, left: ArrayLike, right: ArrayLike, *, out: NDArray[np.int16] | None = None
    ) -> NDArray[np.int16]:
        """The disparity times 16, as OpenCV's matchers give it."""
        views = _arrays.image("left", left), _arrays.image("right", right)
        out = _arrays.output(out, views[0].shape[:2], np.int16)
        with self._lock:
            self._engine().compute(self._is_rgb, *views, None, out, None, None)
        return out

    def compute_all(self, left: ArrayLike, right: ArrayLike) -> StereoResult:
        """`compute`, with the mask and a picture that runs from blue (far) to red (near)."""
        views = _arrays.image("left", left), _arrays.image("right", right)
        size = views[0].shape[:2]
        disparity, mask = np.empty(size, np.float32), np.empty(size, np.uint8)
        picture = _arrays.new_picture(mask)
        with self._lock:
            self._engine().compute(self._is_rgb, *views, disparity, None, mask, picture)
        return StereoResult(disparity, mask, picture)

    def _make(self, options: _core.Options) -> _core.Stereo:
        return _core.Stereo(options)
