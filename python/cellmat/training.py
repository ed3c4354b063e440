"""Training stack filters."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arrays, _core, _declared
from ._options import Configured, Value, checked, within
from .stack_filter import StackFilter, for_core, from_core

Progress = Callable[[str], object]
Result = TypeVar("Result")


class Score(NamedTuple):
    """The mean absolute error in 255ths of the range, and the PSNR in decibels."""

    mae: float
    psnr: float


class StackTrainer(
    Configured[_core.Trainer], _declared.Training, capability=_core.Capability.training
):
    """Finds the stack filter with the least error on pairs of clean and noisy images.

    `window` has at most 25 samples: "WxH", "diamond13", "round21", a drawing such as ".x./xxx/.x.",
    or across frames "WxHxFRAMES", "ball7" or "ball19". `after` is a filter to add stages to.
    `notes` go in the filter's record. The training stays on the backend and the threads that the
    first pair was added with.
    """

    def __init__(
        self,
        window: str = _core.default_window,
        *,
        after: StackFilter | None = None,
        notes: Mapping[str, str] | None = None,
        **options: Value,
    ) -> None:
        if not isinstance(after, StackFilter | None):
            raise TypeError(f"after is {type(after).__name__}; it must be a StackFilter or None")
        if not isinstance(notes, Mapping | None):
            raise TypeError(f"notes is {type(notes).__name__}; it must be a dict or None")
        self._window = _core.spell_window(checked("window", window, ""))
        self._after = after._filter if after else None
        self._notes = [(str(key), str(value)) for key, value in (notes or {}).items()]
        self._with_pairs: _core.Trainer | None = None
        self._is_training = False
        Configured.__init__(self, **options)

    @property
    def window(self) -> str:
        """Its name, or else its drawing."""
        return self._window

    def add(self, clean: ArrayLike, noisy: ArrayLike, *, follows: bool = False) -> None:
        """Copies a pair, each of whose channels counts. `clean` may be a second noisy copy.

        `follows` says that it is the frame of a video after the last pair. A window across frames
        learns only from such runs.
        """
        clean, noisy = _arrays.samples("clean", clean), _arrays.samples("noisy", noisy)
        _arrays.require_alike("clean", clean, "noisy", noisy)
        clean, noisy = for_core(clean), for_core(noisy)
        with self._lock:
            core = self._engine()
            core.add(self._options, clean, noisy, checked("follows", follows, True))
            self._with_pairs = core

    def clear(self) -> None:
        """Forgets the pairs."""
        with self._lock:
            self._engine()  # Raises during a training.
            self._abandon_core()

    def train(self, progress: Progress | None = None) -> StackFilter:
        """The best filter for all the pairs so far, with those of the options that a filter has.

        `progress` gets a line of text as each step starts, and every few seconds during a long one.
        An exception from it, or Ctrl-C, stops the training and keeps the pairs.
        """
        shared = _core.Options(_core.Capability.denoising).describe()
        options = {name: self._get(name) for name in shared}
        return StackFilter._of(self._run(_core.Trainer.train, progress), options)

    def evaluate(self, progress: Progress | None = None) -> dict[str, Score]:
        """What to expect of `train`: trains on most of each image, and scores the rest.

        The keys are "noisy", "median3x3", "median5x5" and "trained". There are none if the images
        are too small to spare any pixels.
        """
        scores = self._run(_core.Trainer.evaluate, progress)
        names = ("noisy", "median3x3", "median5x5", "trained") if scores.pixels else ()
        return {
            name: Score(getattr(scores, name).mae, getattr(scores, name).psnr) for name in names
        }

    def __getstate__(self) -> dict[str, Any]:
        raise TypeError("a StackTrainer holds its pairs, and cannot be pickled; its filters can")

    def _run(self, work: Callable[..., Result], progress: Progress | None) -> Result:
        if progress is not None and not callable(progress):
            raise TypeError(f"progress is {type(progress).__name__}; it must be a function or None")
        with self._lock:
            self._options.require_effective()
            core = self._engine()
            self._is_training = True
            try:
                return work(core, self._options, self._after, self._notes, progress)
            finally:
                self._is_training = False

    def _arguments(self) -> list[str]:
        return [repr(self._window), *super()._arguments()]

    def _engine(self) -> _core.Trainer:
        if self._is_training:
            raise RuntimeError("progress must not use the trainer that calls it")
        return self._with_pairs or super()._engine()

    def _abandon_core(self) -> None:
        super()._abandon_core()
        self._with_pairs = None
        self._is_training = False

    def _make(self, options: _core.Options) -> _core.Trainer:
        return _core.Trainer(self._window, options)


def add_noise(image: ArrayLike, noise: str, *, seed: int = 0, **options: Value) -> NDArray[Any]:
    """A noisy copy of `image`, for training on clean images alone.

    `noise` is "impulse:P", "salt-pepper:P", "gaussian:SIGMA" or "poisson:GAIN", or several with +
    between. The options are StackFilter's, such as `depth`. The same seed gives the same noise on
    any machine.
    """
    image = _arrays.samples("image", image)
    noisy = np.array(for_core(image), order="C")
    named = StackFilter("median3x3", **options)._options
    _core.add_noise(named, noisy, checked("noise", noise, ""), within("seed", seed, 0, 2**63 - 1))
    return from_core(noisy, image)
