"""The hints that Python 3.10 lacks. Only type checkers need them, and those bring their own."""

from typing import TYPE_CHECKING, Any

__all__ = ["Self", "dataclass_transform"]

if TYPE_CHECKING:
    from typing_extensions import Self, dataclass_transform
else:
    Self = Any

    def dataclass_transform(**_):
        return lambda cls: cls
