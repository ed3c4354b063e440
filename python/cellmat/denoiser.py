"""The denoiser for the noise of cameras."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from numpy.typing import ArrayLike, NDArray

from . import _arrays, _core, _declared
from ._hints import Self
from ._options import Estimator, Value
from .stack_filter import Path, StackFilter


class DenoiserFindings(NamedTuple):
    """What a Denoiser found out about an image.

    `noise` and `color_noise` are deviations, in the image's own values. `impulses` and `share` are
    as in StackFindings. `is_cut` says whether the frames before were left out.
    """

    noise: float
    color_noise: float
    impulses: str
    share: float
    is_cut: bool


class Denoiser(Estimator[_core.Denoiser], _declared.Denoiser, capability=_core.Capability.denoiser):
    """Measures the noise of a still or a video, and removes it.

    A result has the shape and the type of its input. A fourth channel is alpha, and is left alone.
    `filter` is one that was trained for the camera.
    """

    def __init__(self, filter: StackFilter | None = None, **options: Value) -> None:
        if not isinstance(filter, StackFilter | None):
            raise TypeError(f"filter is {filter!r}; it must be a StackFilter, or use Denoiser.load")
        self._filter = filter
        self._findings: DenoiserFindings | None = None
        super().__init__(**options)

    @classmethod
    def load(cls, path: Path, **options: Value) -> Self:
        """With a file from `cellmat train`. Raises OSError for a bad one."""
        return cls(StackFilter.load(path), **options)

    def apply(self, image: ArrayLike) -> NDArray[Any]:
        """The cleaned still."""
        with self._lock:
            return self._cleaned(self._engine(), image, is_video=False)

    def apply_video(self, frames: Iterable[ArrayLike]) -> Iterator[NDArray[Any]]:
        """Yields each frame as soon as it is read, cleaned with the help of those before it."""
        core = self._make(self._options)
        for frame in frames:
            core.configure(self._options)
            yield self._cleaned(core, frame, is_video=True)

    @property
    def findings(self) -> DenoiserFindings | None:
        """What was found out about the last image or frame. None before the first."""
        return self._findings

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"filter": self._filter}

    def _cleaned(self, core: _core.Denoiser, value: ArrayLike, is_video: bool) -> NDArray[Any]:
        original = _arrays.as_array("image", value)
        image = _arrays.image("image", original)
        out = _arrays.new_like(image)
        self._findings = DenoiserFindings(*core.clean(self._is_rgb, image, out, is_video))
        return _arrays.in_type_of(original, out)

    def _make(self, options: _core.Options) -> _core.Denoiser:
        core = _core.Denoiser(options)
        if self._filter:
            core.set_filter(self._filter._filter)
        return core
