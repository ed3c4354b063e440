"""Checks of the caller's arrays, which leave them as the core can use them.

An array on a GPU passes through them as a DeviceView, in the place of a NumPy array.
"""

from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._tensors import DeviceView, Place, is_on_a_gpu, view_of

Scalar = TypeVar("Scalar", bound=np.generic)


def _has_whole_rows(array: NDArray[Any] | DeviceView) -> bool:
    if isinstance(array, DeviceView):
        return array.has_whole_rows
    if not array.flags.aligned:
        return False
    if array.flags.c_contiguous:
        return True
    row = array[0]
    return bool(row.flags.c_contiguous and array.strides[0] >= row.nbytes)


def _with_plain_colours(image: Any) -> Any:
    """A PIL image as grey, RGB or RGBA. As an array it would be its indices, inks or bits."""
    if image.mode in ("P", "PA"):
        if image.mode == "PA" or "transparency" in image.info:
            return image.convert("RGBA")
        colours = np.asarray(image.convert("RGB"))
        return colours[..., 0] if (colours == colours[..., :1]).all() else colours
    plain = {"1": "L", "CMYK": "RGB", "YCbCr": "RGB", "HSV": "RGB", "LAB": "RGB"}
    return image.convert(plain[image.mode]) if image.mode in plain else image


def as_array(name: str, value: ArrayLike) -> NDArray[Any]:
    if isinstance(value, np.ndarray | DeviceView):
        return cast(NDArray[Any], value)
    converts = hasattr(value, "__array__") or hasattr(value, "__array_interface__")
    if hasattr(value, "__dlpack__") and (not converts or is_on_a_gpu(value)):
        return cast(NDArray[Any], view_of(value, name))
    if not converts:
        raise TypeError(f"{name} is {type(value).__name__}; it must be a NumPy array or a tensor")
    return np.asarray(_with_plain_colours(value) if hasattr(value, "getpalette") else value)


def with_whole_rows(name: str, array: NDArray[Any]) -> NDArray[Any]:
    """`array` itself if the core can read it, or else a copy."""
    if array.size == 0:
        raise ValueError(f"{name} has the shape {array.shape}; it must have at least one pixel")
    if array.dtype.isnative and _has_whole_rows(array):
        return array
    if place_of(array):
        raise ValueError(
            f"{name} is on a GPU, and the pixels of a row are not side by side; make it contiguous"
        )
    return np.array(array, array.dtype.newbyteorder("="), order="C")


def samples(name: str, value: ArrayLike) -> NDArray[Any]:
    """What a stack filter takes."""
    array = as_array(name, value)
    if array.dtype.char not in "BHefd":
        raise TypeError(f"{name} is {array.dtype}; it must be uint8, uint16 or floats")
    if array.ndim != 2 and (array.ndim != 3 or array.shape[2] > 4):
        raise ValueError(
            f"{name} has the shape {array.shape}; it must be (height, width) or "
            "(height, width, channels), with at most 4 channels"
        )
    return with_whole_rows(name, array)


def image(name: str, value: ArrayLike) -> NDArray[Any]:
    """What stereo, flow and superpixels take."""
    array = as_array(name, value)
    if array.dtype.char not in "BHhefd":
        raise TypeError(f"{name} is {array.dtype}; it must be uint8, uint16, int16 or floats")
    if array.ndim != 2 and (array.ndim != 3 or array.shape[2] not in (1, 3, 4)):
        raise ValueError(
            f"{name} has the shape {array.shape}; it must be (height, width) or "
            "(height, width, channels), with 1, 3 or 4 channels"
        )
    return with_whole_rows(name, array if array.dtype.char in "BH" else floats(name, array))


def floats(name: str, value: ArrayLike) -> NDArray[np.float32]:
    array = as_array(name, value)
    if array.dtype.kind not in "biuf":
        raise TypeError(f"{name} is {array.dtype}; it must hold real numbers")
    return array.astype(np.float32, copy=False)


def in_type_of(original: NDArray[Any], result: NDArray[Any]) -> NDArray[Any]:
    """Undoes the conversion that `image` made."""
    if place_of(original):
        return result
    if original.dtype == np.int16:
        result = np.rint(result).clip(-(2**15), 2**15 - 1)
    return result.astype(original.dtype, copy=False)


def require_alike(name: str, array: NDArray[Any], other_name: str, other: NDArray[Any]) -> None:
    if array.dtype != other.dtype:
        raise TypeError(
            f"{name} is {array.dtype} but {other_name} is {other.dtype}; they must have one type"
        )
    if array.shape != other.shape:
        raise ValueError(
            f"{name} has the shape {array.shape} but {other_name} has {other.shape}; "
            "they must have one shape"
        )


def place_of(array: object) -> Place | None:
    """None for the host."""
    return array.place if isinstance(array, DeviceView) else None


def new(place: Place | None, shape: tuple[int, ...], dtype: type[Scalar]) -> NDArray[Scalar]:
    return cast(NDArray[Scalar], place.empty(shape, dtype)) if place else np.empty(shape, dtype)


def new_like(array: NDArray[Scalar]) -> NDArray[Scalar]:
    return new(place_of(array), array.shape, array.dtype.type)


def new_map(image: NDArray[Any], dtype: type[Scalar], *channels: int) -> NDArray[Scalar]:
    """With the image's height and width, where the image is."""
    return new(place_of(image), (*image.shape[:2], *channels), dtype)


def output(
    out: NDArray[Scalar] | None,
    image: NDArray[Any],
    dtype: type[Scalar],
    *channels: int,
    name: str = "out",
) -> NDArray[Scalar]:
    """The caller's `out`, or a `new_map`."""
    if out is None:
        return new_map(image, dtype, *channels)
    is_array = isinstance(out, np.ndarray) or hasattr(out, "__dlpack__")
    view = view_of(out, name) if is_array else None
    if view is None or view.dtype != dtype:
        found = getattr(out, "dtype", type(out).__name__)
        raise TypeError(
            f"{name} is {found}; it must be a NumPy array of {np.dtype(dtype)}, or such a tensor"
        )
    if view.shape != (shape := (*image.shape[:2], *channels)):
        raise ValueError(f"{name} has the shape {view.shape}; it must have {shape}")
    writeable = view.writeable if isinstance(view, DeviceView) else view.flags.writeable
    if not writeable or not _has_whole_rows(view):
        raise ValueError(f"{name} must be writeable, with the pixels of each row side by side")
    return out
