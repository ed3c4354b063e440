"""Denoising with stack filters."""

import os
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arrays, _core, _declared
from ._hints import Self
from ._options import Configured, Value, checked
from ._tensors import view_of

Path = str | bytes | os.PathLike[str] | os.PathLike[bytes]


def _encoded(path: Path) -> bytes:
    if not isinstance(path, str | bytes | os.PathLike):
        raise TypeError(f"path is {type(path).__name__}; it must be a string or a path")
    encoded = os.fsencode(path)
    if b"\0" in encoded:
        raise ValueError("path has a null byte")
    return encoded


def for_core(samples: NDArray[Any]) -> NDArray[Any]:
    """The core's floats have 32 bits."""
    if samples.dtype.kind != "f" or samples.dtype == np.float32:
        return samples
    with np.errstate(over="ignore"):
        return samples.astype(np.float32, order="C")


def from_core(result: NDArray[Any], samples: NDArray[Any]) -> NDArray[Any]:
    """`result` in the type of `samples`, which keep all their bits where it left them alone."""
    if samples.dtype.char in "BHf":
        return result
    is_untouched = result.view(np.uint32) == for_core(samples).view(np.uint32)
    return np.where(is_untouched, samples, result.astype(samples.dtype))


class StackFindings(NamedTuple):
    """What a StackFilter found out about an image.

    `black` and `white` are the levels in use. Only "auto" finds the rest, which is of the channel
    with the most impulses. `impulses` is "none", "random", "salt-pepper", "salt" or "pepper", and
    `share` is from 0 to 1. `choice` is "none", or the name of the built-in filter that was applied.
    """

    black: float
    white: float
    impulses: str
    share: float
    mosaic: bool
    choice: str


class StackFilter(
    Configured[_core.StackDenoiser], _declared.Denoising, capability=_core.Capability.denoising
):
    """A denoising filter of the median's family: built in, from a file, or from a StackTrainer.

    `built_in` is "auto", "impulse", "salt-pepper", "median3x3" or "median5x5". The first measures
    each image's impulses, and chooses a trained filter for them, or none. It filters each channel
    on its own, of uint8, uint16 or floats with up to 4 channels; a fourth is alpha, and is left
    alone. Borders replicate.
    """

    _findings: StackFindings | None

    def __init__(self, built_in: str = _core.default_filter, **options: Value) -> None:
        self._start(_core.Filter.built_in(checked("built_in", built_in, "")), options)

    @classmethod
    def load(cls, path: Path, **options: Value) -> Self:
        """Reads a file from `save` or `cellmat train`. Raises OSError for a bad one."""
        encoded = _encoded(path)
        os.stat(path)  # For FileNotFoundError.
        return cls._of(_core.Filter.load(encoded), options)

    def save(self, path: Path) -> None:
        """Writes the filter, without the options. The file appears whole or not at all."""
        self._filter.save(_encoded(path))

    def apply(self, image: ArrayLike, *, out: NDArray[Any] | None = None) -> NDArray[Any]:
        """The filtered image, in `out` if it is given, which may be `image`."""
        image = _arrays.samples("image", image)
        out = _arrays.output(out, image, image.dtype.type, *image.shape[2:])
        given = for_core(image)
        result = out if given is image else given
        with self._lock:
            core = self._engine()
            core.apply(self._options, given, result)
            self._findings = StackFindings(*core.findings())
        if result is not out:
            np.asarray(view_of(out))[...] = from_core(result, image)
        return out

    def apply_video(self, frames: Iterable[ArrayLike]) -> Iterator[NDArray[Any]]:
        """Yields each frame filtered.

        Only here does a window see the frames before and after, and do the findings hold still.
        """
        options = self._options
        options.require_effective()
        core = self._make(options)
        first = None
        waiting: deque[NDArray[Any]] = deque()
        for each in frames:
            frame = _arrays.samples("a frame", each)
            first = frame if first is None else first
            _arrays.require_alike("a frame", frame, "the first", first)
            given = for_core(frame)
            # The caller may reuse its array. Only those that were converted are read again.
            waiting.append(frame if given is frame else frame.copy())
            is_due = core.push(options, given, out := _arrays.new_like(given))
            self._findings = StackFindings(*core.findings())
            if is_due:
                yield from_core(out, waiting.popleft())
        for frame in waiting:
            core.drain(options, out := _arrays.new_like(given))
            yield from_core(out, frame)

    @property
    def findings(self) -> StackFindings | None:
        """What was found out about the last image or frame. None before the first."""
        return self._findings

    @property
    def windows(self) -> list[str]:
        """Each stage's window, as StackTrainer takes it. "auto" has none."""
        return self._filter.windows()

    @property
    def record(self) -> list[tuple[str, str]]:
        """Keys and values that say how the filter was made."""
        return [
            (key.decode(errors="replace"), value.decode(errors="replace"))
            for key, value in self._filter.record()
        ]

    def __repr__(self) -> str:
        stages = " then ".join(self.windows) or "auto"
        return f"<StackFilter {', '.join([stages, *self._arguments()])}>"

    def __getstate__(self) -> dict[str, Any]:
        return {"filter": self._filter.to_bytes(), "options": self.options}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._start(_core.Filter.from_bytes(state["filter"], "the pickle"), state["options"])

    @classmethod
    def _of(cls, definition: _core.Filter, options: dict[str, Value]) -> Self:
        made = cls.__new__(cls)
        made._start(definition, options)
        return made

    def _start(self, definition: _core.Filter, options: dict[str, Value]) -> None:
        self._filter = definition
        self._findings = None
        Configured.__init__(self, **options)

    def _make(self, options: _core.Options) -> _core.StackDenoiser:
        return _core.StackDenoiser(self._filter, options)
