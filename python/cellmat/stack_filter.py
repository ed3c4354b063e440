"""Denoising with stack filters."""

import os
from collections.abc import Iterable, Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arrays, _core
from ._options import Configured, Core, Option, Value, checked

Path = str | bytes | os.PathLike[str] | os.PathLike[bytes]


def _encoded(path: Path) -> bytes:
    if not isinstance(path, str | bytes | os.PathLike):
        raise TypeError(f"path is {type(path).__name__}; it must be a string or a path")
    encoded = os.fsencode(path)
    if b"\0" in encoded:
        raise ValueError("path has a null byte")
    return encoded


class OnSamples(Configured[Core]):
    """The options that say what an array's values mean."""

    depth: Option[int] = Option()
    high_bits: Option[bool] = Option()
    limited_range: Option[bool] = Option()
    chroma: Option[bool] = Option()
    filtered_channels: Option[int] = Option()


class StackFilter(OnSamples[_core.Denoiser], capability=_core.Capability.denoising):
    """A denoising filter of the median's family: built in, from a file, or from a StackTrainer.

    `built_in` is "impulse", "salt-pepper", "median3x3" or "median5x5". It filters each channel on
    its own, of uint8 or uint16 with up to 4 channels. Borders replicate.
    """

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
        out = _arrays.output(out, image.shape, image.dtype.type)
        with self._lock:
            self._engine().apply(self._options, image, out)
        return out

    def apply_video(self, frames: Iterable[ArrayLike]) -> Iterator[NDArray[Any]]:
        """Yields each frame filtered. Only here does a window see the frames before and after."""
        options = self._options
        core = self._make(options)
        first = None
        for given in frames:
            frame = _arrays.samples("a frame", given)
            first = frame if first is None else first
            _arrays.require_alike("a frame", frame, "the first", first)
            if core.push(options, frame, out := np.empty(first.shape, first.dtype)):
                yield out
        while first is not None and core.drain(options, out := np.empty(first.shape, first.dtype)):
            yield out

    @property
    def windows(self) -> list[str]:
        """Each stage's window, as StackTrainer takes it."""
        return self._filter.windows()

    @property
    def record(self) -> list[tuple[str, str]]:
        """Keys and values that say how the filter was made."""
        return [
            (key.decode(errors="replace"), value.decode(errors="replace"))
            for key, value in self._filter.record()
        ]

    def __repr__(self) -> str:
        return f"<StackFilter {', '.join([' then '.join(self.windows), *self._arguments()])}>"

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
        Configured.__init__(self, **options)

    def _make(self, options: _core.Options) -> _core.Denoiser:
        return _core.Denoiser(self._filter, options)
