"""Frames between frames, along the optical flow."""

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import Any

from numpy.typing import ArrayLike, NDArray

from . import _arrays, _core, _declared
from ._options import Estimator, checked

_FINEST_FRACTION = 100_000  # So that 60 / 25 is 12/5, and every fifth frame passes untouched.


class FrameInterpolator(
    Estimator[_core.Interpolator],
    _declared.Interpolation,
    capability=_core.Capability.interpolation,
):
    """Makes frames between two others. They have the shape and the type of those.

    Across a cut it repeats the nearer frame. Where the flow is unsure it blends the two.
    """

    def compute(self, first: ArrayLike, second: ArrayLike, time: float = 0.5) -> NDArray[Any]:
        """The frame at `time`, which runs from 0 at `first` to 1 at `second`."""
        original = _arrays.as_array("first", first)
        first, second = _arrays.image("first", original), _arrays.image("second", second)
        _arrays.require_alike("first", first, "second", second)
        out = _arrays.new_like(first)
        with self._lock:
            self._engine().compute(self._is_rgb, first, second, checked("time", time, 0.0), out)
        return _arrays.in_type_of(original, out)

    def retime(self, frames: Iterable[ArrayLike], factor: float) -> Iterator[NDArray[Any]]:
        """Yields `factor` frames for each one of a video: 4, say, or 60 / 25.

        A frame that falls on an output time passes untouched, and the last one is repeated for its
        duration.
        """
        if not 1 / _FINEST_FRACTION <= checked("factor", factor, 0.0) < math.inf:
            raise ValueError(f"factor is {factor}; it must be above 0")
        step = 1 / Fraction(float(factor)).limit_denominator(_FINEST_FRACTION)
        return self._retimed(frames, step)

    @property
    def is_cut(self) -> bool:
        """Whether the frames of the last `compute` show different scenes."""
        with self._lock:
            return self._engine().is_cut()

    def _retimed(self, frames: Iterable[ArrayLike], step: Fraction) -> Iterator[NDArray[Any]]:
        # Its own object holds the video's frames, so that no other call can replace them.
        core = self._make(self._options)

        def drawn(time: float) -> NDArray[Any]:
            out = _arrays.new_like(image)
            core.draw(time, out)
            return _arrays.in_type_of(original, out)

        due, index = Fraction(0), -1
        for index, frame in enumerate(frames):
            original = _arrays.as_array("frame", frame)
            image = _arrays.image("frame", original)
            core.next(self._is_rgb, image)
            while due <= index:
                yield drawn(float(due - index + 1))
                due += step
        while due < index + 1:
            yield drawn(1)
            due += step

    def _make(self, options: _core.Options) -> _core.Interpolator:
        return _core.Interpolator(options)
