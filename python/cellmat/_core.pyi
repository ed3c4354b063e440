from collections.abc import Callable
from typing import Any, ClassVar, TypeAlias

from numpy.typing import NDArray

_Array: TypeAlias = NDArray[Any]
_Value: TypeAlias = bool | int | float | str
_Progress: TypeAlias = Callable[[str], object] | None

version: str
default_filter: str
default_window: str
max_clustering_rounds: int
max_disparities: int
least_window: int
widest_window: int

class BackendError(RuntimeError): ...

class Capability:
    stereo: ClassVar[Capability]
    flow: ClassVar[Capability]
    superpixels: ClassVar[Capability]
    denoising: ClassVar[Capability]
    training: ClassVar[Capability]
    mesh: ClassVar[Capability]
    tour: ClassVar[Capability]

class OptionInfo:
    name: str
    help: str
    choices: list[str]
    default: _Value
    least: float
    most: float
    is_expert: bool
    is_effort: bool
    condition: str

class Options:
    def __init__(self, capability: Capability, /) -> None: ...
    def describe(self) -> dict[str, OptionInfo]: ...
    def get(self, name: str, /) -> _Value: ...
    def applies(self, name: str, /) -> bool: ...
    def stored(self) -> dict[str, _Value]: ...
    def require_effective(self) -> None: ...
    def changed(self, changes: dict[str, _Value], are_stored: bool = False) -> Options: ...

class _Placed:
    def backend(self) -> str: ...

class _Estimator(_Placed):
    def __init__(self, options: Options, /) -> None: ...
    def configure(self, options: Options, /) -> None: ...
    def reset(self) -> None: ...

class Stereo(_Estimator):
    def compute(
        self,
        is_rgb: bool,
        left: _Array,
        right: _Array,
        disparity: _Array | None,
        sixteenths: _Array | None,
        mask: _Array | None,
        picture: _Array | None,
        /,
    ) -> None: ...
    def report(self) -> tuple[int, float, tuple[float, float], str, str]: ...
    def energies(self) -> list[tuple[int, int, int]]: ...

class Flow(_Estimator):
    def compute(
        self,
        is_rgb: bool,
        first: _Array,
        second: _Array,
        initial: _Array | None,
        flow: _Array,
        mask: _Array | None,
        picture: _Array | None,
        style: int,
        picture_range: float,
        /,
    ) -> None: ...
    def next(self, is_rgb: bool, frame: _Array, flow: _Array, direction: int, /) -> None: ...
    def levels(self) -> tuple[float, float]: ...
    def energies(self) -> list[tuple[int, int, int]]: ...

class Superpixels(_Estimator):
    def compute(
        self,
        is_rgb: bool,
        image: _Array,
        brightness: _Array | None,
        weights: _Array | None,
        labels: _Array,
        picture: _Array | None,
        style: int,
        /,
    ) -> int: ...
    def levels(self) -> tuple[float, float]: ...
    def absorb_small(self, is_rgb: bool, image: _Array, area: int, labels: _Array, /) -> int: ...
    def regions(self, is_rgb: bool, image: _Array, /) -> list[tuple[float, ...]]: ...
    def adjacency(self) -> list[list[int]]: ...
    def contour_mask(self, mask: _Array, thick: bool, /) -> None: ...

class Filter:
    @staticmethod
    def built_in(name: str, /) -> Filter: ...
    @staticmethod
    def load(path: bytes, /) -> Filter: ...
    @staticmethod
    def from_bytes(contents: bytes, name: str, /) -> Filter: ...
    def save(self, path: bytes, /) -> None: ...
    def to_bytes(self) -> bytes: ...
    def windows(self) -> list[str]: ...
    def record(self) -> list[tuple[bytes, bytes]]: ...

class Denoiser(_Placed):
    def __init__(self, filter: Filter, options: Options, /) -> None: ...
    def findings(self) -> tuple[float, float, str, float, bool, str]: ...
    def apply(self, options: Options, image: _Array, out: _Array, /) -> None: ...
    def push(self, options: Options, image: _Array, out: _Array, /) -> bool: ...
    def drain(self, options: Options, out: _Array, /) -> bool: ...

class Score:
    mae: float
    psnr: float

class Scores:
    pixels: int
    noisy: Score
    median3x3: Score
    median5x5: Score
    trained: Score

class Trainer(_Placed):
    def __init__(self, window: str, options: Options, /) -> None: ...
    def add(self, options: Options, clean: _Array, noisy: _Array, follows: bool, /) -> None: ...
    def train(
        self, options: Options, after: Filter | None, notes: list[tuple[str, str]], on: _Progress, /
    ) -> Filter: ...
    def evaluate(
        self, options: Options, after: Filter | None, notes: list[tuple[str, str]], on: _Progress, /
    ) -> Scores: ...

def superpixels_of_size(region_size: int, width: int, height: int, /) -> int: ...
def remove_speckles(disparity: _Array, invalid: int, area: int, step: int, /) -> None: ...
def spell_window(window: str, /) -> str: ...
def add_noise(options: Options, image: _Array, noise: str, seed: int, /) -> None: ...
