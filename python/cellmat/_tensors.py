"""Other libraries' arrays, on the host or on a GPU, through DLPack."""

import math
import sys
from contextlib import AbstractContextManager, nullcontext
from typing import Any, NamedTuple, NoReturn, cast

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core

# DLPack's numbers.
_KINDS = {0: "i", 1: "u", 2: "f", 5: "c", 6: "b"}
_ON_THE_HOST = (1, 3)
_CUDA = 2
_ON_A_GPU = (_CUDA, 13)
_DEFAULT_STREAM = 1


def _refuse_numpy() -> NoReturn:
    raise TypeError("the array is on a GPU, and this needs it on the host")


class DeviceArray:
    """A result on a GPU. Your library's `from_dlpack` takes it without a copy."""

    def __init__(self, shape: tuple[int, ...], dtype: DTypeLike, device: int) -> None:
        self.shape, self.dtype, self._device = shape, np.dtype(dtype), device
        self._memory = _core.GpuMemory(math.prod(shape) * self.dtype.itemsize, device)

    def __dlpack_device__(self) -> tuple[int, int]:
        return _CUDA, self._device

    # The call that filled it has waited for the GPU, so it is ready for any stream.
    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        if copy or dl_device not in (None, self.__dlpack_device__()):
            raise BufferError("a cellmat.DeviceArray can be shared where it is, but not copied")
        code = next(code for code, kind in _KINDS.items() if kind == self.dtype.kind)
        return self._memory.capsule(self.shape, code, 8 * self.dtype.itemsize, self._device)

    def __array__(self, *_: object, **__: object) -> NoReturn:
        _refuse_numpy()

    def __repr__(self) -> str:
        return f"<DeviceArray of {self.dtype}, {self.shape}, on GPU {self._device}>"


class Place(NamedTuple):
    """Where results go: a GPU, and "torch" or "cupy" if that is to make them."""

    device: int
    library: str | None

    def made_current(self) -> AbstractContextManager[object]:
        if self.library is None:
            return nullcontext()
        cuda = sys.modules[self.library].cuda
        enter = cuda.device if self.library == "torch" else cuda.Device
        return cast(AbstractContextManager[object], enter(self.device))

    def current_stream(self) -> int | None:
        """The caller's, which DLPack cannot tell. This GPU must be current."""
        if self.library is None:
            return None
        cuda = sys.modules[self.library].cuda
        if self.library == "torch":
            return cuda.current_stream().cuda_stream or _DEFAULT_STREAM
        return cuda.get_current_stream().ptr or _DEFAULT_STREAM

    def empty(self, shape: tuple[int, ...], dtype: DTypeLike) -> Any:
        """A library's own memory is ordered by its streams, so freeing it waits for nothing."""
        if self.library is None:
            return DeviceArray(shape, dtype, self.device)
        module = sys.modules[self.library]
        where = {"device": "cuda"} if self.library == "torch" else {}
        with self.made_current():
            return module.empty(shape, dtype=getattr(module, np.dtype(dtype).name), **where)


def _is_of(tensor: object, library: str, name: str) -> bool:
    return isinstance(tensor, getattr(sys.modules.get(library), name, ()))


def _place_of(tensor: object, device: int) -> Place:
    if _is_of(tensor, "torch", "Tensor"):
        return Place(device, "torch")
    return Place(device, "cupy" if _is_of(tensor, "cupy", "ndarray") else None)


class _Borrowed:
    def __init__(self, name: str, tensor: Any, **stream: int) -> None:
        # The capsule keeps the memory. Only the newer form says whether that may be written.
        try:
            self._capsule = tensor.__dlpack__(max_version=(1, 0), **stream)
        except TypeError:
            self._capsule = tensor.__dlpack__(**stream)
        self.address, shape, steps, code, bits, writeable = _core.describe_tensor(self._capsule)
        self.writeable = writeable and not _is_of(tensor, "jax", "Array")
        if code not in _KINDS or bits % 8:
            raise TypeError(f"{name} has a type that NumPy lacks, such as bfloat16; convert it")
        self.shape, self.dtype = tuple(shape), np.dtype(f"{_KINDS[code]}{bits // 8}")
        self.ndim, self.size, self.itemsize = len(shape), math.prod(shape), self.dtype.itemsize
        packed = [math.prod(shape[axis + 1 :]) for axis in range(self.ndim)]
        # The step along an axis of one element means nothing.
        self.strides = tuple(
            self.itemsize * (step if side > 1 else plain)
            for side, step, plain in zip(shape, steps or packed, packed, strict=True)
        )
        self._packed = tuple(self.itemsize * step for step in packed)


class _HostView(_Borrowed):
    @property
    def __array_interface__(self) -> dict[str, Any]:
        layout = {"shape": self.shape, "strides": self.strides, "typestr": self.dtype.str}
        return layout | {"data": (self.address, not self.writeable), "version": 3}


class DeviceView(_Borrowed):
    """The caller's array on a GPU, with what the package's checks ask of a NumPy array."""

    def __init__(self, name: str, tensor: Any, device: int) -> None:
        self.name, self.tensor, self.place = name, tensor, _place_of(tensor, device)
        with self.place.made_current():
            self.stream = self.place.current_stream()
            super().__init__(name, tensor, stream=self.stream or _DEFAULT_STREAM)

    @property
    def has_whole_rows(self) -> bool:
        return self.strides[1:] == self._packed[1:] and self.strides[:1] >= self._packed[:1]

    def astype(self, dtype: DTypeLike, **_: object) -> "DeviceView":
        if self.dtype != dtype:
            raise TypeError(
                f"{self.name} is {self.dtype} on a GPU; convert it to {np.dtype(dtype)}"
            )
        return self

    def __array__(self, *_: object, **__: object) -> NoReturn:
        _refuse_numpy()


def is_on_a_gpu(tensor: Any) -> bool:
    """False too if it cannot say, as one that is spread over several devices cannot."""
    try:
        return tensor.__dlpack_device__()[0] in _ON_A_GPU
    except (AttributeError, BufferError, ValueError):
        return False


def view_of(tensor: Any, name: str = "an array") -> NDArray[Any] | DeviceView:
    """The tensor's own memory. The bindings call this too."""
    if isinstance(tensor, np.ndarray | DeviceView):
        return tensor
    kind, device = tensor.__dlpack_device__()
    if kind in _ON_THE_HOST:
        return np.asarray(_HostView(name, tensor))
    if kind not in _ON_A_GPU:
        raise TypeError(f"{name} is neither on the host nor on an NVIDIA GPU")
    return DeviceView(name, tensor, device)


def order_of_call(views: list[DeviceView]) -> tuple[int, int]:
    """For the bindings: the views' GPU, and the one stream that orders them all.

    That is 0 if there is none. The call then follows the default stream, and waits for its work.
    """
    device, *others = sorted({view.place.device for view in views})
    if others:
        raise ValueError(f"the arrays are on GPUs {device} and {others[0]}; they must be on one")
    streams = {view.stream for view in views}
    if len(streams) == 1:
        return device, streams.pop() or 0
    for view in views:
        with view.place.made_current():
            view.tensor.__dlpack__(stream=_DEFAULT_STREAM)
    return device, 0
