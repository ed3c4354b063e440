"""Checks of the caller's arrays, which leave them as the core can use them."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Scalar = TypeVar("Scalar", bound=np.generic)


def _has_whole_rows(array: NDArray[Any]) -> bool:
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
    if isinstance(value, np.ndarray):
        return value
    if not hasattr(value, "__array__") and not hasattr(value, "__array_interface__"):
        raise TypeError(f"{name} is {type(value).__name__}; it must be a NumPy array")
    return np.asarray(_with_plain_colours(value) if hasattr(value, "getpalette") else value)


def with_whole_rows(name: str, array: NDArray[Any]) -> NDArray[Any]:
    """`array` itself if the core can read it, or else a copy."""
    if array.size == 0:
        raise ValueError(f"{name} has the shape {array.shape}; it must have at least one pixel")
    if array.dtype.isnative and _has_whole_rows(array):
        return array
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


def output(
    out: NDArray[Scalar] | None, shape: tuple[int, ...], dtype: type[Scalar], name: str = "out"
) -> NDArray[Scalar]:
    """The caller's `out`, or a new array."""
    if out is None:
        return np.empty(shape, dtype)
    if not isinstance(out, np.ndarray) or out.dtype != dtype:
        found = getattr(out, "dtype", type(out).__name__)
        raise TypeError(f"{name} is {found}; it must be a NumPy array of {np.dtype(dtype)}")
    if out.shape != shape:
        raise ValueError(f"{name} has the shape {out.shape}; it must have {shape}")
    if not out.flags.writeable or not _has_whole_rows(out):
        raise ValueError(f"{name} must be writeable, with the pixels of each row side by side")
    return out


def new_picture(like: NDArray[Any]) -> NDArray[np.uint8]:
    return np.empty((*like.shape[:2], 3), np.uint8)
