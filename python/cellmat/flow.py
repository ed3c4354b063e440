"""Dense optical flow."""

from typing import Any, Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arrays, _core, _declared
from ._options import LocalSearch, checked, index_of

Style = Literal["color", "arrows"]
Direction = Literal["forward", "backward"]


class _Maps(NamedTuple):
    flow: NDArray[np.float32]
    mask: NDArray[np.uint8]
    picture: NDArray[np.uint8]


class FlowResult(_Maps):
    """The flow; a mask that is 255 where the forward-backward check passed; and a picture of it.

    It unpacks into those three. It also has the `confidence`, which is 255 times each pixel's
    chance of being right to 2 pixels or to 3%, and `is_cut`, which is true if the frames show
    different scenes.
    """

    confidence: NDArray[np.uint8]
    is_cut: bool


def _inputs(
    first: ArrayLike, second: ArrayLike, initial: ArrayLike | None
) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any] | None]:
    first, second = _arrays.image("first", first), _arrays.image("second", second)
    _arrays.require_alike("first", first, "second", second)
    if initial is None:
        return first, second, None
    initial, shape = _arrays.floats("initial", initial), (*first.shape[:2], 2)
    if initial.shape != shape:
        raise ValueError(f"initial has the shape {initial.shape}; it must have {shape}")
    return first, second, _arrays.with_whole_rows("initial", initial)


class FlowEstimator(LocalSearch[_core.Flow], _declared.Flow, capability=_core.Capability.flow):
    """Finds the motion from one frame to another, in pixels, on the first one's grid.

    A flow has the shape (height, width, 2): to the right, and down.
    """

    def compute(
        self,
        first: ArrayLike,
        second: ArrayLike,
        *,
        initial: ArrayLike | None = None,
        out: NDArray[np.float32] | None = None,
    ) -> NDArray[np.float32]:
        """The flow, in `out` if it is given. The search starts from `initial` where that fits."""
        inputs = _inputs(first, second, initial)
        out = _arrays.output(out, inputs[0], np.float32, 2)
        with self._lock:
            self._engine().compute(self._is_rgb, *inputs, out, None, None, None, 0, 0)
        return out

    def compute_all(
        self,
        first: ArrayLike,
        second: ArrayLike,
        *,
        initial: ArrayLike | None = None,
        style: Style = "color",
        picture_range: float = 0,
    ) -> FlowResult:
        """`compute`, with the mask, the confidence and a picture: a colour wheel, or arrows.

        `picture_range` is the motion that a full colour or arrow stands for, in pixels. 0 is a
        hundredth of the width plus the height, and -1 is the longest in the result.
        """
        inputs = _inputs(first, second, initial)
        result = FlowResult(
            _arrays.new_map(inputs[0], np.float32, 2),
            _arrays.new_map(inputs[0], np.uint8),
            _arrays.new_map(inputs[0], np.uint8, 3),
        )
        look = (
            index_of("style", style, get_args(Style)),
            checked("picture_range", picture_range, 0.0),
        )
        result.confidence = _arrays.new_map(inputs[0], np.uint8)
        with self._lock:
            self._engine().compute(self._is_rgb, *inputs, *result, result.confidence, *look)
            result.is_cut = self.is_cut
        return result

    def next(
        self,
        frame: ArrayLike,
        *,
        direction: Direction = "forward",
        out: NDArray[np.float32] | None = None,
        confidence: NDArray[np.uint8] | None = None,
    ) -> NDArray[np.float32]:
        """For video: the flow from the last frame to this one, or "backward" from this one.

        Each frame is prepared only once. The flow is zero for the first frame, after `reset`, and
        when the size, the backend, the preset, `model`, `color` or `blur` changes. `confidence` is
        an array to fill with that, if you want it.
        """
        frame = _arrays.image("frame", frame)
        way = index_of("direction", direction, get_args(Direction))
        out = _arrays.output(out, frame, np.float32, 2)
        if confidence is not None:
            _arrays.output(confidence, frame, np.uint8, name="confidence")
        with self._lock:
            self._engine().next(self._is_rgb, frame, out, confidence, way)
        return out

    @property
    def is_cut(self) -> bool:
        """Whether the last two frames show different scenes."""
        with self._lock:
            return self._engine().is_cut()

    @property
    def levels(self) -> tuple[float, float]:
        """The values that were found to be black and white in the last frame."""
        with self._lock:
            return self._engine().levels()

    def _make(self, options: _core.Options) -> _core.Flow:
        return _core.Flow(options)
