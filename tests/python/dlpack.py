"""Tensors as another library would give and take them, from DLPack's specification.

Those on a GPU need the simulated one, whose work runs only when something waits for it.
"""

import ctypes
import functools
import struct
from ctypes import POINTER, byref, c_int32, c_int64, c_size_t, c_uint8, c_uint16, c_uint64, c_void_p

import numpy as np

CPU, CUDA = 1, 2
DEFAULT_STREAM = 1
_CODES = {"i": 0, "u": 1, "f": 2}
_NAME, _VERSIONED_NAME, _TAKEN = b"dltensor", b"dltensor_versioned", b"used_dltensor"


class Managed(ctypes.Structure):
    _fields_ = (
        ("data", c_void_p),
        ("device_type", c_int32),
        ("device_id", c_int32),
        ("ndim", c_int32),
        ("code", c_uint8),
        ("bits", c_uint8),
        ("lanes", c_uint16),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", c_uint64),
        ("manager_ctx", c_void_p),
        ("deleter", ctypes.CFUNCTYPE(None, c_void_p)),
    )


def _python(name, result, *parameters):
    return ctypes.PYFUNCTYPE(result, *parameters)((name, ctypes.pythonapi))


_new_capsule = _python("PyCapsule_New", ctypes.py_object, c_void_p, ctypes.c_char_p, c_void_p)
_pointer_in = _python("PyCapsule_GetPointer", c_void_p, ctypes.py_object, ctypes.c_char_p)
_rename = _python("PyCapsule_SetName", c_int32, ctypes.py_object, ctypes.c_char_p)


@functools.cache
def _runtime():
    return ctypes.CDLL("libcuda.so.1")


def cuda(function, *arguments):
    assert getattr(_runtime(), "cuda" + function)(*arguments) == 0


def made(function, *arguments):
    handle = c_void_p()
    cuda(function, byref(handle), *arguments)
    return handle.value


def new_stream():
    """One that does not follow the default stream."""
    return made("StreamCreateWithFlags", 1)


def copy(to, source, count, stream):
    size = c_size_t(count)
    arguments = c_void_p(to), size, c_void_p(source), size, size, c_size_t(1)
    cuda("Memcpy2DAsync", *arguments, 4, c_void_p(stream))


class HostTensor:
    """It has DLPack and nothing else."""

    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


class VersionedHostTensor:
    """A packed array of bytes in DLPack 1's form, which has flags."""

    READ_ONLY, COPIED = 1, 2

    def __init__(self, array, flags):
        shape = (c_int64 * array.ndim)(*array.shape)
        self._plain = Managed(array.ctypes.data, CPU, 0, array.ndim, _CODES["u"], 8, 1, shape)
        header = struct.pack("IIPPQ", 1, 0, 0, 0, flags)
        self._managed = ctypes.create_string_buffer(header + bytes(self._plain))

    def __dlpack_device__(self):
        return CPU, 0

    def __dlpack__(self, *, max_version):
        return _new_capsule(ctypes.addressof(self._managed), _VERSIONED_NAME, None)


class GpuTensor:
    """A view of a block on GPU 0, whose work is on `GpuTensor.stream`."""

    stream = DEFAULT_STREAM

    def __init__(self, shape, dtype, view=np.s_[...]):
        self._block = np.empty(shape, dtype)
        self._view = self._block[view]
        self.shape, self.dtype = self._view.shape, self._view.dtype
        self.address = made("Malloc", c_size_t(self._block.nbytes))
        self._exports = []

    @classmethod
    def of(cls, array, view=np.s_[...]):
        """The copy is only queued. It reads `pinned` when it runs."""
        tensor = cls(array.shape, array.dtype, view)
        pinned = made("MallocHost", c_size_t(array.nbytes))
        memory = (c_uint8 * array.nbytes).from_address(pinned)
        tensor.pinned = np.frombuffer(memory, array.dtype).reshape(array.shape)
        tensor.pinned[...] = array
        copy(tensor.address, pinned, array.nbytes, GpuTensor.stream)
        return tensor

    def numpy(self):
        copy(self._block.ctypes.data, self.address, self._block.nbytes, GpuTensor.stream)
        return self._view.copy()

    def __dlpack_device__(self):
        return CUDA, 0

    def __dlpack__(self, stream=None):
        if stream != GpuTensor.stream:
            event = c_void_p(made("EventCreateWithFlags", 0))
            cuda("EventRecord", event, c_void_p(GpuTensor.stream))
            cuda("StreamWaitEvent", c_void_p(stream), event, 0)
        view, numbers = self._view, c_int64 * self._view.ndim
        managed = Managed(
            *(self.address, CUDA, 0, view.ndim, _CODES[view.dtype.kind], 8 * view.itemsize, 1),
            numbers(*view.shape),
            numbers(*(step // view.itemsize for step in view.strides)),
            view.ctypes.data - self._block.ctypes.data,
        )
        self._exports.append(managed)
        return _new_capsule(ctypes.addressof(managed), _NAME, None)


def taken(tensor):
    """The values of a packed tensor on a GPU, as `from_dlpack` and a copy would give them."""
    assert tensor.__dlpack_device__() == (CUDA, 0)
    stream = new_stream()
    capsule = tensor.__dlpack__(stream=stream)
    del tensor
    pointer = _pointer_in(capsule, _NAME)
    _rename(capsule, _TAKEN)
    del capsule
    managed = Managed.from_address(pointer)
    kind = {code: kind for kind, code in _CODES.items()}[managed.code]
    array = np.empty(managed.shape[: managed.ndim], f"{kind}{managed.bits // 8}")
    assert [array.itemsize * step for step in managed.strides[: array.ndim]] == list(array.strides)
    copy(array.ctypes.data, managed.data + managed.byte_offset, array.nbytes, stream)
    if managed.deleter:
        managed.deleter(pointer)
    return array
