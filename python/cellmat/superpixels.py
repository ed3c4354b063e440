"""Superpixels by SPASM."""

from typing import Any, Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arrays, _core, _declared
from ._options import Estimator, checked, index_of, within
from ._tensors import Place

Style = Literal["contours", "mean-color", "mesh"]

# How stereo marks an invalid pixel: in 16-bit depth, in sixteenths, and in floats.
_INVALID = {"H": 0, "h": -16, "e": -1, "f": -1, "d": -1}


class SuperpixelResult(NamedTuple):
    """The labels, and a picture of them."""

    labels: NDArray[np.int32]
    picture: NDArray[np.uint8]


class Regions(NamedTuple):
    """A row for each label: its mean x and y, its mean colour, and its pixels.

    Colours run from 0 to 255, except that an image of floats gives them on its own scale.
    """

    centers: NDArray[np.float32]
    colors: NDArray[np.float32]
    areas: NDArray[np.int32]


class _Last(NamedTuple):
    """The last result, which the core's object holds."""

    core: _core.Superpixels
    labels: int
    shape: tuple[int, ...]
    place: Place | None


def _maps(density: ArrayLike | None) -> tuple[NDArray[Any] | None, NDArray[Any] | None]:
    """`density` as an image, or else as floats."""
    if density is None:
        return None, None
    density = _arrays.as_array("density", density)
    if density.dtype.char in "BH":
        return _arrays.image("density", density), None
    weights = _arrays.floats("density", density)
    if weights.ndim != 2:
        raise ValueError(f"density has the shape {weights.shape}; it must be (height, width)")
    return None, _arrays.with_whole_rows("density", weights)


class SuperpixelSegmenter(
    Estimator[_core.Superpixels], _declared.Superpixels, capability=_core.Capability.superpixels
):
    """Cuts an image into small regions that follow its edges.

    Labels run from 0 to `count` - 1, and each is one 4-connected region. With `temporal`, a
    superpixel keeps its label from frame to frame.
    """

    _last: _Last | None = None

    def compute(
        self,
        image: ArrayLike,
        *,
        density: ArrayLike | None = None,
        out: NDArray[np.int32] | None = None,
    ) -> NDArray[np.int32]:
        """The labels, in `out` if it is given. The image needs no blur and no conversion to Lab.

        `density` is an image or a map of numbers, of any size. It is stretched over `image`, and
        superpixels crowd where it is high. NaN and negative values are unknown, so a disparity or
        a depth will do.
        """
        image = _arrays.image("image", image)
        out = _arrays.output(out, image, np.int32)
        self._segment(image, density, out, None, 0)
        return out

    def compute_all(
        self, image: ArrayLike, *, density: ArrayLike | None = None, style: Style = "contours"
    ) -> SuperpixelResult:
        """`compute`, with a picture."""
        image = _arrays.image("image", image)
        result = SuperpixelResult(
            _arrays.new_map(image, np.int32), _arrays.new_map(image, np.uint8, 3)
        )
        self._segment(image, density, *result, index_of("style", style, get_args(Style)))
        return result

    @property
    def count(self) -> int:
        """How many superpixels the last result has; 0 if there is none."""
        return self._last.labels if self._last else 0

    @property
    def levels(self) -> tuple[float, float]:
        """The values that were found to be black and white in the last image."""
        with self._lock:
            return self._engine().levels()

    def regions(self, image: ArrayLike) -> Regions:
        """Measures the last result, with the colours of `image`. For other maps see `means`."""
        with self._lock:
            core = self._last_result().core
            rows = np.array(core.regions(self._is_rgb, _arrays.image("image", image)))
        return Regions(
            rows[:, :2].astype(np.float32),
            rows[:, 3:].astype(np.float32),
            rows[:, 2].astype(np.int32),
        )

    def means(self, values: ArrayLike, *, invalid: float | None = None) -> NDArray[np.float32]:
        """The mean of a map over each superpixel: of a depth or a flow, say, with any channels.

        Pixels that are NaN, beyond 1e9 or `invalid` are left out, and a superpixel with no others
        gets NaN. For a map of one channel, `invalid` is by default stereo's: -1 in floats, -16 in
        int16, and 0 in uint16. Give NaN to keep those.
        """
        values = _arrays.as_array("values", values)
        if values.ndim not in (2, 3):
            raise ValueError(f"values has the shape {values.shape}; it must have 2 or 3 axes")
        if invalid is None and values.shape[2:] in ((), (1,)):
            invalid = _INVALID.get(values.dtype.char)
        floats = _arrays.with_whole_rows("values", _arrays.floats("values", values))
        with self._lock:
            means = self._last_result().core.means(floats, invalid)
        return np.array(means, np.float32).reshape(-1, *values.shape[2:])

    @property
    def ages(self) -> NDArray[np.int32]:
        """For each label, how many frames before this one it stood for the same thing.

        0 means that the label is used anew, as all are after a cut, or without `temporal`.
        """
        with self._lock:
            return np.array(self._last_result().core.ages(), np.int32)

    def adjacency(self) -> NDArray[np.int32]:
        """A row for each two superpixels that touch: the lower label, and the higher."""
        with self._lock:
            return np.array(self._last_result().core.adjacency(), np.int32).reshape(-1, 2)

    def contour_mask(self, thick: bool = True) -> NDArray[np.uint8]:
        """255 on the last result's boundaries: on both sides of them if `thick`."""
        with self._lock:
            core, _, shape, place = self._last_result()
            mask = _arrays.new(place, shape, np.uint8)
            core.contour_mask(mask, checked("thick", thick, True))
        return mask

    def absorb_small(self, image: ArrayLike, least_area: int) -> NDArray[np.int32]:
        """Joins each superpixel with fewer pixels to the neighbour whose colour is nearest.

        Returns the new labels, which become the last result.
        """
        inputs = _arrays.image("image", image), within("least_area", least_area, 0)
        with self._lock:
            core, _, shape, place = self._last_result()
            labels = _arrays.new(place, shape, np.int32)
            self._last = _Last(core, core.absorb_small(self._is_rgb, *inputs, labels), shape, place)
        return labels

    def _segment(
        self,
        image: NDArray[Any],
        density: ArrayLike | None,
        labels: NDArray[np.int32],
        picture: NDArray[np.uint8] | None,
        style: int,
    ) -> None:
        maps = _maps(density)
        with self._lock:
            self._options.require_effective_in_call(density is not None)
            core = self._engine()
            count = core.compute(self._is_rgb, image, *maps, labels, picture, style)
            self._last = _Last(core, count, image.shape[:2], _arrays.place_of(image))

    def _last_result(self) -> _Last:
        if not self._last:
            raise ValueError("there are no labels yet; call compute first")
        return self._last

    def _abandon_core(self) -> None:
        super()._abandon_core()
        self._last = None

    def _make(self, options: _core.Options) -> _core.Superpixels:
        return _core.Superpixels(options)
